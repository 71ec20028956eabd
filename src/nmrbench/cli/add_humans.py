"""`nmrbench add-humans`"""

from pathlib import Path
from typing import Annotated

import typer

from nmrbench.analysis import CohortOptions, add_humans
from nmrbench.analysis.importing.records import FULL_CONDITION
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._store import DEFAULT_DB, SET_OPTION, DbOption, SkipOption, print_report
from nmrbench.errors import InputError
from nmrbench.human_data.numbering import Numbering
from nmrbench.human_data.times import DateOrder


def command(
    file: Annotated[Path, typer.Argument(help="CSV, Excel, JSON Lines or Parquet.")],
    cohort: Annotated[str, typer.Option(help="The name of this group of people.")],
    problem_set: Annotated[str, SET_OPTION] = "nmr_challenge",
    numbering: Annotated[
        Numbering | None, typer.Option(help="Of NMR-Challenge's problems. By default human_comparison.")
    ] = None,
    condition: Annotated[str, typer.Option(help="What they were given.")] = FULL_CONDITION,
    column: Annotated[
        list[str] | None,
        typer.Option(metavar="FIELD=HEADER", help="Such as participant=Learner. Repeatable."),
    ] = None,
    sheet: Annotated[str | None, typer.Option(help="The sheet of a workbook.")] = None,
    dates: Annotated[DateOrder | None, typer.Option(help="How to read 01/02/2026.")] = None,
    skip_bad_rows: SkipOption = False,
    replace: Annotated[bool, typer.Option("--replace", help="Drop what the cohort holds first.")] = False,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Add people's answers, under pseudonyms. The file has one of three shapes:

    \b
      participant, problem, structure [, time]    a name, SMILES or molfile in each row
      correct, problem_id, solver_id [, ...]      verdicts only
      problem, structure, count                   website counts
    """
    columns = {}
    for pair in column or ():
        name, equals, header = pair.partition("=")
        if not equals:
            raise InputError(f"--column takes FIELD=HEADER, such as participant=Learner, not {pair!r}.")
        columns[name.strip().lower()] = header
    options = CohortOptions(problem_set, condition, numbering, columns, sheet, dates, skip_bad_rows, replace)
    print_report(add_humans(db, file, cohort, options, progress=with_progress), as_json)
