"""`nmrbench sql`"""

import json
import math
import sys
from collections.abc import Iterator
from decimal import Decimal
from enum import StrEnum
from itertools import islice
from typing import Annotated

import duckdb
import typer

from nmrbench.analysis import Store
from nmrbench.analysis.store import view_descriptions
from nmrbench.cli._console import JsonOption, print_table
from nmrbench.cli._store import DEFAULT_DB, DbOption
from nmrbench.errors import InputError

_TABLE_ROWS = 1000


class _Format(StrEnum):
    TABLE = "table"
    CSV = "csv"
    JSON = "json"


def command(
    query: Annotated[
        str | None, typer.Argument(help="DuckDB SQL, a view's name, or - for standard input.")
    ] = None,
    output: Annotated[
        _Format, typer.Option("--format", case_sensitive=False, help="How to print it.")
    ] = _Format.TABLE,
    db: DbOption = DEFAULT_DB,
    as_json: JsonOption = False,
) -> None:
    """Query the store, which is opened read-only. With no query, list the views."""
    output = _Format.JSON if as_json else output
    if query is None:
        return _print(["view", "holds"], iter(view_descriptions().items()), output)
    query = sys.stdin.read() if query == "-" else query
    with Store.open(db) as store:
        try:
            result = store.connection.sql(f"FROM {query}" if query.isidentifier() else query)
            if result is not None:
                batches = result.to_arrow_reader(20_000)
                rows = (
                    row
                    for batch in batches
                    for row in zip(*(each.to_pylist() for each in batch), strict=True)
                )
                _print(batches.schema.names, rows, output)
        except duckdb.Error as error:
            raise InputError(str(error)) from None
    return None


def _print(columns: list[str], rows: Iterator[tuple[object, ...]], output: _Format) -> None:
    if output is _Format.CSV:
        from nmrbench.tables import write_csv

        write_csv(sys.stdout, columns, rows)
    elif output is _Format.JSON:
        print("[", end="")
        for place, row in enumerate(rows):
            record = json.dumps(
                dict(zip(columns, map(_plain, row), strict=True)), ensure_ascii=False, default=str
            )
            print("," * bool(place), record, sep="\n", end="")
        print("\n]")
    else:
        shown = (
            [round(cell, 4) if isinstance(cell, float) and abs(cell) >= 0.001 else cell for cell in row]
            for row in islice(rows, _TABLE_ROWS)
        )
        print_table(columns, shown)
        if next(rows, None) is not None:
            print(f"These are the first {_TABLE_ROWS:,} rows. --format csv gives them all.", file=sys.stderr)


def _plain(cell: object) -> object:
    """DuckDB's sums of integers arrive as decimals, and JSON has no NaN."""
    if isinstance(cell, Decimal):
        return int(cell) if cell == int(cell) else float(cell)
    return None if isinstance(cell, float) and not math.isfinite(cell) else cell
