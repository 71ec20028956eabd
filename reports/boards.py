"""One leaderboard for each set and condition."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import Any

import pandas as pd

from nmrbench.reports import wording
from nmrbench.reports.exports import Table
from nmrbench.reports.results import SetResults


@dataclass(frozen=True)
class Measure:
    """A column of the leaderboard that is shown where any row has a value."""

    column: str
    heading: str
    meaning: str
    show: Callable[[Any], str]
    best: str = "high"


def _whole_percent(share: float) -> str:
    return wording.percent(share, 0)


MEASURES = (
    *(
        Measure(level, level.title(), f"Accuracy on {level} problems", _whole_percent)
        for level in wording.DIFFICULTIES
    ),
    Measure("top_5", "Top 5", "The key is among the first five candidates", _whole_percent),
    Measure("top_10", "Top 10", "The key is among the first ten candidates", _whole_percent),
    Measure(
        "similarity",
        "Similarity",
        "Mean Tanimoto similarity to the key",
        lambda mean: wording.number(mean, 2),
    ),
    Measure("tokens", "Tokens", "Mean input and output tokens of an attempt", wording.number, "low"),
    Measure("cost", "Cost", "Mean cost of an attempt", wording.dollars, "low"),
    Measure("seconds", "Time", "Mean time of an attempt", wording.duration, "low"),
)


@dataclass(frozen=True)
class Board:
    problem_set: SetResults
    condition: str
    entries: pd.DataFrame

    @property
    def name(self) -> str:
        return wording.slug(f"leaderboard-{self.problem_set.name}-{self.condition.lower().replace('+', '-')}")

    @property
    def measures(self) -> list[Measure]:
        return [measure for measure in MEASURES if self.entries[measure.column].notna().any()]

    @property
    def unrecorded(self) -> list[str]:
        shown = self.measures
        return [measure.heading.lower() for measure in MEASURES[-3:] if measure not in shown]

    @property
    def table(self) -> Table:
        rows = self.entries.to_dict("records")
        printed = pd.DataFrame(
            {
                "Rank": wording.rank_range(row["rank_low"], row["rank_high"]),
                "Solver": row["entry"],
                "Source": row["provenance"] + (f"; {row['caution']}" if row["caution"] else ""),
                "Accuracy": wording.percent(row["accuracy"]),
                "95% interval": wording.interval(row["low"], row["high"]),
                **{measure.heading: measure.show(row[measure.column]) for measure in self.measures},
                "Attempts": wording.number(row["attempts"]),
            }
            for row in rows
        )
        caption = (
            f"{self.problem_set.title}, {wording.counted(self.problem_set.problem_count, 'problem')}, given "
            f"{wording.condition_title(self.condition)}. A range of ranks shows a statistical tie."
        )
        data = self.entries.drop(columns=["provenance", "caution", "aids", "tokens", "private"])
        return Table(self.name, self.problem_set.title, caption, data, printed, text_columns=3)


def boards_of(problem_set: SetResults) -> list[Board]:
    entries = problem_set.entries
    rows = entries.to_dict("records")
    entries = entries.assign(
        tokens=entries["input_tokens"].add(entries["output_tokens"], fill_value=0),
        aids=[bool(_aids(row)) for row in rows],
        provenance=[_provenance(row) for row in rows],
        caution=[_caution(row) for row in rows],
    )
    return [
        Board(problem_set, condition, entries[entries["condition"] == condition])
        for condition in problem_set.conditions
    ]


def _aids(row: dict[Any, Any]) -> list[str]:
    tools = ["tools"] if row["tools"] not in ("none", "unknown") else []
    return tools + ([] if row["library"] in ("none", "unknown") else [f"{row['library']} library"])


def _provenance(row: dict[Any, Any]) -> str:
    """Where a row came from, and what it could use."""
    origin = "recorded elsewhere" if row["origin"] == "recorded" else row["origin"]
    if row["solver_kind"] in wording.PEOPLE:
        who = (
            wording.counted(row["participants"], "participant") if row["participants"] else "counted answers"
        )
        return f"{who}, {origin}"
    aids = _aids(row) + [f"{aid} unknown" for aid in ("tools", "library") if row[aid] == "unknown"]
    return ", ".join([wording.phrase(row["solver_kind"]), origin, *(aids or ["no tools"])])


def _caution(row: dict[Any, Any]) -> str:
    """Why a row has no rank, and whether its answers are made up."""
    reason = row["unranked_because"] if wording.is_known(row["unranked_because"]) else ""
    if reason in ("incomplete", "not all problems") and row["problems"] < row["problem_count"]:
        part = f"{row['problems']:,} of {row['problem_count']:,} problems"
        reason = part if row["solver_kind"] in wording.PEOPLE else f"incomplete: {part}"
    made_up = (
        "simulated" if row["simulated"] else "scripted" if str(row["model"]).startswith("mockllm/") else ""
    )
    return ", ".join(dict.fromkeys(filter(None, [made_up, reason])))
