"""Templates, and the addresses of the pages that they link to."""

import re
from functools import cache
from pathlib import Path

import jinja2
from markupsafe import Markup, escape

from nmrbench.reports import palette, wording


@cache
def solver_path(solver: str) -> str:
    return f"solvers/{wording.slug(solver)}.html"


def set_path(problem_set: str) -> str:
    return f"problems/{wording.slug(problem_set)}/index.html"


@cache
def problem_path(problem_set: str, problem_id: str) -> str:
    return f"problems/{wording.slug(problem_set)}/{wording.slug(problem_id)}.html"


def render(template: str, **values: object) -> str:
    return _environment().get_template(template).render(values)


def write_page(site: Path, path: str, template: str, **values: object) -> None:
    """Links are relative to `root`, so that the site works from disk and under any address."""
    page = site / path
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(render(template, root="../" * path.count("/"), **values), encoding="utf-8", newline="\n")


def _formula(text: str) -> Markup:
    return Markup(re.sub(r"(?<=[A-Za-z])\d+", r"<sub>\g<0></sub>", str(escape(text))))


@cache
def _environment() -> jinja2.Environment:
    environment = jinja2.Environment(
        loader=jinja2.FileSystemLoader(Path(__file__).with_name("templates")),
        autoescape=jinja2.select_autoescape(["html"]),
        undefined=jinja2.StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        keep_trailing_newline=True,
        auto_reload=False,
    )
    environment.filters.update(
        condition=wording.condition_title,
        counted=wording.counted,
        dollars=wording.dollars,
        duration=wording.duration,
        formula=_formula,
        nuclei=wording.nuclei,
        number=wording.number,
        one_line=wording.one_line,
        percent=wording.percent,
        phrase=wording.phrase,
        rows=lambda frame: list(frame.itertuples(index=False)),
        sentence=wording.sentence,
        set_title=wording.set_title,
        short_id=wording.short_id,
        significant=wording.significant,
        slug=wording.slug,
    )
    environment.tests["known"] = wording.is_known
    environment.globals.update(
        interval=wording.interval,
        rank_range=wording.rank_range,
        problem_path=problem_path,
        set_path=set_path,
        solver_path=solver_path,
        palette=palette,
        PEOPLE=wording.PEOPLE,
        outcome_shares=lambda row: [
            (name, row.accuracy if name == "correct" else getattr(row, name)) for name in palette.OUTCOMES
        ],
        TABLE_FORMATS={"Markdown": "md", "LaTeX": "tex", "CSV": "csv", "JSON": "json"},
    )
    return environment
