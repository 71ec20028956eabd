"""The argument that names a problem set, and loading it with progress."""

from typing import Annotated

import typer
from rich.console import Console
from rich.progress import Progress

from nmrbench import problems

SetArgument = Annotated[
    str, typer.Argument(metavar="SET", help=f"A problem file, or one of {', '.join(problems.SET_NAMES)}.")
]


def load_with_progress(name_or_path: str, *, need_spectra: bool = True) -> problems.ProblemSet:
    console = Console(stderr=True)
    with Progress(console=console, transient=True, disable=not console.is_terminal) as progress:
        task = progress.add_task("Reading problems", total=None)
        return problems.load(
            name_or_path,
            need_spectra=need_spectra,
            on_progress=lambda done, total: progress.update(task, completed=done, total=total),
        )


def warn_of_keys(problem_set: problems.ProblemSet) -> None:
    """For commands that write a built-in set's keys out in the clear."""
    if problem_set.private and problem_set.name in problems.SET_NAMES:
        typer.echo(f"This holds the answers to {problem_set.name}, which must not be published.", err=True)
