"""What the commands share: the `--json` option, tables and progress."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.console import Console
from rich.progress import track
from rich.table import Table
from rich.text import Text

Item = TypeVar("Item")

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False, default=str))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are printed as plain text, since SMILES look like Rich's markup."""
    table = Table(box=None, pad_edge=False)
    for column in columns:
        table.add_column(_plain(column), overflow="fold")
    for row in rows:
        table.add_row(*map(_plain, row))
    console = Console()
    if not console.is_terminal:
        console.width = 10_000
    console.print(table)


def print_written(count: int, things: str, file: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": file, "rows": count, "holds": things})
    else:
        print(f"Wrote {count:,} {things} to {file}.")


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)


def _plain(cell: object) -> Text:
    text = "" if cell is None else str(cell)
    return Text("".join(character if character.isprintable() else " " for character in text))
