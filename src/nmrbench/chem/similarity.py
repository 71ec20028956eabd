"""Fingerprint similarity. It is a metric, and never decides identity."""

from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator

from nmrbench.chem.molecules import to_mol

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=2048)


def fingerprint(structure: str | Chem.Mol) -> DataStructs.ExplicitBitVect:
    """The Morgan fingerprint with radius 2 and 2,048 bits."""
    return _MORGAN.GetFingerprint(to_mol(structure))


def tanimoto(first: str | Chem.Mol, second: str | Chem.Mol) -> float:
    """Tanimoto similarity of the two fingerprints."""
    return float(DataStructs.TanimotoSimilarity(fingerprint(first), fingerprint(second)))
