"""What the commands that use the store share."""

from dataclasses import asdict
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nmrbench.cli._console import print_json, print_table

if TYPE_CHECKING:
    from nmrbench.analysis import ImportReport

DEFAULT_DB = Path("nmrbench.duckdb")
SET_OPTION = typer.Option("--set", help="A set's name, or a file of problems.")
DbOption = Annotated[Path, typer.Option("--db", help="The store.")]
SkipOption = Annotated[bool, typer.Option("--skip-bad-rows", help="Add the good rows and list the others.")]

_MOST_LISTED = 30


def print_report(report: "ImportReport", as_json: bool) -> None:
    if as_json:
        return print_json(asdict(report))
    rows = [
        (
            *(run.problem_set, run.condition, run.entry, run.solver_kind, run.participants or ""),
            f"{run.problems}/{run.problem_count}",
            *(f"{run.attempts:,}", f"{run.n_correct:,}"),
            "" if run.complete or run.participants else "incomplete",
        )
        for run in report.runs
    ]
    if rows:
        print_table(
            ("set", "condition", "solver", "kind", "people", "problems", "attempts", "right", ""), rows
        )
    for cause in report.left_out[:_MOST_LISTED]:
        print(f"Left out: {cause}")
    if len(report.left_out) > _MOST_LISTED:
        print(f"Left out: {len(report.left_out) - _MOST_LISTED:,} more, which --json lists.")
    for note in dict.fromkeys(report.notes):
        print(note)
    return None
