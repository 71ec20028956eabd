"""Molecules, formulas, identity, peaks and drawing."""

from nmrbench.chem.formulas import format_formula, formula_of, parse_formula
from nmrbench.chem.molecules import read_smiles, to_mol, to_smiles
from nmrbench.chem.peaks import Evidence, Nucleus, Peak

__all__ = [
    "Evidence",
    "Nucleus",
    "Peak",
    "format_formula",
    "formula_of",
    "parse_formula",
    "read_smiles",
    "to_mol",
    "to_smiles",
]
