"""Figures that set a cohort beside the models."""

from collections.abc import Iterator
from dataclasses import dataclass, replace

import pandas as pd

from nmrbench.reports import citations, palette, wording
from nmrbench.reports.disclosure import NMR_CHALLENGE
from nmrbench.reports.figures import model
from nmrbench.reports.figures.model import Absent, Chart, Figure
from nmrbench.reports.figures.tidying import ESTIMATE, INTERVALS, as_shares, figure_of
from nmrbench.reports.results import Results, SetResults, Track, in_difficulty_order

_IMPORT = "nmrbench add-humans FILE --cohort NAME"
EXPECTED = {
    "outcomes": Absent("People's outcomes", "participants' answers", _IMPORT),
    "versus": Absent("People against models by difficulty", "a cohort", _IMPORT),
    "agreement": Absent(
        "Do they find the same problems hard?", "a cohort and a model on shared problems", _IMPORT
    ),
    "odds-ratios": Absent("Odds against the people", "enough participants for the mixed model", _IMPORT),
    "mistake-ranks": Absent("Do they make the same mistakes?", "a cohort's wrong structures", _IMPORT),
}
_GROUPS = {"all": "Everyone", "top_quartile": "Top quartile", "split_half": "Top quartile, split-half"}


@dataclass(frozen=True)
class Meeting:
    """A cohort, and the models that were given the same information on the same set."""

    results: Results
    one_set: SetResults
    condition: str
    cohort: str
    label: str
    simulated: bool
    counted: bool
    """Whether its answers are a website's counts, which hold retries and no wrong formulas."""
    models: dict[str, str]
    """Each model's label, best first."""

    @property
    def scope(self) -> Track:
        return {"problem_set": self.one_set.name, "condition": self.condition}

    @property
    def name(self) -> str:
        return wording.slug(self.cohort, self.condition)

    def scores(self, *solvers: str) -> pd.DataFrame:
        rows = self.results.problem_scores.merge(pd.DataFrame([self.scope]))
        return rows[rows["solver"].isin(solvers)]

    def figure(self, kind: str, caption: str, footnote: str, data: pd.DataFrame, chart: Chart) -> Figure:
        simulated = self.simulated or (kind != "outcomes" and any(self.scores(*self.models)["simulated"]))
        condition = wording.condition_title(self.condition)
        data = data.assign(condition=condition, simulated=simulated).reset_index(drop=True)
        figure = figure_of(self.one_set, kind, "people", EXPECTED[kind].title, caption, footnote, data, chart)
        return replace(
            figure, name=f"{figure.name}-{self.name}", footnote=f"{self.label} on {figure.footnote}"
        )


def outcomes_figure(meeting: Meeting) -> Iterator[Figure]:
    rows = meeting.results.view("student_outcomes", **meeting.scope, cohort=meeting.cohort)
    rows = rows.merge(participant_means(meeting)[["subset", "difficulty", "participants", "low", "high"]])
    if rows.empty:
        return
    rows = in_difficulty_order(rows).sort_values("subset", kind="stable")
    rows = rows.assign(group=rows["subset"].map(_GROUPS), difficulty=rows["difficulty"].map(_level))
    yield meeting.figure(
        "outcomes",
        "After the paper's Figure 6. The top quartile is at or above the 75th percentile of accuracy, ties "
        "included.",
        "Black lines are 95% intervals of the mean accuracy across people. n counts first attempts.",
        rows[["group", "difficulty", *palette.STUDENT_OUTCOMES, "low", "high", "attempts", "participants"]],
        model.Shares(
            "difficulty", palette.STUDENT_OUTCOMES, "Share of first attempts", n="attempts", panel="group"
        ),
    )


