"""Charts with two measured axes: trends, costs and agreement."""

import math

import numpy as np
import pandas as pd
import seaborn as sns
from matplotlib.axes import Axes
from matplotlib.figure import Figure as Canvas
from matplotlib.ticker import FuncFormatter, LogLocator, NullLocator

from nmrbench.reports import palette
from nmrbench.reports.figures import axes, model
from nmrbench.reports.wording import DIFFICULTIES, sentence


def draw_trends(canvas: Canvas, chart: model.Trends, data: pd.DataFrame) -> None:
    data = data[data["solver"].isin(chart.solvers)]
    rows = axes.parts(data, chart.rows)
    columns = [name for name, _ in axes.parts(data, chart.columns)]
    canvas.set_size_inches(axes.WIDTH, 0.7 + (2.4 if len(rows) == 1 else 1.9) * len(rows))
    plots = canvas.subplots(len(rows), len(columns), sharex=True, sharey=True, squeeze=False)
    crowded = sum(len(value) + 1 for value in chart.order) * len(columns) > 72
    for line, (row, in_row) in zip(plots, rows, strict=True):
        cells = dict(axes.parts(in_row, chart.columns))
        for plot, column in zip(line, columns, strict=True):
            if column in cells:
                _draw_lines(plot, chart, cells[column])
            plot.set_title(sentence(column), y=1)
            plot.grid(axis="y")
            plot.set_xticks(
                range(len(chart.order)),
                [axes.label(value, 18) for value in chart.order],
                rotation=40 if crowded else 0,
                ha="right" if crowded else "center",
                rotation_mode="anchor",
            )
        line[0].set_ylabel(f"Accuracy\n{axes.label(row, 30)}".strip())
    plot.set(xlim=(-0.5, len(chart.order) - 0.5), ylim=(-0.03, 1.03))
    axes.in_percent(plot.yaxis)
    plots[-1, len(columns) // 2].set_xlabel(chart.axis)
    axes.add_series_legend(canvas, chart.solvers)


def _draw_lines(plot: Axes, chart: model.Trends, cell: pd.DataFrame) -> None:
    step = min(0.12, 0.5 / len(chart.solvers))
    for solver, rows in axes.parts(cell, "solver"):
        place = chart.solvers.index(solver)
        rows = rows.assign(at=rows[chart.x].map(chart.order.index)).sort_values("at")
        at = rows["at"] + step * (place - (len(chart.solvers) - 1) / 2)
        colour = axes.series_colour(place)
        plot.vlines(at, rows["low"], rows["high"], colour, linewidth=1.6, alpha=0.35)
        plot.plot(at, rows["accuracy"], color=colour, marker=axes.series_marker(place), ms=4, linewidth=1.2)


def draw_costs(canvas: Canvas, chart: model.Costs, data: pd.DataFrame) -> None:
    canvas.set_size_inches(axes.WIDTH, 3.2)
    plot = canvas.subplots()
    solvers = axes.parts(data, "solver")
    for place, (_, rows) in enumerate(solvers):
        colour = axes.series_colour(place)
        plot.vlines(rows[chart.x], rows["low"], rows["high"], colour, linewidth=1.6, alpha=0.35)
        sns.scatterplot(
            rows,
            x=chart.x,
            y="accuracy",
            color=colour,
            marker=axes.series_marker(place),
            s=45,
            zorder=3,
            ax=plot,
        )
    least, most = data[chart.x].min(), data[chart.x].max()
    if least > 0:
        plot.set(xscale="log", xlim=(least / 2, most * 2))
        plot.xaxis.set_major_locator(LogLocator(subs=(1, 2, 5) if most / least < 100 else (1,)))
        plot.xaxis.set_minor_locator(NullLocator())
    plot.xaxis.set_major_formatter(FuncFormatter(lambda value, _: f"{value:,g}"))
    plot.set(xlabel=chart.axis, ylabel="Accuracy", ylim=(-0.03, 1.03))
    axes.in_percent(plot.yaxis)
    plot.grid()
    axes.add_series_legend(canvas, [name for name, _ in solvers])


def draw_agreement(canvas: Canvas, chart: model.Agreement, data: pd.DataFrame) -> None:
    panels = axes.parts(data, chart.panel)
    across = min(2, len(panels))
    down = math.ceil(len(panels) / across)
    canvas.set_size_inches(axes.WIDTH, 3.3 * down)
    plots = list(canvas.subplots(down, across, squeeze=False).flat)
    for plot, (_, rows) in zip(plots, panels, strict=False):
        # Many problems share a corner. A small fixed scatter lets them be counted.
        shake = np.random.default_rng(0).uniform(-0.012, 0.012, (2, len(rows)))
        plot.axline((0, 0), slope=1, color=palette.RULE, zorder=0)
        sns.scatterplot(
            x=rows["people"] + shake[0],
            y=rows["model"] + shake[1],
            hue=rows["difficulty"],
            style=rows["difficulty"],
            palette=dict(zip(DIFFICULTIES, palette.SERIES, strict=False)),
            markers=dict(zip(DIFFICULTIES, palette.MARKERS, strict=False)),
            s=22,
            alpha=0.8,
            legend=False,
            ax=plot,
        )
        first = rows.iloc[0]
        plot.set_title(
            f"ρ = {first['spearman']:.2f}, n = {first['problems']}".replace("nan", "undefined"), y=1
        )
        plot.set(xlabel=axes.label(first["cohort"], 36), ylabel=axes.label(first["solver"], 36))
        plot.set(xlim=(-0.04, 1.04), ylim=(-0.04, 1.04), box_aspect=1)
        axes.in_percent(plot.xaxis)
        axes.in_percent(plot.yaxis)
    for spare in plots[len(panels) :]:
        spare.set_axis_off()
    axes.add_series_legend(canvas, DIFFICULTIES)
