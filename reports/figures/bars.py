"""Charts with one line for each solver: dots with intervals, and stacked shares."""

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch
from matplotlib.ticker import FuncFormatter, NullLocator

from nmrbench.reports import palette
from nmrbench.reports.figures import axes, model
from nmrbench.reports.wording import number, percent, phrase, significant

_LINE_HEIGHT = 0.2


def draw_intervals(canvas: Canvas, chart: model.Intervals, data: pd.DataFrame) -> None:
    hues = [name for name, _ in axes.parts(data, chart.hue)]
    for plot, rows in _stacked_panels(canvas, data, chart.panel):
        groups = axes.parts(rows, chart.row)
        rows = pd.concat(group for _, group in groups)
        sizes = [len(group) for _, group in groups]
        gap = 0.5 if max(sizes) > 1 else 0
        places = np.arange(len(rows)) + gap * np.repeat(range(len(groups)), sizes)
        series = [hues.index(name) for name in rows[chart.hue]] if chart.hue else [0] * len(rows)
        colours = [axes.series_colour(place) for place in series]
        plot.hlines(places, rows["low"], rows["high"], colours, linewidth=4, alpha=0.35, capstyle="round")
        sns.scatterplot(
            x=rows[chart.value].to_numpy(float),
            y=places,
            hue=series,
            style=series,
            palette={place: axes.series_colour(place) for place in series},
            markers={place: axes.series_marker(place) for place in series},
            legend=False,
            clip_on=False,
            zorder=3,
            ax=plot,
        )
        centres = [part.mean() for part in np.split(places, np.cumsum(sizes)[:-1])]
        plot.set_yticks(centres, [axes.label(name) for name, _ in groups])
        for centre, size in list(zip(centres, sizes, strict=True))[::2] if gap else ():
            plot.axhspan(centre - (size + gap) / 2, centre + (size + gap) / 2, color="#f6f6f3", zorder=0)
        plot.set_ylim(places[-1] + 0.7, -0.7)
        plot.grid(axis="x")
        shown = significant if chart.ratios else percent
        notes = [
            f"{shown(value)} (n = {number(n)})"
            for value, n in zip(rows[chart.value], rows[chart.n], strict=True)
        ]
        _add_notes(plot, list(places), notes)
        if chart.ratios:
            plot.axvline(1, color=palette.SOFT, linewidth=0.8)
    if chart.ratios:
        plot.set_xscale("log")
        plot.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:g}"))
        plot.xaxis.set_minor_locator(NullLocator())
    else:
        plot.set_xlim(0, 1)
        axes.in_percent(plot.xaxis)
    plot.set_xlabel(chart.axis)
    if chart.hue:
        axes.add_series_legend(canvas, hues)


def draw_shares(canvas: Canvas, chart: model.Shares, data: pd.DataFrame) -> None:
    colours = {name: colour for name, colour in chart.colours.items() if data[name].sum() > 0}
    for plot, rows in _stacked_panels(canvas, data, chart.panel):
        for place, shares in enumerate(rows[list(colours)].to_numpy(float)):
            plot.broken_barh(
                list(zip(np.cumsum(shares) - shares, shares, strict=True)),
                (place - 0.39, 0.78),
                facecolors=list(colours.values()),
                edgecolor="white",
                linewidth=0.4,
            )
        places = list(range(len(rows)))
        if "low" in rows:
            plot.hlines(places, rows["low"], rows["high"], "white", linewidth=3)
            plot.hlines(places, rows["low"], rows["high"], palette.INK, linewidth=1.2)
        plot.set_yticks(places, [axes.label(name) for name in rows[chart.row]])
        plot.set_ylim(len(rows) - 0.4, -0.6)
        _add_notes(plot, places, [f"n = {number(n)}" for n in rows[chart.n]])
    plot.set_xlim(0, 1)
    axes.in_percent(plot.xaxis)
    plot.set_xlabel(chart.axis)
    axes.add_legend(canvas, [Patch(color=colour) for colour in colours.values()], map(phrase, colours))


def _stacked_panels(
    canvas: Canvas, data: pd.DataFrame, column: str | None
) -> list[tuple[Axes, pd.DataFrame]]:
    panels = axes.parts(data, column)
    heights = [len(rows) + 0.6 for _, rows in panels]
    line = _LINE_HEIGHT * (1.3 if len(data) < 14 else 1)
    canvas.set_size_inches(axes.WIDTH, 0.55 + line * sum(heights) + (0.32 * len(panels) if column else 0))
    plots = canvas.subplots(len(panels), sharex=True, squeeze=False, height_ratios=heights)[:, 0]
    for plot, (title, _) in zip(plots, panels, strict=True):
        plot.spines["left"].set_visible(False)
        # A fixed height spares matplotlib a search for the title's place at every draw.
        plot.set_title(axes.label(title, 56), y=1)
    return [(plot, rows) for plot, (_, rows) in zip(plots, panels, strict=True)]


def _add_notes(plot: Axes, places: list[float] | list[int], notes: list[str]) -> None:
    for place, note in zip(places, notes, strict=True):
        plot.text(
            1.03, place, note, transform=plot.get_yaxis_transform(), va="center", size=7.5, c=palette.SOFT
        )
