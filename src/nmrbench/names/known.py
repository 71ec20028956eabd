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
from typing import Any

from nmrbench.files import atomic_path, cache_dir

_INDEX_FORMAT = 2
# Checked entries come before PubChem's, and the first entry for a compound counts.
_TABLES = ("example user db", "pubchem small", "pubchem large")
_OWN_SYNONYMS = 5
_SPACING = str.maketrans("", "", " -")
_LOCANTS = re.compile(
    r"\((?:\d*[ezrs],?)+\)-|\(\d+h\)|(?<![a-z])(?:(?:\d+[a-z]?|[omps]|alpha|beta|gamma|ortho|meta|para|cis|trans|n)'*[,-])+"
)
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

    @property
    def skeleton(self) -> str:
        """The part of the InChIKey that stereoisomers share."""
        return self.inchikey[:14]

    @property
    def is_neutral(self) -> bool:
        return self.inchikey.endswith("N")


@dataclass(frozen=True, slots=True)
class Listing:
    """A compound under one of its names."""

    compound: Compound
    place: int
    """0 for its common or systematic name. Synonyms count from 1, and the later are the less reliable."""


def known_compounds() -> list[Compound]:
    """About 75,000 compounds, mostly from PubChem."""
    return [Compound(*row) for row in _select("all")]


def listings_of(name: str) -> list[Listing]:
    """Every compound that lists the name, whatever its case, spaces and hyphens. The best placed is first."""
    return [Listing(Compound(*row), place) for *row, place in _select("by_name", name_key(name))]


def compounds_named_with_locants(name: str) -> list[Compound]:
    """The compounds whose own name is this one with locants added: each cresol for "cresol"."""
    return [Compound(*row) for row in _select("by_stem", name_key(name))]


def compounds_with_cas(number: str) -> list[Compound]:
    """Those registered under the number, or else those that have it as a former number."""
    compounds = [listing.compound for listing in listings_of(number)]
    return [compound for compound in compounds if compound.cas == number] or compounds


def compounds_with_inchikey(inchikey: str) -> list[Compound]:
    return [Compound(*row) for row in _select("by_inchikey", inchikey)]


def name_key(name: str) -> str:
    return name.lower().translate(_SPACING)


def _without_locants(name: str) -> str:
    return _LOCANTS.sub("", name.lower())


def _select(query: str, *parameters: str) -> list[Any]:
    with _LOCK:
        return _index().execute(_statements()[query], parameters).fetchall()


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
    index, sql = sqlite3.connect(":memory:", check_same_thread=False), _statements()
    index.executescript(sql["create"])
    numbers: dict[str, int] = {}
    for _, cas, formula, _, smiles, _, inchikey, systematic, common, *synonyms in _rows():
        number = numbers.setdefault(inchikey, len(numbers))
        index.execute(sql["add_compound"], (number, common, smiles, formula, cas, inchikey))
        listed = [(0, cas), (0, systematic), (0, common), *enumerate(synonyms, 1)]
        index.executemany(sql["add_name"], [(name_key(name), number, place) for place, name in listed])
        for name in (systematic, common, *synonyms[:_OWN_SYNONYMS]):
            if (
                "-" in name
                and len(name) < 50
                and (stem := name_key(_without_locants(name))) != name_key(name)
            ):
                index.execute(sql["add_stem"], (stem, number))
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
