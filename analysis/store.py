"""One DuckDB file that holds every attempt, with the views that answer the study's questions."""

import hashlib
import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import contextmanager
from functools import cache
from pathlib import Path
from typing import TYPE_CHECKING, Any, Self

import duckdb

from nmrbench.errors import InputError, NmrbenchError
from nmrbench.human_data import published

if TYPE_CHECKING:
    import pandas as pd

    from nmrbench.problems import Problem

FORMAT_VERSION = 1

Parameters = Sequence[object] | Mapping[str, object]

_SQL = Path(__file__).with_name("sql")
_TABLES = ("problem_sets", "problems", "runs", "answers", "grades", "submissions")
_SETTINGS: dict[str, Any] = {"autoinstall_known_extensions": False}


class StoreError(NmrbenchError):
    """A store that is missing, busy, damaged or too new."""


@cache
def sql_text(name: str) -> str:
    """The text of `sql/<name>.sql`."""
    return (_SQL / f"{name}.sql").read_text(encoding="utf-8")


class Store:
    """An open store. `Store.open` reads one, and the `add` functions write to one."""

    def __init__(self, connection: duckdb.DuckDBPyConnection) -> None:
        self.connection = connection
        connection.execute("SET enable_progress_bar = false; SET python_enable_replacements = false")

    @classmethod
    def open(cls, path: str | Path = "nmrbench.duckdb") -> Self:
        """Open a store for reading. Any number of readers can have it open, but then no writer can."""
        missing = StoreError(
            f"There is no store at {path}. Fill one with `nmrbench add`, `add-recorded` or `add-humans`."
        )
        if not Path(path).expanduser().exists():
            raise missing
        store = cls(_connect(path, read_only=True))
        try:
            digest = store._views_digest(path)
            if digest is None:
                raise missing
            if digest != _own_digest():
                store._define_views("TEMP")
        except BaseException:
            store.close()
            raise
        return store

    @classmethod
    @contextmanager
    def transaction(cls, path: str | Path) -> Iterator[Self]:
        """Open or create a store for writing. It changes only if the block finishes."""
        file = Path(path).expanduser()
        file.parent.mkdir(parents=True, exist_ok=True)
        existed = file.exists()
        try:
            store, unborn = cls(_connect(path, read_only=False)), False
        except StoreError as error:
            # A full disk leaves a header that could never be opened.
            if not existed and "Could not write" in str(error):
                file.unlink(missing_ok=True)
            raise
        try:
            store.execute("BEGIN")
            digest = store._views_digest(path)
            if digest is None:
                store.execute(sql_text("schema"))
                unborn = True
            # This also turns away a second writer in this process, which the file's lock lets through.
            store.execute("DELETE FROM store_info")
            store.execute("INSERT INTO store_info VALUES (?, ?)", [FORMAT_VERSION, _own_digest()])
            if digest != _own_digest():
                store._define_views()
            yield store
            store.execute("COMMIT")
            unborn = False
        except duckdb.TransactionException as error:
            cause = _busy(path) if "conflict" in str(error).lower() else _failed(path, error)
            raise cause from None
        except (duckdb.IOException, duckdb.OutOfMemoryException) as error:
            raise _failed(path, error) from None
        finally:
            store.close()
            if unborn:
                file.unlink(missing_ok=True)

    def close(self) -> None:
        self.connection.close()

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exception: object) -> None:
        self.close()

    def execute(self, sql: str, parameters: Parameters = ()) -> duckdb.DuckDBPyConnection:
        return self.connection.execute(sql, parameters)

    def query(self, sql: str, parameters: Parameters = ()) -> "pd.DataFrame":
        """The result of a query. `?` or `$name` in it stand for `parameters`."""
        try:
            return self.execute(sql, parameters).df()
        except duckdb.Error as error:
            raise InputError(str(error)) from None

    def value(self, sql: str, parameters: Parameters = ()) -> Any:
        """The first cell of a result, or None if it has no rows."""
        rows = self.execute(sql, parameters).fetchall()
        return rows[0][0] if rows else None

    def problems(self, problem_set: str) -> "list[Problem]":
        """A set's problems as they were posed, with their keys and peaks."""
        from pydantic import TypeAdapter

        from nmrbench.problems import Problem

        reader = TypeAdapter(Problem)
        rows = self.execute(
            "SELECT record FROM problems WHERE problem_set = ? ORDER BY problem_key", [problem_set]
        )
        return [reader.validate_json(record) for (record,) in rows.fetchall()]

    def without(self, predicate: str) -> "Store":
        """A copy in memory that lacks the entries for which an SQL test on the view `entries` holds."""
        dropped = (
            f"FROM runs SEMI JOIN (FROM entries WHERE {predicate}) USING (problem_set, condition, entry)"
        )
        run_ids = self.query(dropped)["run_id"].tolist()
        copy = Store(duckdb.connect(config=_SETTINGS))
        copy.execute(sql_text("schema"))
        for table in _TABLES:
            copy.connection.from_arrow(self.connection.table(table).to_arrow_table()).insert_into(table)
        copy.execute("DELETE FROM runs WHERE run_id IN (SELECT unnest(?::INTEGER[]))", [run_ids])
        copy.execute(sql_text("prune"))
        copy._define_views()
        return copy

    def _views_digest(self, path: str | Path) -> str | None:
        """Check the format. None stands for an empty file, which a first import leaves if it is killed."""
        tables = {name for (name,) in self.execute("SELECT table_name FROM duckdb_tables()").fetchall()}
        if not tables:
            return None
        if "store_info" not in tables:
            raise StoreError(f"{path} is a DuckDB file, but not an nmrbench store.")
        version = self.value("SELECT format_version FROM store_info")
        if version > FORMAT_VERSION:
            raise StoreError(
                f"{path} has store format {version}, and this release reads up to {FORMAT_VERSION}. "
                "Upgrade nmrbench."
            )
        return str(self.value("SELECT views_digest FROM store_info"))

    def _define_views(self, scope: str = "") -> None:
        for name, file in published.FILES.items():
            self.execute(f"CREATE OR REPLACE {scope} TABLE published_{name} AS FROM read_csv(?)", [str(file)])
        self.execute(_view_definitions().replace("CREATE VIEW", f"CREATE OR REPLACE {scope} VIEW"))


