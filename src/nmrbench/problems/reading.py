"""Users' problem files."""

import gc
import re
from collections import deque
from collections.abc import Callable, Iterator
from concurrent.futures import Future
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem

from nmrbench.chem import Nucleus, Peak, parse_formula, read_smiles, to_mol, to_smiles
from nmrbench.chem.peak_text import find_solvent
from nmrbench.errors import InputError
from nmrbench.parallel import process_pool, worker_count
from nmrbench.problems.keys import Key, describe_key
from nmrbench.problems.model import Difficulty, Problem
from nmrbench.problems.peak_cells import read_peak_cell
from nmrbench.problems.posing import make_problem
from nmrbench.tables import BadRow, Table, list_bad_rows, read_table

FILE_FORMAT = 1
MAX_HEAVY_ATOMS = 300
MAX_ID_LENGTH = 200
_BATCH = 2000
# Past this many, the file needs mending and there is no use in reading on.
_MAX_BAD_ROWS = 1000


def _spectrum_headers(isotope: str, word: str) -> tuple[str, ...]:
    element = isotope[-1]
    stems = (isotope, element, f"{element}{isotope[:-1]}", word)
    endings = ("", " text", " peaks", " spectrum", " data", " shifts", " shift", " chemical shifts", " list")
    return tuple(f"{stem}{nmr}{ending}" for ending in endings for nmr in (" NMR", "") for stem in stems)


COLUMNS = {
    "id": ("problem id", "problem", "compound id", "sample id", "uuid", "no", "number"),
    "smiles": ("isomeric smiles", "canonical smiles", "key smiles", "target smiles", "true smiles"),
    "structure": ("answer", "key", "target", "inchi", "molfile"),
    "name": (
        "iupac name",
        "iupac",
        "compound name",
        "molecule name",
        "chemical name",
        "compound",
        "molecule",
    ),
    "h": _spectrum_headers("1H", "proton"),
    "c": _spectrum_headers("13C", "carbon"),
    "formula": ("molecular formula", "mf"),
    "difficulty": ("level",),
    "solvent": (),
    "reactants": ("starting materials",),
    "cluster": (),
    "simulated": (),
    "nmrbench_format": (),
}
_DIFFICULTIES = {level.value: level for level in Difficulty} | {
    "medium": Difficulty.MODERATE,
    "difficult": Difficulty.HARD,
}
_TRUTH = dict.fromkeys(("true", "yes", "y", "1"), True) | dict.fromkeys(("false", "no", "n", "0"), False)
_SUBSCRIPT_TAG = re.compile("</?sub>")


class _Row(NamedTuple):
    id: str | None
    smiles: str | None
    structure: str | None
    name: str | None
    h: str | None
    c: str | None
    formula: str | None
    difficulty: str | None
    solvent: str | None
    reactants: str | None
    cluster: str | None
    simulated: str | None
    nmrbench_format: str | None


@contextmanager
def _without_collector() -> Iterator[None]:
    """Problems hold no cycles, and searching millions of peaks for them takes a tenth of the time."""
    was_enabled = gc.isenabled()
    gc.disable()
    try:
        yield
    finally:
        if was_enabled:
            gc.enable()


@_without_collector()
def read_problems(
    path: Path, *, need_spectra: bool = True, on_progress: Callable[[int, int], None] | None = None
) -> tuple[Problem, ...]:
    """Every problem in a table, audited. One bad row refuses the file, so that no set is silently smaller."""
    table = read_table(path, COLUMNS, keep_bad_rows=True)
    _check_columns(path, table, need_spectra)
    problems: list[Problem] = []
    bad_rows = list(table.bad_rows)
    lines: dict[str, int] = {}
    for number, (line, row, key) in enumerate(_keyed_rows(table), 1):
        try:
            id = _id(row.id if "id" in table else str(number), lines)
            lines[id] = line
            problems.append(_problem(id, row, key or _resolve_key(row), need_spectra))
        except InputError as error:
            bad_rows.append(BadRow(line, str(error)))
            if len(bad_rows) >= _MAX_BAD_ROWS:
                break
        if on_progress and number % _BATCH == 0:
            on_progress(number, len(table))
    if bad_rows:
        raise InputError(list_bad_rows(path, bad_rows))
    if not problems:
        raise InputError(f"{path} has no problems below its header.")
    return tuple(problems)


def _check_columns(path: Path, table: Table, need_spectra: bool) -> None:
    if newer := set(table.column("nmrbench_format")) - {None, str(FILE_FORMAT)}:
        raise InputError(f"{path} has format {newer.pop()}, which needs a newer nmrbench than this one.")
    if not any(name in table for name in ("smiles", "structure", "name")):
        raise InputError(f"{path} needs a column named smiles, name or structure.")
    if need_spectra:
        check_spectrum_columns(path, table)


def check_spectrum_columns(path: Path, table: Table) -> None:
    if "h" not in table and "c" not in table:
        raise InputError(f"{path} needs a column of peaks named 1H NMR, 13C NMR or both.")
    # A misnamed spectrum would otherwise make every problem harder with no word said.
    unread = [header for header in table.unused_headers if re.search(r"(?i)nmr|1h|13c|¹h|¹³c", header)]
    for name, nucleus in (("h", r"1h|¹h|h.?nmr|proton"), ("c", r"13c|¹³c|c.?nmr|carbon")):
        header = next((header for header in unread if re.search(nucleus, header, re.IGNORECASE)), None)
        if header and name not in table:
            wanted = "1H NMR" if name == "h" else "13C NMR"
            raise InputError(f"{path} has the column {header!r}. If it holds peaks, name it {wanted}.")


