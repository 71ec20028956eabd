"""`nmrbench add`"""

from enum import StrEnum
from pathlib import Path
from typing import Annotated

import typer

from nmrbench.analysis import AddOptions, add
from nmrbench.analysis.importing.records import SolverKind
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._store import DEFAULT_DB, SET_OPTION, DbOption, SkipOption, print_report
from nmrbench.human_data.numbering import Numbering


class _Library(StrEnum):
    NONE = "none"
    MASKED = "masked"
    OPEN = "open"


def command(
    paths: Annotated[list[Path], typer.Argument(help="Logs, folders of logs, predictions or study folders.")],
    problem_set: Annotated[str | None, SET_OPTION] = None,
    solver: Annotated[str | None, typer.Option(help="Who answered. By default the file's name.")] = None,
    kind: Annotated[
        SolverKind | None, typer.Option(metavar="[llm|agent|algorithm]", help="What it is.")
    ] = None,
    condition: Annotated[str | None, typer.Option(help="What was given, such as 1H+13C+formula.")] = None,
    prompt: Annotated[str | None, typer.Option(help="The name of its prompt.")] = None,
    temperature: Annotated[float | None, typer.Option(help="Its sampling temperature.")] = None,
    effort: Annotated[str | None, typer.Option(help="Its reasoning effort.")] = None,
    library: Annotated[_Library | None, typer.Option(help="Whether it could look structures up.")] = None,
    numbering: Annotated[Numbering | None, typer.Option(help="Of NMR-Challenge's problems.")] = None,
    skip_bad_rows: SkipOption = False,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Add Inspect logs, other systems' predictions or a study to the store. Nothing is counted twice.

    The options describe files of predictions. Logs and studies describe themselves.
    """
    options = AddOptions(
        problem_set, solver, kind, condition, prompt, temperature, effort, library, numbering, skip_bad_rows
    )
    print_report(add(db, paths, options, progress=with_progress), as_json)
