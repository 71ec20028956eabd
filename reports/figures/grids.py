"""Charts that are grids: the heat map and the gallery of mistakes."""

import textwrap

import pandas as pd
import seaborn as sns
from matplotlib.figure import Figure as Canvas
from matplotlib.patches import Patch

from nmrbench.reports import palette
from nmrbench.reports.figures import axes, model
from nmrbench.reports.figures.molecules import molecule_shapes
from nmrbench.reports.wording import is_known, sentence
from nmrbench.scorers import differing_atoms

_MOST_NAMED_PROBLEMS = 40
_LABEL_HEIGHT = 0.4


def draw_heat_map(canvas: Canvas, chart: model.HeatMap, data: pd.DataFrame) -> None:
    problems = data.drop_duplicates("problem").sort_values("column")
    grid = data.pivot(index="solver", columns="problem", values="accuracy")
    grid = grid.loc[data["solver"].unique(), problems["problem"]]
    named = chart.named and len(problems) <= _MOST_NAMED_PROBLEMS
    canvas.set_size_inches(
        axes.WIDTH, (1.2 if named else 0.55) + len(grid) * (0.3 if len(grid) < 8 else 0.17)
    )
    plot = canvas.subplots()
    colours = sns.blend_palette(["#f6ecd0", "#6baed6", "#08306b"], as_cmap=True).with_extremes(bad="white")
    plot.imshow(grid.to_numpy(float), colours, vmin=0, vmax=1, aspect="auto", interpolation="none")
    plot.hlines([row + 0.5 for row in range(len(grid) - 1)], -0.5, len(problems) - 0.5, "white", linewidth=1)
    plot.set_yticks(range(len(grid)), [axes.label(name, 56) for name in grid.index], fontsize=8)
    plot.spines[:].set_visible(False)
    start = -0.5
    for difficulty, rows in axes.parts(problems, "difficulty"):
        heading = sentence(difficulty) + (f" ({len(rows)})" if len(rows) > len(problems) / 5 else "")
        plot.text(start, 1.01, heading, transform=plot.get_xaxis_transform(), va="bottom", size=8)
        plot.axvline(start, color="white", linewidth=2.5)
        start += len(rows)
    if named:
        plot.set_xticks(range(len(problems)), [axes.label(name, 12) for name in grid], rotation=90, size=7)
    else:
        plot.set_xticks([])
    plot.set_xlabel("Problems, most often solved first")
    key = {f"{share:.0%}": colours(share) for share in (0.0, 0.25, 0.5, 0.75, 1.0)}
    if grid.isna().any(axis=None):
        key["not attempted"] = "white"
    axes.add_legend(canvas, [Patch(facecolor=colour, edgecolor=palette.RULE) for colour in key.values()], key)


def draw_gallery(canvas: Canvas, data: pd.DataFrame) -> None:
    """One set of axes in inches, since a grid of axes takes seconds to lay out."""
    rows, columns = list(data["row"].unique()), list(data["column"].unique())
    cell = max(axes.WIDTH / len(columns), 1.4)
    picture = 1.05
    pitch = picture + _LABEL_HEIGHT
    letters = int(cell * 14)
    headings = [textwrap.wrap(axes.label(column, 2 * letters + 2), letters - 1) for column in columns]
    head = 0.1 + 0.14 * max(map(len, headings))
    canvas.set_size_inches(cell * len(columns), head + pitch * len(rows))
    plot = canvas.subplots()
    plot.set_axis_off()
    for place, heading in enumerate(headings):
        plot.text(
            cell * (place + 0.5), -0.05, "\n".join(heading), ha="center", va="bottom", weight="bold", size=8
        )
    for item in data.to_dict("records"):
        centre, top = cell * (columns.index(item["column"]) + 0.5), pitch * rows.index(item["row"]) + 0.04
        if is_known(item["smiles"]):
            marked = differing_atoms(item["key"], item["smiles"])[1] if item["smiles"] != item["key"] else ()
            shapes = molecule_shapes(item["smiles"], marked, (centre, top + picture / 2), (cell, picture))
            plot.add_collection(shapes, autolim=False)
        lines = [axes.label(line, letters + 4) for line in item["label"].split("; ")]
        drop = picture if is_known(item["smiles"]) else picture * 0.6
        plot.text(centre, top + drop, "\n".join(lines), ha="center", va="top", size=7.5, c=palette.SOFT)
    plot.hlines(
        [pitch * row for row in range(len(rows))], 0, cell * len(columns), palette.RULE, linewidth=0.8
    )
    plot.set(xlim=(0, cell * len(columns)), ylim=(pitch * len(rows), -head))
