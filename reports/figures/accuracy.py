"""Figures of accuracy: by solver, setting, difficulty, size, cost and problem."""

from collections.abc import Iterator
from dataclasses import dataclass

import pandas as pd

from nmrbench.reports import wording
from nmrbench.reports.figures import model
from nmrbench.reports.figures.model import Absent, Figure
from nmrbench.reports.figures.tidying import ESTIMATE, INTERVALS, figure_of, tidy
from nmrbench.reports.results import Results, SetResults, in_difficulty_order

_MOST_LINES = 8
_MOST_SIZE_LINES = 5
_LEAST_IN_BIN = 5
_EFFORTS = ("none", "minimal", "low", "medium", "high", "xhigh", "max")
_EVAL = "inspect eval nmrbench/nmr_challenge --model MODEL"


@dataclass(frozen=True)
class _Setting:
    column: str
    noun: str
    paper_figure: int
    option: str

    @property
    def title(self) -> str:
        return f"Accuracy by {self.noun}"


_SETTINGS = (
    _Setting("prompt", "prompt", 2, "-T prompt=cot"),
    _Setting("temperature", "temperature", 3, "--temperature 0"),
    _Setting("effort", "reasoning effort", 4, "--reasoning-effort low"),
)

EXPECTED = {
    **{
        setting.column: Absent(
            setting.title,
            f"one model run with more than one {setting.noun}",
            f"{_EVAL} {setting.option} && nmrbench add logs",
        )
        for setting in _SETTINGS
    },
    "formula": Absent(
        "Accuracy with and without the formula",
        "one solver run both ways",
        f"{_EVAL} -T formula=false && nmrbench add logs",
    ),
    "cost": Absent(
        "Accuracy against cost",
        "a run with its cost recorded",
        f"{_EVAL} --model-cost-config prices.yaml && nmrbench add logs",
    ),
    "size": Absent("Accuracy by molecule size", "problems of several sizes", "nmrbench add-recorded"),
    "heat-map": Absent(
        "Which problems each solver gets right", "two solvers on one set", "nmrbench add-recorded"
    ),
}


def accuracy_figures(results: Results, one_set: SetResults) -> Iterator[Figure]:
    where = {"problem_set": one_set.name}
    yield from _solvers(results.labelled(results.accuracy([], where)), one_set)
    for setting in _SETTINGS:
        series = [
            results.accuracy(
                [setting.column, "difficulty"],
                {**where, "condition": condition, "entry": list(rows["entry"])},
            )
            for condition, rows in _comparable(one_set.entries, setting).groupby("condition")
        ]
        if series:
            yield _setting(results.labelled(pd.concat(series)), setting, one_set)
    yield from _sizes(results.labelled(results.accuracy(["size"], where)), one_set)
    yield from _costs(results.labelled(one_set.entries.drop(columns="simulated")), one_set)
    yield from _heat_map(
        results.problem_scores[results.problem_scores["problem_set"] == one_set.name], one_set
    )


def _solvers(rows: pd.DataFrame, one_set: SetResults) -> Iterator[Figure]:
    if len(rows) < 2:
        return
    given = rows["condition"].str.contains("formula")
    both_ways = (given.groupby(rows["solver"]).nunique() > 1).any()
    yield figure_of(
        one_set,
        "formula" if both_ways else "solvers",
        "models",
        "Accuracy with and without the formula" if both_ways else "Accuracy by solver",
        "Each solver's prompts, temperatures and efforts are pooled, as in the paper's Figures 5 and 7A.",
        f"{INTERVALS} n counts attempts.",
        tidy(rows, *ESTIMATE),
        model.Intervals("solver", hue="condition" if len(one_set.conditions) > 1 else None),
    )


def _comparable(entries: pd.DataFrame, setting: _Setting) -> pd.DataFrame:
    """The entries that vary this setting with the others held fixed. Pooling the rest would confound them."""
    entries = entries.dropna(subset=setting.column)
    solver = ["condition", "solver"]
    others = [other.column for other in _SETTINGS if other != setting]
    values = entries.groupby([*solver, *others], dropna=False)[setting.column].transform("nunique")
    most = values.groupby([entries[column] for column in solver]).transform("max")
    return entries[(values > 1) & (values == most)]


