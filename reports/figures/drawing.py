"""Writing a figure's files. The same figure gives the same bytes."""

import textwrap
import warnings
from pathlib import Path

import matplotlib.style
import pandas as pd
import seaborn as sns
from matplotlib.backends.backend_agg import FigureCanvasAgg
from matplotlib.figure import Figure as Canvas

from nmrbench.reports import palette
from nmrbench.reports.exports import write_frame
from nmrbench.reports.figures import bars, grids, model, points
from nmrbench.reports.wording import one_line

_DOTS_PER_INCH = 200
_STYLE = {
    **sns.axes_style("white"),
    "font.family": ["DejaVu Sans", "sans-serif"],
    "font.size": 9,
    "axes.titlesize": 9,
    "axes.titleweight": "bold",
    "axes.titlelocation": "left",
    "axes.edgecolor": "#b9bdc5",
    "axes.linewidth": 0.8,
    "axes.spines.top": False,
    "axes.spines.right": False,
    "axes.axisbelow": True,
    "axes.labelcolor": palette.SOFT,
    "text.color": palette.INK,
    "xtick.labelcolor": palette.SOFT,
    "ytick.labelcolor": palette.INK,
    "grid.color": "#ebebe8",
    "legend.frameon": False,
    "legend.fontsize": 8.5,
    # A dollar sign in a solver's name is not mathematics.
    "text.parse_math": False,
    "svg.fonttype": "none",
    "svg.hashsalt": "nmrbench",
    "pdf.fonttype": 42,
}


def write_figure(figure: model.Figure, folder: Path) -> tuple[int, int]:
    """Write the SVG, PDF, PNG and CSV, and return the picture's width and height in points."""
    stem = folder / figure.name
    write_frame(stem.with_suffix(".csv"), figure.data)
    with matplotlib.style.context(["default", _STYLE]), warnings.catch_warnings():
        warnings.filterwarnings("ignore", "Glyph .* missing")
        canvas = Canvas(dpi=_DOTS_PER_INCH, layout="constrained")
        FigureCanvasAgg(canvas)
        _draw(canvas, figure.chart, figure.data)
        _add_footnote(canvas, figure)
        # Laying out once, and not for each format, halves the time.
        canvas.get_layout_engine().execute(canvas)  # type: ignore[union-attr]
        canvas.set_layout_engine(None)
        canvas.savefig(
            stem.with_suffix(".png"), metadata={"Software": None}, pil_kwargs={"compress_level": 3}
        )
        canvas.savefig(stem.with_suffix(".svg"), metadata={"Date": None, "Creator": None})
        canvas.savefig(stem.with_suffix(".pdf"), metadata={"CreationDate": None})
    return round(canvas.get_figwidth() * 72), round(canvas.get_figheight() * 72)


def _draw(canvas: Canvas, chart: model.Chart, data: pd.DataFrame) -> None:
    match chart:
        case model.Intervals():
            bars.draw_intervals(canvas, chart, data)
        case model.Shares():
            bars.draw_shares(canvas, chart, data)
        case model.Trends():
            points.draw_trends(canvas, chart, data)
        case model.Costs():
            points.draw_costs(canvas, chart, data)
        case model.Agreement():
            points.draw_agreement(canvas, chart, data)
        case model.HeatMap():
            grids.draw_heat_map(canvas, chart, data)
        case model.Gallery():
            grids.draw_gallery(canvas, data)


def _add_footnote(canvas: Canvas, figure: model.Figure) -> None:
    text = ("HOLDS SIMULATED DATA. " if figure.simulated else "") + one_line(figure.footnote, 600)
    lines = textwrap.wrap(text, round(canvas.get_figwidth() * 18))
    room = 0.1 + 0.125 * len(lines)
    height = canvas.get_figheight() + room
    canvas.set_figheight(height)
    canvas.get_layout_engine().set(rect=(0, room / height, 1, 1 - room / height))  # type: ignore[union-attr, call-arg]
    colour = "#7a4a00" if figure.simulated else palette.SOFT
    canvas.text(0.008, 0.04 / height, "\n".join(lines), fontsize=7.2, color=colour, va="bottom")
