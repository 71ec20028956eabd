"""`nmrbench add-recorded`"""

from typing import Annotated

import typer

from nmrbench.analysis import RECORDED_SETS, add_recorded
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._store import DEFAULT_DB, DbOption, print_report


def command(
    sets: Annotated[list[str] | None, typer.Argument(help=f"Any of {', '.join(RECORDED_SETS)}.")] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Add the published answers of other systems, graded again with the authors' verdicts beside ours."""
    print_report(add_recorded(db, sets, progress=with_progress), as_json)
