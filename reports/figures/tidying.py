"""From a query's rows to a figure."""

from collections.abc import Iterable

import pandas as pd

from nmrbench.reports.figures.model import Chart, Figure, Topic
from nmrbench.reports.results import SetResults
from nmrbench.reports.wording import condition_title, slug

ESTIMATE = ("accuracy", "low", "high", "problems", "attempts")
INTERVALS = "Bars are clustered 95% intervals."


def tidy(rows: pd.DataFrame, *columns: str) -> pd.DataFrame:
    """Labelled rows as a figure's data: the solver and condition as they read, and the chosen columns."""
    rows = rows.assign(solver=rows["label"], condition=rows["condition"].map(condition_title))
    return rows[["solver", "condition", *columns, "simulated"]].reset_index(drop=True)


def figure_of(
    one_set: SetResults,
    kind: str,
    topic: Topic,
    title: str,
    caption: str,
    footnote: str,
    data: pd.DataFrame,
    chart: Chart,
) -> Figure:
    conditions = data["condition"].unique()
    given = f", given {conditions[0]}" if len(conditions) == 1 else ""
    return Figure(
        f"{slug(one_set.name)}-{kind}",
        kind,
        one_set.name,
        topic,
        title,
        caption,
        f"{one_set.title}{given}. {footnote}",
        data,
        chart,
        simulated=bool(data["simulated"].any()),
    )


def as_shares(rows: pd.DataFrame, category: str, categories: Iterable[str]) -> pd.DataFrame:
    """Rows of `category`, `share` and `n` as one row with a column for each category, and the total `n`."""
    names = list(rows.columns.difference([category, "share", "n"], sort=False))
    shares = {name: rows["share"].where(rows[category] == name, 0.0) for name in categories}
    return rows.assign(**shares).groupby(names, sort=False, as_index=False)[[*shares, "n"]].sum()
