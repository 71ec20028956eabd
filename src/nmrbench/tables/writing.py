"""CSV that a spreadsheet opens without running anything in it."""

import csv
import re
from collections.abc import Iterable, Sequence
from pathlib import Path
from typing import TextIO

from nmrbench.files import atomic_path

_FORMULA = re.compile(r"(?![+-]?\d+(?:\.\d+)?(?:[eE][+-]?\d+)?\Z)(?:\s*[=+@-]|[\t\r])")


def safe_cell(value: object) -> object:
    """The value, behind an apostrophe if a spreadsheet would take it for a formula."""
    return f"'{value}" if isinstance(value, str) and _FORMULA.match(value) else value


def write_csv(target: str | Path | TextIO, header: Sequence[str], rows: Iterable[Sequence[object]]) -> None:
    """Write to a stream, or to a file that appears whole or not at all."""
    if isinstance(target, str | Path):
        with atomic_path(Path(target)) as scratch, scratch.open("w", encoding="utf-8", newline="") as stream:
            return write_csv(stream, header, rows)
    writer = csv.writer(target, lineterminator="\n")
    writer.writerow(map(safe_cell, header))
    writer.writerows(map(safe_cell, row) for row in rows)
    return None
