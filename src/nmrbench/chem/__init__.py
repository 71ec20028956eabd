"""Molecules, formulas, identity, peaks and drawing."""

from nmrbench.chem.formulas import format_formula, formula_of, parse_formula
from nmrbench.chem.identity import constitution_key
from nmrbench.chem.molecules import read_smiles, to_mol, to_smiles
from nmrbench.chem.peak_text import format_peaks, parse_peaks
from nmrbench.chem.peaks import Evidence, Nucleus, Peak
from nmrbench.chem.scaffolds import scaffold_of
from nmrbench.chem.similarity import tanimoto

__all__ = [
    "Evidence",
    "Nucleus",
    "Peak",
    "constitution_key",
    "format_formula",
    "format_peaks",
    "formula_of",
    "parse_formula",
    "parse_peaks",
    "read_smiles",
    "scaffold_of",
    "tanimoto",
    "to_mol",
    "to_smiles",
]
