"""The tables of the people-and-models page."""

from collections.abc import Iterator, Sequence
from dataclasses import asdict
from itertools import combinations

import pandas as pd

from nmrbench import analysis
from nmrbench.reports import wording
from nmrbench.reports.disclosure import NMR_CHALLENGE
from nmrbench.reports.exports import Table
from nmrbench.reports.figures.people import Meeting
from nmrbench.reports.results import Results, Track
from nmrbench.reports.wording import number, percent


def comparison(meeting: Meeting, rows: pd.DataFrame) -> Table:
    printed = pd.DataFrame(
        {
            "Model": meeting.models[row["b"]],
            "Shared problems": number(row["problems"]),
            "Cohort": percent(row["accuracy_a"]),
            "Model's accuracy": percent(row["accuracy_b"]),
            "Cohort's lead, in points": _with_interval(
                row["difference"] * 100, row["low"] * 100, row["high"] * 100, "+.1f"
            ),
            "p": _p_value(row["p_adjusted"]),
        }
        for row in rows.to_dict("records")
    )
    notes = "".join(f" Note: {note}." for note in rows["note"].unique() if note)
    caption = f"{meeting.label} against each model, with paired 95% intervals and Holm's correction.{notes}"
    return _table(meeting, "comparison", "Accuracy on the same problems", caption, rows, printed)


def agreement(results: Results, scope: Track, pairs: Sequence[tuple[str, str]], name: str) -> Table:
    labels = results.labelled(results.view("accuracy_by_solver", **scope)).set_index("solver")["label"]
    rows, printed = [], []
    for a, b in pairs:
        hardness = analysis.difficulty_correlation(results.store, a, b, **scope)
        mistakes = analysis.error_overlap(results.store, a, b, **scope)
        rows.append(
            {"a": a, "b": b, **asdict(mistakes), "overlap_problems": mistakes.problems, **asdict(hardness)}
        )
        printed.append(
            {
                "Pair": f"{labels[a]} and {labels[b]}",
                "Correlation of difficulty": _with_interval(
                    hardness.spearman, hardness.low, hardness.high, ".2f"
                ),
                "Both gave an isomer": wording.counted(mistakes.problems, "problem"),
                "Overlap of mistakes": percent(mistakes.overlap, 0),
                "By chance": percent(mistakes.chance, 0),
                "p": _p_value(mistakes.p_above_chance),
            }
        )
    caption = (
        "Spearman's correlation of accuracies across problems, with its 95% interval, and how much of "
        "their wrong isomers two solvers share, against blind choices among the key's near isomers."
    )
    name = f"agreement-{wording.slug(scope['problem_set'])}-{name}"
    return Table(
        name, "Hard problems and mistakes in common", caption, pd.DataFrame(rows), pd.DataFrame(printed), 1
    )


def success(meeting: Meeting) -> Iterator[Table]:
    scope = {**meeting.scope, "cohort": meeting.cohort, "cohort_condition": meeting.condition}
    rows = meeting.results.view("human_success", **scope).query("model_solves != 'sometimes'")
    # One problem's rate can be one person's answer.
    rows = rows[rows["solver"].isin(meeting.models)].drop(columns=["lowest", "highest"])
    if meeting.results.disclosure.public:
        rows = rows[rows["problems"] >= meeting.results.disclosure.min_group]
    if rows.empty:
        return
    printed = pd.DataFrame(
        {
            "Problems": f"{meeting.models[row['solver']]} {row['model_solves']} solves",
            "n": number(row["problems"]),
            "Cohort's success": percent(row["mean"], 0),
            "Among right formulas": percent(row["mean_right_formula"], 0),
        }
        for row in rows.to_dict("records")
    )
    caption = (
        f"Mean success of {meeting.label}. The last column is the one to compare with the website's figures."
    )
    yield _table(meeting, "success", "Where a model always or never succeeds", caption, rows, printed)


def retries(meeting: Meeting) -> Iterator[Table]:
    rows = meeting.results.view("retries", **meeting.scope, cohort=meeting.cohort)
    # The view does not say how many people retried, so the public site cannot vouch for it.
    if len(rows) < 2 or meeting.results.disclosure.public:
        return
    printed = pd.DataFrame(
        {
            "Attempt": rows["attempt"].map(lambda attempt: "10 or later" if attempt == 10 else str(attempt)),
            "n": rows["attempts"].map(number),
            "Right": rows["accuracy"].map(percent),
            "Solved by then": rows["solved_by_then"].map(percent),
        }
    )
    caption = f"Attempts of {meeting.label} in order. Only the first counts anywhere else."
    yield _table(meeting, "retries", "Trying again", caption, rows, printed)


def recorded_models(results: Results) -> Iterator[Table]:
    """Our own counts for the models that the paper set beside people."""
    entries = results.entries.query(
        f"problem_set == '{NMR_CHALLENGE}' and origin == 'recorded' and solver_kind == 'llm'"
    )
    if entries.empty:
        return
    scope = Track(problem_set=NMR_CHALLENGE, condition=entries["condition"].iloc[0])
    rows = entries[["solver", "accuracy"]].merge(results.query("model_habits", **scope))
    printed = pd.DataFrame(
        {
            "Model": rows["solver"],
            "Accuracy": rows["accuracy"].map(percent),
            "Always right": rows["always_right"],
            "Never right": rows["never_right"],
            "Top mistake: an isomer": rows["top_mistake_isomer"],
            "Top mistake: wrong formula": rows["top_mistake_wrong_formula"],
        }
    )
    caption = "Counts of NMR-Challenge problems, by our grading of the released answers."
    yield Table("recorded-models", "The same models, graded here", caption, rows, printed, 1)
    if pairs := list(combinations(rows["solver"], 2)):
        yield agreement(results, scope, pairs, "recorded")


def _table(
    meeting: Meeting, kind: str, title: str, caption: str, rows: pd.DataFrame, printed: pd.DataFrame
) -> Table:
    name = f"{kind}-{wording.slug(meeting.one_set.name)}-{meeting.name}"
    return Table(name, title, caption, rows.assign(simulated=meeting.simulated), printed, text_columns=1)


def _with_interval(value: float, low: float, high: float, style: str) -> str:
    if not wording.is_known(value):
        return wording.MISSING
    bounds = f" ({low:{style}} to {high:{style}})" if wording.is_known(low) else ""
    return f"{value:{style}}{bounds}"


def _p_value(p: float) -> str:
    return "< 0.001" if p < 0.001 else number(p, 3)
