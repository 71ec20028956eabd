"""Tables whose header has to be found among rows of cells: delimited text and spreadsheets."""

import csv
import re
import zipfile
from collections.abc import Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import TextIO

from nmrbench.errors import InputError
from nmrbench.tables.headers import Fields
from nmrbench.tables.table import BadRow, Table, TableBuilder, cell_text

MAX_TITLE_ROWS = 100
MAX_CELL_LENGTH = 2**20
MAX_UNPACKED_BYTES = 2**30
_BATCH_CELLS = 100_000

Row = tuple[int, list[str]]

_UNIT = re.compile(
    r"[(\[]?(?:-|–|ppm|δ|hz|mhz|s|sec|seconds|min|%|n|g/mol|text|units?)?[)\]]?", re.IGNORECASE
)
_NARROW_SHEET = re.compile(rb'<dimension ref="\w+:[A-Z]\d')
_FAR_CELL = re.compile(rb'<c r="([A-Z]{3}\d{5,}|[C-Z][A-Z]\d{7})"[^>]*[^/]><(?!/)')
_TOTAL = re.compile(r"(?:grand )?(?:totals?|sum):?", re.IGNORECASE)


def read_delimited(text: TextIO, fields: Fields) -> Table:
    """The separator is the one under which most of the wanted headers appear."""
    csv.field_size_limit(max(csv.field_size_limit(), MAX_CELL_LENGTH))
    top = list(islice(text, MAX_TITLE_ROWS))
    tried = {
        separator: [
            next(csv.reader([line[:100_000]], delimiter=separator, skipinitialspace=True)) for line in top
        ]
        for separator in ",\t;|"
    }
    best = {separator: _find_header(rows, fields) for separator, rows in tried.items()}
    separator = max(best, key=lambda separator: best[separator][0])
    start = best[separator][1]
    text.seek(0)
    return _read_grid(_split(islice(text, start, None), separator, start), fields)


def _split(lines: Iterable[str], separator: str, skipped: int) -> Iterator[Row]:
    # Without `strict`, one stray quotation mark would swallow the rest of the file.
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    line = skipped + 1
    try:
        for cells in reader:
            yield line, cells
            line = skipped + reader.line_num + 1
    except csv.Error as error:
        raise InputError(
            f"line {line} has an unmatched quotation mark or too long a cell ({error})."
        ) from None


def read_workbook(path: Path, fields: Fields, sheet: str | None) -> Table:
    """Without a sheet's name, the one sheet that has the wanted headers is read."""
    from python_calamine import CalamineError, CalamineWorkbook, SheetTypeEnum

    try:
        if zipfile.is_zipfile(path):
            _check_size(path)
        with CalamineWorkbook.from_path(path) as book:
            names = [about.name for about in book.sheets_metadata if about.typ == SheetTypeEnum.WorkSheet]
            if sheet is not None and sheet not in names:
                raise InputError(
                    f"there is no sheet {sheet!r}. Its sheets are {', '.join(map(repr, names))}."
                )
            sheets = {
                name: book.get_sheet_by_name(name, load_merged_cells=False).to_python(skip_empty_area=False)
                for name in (names if sheet is None else [sheet])
            }
    except (CalamineError, zipfile.BadZipFile) as error:
        raise InputError(f"it is not a readable workbook ({error}).") from None
    best = {
        name: _find_header([list(map(cell_text, row)) for row in rows[:MAX_TITLE_ROWS]], fields)
        for name, rows in sheets.items()
    }
    if not best:
        raise InputError("it has no worksheet.")
    # A sheet with the required headers and rows below them is data, even if another has more columns.
    tables = [name for name, (score, start) in best.items() if score[0] and len(sheets[name]) > start + 1]
    if len(tables) > 1:
        raise InputError(
            f"the sheets {tables[0]!r} and {tables[1]!r} both hold such a table. Keep one of them."
        )
    name = tables[0] if tables else max(best, key=lambda name: best[name][0])
    start = best[name][1]
    rows = islice(enumerate(sheets[name], 1), start, None)
    return _read_grid(((line, list(map(cell_text, row))) for line, row in rows), fields)


def _check_size(path: Path) -> None:
    """A sheet is read as a full grid, so one stray value in a far corner would exhaust the memory."""
    with zipfile.ZipFile(path) as archive:
        if sum(member.file_size for member in archive.infolist()) > MAX_UNPACKED_BYTES:
            raise InputError("it unpacks to more than 1 GiB. Save it as CSV.")
        for name in (name for name in archive.namelist() if name.startswith("xl/worksheets/sheet")):
            with archive.open(name) as sheet:
                start = sheet.read(4096)
                if _NARROW_SHEET.search(start):
                    continue
                if far := _FAR_CELL.search(start + sheet.read()):
                    raise InputError(f"it has a value far outside any table, in cell {far[1].decode()}.")


def _find_header(rows: Sequence[list[str]], fields: Fields) -> tuple[tuple[bool, int, int], int]:
    """How well the best row serves as the header, and its index."""

    def score(row: list[str]) -> tuple[bool, int, int]:
        found = fields.find(row)
        # With nothing found, a row of several short cells makes the most useful message.
        plausible = 0 if found else min(3, sum(0 < len(cell) < 40 for cell in row))
        return len(found) >= 2 and all(name in found for name in fields.required), len(found), plausible

    scores = [score(row) for row in rows] or [score([])]
    return max(scores), scores.index(max(scores))


def _read_grid(rows: Iterator[Row], fields: Fields) -> Table:
    _, header = next(rows, (0, []))
    positions = fields.locate(header)
    fields.check(positions, header)
    builder = TableBuilder()
    builder.headers = {name: header[position].strip() for name, position in positions.items()}
    body, width = _data_rows(rows, header, builder.bad_rows), len(header)
    while True:
        # One flat list, since a list for each row would keep the garbage collector busy for half the time.
        lines: list[int] = []
        flat: list[str] = []
        for line, cells in islice(body, 1 + _BATCH_CELLS // width):
            lines.append(line)
            flat += cells if len(cells) == width else (cells + [""] * width)[:width]
        if not lines:
            break
        builder.add(lines, {name: flat[position::width] for name, position in positions.items()})
    return builder.build(header)


def _data_rows(rows: Iterator[Row], header: list[str], bad_rows: list[BadRow]) -> Iterator[Row]:
    """The rows without units below the header, a total at the end, comments and repeated headers."""
    width = len(header)
    held: Row | None = None
    for row in rows:
        cells = row[1]
        if len(cells) != width:
            if not cells or cells[0].startswith(("```", "# ")):
                continue
            if "".join(cells[width:]).strip():
                cause = f"{len(cells)} cells under {width} headers. Quote the cells that hold the separator"
                bad_rows.append(BadRow(row[0], cause))
                continue
        if not "".join(cells).strip() or cells == header:
            continue
        if held:
            yield held
        elif all(_UNIT.fullmatch(cell.strip()) for cell in cells) and width > 1:
            continue
        held = row
    if held and not _TOTAL.fullmatch(next(filter(None, map(str.strip, held[1])))):
        yield held