def _keyed_rows(table: Table) -> Iterator[tuple[int, _Row, Key | None]]:
    """Workers describe the SMILES keys while this process reads the peaks."""
    cells = [
        one or other for one, other in zip(table.column("smiles"), table.column("structure"), strict=True)
    ]
    starts = range(0, len(table), _BATCH)
    keys = _just_ahead([cells[start : start + _BATCH] for start in starts])
    for start, batch in zip(starts, keys, strict=True):
        part = table.slice(start, _BATCH)
        rows = map(_Row, *map(part.column, _Row._fields))
        yield from zip(part.lines.tolist(), rows, batch, strict=True)


def _just_ahead(batches: list[list[str | None]]) -> Iterator[list[Key | None]]:
    """Workers that ran far ahead would take the cores from this process, and leave it to finish alone."""
    if len(batches) < 3 or worker_count() == 1:
        yield from map(_describe_smiles, batches)
        return
    pending: deque[Future[list[Key | None]]] = deque()
    for batch in batches:
        pending.append(process_pool().submit(_describe_smiles, batch))
        if len(pending) > 2:
            yield pending.popleft().result()
    yield from (future.result() for future in pending)


def _describe_smiles(cells: list[str | None]) -> list[Key | None]:
    mols = (read_smiles(cell or "") for cell in cells)
    return [describe_key(mol) if mol and not _fault(mol) else None for mol in mols]


_WILDCARD = Chem.MolFromSmarts("[#0]")


def _fault(mol: Chem.Mol) -> str | None:
    if mol.GetNumAtoms() > MAX_HEAVY_ATOMS:
        return f"the structure has more than {MAX_HEAVY_ATOMS} atoms besides hydrogen."
    return "the structure has a wildcard atom." if mol.HasSubstructMatch(_WILDCARD) else None


def _resolve_key(row: _Row) -> Key:
    text = row.smiles or row.structure or row.name
    if not text:
        raise InputError("there is no structure.")
    mol = (text != row.name and read_smiles(text)) or _resolve(text, as_smiles=bool(row.smiles))
    if fault := _fault(mol):
        raise InputError(fault)
    return describe_key(mol)


def _resolve(text: str, *, as_smiles: bool) -> Chem.Mol:
    from nmrbench.names import Status, resolve_name

    resolution = resolve_name(text, "smiles" if as_smiles else "name")
    if resolution.status != Status.RESOLVED or not resolution.smiles:
        raise InputError(f"the structure {text[:80]!r} is {resolution.status}: {resolution.reason}")
    return to_mol(resolution.smiles)


def _id(id: str | None, lines: dict[str, int]) -> str:
    if not id:
        raise InputError("there is no id.")
    if len(id) > MAX_ID_LENGTH or not id.isprintable():
        raise InputError(f"the id {id[:40]!r} is not one line of at most {MAX_ID_LENGTH} characters.")
    if id in lines:
        raise InputError(f"the id {id!r} is also on line {lines[id]}.")
    return id


def _problem(id: str, row: _Row, key: Key, need_spectra: bool) -> Problem:
    formula = (
        row.formula and row.formula != key.formula and parse_formula(_SUBSCRIPT_TAG.sub("", row.formula))
    )
    if formula and formula != parse_formula(key.formula):
        raise InputError(f"the formula is {row.formula}, but the structure is {key.formula}.")
    h, c = _peaks(row.h, "1H"), _peaks(row.c, "13C")
    if need_spectra and not (h or c):
        raise InputError("there are no peaks.")
    if row.difficulty and row.difficulty.lower() not in _DIFFICULTIES:
        raise InputError(f"the difficulty must be easy, moderate or hard, not {row.difficulty[:40]!r}.")
    if row.simulated and row.simulated.lower() not in _TRUTH:
        raise InputError(f"simulated must be true or false, not {row.simulated[:40]!r}.")
    return make_problem(
        id,
        key,
        h,
        c,
        difficulty=_DIFFICULTIES.get((row.difficulty or "").lower()),
        name=row.name,
        cluster=row.cluster,
        solvent=(find_solvent(row.solvent) or row.solvent)
        if row.solvent
        else find_solvent(row.h or row.c or ""),
        reactants=_reactants(row.reactants) if row.reactants else (),
        simulated=_TRUTH[(row.simulated or "no").lower()],
    )


def _peaks(cell: str | None, nucleus: Nucleus) -> tuple[Peak, ...]:
    return read_peak_cell(cell, nucleus) if cell else ()


def _reactants(cell: str) -> list[str]:
    """A JSON list, SMILES parted by commas, or names parted by semicolons."""
    if cell.startswith(('["', "['", "[]")):
        texts = [text.replace("\\\\", "\\") for _, text in re.findall(r"""(["'])(.+?)\1(?=[,\]])""", cell)]
    else:
        texts = re.split(r"\s*;\s*|,\s+|,(?=[A-Zbcnops\[][^,-]*(?:,|$))", cell)
    return [
        text if read_smiles(text) else to_smiles(_resolve(text, as_smiles=False)) for text in texts if text
    ]
