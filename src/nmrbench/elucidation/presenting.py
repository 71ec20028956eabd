"""Assignments as a chemist reads them: a table, and a page that links peaks to atoms."""

from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from rdkit import Chem

from nmrbench.chem import Evidence, Nucleus, format_peaks, to_mol
from nmrbench.elucidation.candidates import Candidate
from nmrbench.elucidation.verification import Verification
from nmrbench.files import atomic_path

COLUMNS = ("nucleus", "peak", "atoms", "predicted", "residual", "problem")


@dataclass(frozen=True)
class Solution:
    title: str
    evidence: Evidence
    candidates: list[Candidate]
    verdict: str | None = None
    """Set where the first candidate is a chemist's proposal, and not the result of a search."""
    error: str | None = None


@dataclass(frozen=True)
class Row:
    nucleus: Nucleus
    peak: int | None
    """Its place in that nucleus' list."""
    atoms: tuple[int, ...]
    cells: tuple[str, ...]


def assignment_rows(verification: Verification) -> list[Row]:
    """Each peak, then each signal that has no peak. Cells count atoms from 1, as `numbered_smiles` does."""
    rows, counts = [], {"1H": 0, "13C": 0}
    for match in verification.matches:
        digits = 2 if match.nucleus == "1H" else 1
        fit = (
            ("", "")
            if match.residual is None
            else (f"{match.predicted:.{digits}f}", f"{match.residual:+.{digits}f}")
        )
        note = match.problem or ("" if match.atoms else "solvent or impurity")
        cells = (match.nucleus, format_peaks([match.peak], match.nucleus), _numbers(match.atoms), *fit, note)
        rows.append(Row(match.nucleus, counts[match.nucleus], match.atoms, cells))
        counts[match.nucleus] += 1
    for signal in verification.missing:
        cells = (
            signal.nucleus,
            "",
            _numbers(signal.atoms),
            f"{signal.predicted:g}",
            "",
            "no peak is left for it",
        )
        rows.append(Row(signal.nucleus, None, signal.atoms, cells))
    return rows


def numbered_smiles(smiles: str) -> str:
    mol = to_mol(smiles)
    for index in range(mol.GetNumAtoms()):
        mol.GetAtomWithIdx(index).SetAtomMapNum(index + 1)
    return str(Chem.MolToSmiles(mol, canonical=False))


def write_page(solutions: Sequence[Solution], path: Path) -> None:
    """One file that needs no server or network."""
    import jinja2

    from nmrbench.chem.drawing import molecule_svg
    from nmrbench.chem.spectrum_drawing import spectrum_svg

    loader = jinja2.FileSystemLoader(Path(__file__).with_name("templates"))
    template = jinja2.Environment(loader=loader, autoescape=True, trim_blocks=True).get_template(
        "solution.html"
    )
    page = template.render(
        solutions=solutions,
        columns=COLUMNS,
        rows_of=assignment_rows,
        molecule=molecule_svg,
        spectrum=spectrum_svg,
    )
    with atomic_path(path) as scratch:
        scratch.write_text(page, encoding="utf-8")


def _numbers(atoms: tuple[int, ...]) -> str:
    return ", ".join(str(atom + 1) for atom in atoms)
