"""Each cohort set beside the models."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from nmrbench import analysis
from nmrbench.reports import citations, people_tables, wording
from nmrbench.reports.exports import Table
from nmrbench.reports.figures import people
from nmrbench.reports.figures.model import Figure
from nmrbench.reports.figures.people import Meeting
from nmrbench.reports.results import Results, SetResults

MOST_MODELS = 4


@dataclass(frozen=True)
class Cohort:
    meeting: Meeting
    participants: int
    """0 for counted answers, which name nobody."""
    attempts: int
    problems: int
    comparison: pd.DataFrame
    """The cohort (`a`) against each model (`b`) on the problems that they share."""
    figures: list[Figure]
    tables: list[Table]
    cautions: list[str]


def study_cohorts(results: Results) -> list[Cohort]:
    """The largest first, and real ones before simulated ones."""
    cohorts = [
        _study(
            _meeting(results, one, row["condition"], row["solver"]),
            row["participants"],
            row["attempts"],
            row["problems"],
        )
        for one in results.sets
        for row in one.entries.to_dict("records")
        if row["solver_kind"] in wording.PEOPLE
    ]
    return sorted(cohorts, key=lambda cohort: (cohort.meeting.simulated, -cohort.attempts))


def _meeting(results: Results, one_set: SetResults, condition: str, cohort: str) -> Meeting:
    """The best few models that answered any of the cohort's problems."""
    scope = {"problem_set": one_set.name, "condition": condition}
    scores = results.labelled(results.view("solver_problem_scores", **scope))
    theirs = scores[scores["solver"] == cohort]
    first = theirs.iloc[0]
    if first["counted"]:
        # Counts are compared on answers with the right formula, so a model needs some.
        scores = scores.dropna(subset="accuracy_right_formula")
    models = scores[
        ~scores["solver_kind"].isin(wording.PEOPLE) & scores["problem_id"].isin(theirs["problem_id"])
    ]
    models = models.drop_duplicates("solver")
    if results.disclosure.public:
        # The few problems of an incomplete run may be ones that only a few people met.
        complete = one_set.entries[one_set.entries["complete"] & (one_set.entries["condition"] == condition)]
        models = models[models["solver"].isin(complete["solver"])]
    recorded = models["solver"].isin(one_set.entries.loc[one_set.entries["origin"] == "recorded", "solver"])
    # The paper's two models stay in however many others are run, since its figures are about them.
    kept = models.assign(later=~recorded).sort_values(["later", "place"])[:MOST_MODELS].sort_values("place")
    labels = dict(zip(kept["solver"], kept["label"], strict=True))
    return Meeting(
        results,
        one_set,
        condition,
        cohort,
        first["label"],
        bool(first["simulated"]),
        bool(first["counted"]),
        labels,
    )


def _study(meeting: Meeting, participants: int, attempts: int, problems: int) -> Cohort:
    figures = list(people.outcomes_figure(meeting))
    tables = list(people_tables.retries(meeting))
    comparison, cautions = pd.DataFrame(), list[str]()
    if meeting.models:
        store = meeting.results.store
        comparison = analysis.compare(
            store, [meeting.cohort, *meeting.models], **meeting.scope, against_first=True
        )
        pairs = [(meeting.cohort, model) for model in meeting.models]
        agreement = people_tables.agreement(meeting.results, meeting.scope, pairs, meeting.name)
        figures = [
            *people.versus_figure(meeting),
            *figures,
            *people.agreement_figure(meeting, agreement.data),
            *people.ranks_figure(meeting),
        ]
        tables = [
            people_tables.comparison(meeting, comparison),
            agreement,
            *people_tables.success(meeting),
            *tables,
        ]
        if participants > 1 and (odds := list(_odds(meeting, cautions))):
            figures.append(people.odds_figure(meeting, pd.concat(odds)))
    return Cohort(meeting, participants, attempts, problems, comparison, figures, tables, cautions)


def _odds(meeting: Meeting, cautions: list[str]) -> Iterator[pd.DataFrame]:
    """The ratios that have a sound estimate. Why the others have none goes into `cautions`."""
    groups = people.participant_means(meeting).query("difficulty == 'all' and subset != 'split_half'")
    for subset in groups["subset"]:
        fit = analysis.odds_ratios(
            meeting.results.store,
            meeting.one_set.name,
            meeting.condition,
            meeting.cohort,
            subset == "top_quartile",
            others=list(meeting.models),
        )
        who = "everyone" if subset == "all" else "the top quartile"
        cautions += [f"The mixed model for {who}: {warning}" for warning in fit.warnings]
        odds = fit.odds_ratios.reset_index().assign(observations=fit.nobs)
        rows = (
            citations.odds_rows(odds, subset, meeting.label)
            .replace([0.0, float("inf")], float("nan"))
            .dropna()
        )
        # Separation leaves its own terms without an estimate, and the others sound.
        if (fit.converged or (fit.separated and len(fit.warnings) == 1)) and not rows.empty:
            yield rows
