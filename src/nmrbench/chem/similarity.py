"""Fingerprint similarity. It is a metric, and never decides identity."""

from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from nmrbench.chem.molecules import to_mol

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)


def tanimoto(first: str | Chem.Mol, second: str | Chem.Mol) -> float:
    """Tanimoto similarity of Morgan fingerprints with radius 2 and 2,048 bits."""
    fingerprints = (_MORGAN.GetFingerprint(to_mol(structure)) for structure in (first, second))
    return float(DataStructs.TanimotoSimilarity(*fingerprints))
