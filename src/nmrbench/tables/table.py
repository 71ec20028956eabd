"""The result of reading a table, and how its cells become text."""

import datetime
from collections.abc import Sequence
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import NamedTuple

import numpy as np
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray
from pydantic_core import to_json

BATCH_ROWS = 4096

# Letter case matters here: "Nan" and "NA" can be people.
_NO_VALUE = ["", "-", "N/A", "n/a", "#N/A", "NaN", "nan", "NULL", "null"]
_PADDING = " \t\r\n\0\u00a0\u2009\u200b\u202f\u3000\ufeff"


class BadRow(NamedTuple):
    line: int
    cause: str


@dataclass(frozen=True)
class Table:
    """The fields that were asked for and found, without empty rows."""

    data: pa.Table
    """One column of trimmed text for each field, null where a cell is empty. Lists and objects are JSON."""
    lines: NDArray[np.int64]
    """Each row's line in a text file, row in a sheet, or place in a JSON array or Parquet file."""
    headers: dict[str, str]
    """Each field's header in the file."""
    bad_rows: list[BadRow] = field(default_factory=list)
    """Rows that could not be cut into cells, and so are not in `data`."""
    unused_headers: list[str] = field(default_factory=list)

    def __len__(self) -> int:
        return len(self.lines)

    def __contains__(self, name: str) -> bool:
        return name in self.headers

    def column(self, name: str) -> list[str | None]:
        """A field's cells. They are all None if the file has no such column."""
        return list(self.data[name].to_pylist()) if name in self else [None] * len(self)

    def slice(self, start: int, length: int) -> "Table":
        return replace(self, data=self.data.slice(start, length), lines=self.lines[start : start + length])


class TableBuilder:
    """Collects rows in batches, so that they are held as Arrow text and not as Python objects."""

    def __init__(self) -> None:
        self.headers: dict[str, str] = {}
        self.bad_rows: list[BadRow] = []
        self._batches: list[pa.Table] = []

    def add(self, lines: Sequence[int], columns: dict[str, Sequence[str | None] | pa.Array]) -> None:
        cells = {name: _tidy(pa.array(column, pa.string())) for name, column in columns.items()}
        filled = pa.array(np.zeros(len(lines), bool))
        for column in cells.values():
            filled = pc.or_(filled, pc.is_valid(column))
        self._batches.append(pa.table({**cells, "": pa.array(lines, pa.int64())}).filter(filled))

    def build(self, all_headers: Sequence[str]) -> Table:
        empty = pa.schema([*((name, pa.string()) for name in self.headers), ("", pa.int64())]).empty_table()
        rows = pa.concat_tables([empty, *self._batches], promote_options="default")
        unused = [header for header in all_headers if not {header, header.strip()} & {*self.headers.values()}]
        return Table(rows.drop_columns(""), rows[""].to_numpy(), self.headers, self.bad_rows, unused)


def _tidy(cells: pa.Array) -> pa.Array:
    cells = pc.utf8_trim(cells, _PADDING)
    if not pc.all(pc.string_is_ascii(cells)).as_py():
        cells = pc.utf8_normalize(cells, "NFC")
    # pandas writes the id 12 as 12.0 as soon as one cell of its column is empty.
    if pc.any(pc.ends_with(cells, ".0")).as_py():
        cells = pc.replace_substring_regex(cells, r"^(\d+)\.0$", r"\1")
    # Undo `safe_cell`.
    if pc.any(pc.starts_with(cells, "'")).as_py():
        cells = pc.replace_substring_regex(cells, r"^'([=+@-])", r"\1")
    return pc.if_else(pc.is_in(cells, pa.array(_NO_VALUE)), None, cells)


def cell_text(value: object) -> str:
    """A value from a sheet, JSON or Parquet as it would stand in a CSV file."""
    if isinstance(value, str):
        return value
    if value is None:
        return ""
    if isinstance(value, datetime.date | datetime.time):
        return value.isoformat()
    if isinstance(value, datetime.timedelta):
        return str(value.total_seconds())
    return to_json(value, bytes_mode="hex", fallback=str).decode()


def list_bad_rows(path: Path, rows: Sequence[BadRow], limit: int = 20) -> str:
    """A message that gives the line and cause of the first bad rows."""
    listed = [f"  line {line}: {cause}" for line, cause in sorted(rows)[:limit]]
    if len(rows) > limit:
        listed.append(f"  and {len(rows) - limit:,} more")
    return "\n".join([f"{path} has {len(rows):,} bad row{'s' * (len(rows) != 1)}:", *listed])
