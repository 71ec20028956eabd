"""Atoms that the molecular graph cannot tell apart."""

from rdkit import Chem


def symmetry_classes(mol: Chem.Mol) -> list[int]:
    """A number for each atom, equal for atoms that are equivalent in the graph.

    Stereochemistry is ignored, so diastereotopic groups share a class although they may give two peaks.
    """
    return list(Chem.CanonicalRankAtoms(mol, breakTies=False, includeChirality=False, includeAtomMaps=False))
