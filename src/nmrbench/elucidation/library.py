"""Known compounds, looked up by formula."""

import gzip
import hashlib
import importlib.metadata
import re
import zlib
from bisect import bisect_left, bisect_right
from collections.abc import Callable, Iterable, Iterator
from dataclasses import dataclass
from functools import cache, lru_cache
from itertools import islice
from pathlib import Path

import numpy as np
import pyarrow as pa
from rdkit import Chem

from nmrbench.chem import format_formula, formula_of, parse_formula, read_smiles, to_smiles
from nmrbench.chem.identity import constitution_key
from nmrbench.chem.scaffolds import main_component, scaffold_of
from nmrbench.elucidation.model import WEIGHTS
from nmrbench.errors import InputError
from nmrbench.files import atomic_path, cache_dir
from nmrbench.parallel import map_in_processes

_FORMAT = 1
_BATCH = 10_000
# A molfile, a salt or an ion, or text that is hardly SMILES.
_NEEDS_TIDYING = re.compile(r"[.+]|-\d*]|[^!-~]|^.{500}")
_SCHEMA = pa.schema([("formula", pa.string()), ("smiles", pa.string())])


@dataclass(frozen=True)
class Library:
    """An index in the cache folder, sorted by formula. It is mapped, so its size costs no memory."""

    index: Path
    hides_reserved_scaffolds: bool = False

    @classmethod
    def default(cls) -> "Library":
        """The compounds of the `chemicals` package, less those with the scaffold split's scaffolds."""
        index = _index_path(f"chemicals {importlib.metadata.version('chemicals')}".encode())
        if not index.exists():
            from nmrbench.names import known_compounds

            rows = [(each.formula, each.smiles) for each in known_compounds() if "." not in each.smiles]
            _write(index, [_table(rows)])
        return cls(index, hides_reserved_scaffolds=True)

    @classmethod
    def from_smiles(cls, structures: Iterable[str]) -> "Library":
        records = list(structures)
        index = _index_path("\n".join(records).encode())
        if not index.exists():
            _write(index, _read_all(records))
        return cls(index)

    @classmethod
    def from_file(cls, path: str | Path, on_progress: Callable[[int], object] | None = None) -> "Library":
        """An SDF file, a file with SMILES first on each line, or a table with a `smiles` column.

        The first use of a file indexes it, and tells `on_progress` how many compounds are done.
        """
        path = Path(path).expanduser()
        if not path.is_file():
            raise InputError(f"The library {path} is not a file.")
        with path.open("rb") as content:
            index = _index_path(hashlib.file_digest(content, "sha256").digest())
        if not index.exists():
            tables = _read_all(_records_in(path), on_progress)
            if not any(map(len, tables)):
                raise InputError(f"The library {path} holds no structure that can be read as SMILES or SDF.")
            _write(index, tables)
        return cls(index)

    def __len__(self) -> int:
        return len(_open(self.index))

    def with_formula(self, formula: str) -> list[str]:
        table = _open(self.index)
        rows = _rows_with(table, format_formula(parse_formula(formula)))
        mols = map(read_smiles, table["smiles"][rows.start : rows.stop].to_pylist())
        isomers = [to_smiles(mol) for mol in mols if mol]
        if self.hides_reserved_scaffolds:
            return [
                smiles
                for smiles in isomers
                if scaffold_code(scaffold_of(smiles)) not in _reserved_scaffolds()
            ]
        return isomers

    def without(self, structures: Iterable[str]) -> "Library":
        """A copy that lacks these compounds and their stereoisomers, and holds no record of them."""
        unwanted = sorted(set(structures))
        index = _index_path("\n".join([self.index.name, *unwanted]).encode())
        if not index.exists():
            table = _open(self.index)
            mols = [_neutral(main_component(mol)) for mol in map(read_smiles, unwanted) if mol]
            keys, kept = set(map(constitution_key, mols)), np.ones(len(table), bool)
            for formula in set(map(formula_of, mols)):
                for row in _rows_with(table, formula):
                    mol = read_smiles(table["smiles"][row].as_py())
                    kept[row] = mol is not None and constitution_key(mol) not in keys
            _write(index, [table.filter(kept)])
        return Library(index, self.hides_reserved_scaffolds)


