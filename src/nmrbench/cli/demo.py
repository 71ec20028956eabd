"""`nmrbench demo`"""

import sys
from contextlib import redirect_stdout
from pathlib import Path
from typing import Annotated

import typer

from nmrbench import analysis, problems, reports
from nmrbench.cli._console import JsonOption, with_progress
from nmrbench.cli._site import print_site
from nmrbench.cli._store import DEFAULT_DB, DbOption, print_report
from nmrbench.errors import DataUnavailableError, NmrbenchError
from nmrbench.reports.folders import check_target


def command(
    out: Annotated[Path, typer.Option(help="The folder to write, or an earlier report.")] = Path("report"),
    limit: Annotated[int | None, typer.Option(min=1, help="Solve only this many problems.")] = None,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Run the built-in solver on NMR-Challenge, add the recorded answers and build the report.

    It needs no API key. Inspect's log goes into `logs` beside the store, and a finished run is not repeated.
    """
    check_target(out.expanduser(), "private report")
    try:
        problem_set = problems.load("nmr_challenge")
    except DataUnavailableError as error:
        _say(f"{error}\nUsing the practice set instead. It is simulated, so the score is not ranked.")
        problem_set = problems.load("practice")
    _say(f"1/3 Solving {problem_set.name} with the built-in engine, through Inspect.")
    logs = _evaluate(problem_set.name, db.expanduser().parent / "logs", limit)
    added = analysis.add(db, logs, progress=with_progress)
    if problem_set.simulated:
        _say("2/3 There are no recorded answers to add without the published data.")
    else:
        _say("2/3 Grading the recorded answers of other systems.")
        added.runs += [
            run
            for run in _add_recorded(db).runs
            if run.problem_set == problem_set.name and run not in added.runs
        ]
    _say("3/3 Building the report.")
    site = reports.report(db, out, progress=with_progress)
    if not as_json:
        print_report(added, as_json=False)
    print_site(site, as_json, problem_set=problem_set.name, db=db.resolve(), logs=logs.resolve())


def _say(message: str) -> None:
    typer.echo(message, err=True)


def _evaluate(task: str, log_folder: Path, limit: int | None) -> Path:
    from inspect_ai import eval_set

    from nmrbench.elucidation import ENGINE_VERSION

    # An eval set would reuse an older engine's answers, since the task's version does not cover solvers.
    folder = log_folder / f"demo-{task}-engine-{ENGINE_VERSION}{f'-first-{limit}' if limit else ''}"
    with redirect_stdout(sys.stderr):
        finished, logs = eval_set(
            f"nmrbench/{task}",
            str(folder),
            # Naming no model would pick up INSPECT_EVAL_MODEL, and spend the user's money.
            model="none/none",
            limit=limit,
            retry_attempts=1,
            display="rich" if sys.stderr.isatty() else "none",
            log_realtime=False,
            log_dir_allow_dirty=True,
        )
    if not finished:
        cause = logs[0].error.message if logs and logs[0].error else "it was stopped"
        raise NmrbenchError(
            f"The run did not finish: {cause}. `inspect view --log-dir {folder}` shows its log."
        )
    return folder


def _add_recorded(db: Path) -> analysis.ImportReport:
    try:
        return analysis.add_recorded(db, progress=with_progress)
    except DataUnavailableError as error:
        _say(f"{error}\nAdding the recorded answers on NMR-Challenge alone.")
    try:
        return analysis.add_recorded(db, ["nmr_challenge"], progress=with_progress)
    except DataUnavailableError:
        _say("Those cannot be had either.")
        return analysis.ImportReport()
