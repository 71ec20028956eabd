"""`nmrbench report`"""

from pathlib import Path
from typing import Annotated

import typer

from nmrbench import analysis, reports
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._site import print_site
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.errors import DataUnavailableError
from nmrbench.reports.folders import check_target


def command(
    out: Annotated[Path, typer.Option(help="The folder to write, or an earlier report.")] = Path("report"),
    study: Annotated[
        list[Path] | None,
        typer.Option(help="First add this study, and the recorded answers to its problems."),
    ] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Build the private report: leaderboards, figures, and a page for each solver and problem.

    It holds answer keys and responses. `nmrbench publish` builds the site to share.
    """
    if study:
        check_target(out.expanduser(), "private report")
        _add_studies(db, study)
    print_site(reports.report(db, out, progress=with_progress), as_json)


def _add_studies(db: Path, folders: list[Path]) -> None:
    from nmrbench.human_data.study import read_study

    sets = {read_study(folder).problem_set for folder in folders}
    for note in analysis.add(db, folders, progress=with_progress).notes:
        typer.echo(note, err=True)
    with analysis.Store.open(db) as store:
        present = set(store.query("SELECT problem_set FROM runs WHERE origin = 'recorded'")["problem_set"])
    if missing := [name for name in analysis.RECORDED_SETS if name in sets - present]:
        try:
            analysis.add_recorded(db, missing, progress=with_progress)
        except DataUnavailableError as error:
            typer.echo(f"The recorded models are left out. {error}", err=True)