@cache
def _view_definitions() -> str:
    return "\n".join(file.read_text(encoding="utf-8") for file in sorted((_SQL / "views").glob("*.sql")))


def view_descriptions() -> dict[str, str]:
    """Each view, with the comment above its definition."""
    found = re.findall(r"((?:^-- .*\n)+)CREATE VIEW (\w+)", _view_definitions(), re.MULTILINE)
    return {name: " ".join(comment.replace("-- ", "").split()) for comment, name in found}


@cache
def _own_digest() -> str:
    figures = b"".join(file.read_bytes() for file in published.FILES.values())
    return hashlib.sha256(_view_definitions().encode() + figures).hexdigest()


def _connect(path: str | Path, *, read_only: bool) -> duckdb.DuckDBPyConnection:
    # An absolute path cannot be taken for a service's address, as "md:..." would be.
    file = Path(path).expanduser().resolve()
    # DuckDB would open a CSV or Parquet file as a database in memory, and an import would vanish.
    if file.suffix.lower() in (".csv", ".tsv", ".parquet", ".json", ".jsonl", ".ndjson", ".xlsx", ".gz"):
        raise StoreError(f"{path} cannot be a store. Give --db a name that ends in .duckdb.")
    try:
        return duckdb.connect(file, read_only=read_only, config=_SETTINGS)
    except duckdb.Error as error:
        if isinstance(error, duckdb.ConnectionException) or " lock " in str(error):
            raise _busy(path) from None
        raise StoreError(f"Cannot open {path} as a store: {str(error).splitlines()[0]}") from None


def _busy(path: str | Path) -> StoreError:
    return StoreError(
        f"{path} is in use by another command or notebook, and a writer needs it alone. "
        "Nothing was changed. Try again when the other has finished."
    )


def _failed(path: str | Path, error: duckdb.Error) -> StoreError:
    return StoreError(f"Cannot write to {path}, so it is unchanged: {str(error).splitlines()[0]}")