def scaffold_code(scaffold: str) -> int:
    return zlib.crc32(scaffold.encode())


@cache
def _reserved_scaffolds() -> frozenset[int]:
    return frozenset(np.load(WEIGHTS / "reserved_scaffolds.npy").tolist())


def _neutral(mol: Chem.Mol) -> Chem.Mol:
    from rdkit.Chem.MolStandardize import rdMolStandardize

    return rdMolStandardize.Uncharger().uncharge(mol) if Chem.GetFormalCharge(mol) else mol


def _index_path(content: bytes) -> Path:
    return cache_dir() / "libraries" / f"{hashlib.sha256(content).hexdigest()[:24]}-{_FORMAT}.arrow"


@lru_cache(maxsize=8)
def _open(index: Path) -> pa.Table:
    return pa.ipc.open_file(pa.memory_map(str(index))).read_all()


def _rows_with(table: pa.Table, formula: str) -> range:
    formulas, text = table["formula"], pa.StringScalar.as_py
    return range(bisect_left(formulas, formula, key=text), bisect_right(formulas, formula, key=text))


def _table(rows: list[tuple[str, str]]) -> pa.Table:
    return pa.table([[formula for formula, _ in rows], [smiles for _, smiles in rows]], schema=_SCHEMA)


def _write(index: Path, tables: list[pa.Table]) -> None:
    table = pa.concat_tables([_SCHEMA.empty_table(), *tables]).sort_by("formula")
    with atomic_path(index) as scratch, pa.ipc.new_file(str(scratch), _SCHEMA) as file:
        file.write_table(table)


def _records_in(path: Path) -> Iterator[str]:
    suffixes = [suffix.lower() for suffix in path.suffixes]
    if suffixes[-1:] in ([".csv"], [".tsv"], [".xlsx"], [".jsonl"], [".parquet"]):
        from nmrbench.tables import read_table

        table = read_table(path, {"smiles": ("canonical_smiles", "structure")}, required=["smiles"])
        yield from table.data["smiles"].drop_null().to_pylist()
        return
    with (gzip.open if ".gz" in suffixes else open)(
        path, "rt", encoding="utf-8-sig", errors="replace"
    ) as lines:
        if not {".sdf", ".sd", ".mol"} & set(suffixes):
            yield from (words[0] for words in map(str.split, lines) if words)
            return
        block: list[str] = []
        for line in lines:
            block.append(line)
            if line.startswith("M  END"):
                yield "".join(block)
            elif line.startswith("$$$$"):
                block.clear()


def _read_all(records: Iterable[str], on_progress: Callable[[int], object] | None = None) -> list[pa.Table]:
    """A few batches at a time, so that a file of millions is never in memory as text."""
    remaining, tables = iter(records), list[pa.Table]()
    while wave := [batch for _ in range(16) if (batch := list(islice(remaining, _BATCH)))]:
        tables += map_in_processes(_read_batch, wave)
        if on_progress:
            on_progress(sum(map(len, tables)))
    return tables


def _read_batch(records: list[str]) -> pa.Table:
    return _table([row for record in records if (row := _row(record))])


def _row(record: str) -> tuple[str, str] | None:
    if not _NEEDS_TIDYING.search(record):
        # Counting atoms needs no ring perception, which is most of the time. A look-up checks the rest.
        if mol := Chem.MolFromSmiles(record, sanitize=False):
            mol.UpdatePropertyCache(strict=False)
        return (formula_of(mol), record) if mol and mol.GetNumAtoms() else None
    mol = Chem.MolFromMolBlock(record) if "\n" in record else read_smiles(record)
    if not mol or not mol.GetNumAtoms():
        return None
    part = _neutral(main_component(mol))
    return formula_of(part), to_smiles(part)
