"""Each source of the knowledge graph is built once, into a DuckDB file in the cache."""

import hashlib
from collections.abc import Callable, Iterable
from importlib.metadata import version
from pathlib import Path

import duckdb
import pyarrow as pa

from nmrbench import downloads
from nmrbench.elucidation.knowledge.nodes import Node, make_nodes
from nmrbench.elucidation.knowledge.sources import (
    NPCLASSIFIER_FILE,
    Statement,
    organism_statements,
    published_statements,
)
from nmrbench.errors import InputError
from nmrbench.files import atomic_path, cache_dir
from nmrbench.parallel import map_in_processes

GRAPH_FORMAT = 1
_BATCH = 2000

Progress = Callable[[float], None]
"""Is told the share of a build that is done."""


def sql(name: str) -> str:
    return (Path(__file__).with_name("sql") / f"{name}.sql").read_text(encoding="utf-8")


def published_part(progress: Progress | None = None) -> Path:
    path = _cached(f"{downloads.sources()[NPCLASSIFIER_FILE].sha256} {version('chemicals')}")
    return path if path.is_file() else _build(path, published_statements(), "NPClassifier", progress)


def organism_part(table: Path, progress: Progress | None = None) -> Path:
    if not table.is_file():
        raise InputError(f"{table} is not a file.")
    with table.open("rb") as content:
        path = _cached(f"{table.name} {hashlib.file_digest(content, 'sha256').hexdigest()}")
    return path if path.is_file() else _build(path, organism_statements(table), str(table), progress)


def _cached(origin: str) -> Path:
    # Canonical SMILES, which join the parts, can change with RDKit.
    digest = hashlib.sha256(f"{origin} {version('rdkit')} {version('duckdb')}".encode()).hexdigest()
    return cache_dir() / "knowledge" / f"graph-{GRAPH_FORMAT}-{digest[:16]}.duckdb"


def _build(path: Path, statements: Iterable[Statement], origin: str, progress: Progress | None) -> Path:
    facts = list(dict.fromkeys(statements))
    structures = list(dict.fromkeys(fact.structure for fact in facts))
    batches = [structures[start : start + _BATCH] for start in range(0, len(structures), _BATCH)]
    nodes = []
    for done, batch in enumerate(map_in_processes(make_nodes, batches), start=1):
        if batch:
            nodes.append(_as_table(batch, Node._fields))
        if progress:
            progress(done / len(batches))
    if not nodes:
        raise InputError(f"{origin} has no valid SMILES of a neutral organic molecule.")
    with atomic_path(path) as scratch, duckdb.connect(scratch) as part:
        part.register("facts", _as_table(facts, Statement._fields))
        part.register("nodes", pa.concat_tables(nodes, promote_options="permissive"))
        part.execute(sql("schema") + sql("fill"))
    return path


def _as_table(rows: Iterable[tuple[object, ...]], fields: tuple[str, ...]) -> pa.Table:
    return pa.table(dict(zip(fields, map(list, zip(*rows, strict=True)), strict=True)))
