"""Problem files that `load` reads back."""

from collections.abc import Callable, Iterable, Iterator
from pathlib import Path

from pydantic_core import to_json

from nmrbench.chem import Nucleus, Peak, format_peaks
from nmrbench.errors import InputError
from nmrbench.files import atomic_path
from nmrbench.problems.model import Problem
from nmrbench.problems.peak_cells import peak_items
from nmrbench.problems.reading import FILE_FORMAT

_HEADER = (
    *("id", "smiles", "name", "formula", "difficulty", "h_nmr", "c_nmr"),
    *("solvent", "reactants", "cluster", "simulated", "nmrbench_format"),
)


def write(problems: Iterable[Problem], path: str | Path) -> None:
    """Write problems with their keys, in the format that the file's ending names.

    JSON Lines and Parquet keep every detail of a peak. CSV and Excel hold journal text, for people to read.
    """
    path = Path(path).expanduser()
    writer = _WRITERS.get(path.suffix.lower())
    if writer is None:
        raise InputError(f"A problem file must end in {', '.join(_WRITERS)}, unlike {path.name!r}.")
    with atomic_path(path) as scratch:
        writer(problems, scratch)


def _rows(
    problems: Iterable[Problem], spectrum: Callable[[tuple[Peak, ...], Nucleus], object]
) -> Iterator[tuple[object, ...]]:
    for problem in problems:
        yield (
            problem.id,
            problem.smiles,
            problem.name,
            problem.formula,
            str(problem.difficulty),
            spectrum(problem.h, "1H") or None,
            spectrum(problem.c, "13C") or None,
            problem.solvent,
            "; ".join(problem.reactants) or None,
            None if problem.cluster == problem.scaffold else problem.cluster or None,
            problem.simulated,
            FILE_FORMAT,
        )


def _write_json_lines(problems: Iterable[Problem], path: Path) -> None:
    with path.open("wb") as file:
        for row in _rows(problems, peak_items):
            record = {name: cell for name, cell in zip(_HEADER, row, strict=True) if cell is not None}
            file.write(to_json(record) + b"\n")


def _write_csv(problems: Iterable[Problem], path: Path) -> None:
    from nmrbench.tables import write_csv

    # Without the byte-order mark, Excel garbles the dashes.
    with path.open("w", encoding="utf-8-sig", newline="") as file:
        write_csv(file, _HEADER, _rows(problems, format_peaks))


def _write_excel(problems: Iterable[Problem], path: Path) -> None:
    from openpyxl import Workbook
    from openpyxl.cell.cell import ILLEGAL_CHARACTERS_RE

    from nmrbench.tables import safe_cell

    book = Workbook(write_only=True)
    sheet = book.create_sheet("problems")
    sheet.append(_HEADER)
    for row in _rows(problems, format_peaks):
        cells = (ILLEGAL_CHARACTERS_RE.sub(" ", cell) if isinstance(cell, str) else cell for cell in row)
        sheet.append(list(map(safe_cell, cells)))
    book.save(path)


def _write_parquet(problems: Iterable[Problem], path: Path) -> None:
    import pyarrow as pa
    import pyarrow.parquet as pq

    rows = _rows(problems, lambda peaks, nucleus: to_json(peak_items(peaks, nucleus)).decode())
    columns = list(zip(*rows, strict=True)) or [()] * len(_HEADER)
    pq.write_table(pa.table(list(map(pa.array, columns)), names=_HEADER), path)


_WRITERS = {
    ".jsonl": _write_json_lines,
    ".csv": _write_csv,
    ".xlsx": _write_excel,
    ".parquet": _write_parquet,
}
