"""What the charts share: their width, labels, panels and legends."""

import math
from collections.abc import Iterable, Sequence

import pandas as pd
from matplotlib.artist import Artist
from matplotlib.axis import Axis
from matplotlib.figure import Figure as Canvas
from matplotlib.lines import Line2D

from nmrbench.reports import palette
from nmrbench.reports.wording import one_line

WIDTH = 6.5
"""In inches: the text of a journal's page."""


def label(text: object, limit: int = 44) -> str:
    return one_line(text, limit)


def parts(data: pd.DataFrame, column: str | None) -> list[tuple[str, pd.DataFrame]]:
    """The rows for each value of `column`, in the order that the values first appear."""
    if column is None:
        return [("", data)]
    return [(str(value), rows) for value, rows in data.groupby(column, sort=False)]


def in_percent(axis: Axis, ticks: Sequence[float] = (0, 0.25, 0.5, 0.75, 1)) -> None:
    axis.set_ticks(ticks, [f"{tick:.0%}" for tick in ticks])


def series_colour(place: int) -> str:
    return palette.SERIES[place % len(palette.SERIES)]


def series_marker(place: int) -> str:
    # The markers slip by one on each round of the colours, so that no pair repeats.
    return palette.MARKERS[(place + place // len(palette.SERIES)) % len(palette.MARKERS)]


def add_series_legend(canvas: Canvas, names: Sequence[str]) -> None:
    handles = [
        Line2D([], [], color=series_colour(place), marker=series_marker(place), linestyle="")
        for place in range(len(names))
    ]
    add_legend(canvas, handles, names)


def add_legend(canvas: Canvas, handles: Sequence[Artist], names: Iterable[str]) -> None:
    """A legend above the chart, which grows to make room for it."""
    labels = [label(name, 88) for name in names]
    letters = round(canvas.get_figwidth() * 14.5)
    columns = max(1, min(len(labels), letters // (max(map(len, labels)) + 4)))
    canvas.set_figheight(canvas.get_figheight() + 0.15 + 0.19 * math.ceil(len(labels) / columns))
    legend = canvas.legend(
        handles,
        [""] * len(labels),
        loc="outside upper left",
        ncols=columns,
        handlelength=1,
        handletextpad=0.5,
        columnspacing=1.3,
    )
    # Given to `legend`, a name that starts with an underscore may be dropped.
    for text, name in zip(legend.get_texts(), labels, strict=True):
        text.set_text(name)
