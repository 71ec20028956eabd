"""A figure as data and a description of its chart. Nothing here needs matplotlib."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Literal

import pandas as pd

Topic = Literal["models", "errors", "people"]


@dataclass(frozen=True)
class Intervals:
    """One line for each `row` and `hue`: a dot at `value`, a bar from `low` to `high`, and `n`."""

    row: str
    value: str = "accuracy"
    hue: str | None = None
    panel: str | None = None
    n: str = "attempts"
    axis: str = "Accuracy"
    ratios: bool = False
    """A log axis around 1, in place of percentages."""


@dataclass(frozen=True)
class Trends:
    """Each `solver`'s `accuracy`, `low` and `high` along `x`, in a grid of panels."""

    x: str
    order: Sequence[str]
    axis: str
    solvers: Sequence[str]
    rows: str | None = None
    columns: str | None = None


@dataclass(frozen=True)
class Shares:
    """One stacked bar for each `row`. The keys of `colours` are the columns that hold the shares."""

    row: str
    colours: Mapping[str, str]
    axis: str
    n: str = "n"
    panel: str | None = None
    """Where `low` and `high` are columns, they are drawn as the interval of the first share."""


@dataclass(frozen=True)
class Costs:
    """Each `solver`'s `accuracy`, `low` and `high` against `x`."""

    x: str
    axis: str


@dataclass(frozen=True)
class Agreement:
    """A point for each problem at `people` and `model`, with one panel for each `panel`."""

    panel: str


@dataclass(frozen=True)
class HeatMap:
    """`accuracy` for each `solver` and `problem`, which stands at `column`."""

    named: bool


@dataclass(frozen=True)
class Gallery:
    """A drawing of `smiles` over `label` for each `row` and `column`, marked where it differs from `key`."""


Chart = Intervals | Trends | Shares | Costs | Agreement | HeatMap | Gallery


@dataclass(frozen=True)
class Figure:
    name: str
    """The stem of its files."""
    kind: str
    problem_set: str
    topic: Topic
    title: str
    caption: str
    footnote: str
    """Printed in the picture, so that a copy of it still says what it shows."""
    data: pd.DataFrame
    chart: Chart
    simulated: bool = False


@dataclass(frozen=True)
class Absent:
    """A figure that the store has no data for."""

    title: str
    needs: str
    command: str
