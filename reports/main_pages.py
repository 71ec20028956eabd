"""The pages that the navigation bar leads to, and their tables."""

import re
import shlex
from collections.abc import Iterator, Mapping
from importlib.metadata import version
from pathlib import Path
from typing import Any

from nmrbench.problems import SET_NAMES
from nmrbench.reports import citations
from nmrbench.reports.boards import Board
from nmrbench.reports.cohorts import MOST_MODELS, Cohort
from nmrbench.reports.exports import Table, write_table
from nmrbench.reports.figures.model import Absent, Figure
from nmrbench.reports.rendering import write_page
from nmrbench.reports.results import Results
from nmrbench.reports.wording import is_known

_LIBRARIES = ("nmrbench", "inspect-ai", "rdkit", "duckdb", "scipy", "statsmodels", "seaborn", "matplotlib")
_LITERATURE = ("exp450", "molquest", "nmrarena")


def write_main_pages(
    results: Results,
    site: Path,
    boards: list[Board],
    cohorts: list[Cohort],
    recorded: list[Table],
    figures: list[Figure],
    sizes: Mapping[str, tuple[int, int]],
    absent: list[Absent],
) -> None:
    cited_scores = citations.model_scores()
    website = [citations.website_mistakes(), citations.website_success()]
    cohort_tables = [table for cohort in cohorts for table in cohort.tables]
    for table in (*(board.table for board in boards), cited_scores, *website, *recorded, *cohort_tables):
        write_table(table, site / "tables")

    common = {"public": results.disclosure.public, "disclosure": results.disclosure, "sets": results.sets}
    drawn = {**common, "figures": figures, "sizes": sizes, "absent": absent}
    write_page(
        site, "index.html", "index.html", **common, entries=results.entries, boards=boards, cited=cited_scores
    )
    write_page(site, "figures.html", "figures.html", **drawn)
    write_page(
        site,
        "people.html",
        "people.html",
        **drawn,
        cohorts=cohorts,
        website=website,
        recorded=recorded,
        most=MOST_MODELS,
    )
    write_page(site, "problems/index.html", "sets.html", **common)
    versions = {name: version(name) for name in _LIBRARIES}
    commands = list(dict.fromkeys(_commands(results)))
    write_page(site, "methods.html", "methods.html", **common, versions=versions, commands=commands)


def _commands(results: Results) -> Iterator[str]:
    """What fills a store like this one. Files of the user's own appear as placeholders."""
    recorded = [one.name for one in results.sets if (one.entries["origin"] == "recorded").any()]
    if recorded:
        yield shlex.join(["nmrbench", "add-recorded", *recorded])
    entries = results.entries.sort_values(["problem_set", "condition", "entry"])
    run_here = entries[entries["origin"] == "run here"]
    for row in run_here.to_dict("records"):
        yield shlex.join(["inspect", "eval", *_task(row["problem_set"], row["condition"]), *_solver(row)])
    if not run_here.empty:
        yield "nmrbench add logs"
    for row in entries[~entries["origin"].isin(["recorded", "run here"])].to_dict("records"):
        target = ["--set", row["problem_set"] if row["problem_set"] in SET_NAMES else "PROBLEMS"]
        words = {
            "simulated": ["study", "simulate", *target, "--cohort", row["solver"]],
            "human": ["add-humans", "FILE", *target, "--cohort", row["solver"]],
        }.get(
            row["solver_kind"],
            ["add", "FILE", *target, "--solver", row["solver"], "--condition", row["condition"]],
        )
        yield shlex.join(["nmrbench", *words])
    yield "nmrbench publish --out site" if results.disclosure.public else "nmrbench report"


def _task(problem_set: str, condition: str) -> Iterator[str]:
    if problem_set in _LITERATURE:
        yield from ("nmrbench/literature", "-T", f"set={problem_set}")
    elif problem_set in SET_NAMES:
        yield f"nmrbench/{problem_set}"
    else:
        yield from ("nmrbench/custom", "-T", "file=PROBLEMS")
    given = condition.split("+")
    yield from ("-T", f"spectra={'+'.join(part for part in given if part in ('1H', '13C'))}")
    yield from ("-T", f"formula={str('formula' in given).lower()}")
    if "reactants" in given:
        yield from ("-T", "reactants=true")


def _solver(row: Mapping[Any, Any]) -> Iterator[str]:
    if row["solver"] != row["model"]:
        # A solver's name is its own, then its arguments in brackets, then its model in parentheses.
        name, _, arguments = row["solver"].split(" (")[0].partition("[")
        yield from ("--solver", name)
        for argument in re.findall(r"\w+=.*?(?=,\s*\w+=|\]$)", arguments):
            yield from ("-S", argument)
    for option, column in (
        ("--model", "model"),
        ("--temperature", "temperature"),
        ("--reasoning-effort", "effort"),
    ):
        if is_known(row[column]):
            yield from (option, str(row[column]))
    if is_known(row["prompt"]):
        yield from ("-T", f"prompt={row['prompt']}")
