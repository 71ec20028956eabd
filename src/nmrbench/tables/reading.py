"""The one way in for a user's table."""

import io
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import TextIO

from nmrbench.errors import InputError
from nmrbench.tables.grids import read_delimited, read_workbook
from nmrbench.tables.headers import Fields
from nmrbench.tables.records import read_json, read_parquet
from nmrbench.tables.table import Table, list_bad_rows

MAX_FILE_BYTES = 2**31


def read_table(
    path: str | Path,
    columns: Mapping[str, Sequence[str]],
    *,
    required: Sequence[str] = (),
    mapping: Mapping[str, str] | None = None,
    sheet: str | None = None,
    keep_bad_rows: bool = False,
) -> Table:
    """Read the wanted fields of a CSV, TSV, Excel, JSON Lines or Parquet file.

    `columns` gives each field's other possible headers, best first, and `mapping` the header that a user
    chose for a field. Rows that cannot be cut into cells are an error, unless the caller asks to
    `keep_bad_rows` and lists them itself.
    """
    path = Path(path).expanduser()
    fields = Fields(columns, required, mapping or {})
    if not path.exists() or path.is_dir():
        raise InputError(f"{path} is not a file.")
    try:
        table = _read(path, fields, sheet)
    except InputError as error:
        raise InputError(f"Cannot read {path}: {error}") from None
    if table.bad_rows and not keep_bad_rows:
        raise InputError(list_bad_rows(path, table.bad_rows))
    return table


def _read(path: Path, fields: Fields, sheet: str | None) -> Table:
    if path.stat().st_size > MAX_FILE_BYTES:
        raise InputError("it is larger than 2 GiB.")
    match path.suffix.lower():
        case ".xlsx" | ".xlsm" | ".xlsb" | ".xls" | ".ods":
            return read_workbook(path, fields, sheet)
        case ".parquet" | ".pq":
            return read_parquet(path, fields)
        case ".jsonl" | ".ndjson" | ".json":
            return read_json(open_text(path), fields)
        case _:
            return read_delimited(open_text(path), fields)


def open_text(path: Path) -> TextIO:
    """A user's text file, whether it was saved as UTF-8, UTF-16 or Windows-1252."""
    from bs4.dammit import EncodingDetector, UnicodeDammit

    content = path.read_bytes()
    encoding = UnicodeDammit(content or b" ", user_encodings=["utf-8", "windows-1252"]).original_encoding
    body = EncodingDetector.strip_byte_order_mark(content)[0]
    return io.TextIOWrapper(io.BytesIO(body), encoding, errors="replace")
