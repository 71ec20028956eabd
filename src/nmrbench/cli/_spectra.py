"""What `solve` and `verify` share: their options, and the table of peaks and atoms."""

from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from nmrbench.chem import Evidence, parse_peaks
from nmrbench.chem.peak_text import solvent_of
from nmrbench.cli._console import print_table

if TYPE_CHECKING:
    from nmrbench.elucidation import Verification

ProtonOption = Annotated[str | None, typer.Option("--h", metavar="TEXT", help="The 1H peaks, as in a paper.")]
CarbonOption = Annotated[str | None, typer.Option("--c", metavar="TEXT", help="The 13C peaks.")]
RelativeOption = Annotated[bool, typer.Option("--relative-integrals", help="The integrals are only ratios.")]
SolventOption = Annotated[str | None, typer.Option(help="The solvent, unless the peak text names it.")]
EffortOption = Annotated[float, typer.Option(help="How much work to do, as a multiple of the default.")]
PageOption = Annotated[Path | None, typer.Option("--html", help="Write a page that links peaks to atoms.")]


def evidence_from(
    formula: str | None, h: str | None, c: str | None, relative_integrals: bool, solvent: str | None
) -> Evidence:
    return Evidence(
        formula=formula,
        h=parse_peaks(h, "1H") if h else (),
        c=parse_peaks(c, "13C") if c else (),
        relative_integrals=relative_integrals,
        solvent=solvent or solvent_of(h, c),
    )


def print_assignments(verification: "Verification") -> None:
    from nmrbench.elucidation.presenting import COLUMNS, assignment_rows, numbered_smiles

    print(f"\nAtoms: {numbered_smiles(verification.smiles)}")
    print_table(COLUMNS, [row.cells for row in assignment_rows(verification)])
