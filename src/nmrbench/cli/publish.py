"""`nmrbench publish`"""

from pathlib import Path
from typing import Annotated

import typer

from nmrbench import reports
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._site import print_site
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.reports.disclosure import DEFAULT_MIN_GROUP


def command(
    out: Annotated[Path, typer.Option(help="The folder to write, or an earlier public site.")] = Path("site"),
    min_group: Annotated[
        int, typer.Option(min=2, help="The fewest people that a published number may rest on.")
    ] = DEFAULT_MIN_GROUP,
    responses: Annotated[
        bool, typer.Option("--responses", help="Show models' texts and agents' rounds, where keys are shown.")
    ] = False,
    reveal: Annotated[
        list[str] | None,
        typer.Option(metavar="SET", help="Show the problems and keys of this set of your own."),
    ] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Build the public site.

    It holds no responses, participants' rows, small groups of people or simulated results, and no keys of
    NMR-Challenge or of your own sets.
    """
    site = reports.publish(
        db, out, min_group=min_group, responses=responses, reveal=reveal or (), progress=with_progress
    )
    print_site(site, as_json)
