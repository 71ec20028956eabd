"""`nmrbench regrade`"""

from dataclasses import asdict, astuple
from pathlib import Path
from typing import Annotated

import typer

from nmrbench.analysis import regrade
from nmrbench.cli._console import JsonOption, print_json, print_table, with_progress
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.scorers import GRADER_VERSION


def command(
    overrides: Annotated[Path | None, typer.Option(help="A table of rulings on answers.")] = None,
    web: Annotated[bool, typer.Option("--web", help="Ask PubChem and CIR about unknown names.")] = False,
    forget_rulings: Annotated[
        bool, typer.Option("--forget-rulings", help="Drop earlier ones of both.")
    ] = False,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Grade every stored answer again, and list the outcomes that changed."""
    changes = regrade(db, overrides=overrides, web=web, forget_rulings=forget_rulings, progress=with_progress)
    if as_json:
        return print_json({"grader_version": GRADER_VERSION, "changes": list(map(asdict, changes))})
    if changes:
        print_table(("set", "solver", "before", "after", "attempts"), map(astuple, changes))
    return print(f"Grader {GRADER_VERSION} changed {sum(change.attempts for change in changes):,} outcomes.")
