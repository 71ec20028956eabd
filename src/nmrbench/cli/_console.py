"""What the commands share: the `--json` option, tables and progress."""

import json
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import Annotated, TypeVar

import typer
from rich.cells import cell_len, set_cell_size
from rich.console import Console
from rich.progress import track
from rich.table import Column, Table
from rich.text import Text

Item = TypeVar("Item")

# Rich folds cells to fit the window, but takes a second for a few thousand rows.
_MOST_FOLDED_ROWS = 1000

JsonOption = Annotated[bool, typer.Option("--json", help="Print the result as JSON.")]


def print_json(result: object) -> None:
    print(json.dumps(result, indent=2, ensure_ascii=False, default=str))


def print_table(columns: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Cells are printed as plain text, since SMILES look like Rich's markup."""
    header, *body = lines = [list(map(_plain, row)) for row in (columns, *rows)]
    console = Console()
    if console.is_terminal and len(body) <= _MOST_FOLDED_ROWS:
        table = Table(*(Column(Text(name), overflow="fold") for name in header), box=None, pad_edge=False)
        for row in body:
            table.add_row(*map(Text, row))
        console.print(table)
        return
    widths = [max(map(cell_len, column)) for column in zip(*lines, strict=True)]
    for line in lines:
        print("  ".join(map(set_cell_size, line, widths)).rstrip())


def print_written(count: int, things: str, file: Path, as_json: bool) -> None:
    if as_json:
        print_json({"file": file, "rows": count, "holds": things})
    else:
        print(f"Wrote {count:,} {things} to {file}.")


def with_progress(items: Iterable[Item], description: str, total: int | None = None) -> Iterable[Item]:
    console = Console(stderr=True)
    return track(items, description, total, console=console, transient=True, disable=not console.is_terminal)


def _plain(cell: object) -> str:
    text = "" if cell is None else str(cell)
    return text if text.isprintable() else "".join(each if each.isprintable() else " " for each in text)
