"""Files of spectra whose structures are not known."""

from dataclasses import dataclass
from pathlib import Path

from nmrbench.chem import Evidence, parse_formula
from nmrbench.chem.peak_text import solvent_of
from nmrbench.errors import InputError
from nmrbench.problems.peak_cells import read_peak_cell
from nmrbench.problems.reading import COLUMNS, check_spectrum_columns
from nmrbench.tables import BadRow, list_bad_rows, read_table


@dataclass(frozen=True)
class Unknown:
    id: str
    evidence: Evidence


def read_unknowns(
    path: Path, *, relative_integrals: bool = False, solvent: str | None = None
) -> list[Unknown]:
    """The columns are a problem file's, less its structures. `solvent` is for rows that name none."""
    fields = ("id", "formula", "h", "c", "solvent")
    table = read_table(path, {field: COLUMNS[field] for field in fields}, keep_bad_rows=True)
    check_spectrum_columns(path, table)
    unknowns, bad_rows = [], list(table.bad_rows)
    rows = zip(table.lines.tolist(), *map(table.column, fields), strict=True)
    for number, (line, id, formula, h, c, own_solvent) in enumerate(rows, 1):
        try:
            if not h and not c:
                raise InputError("there are no peaks.")
            if formula:
                parse_formula(formula)
            evidence = Evidence(
                formula=formula,
                h=read_peak_cell(h, "1H") if h else (),
                c=read_peak_cell(c, "13C") if c else (),
                relative_integrals=relative_integrals,
                solvent=own_solvent or solvent_of(h, c) or solvent,
            )
            unknowns.append(Unknown(id or str(number), evidence))
        except InputError as error:
            bad_rows.append(BadRow(line, str(error)))
    if bad_rows:
        raise InputError(list_bad_rows(path, bad_rows))
    if not unknowns:
        raise InputError(f"{path} has no spectra below its header.")
    return unknowns