def versus_figure(meeting: Meeting) -> Iterator[Figure]:
    results = meeting.results
    answered = results.view("solver_problem_scores", **meeting.scope, solver=meeting.cohort)["problem_id"]
    where = {**meeting.scope, "solver": [meeting.cohort, *meeting.models], "problem_id": list(answered)}
    if meeting.counted:
        where["formula_match"] = [True, None]
    solvers = results.labelled(results.accuracy(["difficulty"], where))
    solvers = solvers.assign(solver=solvers["label"], n=solvers["attempts"])
    is_cohort = solvers["solver"] == meeting.label
    top = (
        participant_means(meeting)
        .query("subset != 'all' and difficulty != 'all'")
        .sort_values("subset", ascending=False)
    )
    top = top.assign(solver=top["subset"].map(_GROUPS), accuracy=top["mean"], n=top["participants"])
    rows = in_difficulty_order(pd.concat([solvers[is_cohort], top, solvers[~is_cohort]], ignore_index=True))
    if rows.empty:
        return
    groups = rows["solver"].isin(meeting.models.values()).map({True: "Models", False: "People"})
    rows = rows.assign(difficulty=rows["difficulty"].map(_level), group=groups)
    caption = "After the paper's Figure 7B, on the problems that the cohort answered."
    footnote = f"{INTERVALS} n counts attempts."
    if meeting.counted:
        footnote += " Only answers with the right formula count, and the people's include retries."
    if not top.empty:
        caption += (
            " Choosing the top quartile on the answers that then score it flatters it. The split-half "
            "estimate chooses on one half and scores on the other."
        )
        footnote += " The top quartile's rows are means across people, and their n counts people."
    yield meeting.figure(
        "versus",
        caption,
        footnote,
        rows[["difficulty", "solver", "group", *ESTIMATE[:3], "n"]],
        model.Intervals("solver", hue="group", panel="difficulty", n="n"),
    )


def agreement_figure(meeting: Meeting, pairs: pd.DataFrame) -> Iterator[Figure]:
    people = meeting.scores(meeting.cohort).rename(
        columns={"accuracy": "people", "attempts": "people_attempts"}
    )
    models = meeting.scores(*meeting.models).rename(
        columns={"accuracy": "model", "attempts": "model_attempts"}
    )
    rows = models.merge(people[["problem_id", "people", "people_attempts"]])
    if rows.empty:
        return
    rows = rows.merge(pairs[["b", "spearman", "problems"]], left_on="solver", right_on="b")
    rows = rows.assign(cohort=meeting.label, solver=rows["label"])
    named = ["problem_id"] if meeting.one_set.shows_problems else []
    columns = ["people", "people_attempts", "model", "model_attempts", "spearman", "problems"]
    yield meeting.figure(
        "agreement",
        "Each point is a problem. Above the diagonal, the model did better than the people."
        + " Problems that too few people met are not drawn." * meeting.results.disclosure.public,
        "Share of right attempts, slightly scattered. ρ is Spearman's correlation. n counts problems.",
        rows[["cohort", "solver", *named, "difficulty", *columns]],
        model.Agreement("solver"),
    )


def odds_figure(meeting: Meeting, odds: pd.DataFrame) -> Figure:
    odds = odds.assign(solver=odds["solver"].map(meeting.models)).dropna(subset="solver")
    cited = [citations.published_odds()] if meeting.one_set.name == NMR_CHALLENGE else []
    return meeting.figure(
        "odds-ratios",
        "Right of the line, the model beats the people. These are effects, not accuracies."
        + (" The published ratios are against 140 undergraduates, who are another sample." if cited else ""),
        "Logistic regression with random intercepts for problem and solver. Bars are 95% intervals. n "
        "counts observations.",
        pd.concat([odds, *cited]),
        citations.ODDS_CHART,
    )


def ranks_figure(meeting: Meeting) -> Iterator[Figure]:
    scope = {**meeting.scope, "cohort": meeting.cohort, "cohort_condition": meeting.condition}
    rows = meeting.results.view("mistake_rank_counts", **scope).query("category != 'wrong_formula'")
    rows = pd.DataFrame({"solver": list(meeting.models)}, dtype=str).merge(rows)
    if rows.empty:
        return
    rows = rows.assign(
        n=rows["problems"], share=rows["problems"] / rows.groupby("solver")["problems"].transform("sum")
    )
    rows = rows.assign(solver=rows["solver"].map(meeting.models))
    yield meeting.figure(
        "mistake-ranks",
        "Where each model's most common mistake stands among the cohort's. A small cohort leaves many "
        "mistakes unseen.",
        "n counts problems whose top mistake does not have a wrong formula.",
        as_shares(rows[["solver", "category", "share", "n"]], "category", palette.MISTAKE_RANKS),
        citations.RANKS_CHART,
    )


def participant_means(meeting: Meeting) -> pd.DataFrame:
    rows = meeting.results.view("student_means", **meeting.scope, cohort=meeting.cohort)
    rows = rows[(rows["subset"] == "all") | (rows["participants"] > 1)]
    return meeting.results.disclosure.large_enough(rows, "participants")


def _level(difficulty: str) -> str:
    return "All problems" if difficulty == "all" else difficulty.title()