def _setting(rows: pd.DataFrame, setting: _Setting, one_set: SetResults) -> Figure:
    values = sorted(
        rows[setting.column].unique(),
        key=lambda value: (_EFFORTS.index(value) if value in _EFFORTS else 99, value),
    )
    names = {value: f"{value:g}" if isinstance(value, float) else str(value) for value in values}
    rows = in_difficulty_order(rows.assign(**{setting.column: rows[setting.column].map(names)}))
    solvers, selection = _best(rows, _MOST_LINES)
    return figure_of(
        one_set,
        setting.column,
        "models",
        setting.title,
        f"After the paper's Figure {setting.paper_figure}. It pools the runs that vary the {setting.noun} "
        f"with the other settings held fixed.{selection}",
        f"{INTERVALS} {_attempts_in_points(rows)}",
        tidy(rows, setting.column, "difficulty", *ESTIMATE),
        model.Trends(
            setting.column,
            list(names.values()),
            wording.sentence(setting.noun),
            solvers,
            rows=_by_condition(rows),
            columns="difficulty",
        ),
    )


def _sizes(rows: pd.DataFrame, one_set: SetResults) -> Iterator[Figure]:
    rows = rows[rows["problems"] >= _LEAST_IN_BIN]
    names = {size: f"{size}–{size + 4}" for size in sorted(rows["size"].unique())}
    if len(names) < 2:
        return
    solvers, selection = _best(rows, _MOST_SIZE_LINES)
    yield figure_of(
        one_set,
        "size",
        "models",
        EXPECTED["size"].title,
        f"Sizes with fewer than {_LEAST_IN_BIN} problems are left out.{selection}",
        f"{INTERVALS} {_attempts_in_points(rows)}",
        tidy(rows.assign(heavy_atoms=rows["size"].map(names)), "heavy_atoms", *ESTIMATE),
        model.Trends("heavy_atoms", list(names.values()), "Heavy atoms", solvers, rows=_by_condition(rows)),
    )


def _costs(rows: pd.DataFrame, one_set: SetResults) -> Iterator[Figure]:
    for column, kind, title, axis in (
        ("cost", "cost", EXPECTED["cost"].title, "Mean cost of an attempt (US dollars)"),
        ("output_tokens", "tokens", "Accuracy against tokens", "Mean output tokens of an attempt"),
    ):
        known = rows[rows[column] > 0]
        if not known.empty:
            yield figure_of(
                one_set,
                kind,
                "models",
                title,
                "One point for each solver with its settings. Up and to the left is better.",
                f"{INTERVALS} {_attempts_in_points(known)}",
                tidy(_with_condition(known), "entry", column, *ESTIMATE),
                model.Costs(column, axis),
            )
            return


def _heat_map(rows: pd.DataFrame, one_set: SetResults) -> Iterator[Figure]:
    if rows["place"].nunique() < 2:
        return
    rows = _with_condition(rows).assign(
        ease=rows.groupby("problem_id")["accuracy"].transform("mean").round(8)
    )
    problems = in_difficulty_order(rows.sort_values(["ease", "problem_id"], ascending=[False, True]))
    places = {name: place for place, name in enumerate(problems["problem_id"].unique(), 1)}
    rows = rows.assign(column=rows["problem_id"].map(places)).sort_values(["place", "column"])
    rows = rows.assign(problem=rows["problem_id"] if one_set.shows_problems else rows["column"])
    yield figure_of(
        one_set,
        "heat-map",
        "models",
        EXPECTED["heat-map"].title,
        "A pale stripe down the chart is a problem that defeats nearly everyone.",
        f"Share of right attempts. n = {len(places):,} problems, {rows['attempts'].sum():,} attempts.",
        tidy(rows, "column", "problem", "difficulty", "attempts", "accuracy"),
        model.HeatMap(named=one_set.shows_problems),
    )


def _best(rows: pd.DataFrame, most: int) -> tuple[list[str], str]:
    """The solvers that a chart has room for, and what its caption must say of the rest."""
    solvers = list(rows.sort_values("place")["label"].unique())
    note = f" The chart shows the first {most} of {len(solvers)} solvers, and the CSV has them all."
    return solvers[:most], note if len(solvers) > most else ""


def _by_condition(rows: pd.DataFrame) -> str | None:
    return "condition" if rows["condition"].nunique() > 1 else None


def _with_condition(rows: pd.DataFrame) -> pd.DataFrame:
    if _by_condition(rows) is None:
        return rows
    return rows.assign(label=rows["label"] + " · " + rows["condition"].map(wording.condition_title))


def _attempts_in_points(rows: pd.DataFrame) -> str:
    least, most = rows["attempts"].min(), rows["attempts"].max()
    return f"n = {least:,}{'' if least == most else f' to {most:,}'} attempts for each point."
