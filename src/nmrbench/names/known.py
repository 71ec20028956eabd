"""The compounds and synonyms that the `chemicals` package ships, indexed once."""

import re
import sqlite3
import threading
from collections.abc import Iterator
from contextlib import closing, suppress
from dataclasses import dataclass
from functools import cache
from importlib.metadata import version
from importlib.util import find_spec
from pathlib import Path

from nmrbench.files import atomic_path, cache_dir

_INDEX_FORMAT = 1
# Checked entries come before PubChem's, and the first entry for a compound counts.
_TABLES = ("example user db", "pubchem small", "pubchem large")
_CATALOGUE_CODE = re.compile(r"\d{4}")
_SPACING = str.maketrans("", "", " -")
_LOCK = threading.Lock()


@dataclass(frozen=True, slots=True)
class Compound:
    name: str
    """Its common name."""
    smiles: str
    """As the package spells it, which is not canonical."""
    formula: str
    cas: str
    inchikey: str


def known_compounds() -> list[Compound]:
    """About 75,000 compounds, mostly from PubChem."""
    return _select("all")


def compounds_called(name: str) -> list[Compound]:
    """Every compound that lists the name as a synonym, whatever its case, spaces and hyphens."""
    return _select("by_name", name_key(name))


def compounds_with_cas(number: str) -> list[Compound]:
    return _select("by_name", number)


def compounds_with_inchikey(prefix: str) -> list[Compound]:
    return _select("by_inchikey", f"{prefix}*")


def name_key(name: str) -> str:
    return name.lower().translate(_SPACING)


def _select(query: str, *parameters: str) -> list[Compound]:
    with _LOCK:
        return [Compound(*row) for row in _index().execute(_statements()[query], parameters)]


@cache
def _statements() -> dict[str, str]:
    text = Path(__file__).with_name("known.sql").read_text(encoding="utf-8")
    return dict(re.findall(r"^-- name: (\w+)\n(.*?)(?=^-- name:|\Z)", text, re.MULTILINE | re.DOTALL))


@cache
def _index() -> sqlite3.Connection:
    path = cache_dir() / f"names-{_INDEX_FORMAT}-chemicals-{version('chemicals')}.sqlite"
    with suppress(sqlite3.Error):
        index = sqlite3.connect(
            f"{path.resolve().as_uri()}?immutable=1&mode=ro", uri=True, check_same_thread=False
        )
        index.execute(_statements()["by_name"], ("",))
        return index
    index = _build()
    # Where the cache cannot be written, the index in memory serves this process.
    with (
        suppress(OSError, sqlite3.Error),
        atomic_path(path) as scratch,
        closing(sqlite3.connect(scratch)) as file,
    ):
        index.backup(file)
    return index


def _build() -> sqlite3.Connection:
    index = sqlite3.connect(":memory:", check_same_thread=False)
    index.executescript(_statements()["create"])
    numbers: dict[str, int] = {}
    for _, cas, formula, _, smiles, _, inchikey, systematic, common, *synonyms in _rows():
        if inchikey not in numbers:
            numbers[inchikey] = len(numbers)
            index.execute(
                _statements()["add_compound"], (numbers[inchikey], common, smiles, formula, cas, inchikey)
            )
        names = {
            name_key(name) for name in (systematic, common, *synonyms) if not _CATALOGUE_CODE.search(name)
        }
        index.executemany(_statements()["add_name"], [(name, numbers[inchikey]) for name in (cas, *names)])
    index.commit()
    return index


def _rows() -> Iterator[list[str]]:
    package = find_spec("chemicals")
    assert package is not None and package.origin is not None
    for table in _TABLES:
        path = Path(package.origin).parent / "Identifiers" / f"chemical identifiers {table}.tsv"
        with path.open(encoding="utf-8") as lines:
            rows = (line.rstrip("\n").split("\t") for line in lines)
            yield from (row for row in rows if row[4] and row[6])
