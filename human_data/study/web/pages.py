"""Templates, and the drawings that they may call."""

import html
import re
from collections.abc import Iterable
from functools import lru_cache
from pathlib import Path

import jinja2
from fastapi.responses import HTMLResponse
from markupsafe import Markup

from nmrbench.chem import Nucleus, Peak, format_peaks
from nmrbench.chem.drawing import molecule_svg
from nmrbench.chem.spectrum_drawing import spectrum_svg
from nmrbench.human_data.study.model import MAX_ATTEMPTS


@lru_cache(maxsize=4096)
def molecule(smiles: str, highlight: tuple[int, ...] = ()) -> Markup:
    return Markup(molecule_svg(smiles, highlight=highlight, label=f"The structure with SMILES {smiles}"))


@lru_cache(maxsize=1024)
def spectrum(peaks: tuple[Peak, ...], nucleus: Nucleus, width: int, peak: int | None = None) -> Markup:
    return Markup(spectrum_svg(peaks, nucleus, width=width, highlight=() if peak is None else (peak,)))


def _subscripted(formula: str) -> Markup:
    return Markup(re.sub(r"(?<=[A-Za-z])\d+", r"<sub>\g<0></sub>", html.escape(formula)))


def _paragraphs(text: str) -> Iterable[str]:
    return re.split(r"\n\s*\n", text.strip())


_TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
    autoescape=True,
    auto_reload=False,
    undefined=jinja2.StrictUndefined,
    trim_blocks=True,
    lstrip_blocks=True,
)
_TEMPLATES.globals.update(
    molecule=molecule, spectrum=spectrum, journal=format_peaks, MAX_ATTEMPTS=MAX_ATTEMPTS
)
_TEMPLATES.filters.update(formula=_subscripted, paragraphs=_paragraphs, tuple=tuple)


def render(template: str, **values: object) -> str:
    return _TEMPLATES.get_template(f"{template}.html").render(values)


def page(template: str, title: str, status: int = 200, **values: object) -> HTMLResponse:
    """`title` is the study's name. The study itself is not passed, since it holds the instructor's secret."""
    return HTMLResponse(render(template, title=title, **values), status)
