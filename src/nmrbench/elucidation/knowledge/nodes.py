"""A structure as a node of the knowledge graph."""

import re
from collections.abc import Sequence
from functools import cache
from pathlib import Path
from typing import NamedTuple

from rdkit import Chem
from rdkit.Chem import rdFingerprintGenerator

from nmrbench.chem import formula_of, read_smiles, to_smiles

_MORGAN = rdFingerprintGenerator.GetMorganGenerator(radius=2, fpSize=1024)
# Dropping the marks from the text spares RDKit its slowest step.
_STEREO_MARKS = re.compile(r"[@/\\]")


class Node(NamedTuple):
    structure: str
    """The SMILES as its source spells it."""
    smiles: str
    formula: str
    fingerprint: str
    substructures: list[str]


@cache
def substructure_patterns() -> dict[str, Chem.Mol]:
    lines = Path(__file__).with_name("substructures.tsv").read_text(encoding="utf-8").splitlines()
    return {name: Chem.MolFromSmarts(smarts) for name, smarts in (line.split("\t") for line in lines)}


def fingerprint_bits(mol: Chem.Mol) -> str:
    return str(_MORGAN.GetFingerprint(mol).ToBitString())


def make_nodes(structures: Sequence[str]) -> list[Node]:
    """Only neutral organic molecules become nodes, so that a salt cannot carry a masked structure."""
    nodes = []
    for structure in structures:
        mol = None if "." in structure else read_smiles(_STEREO_MARKS.sub("", structure))
        if mol is None or Chem.GetFormalCharge(mol):
            continue
        formula = formula_of(mol)
        if re.match(r"C(?![a-z])", formula):
            found = [name for name, part in substructure_patterns().items() if mol.HasSubstructMatch(part)]
            nodes.append(Node(structure, to_smiles(mol, stereo=False), formula, fingerprint_bits(mol), found))
    return nodes
