"""Tables whose rows name their own fields: JSON Lines and Parquet."""

from collections.abc import Iterator
from functools import lru_cache
from itertools import islice
from pathlib import Path
from typing import TextIO

import pyarrow as pa
from pydantic_core import from_json

from nmrbench.errors import InputError
from nmrbench.tables.headers import Fields
from nmrbench.tables.table import BATCH_ROWS, BadRow, Table, TableBuilder, cell_text


def read_json(text: TextIO, fields: Fields) -> Table:
    """One object on each line, or one array of objects."""
    builder = TableBuilder()
    seen: dict[str, None] = {}

    @lru_cache(1024)
    def keys_of_fields(keys: tuple[str, ...]) -> dict[str, str]:
        found = {name: keys[position] for name, position in fields.locate(keys).items()}
        seen.update(dict.fromkeys(keys))
        builder.headers = found | builder.headers
        return found

    records = _objects(text, builder.bad_rows)
    while batch := list(islice(records, BATCH_ROWS)):
        rows = [(record, keys_of_fields(tuple(record))) for _, record in batch]
        builder.bad_rows += [
            BadRow(line, f"none of its keys is known: {', '.join(record)[:100]}")
            for (line, record), (_, keys) in zip(batch, rows, strict=True)
            if record and not keys
        ]
        builder.add(
            [line for line, _ in batch],
            {
                name: [cell_text(record[keys[name]]) if name in keys else None for record, keys in rows]
                for name in builder.headers
            },
        )
    if builder.bad_rows and not seen:
        raise InputError("line {} is {}.".format(*builder.bad_rows[0]))
    fields.check(builder.headers, list(seen))
    return builder.build(list(seen))


def _objects(text: TextIO, bad_rows: list[BadRow]) -> Iterator[tuple[int, dict[str, object]]]:
    for line, value in _values(text, bad_rows):
        if isinstance(value, dict):
            yield line, value
        else:
            bad_rows.append(BadRow(line, "not a JSON object"))


def _values(text: TextIO, bad_rows: list[BadRow]) -> Iterator[tuple[int, object]]:
    first = True
    for line, content in enumerate(text, 1):
        content = content.strip()
        if not content or content.startswith(("```", "//", "#")):
            continue
        if first and content.startswith("["):
            try:
                array = from_json("\n" * (line - 1) + content + "\n" + text.read().rstrip("`\r\n "))
            except ValueError as error:
                raise InputError(f"it is not valid JSON ({error}).") from None
            yield from enumerate(array, 1)
            return
        first = False
        try:
            yield line, from_json(_without_last_comma(content))
        except ValueError as error:
            bad_rows.append(BadRow(line, f"not valid JSON ({str(error).replace('line 1 ', '')})"))


def _without_last_comma(line: str) -> str:
    """Lines typed or cut from an array end in "}," or ",}"."""
    line = line.removesuffix(",")
    return f"{line[:-1].rstrip()[:-1]}}}" if line.endswith((",}", ", }")) else line


def read_parquet(path: Path, fields: Fields) -> Table:
    import pyarrow.parquet as pq

    builder = TableBuilder()
    try:
        with pq.ParquetFile(path) as file:
            headers = file.schema_arrow.names
            builder.headers = {name: headers[place] for name, place in fields.locate(headers).items()}
            fields.check(builder.headers, headers)
            done = 0
            for batch in file.iter_batches(BATCH_ROWS, columns=list(builder.headers.values())):
                lines = range(done + 1, (done := done + len(batch)) + 1)
                builder.add(
                    lines, {name: _as_text(batch[header]) for name, header in builder.headers.items()}
                )
    except (pa.ArrowException, OSError) as error:
        raise InputError(f"it is not a readable Parquet file ({error}).") from None
    return builder.build(headers)


def _as_text(column: pa.Array) -> pa.Array:
    if pa.types.is_nested(column.type):
        return pa.array(map(cell_text, column.to_pylist()), pa.string())
    return column.cast(pa.string())
