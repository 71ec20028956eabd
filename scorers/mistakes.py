"""Naming a mistake by general graph rules. The first rule that explains the difference wins."""

from collections import Counter
from collections.abc import Callable, Iterator
from functools import lru_cache

from rdkit import Chem

from nmrbench.chem.identity import constitution_key
from nmrbench.scorers import features
from nmrbench.scorers.comparison import comparable, compare
from nmrbench.scorers.outcomes import ErrorKind, Outcome

_SETTLED_BY_OUTCOME = {
    Outcome.CORRECT: None,
    Outcome.WRONG_STEREO: ErrorKind.STEREO,
    Outcome.WRONG_FORMULA: ErrorKind.WRONG_FORMULA,
}
# Atoms: the acyl side, the carbonyl carbon, its oxygen, the linking atom, the other side.
_LINKS = {
    ErrorKind.ESTER_ORIENTATION: Chem.MolFromSmarts("[#6]-[#6X3](=O)-[OX2,SX2]-[#6;!$(C=O)]"),
    ErrorKind.AMIDE_ORIENTATION: Chem.MolFromSmarts("[#6]-[#6X3](=O)-[NX3]-[#6;!$(C=O)]"),
}
Feature = Callable[[Chem.Mol], Counter[str]]


def error_kind(key_smiles: str, answer_smiles: str) -> ErrorKind | None:
    """How a wrong structure differs from the key. None if it is correct."""
    outcome = compare(key_smiles, answer_smiles)
    if outcome in _SETTLED_BY_OUTCOME:
        return _SETTLED_BY_OUTCOME[outcome]
    key, answer = comparable(key_smiles, answer_smiles)

    def same(feature: Feature) -> bool:
        return _feature_of(key.mol, feature) == _feature_of(answer.mol, feature)

    if len(Chem.GetMolFrags(key.mol)) != len(Chem.GetMolFrags(answer.mol)):
        return ErrorKind.OTHER
    if kind := _reversals(key.mol).get(answer.constitution):
        return kind
    if not same(features.ring_systems):
        return ErrorKind.RING_SYSTEM
    if same(features.ring_substituents):
        return ErrorKind.RING_POSITION
    if not same(features.functional_groups):
        return ErrorKind.FUNCTIONAL_GROUP
    if same(features.backbone):
        return ErrorKind.CHAIN_POSITION
    return ErrorKind.BRANCHING if same(features.carbon_runs) else ErrorKind.OTHER


@lru_cache(maxsize=600)
def _feature_of(mol: Chem.Mol, feature: Feature) -> Counter[str]:
    return feature(mol)


@lru_cache(maxsize=128)
def _reversals(mol: Chem.Mol) -> dict[str, ErrorKind]:
    """The constitutions that turning one ester or amide link around gives."""
    return {constitution_key(turned): kind for kind, link in _LINKS.items() for turned in _turned(mol, link)}


def _turned(mol: Chem.Mol, link: Chem.Mol) -> Iterator[Chem.Mol]:
    for acyl_side, carbonyl, _, linker, other_side in mol.GetSubstructMatches(link):
        if acyl_side != other_side:
            turned = Chem.RWMol(mol)
            turned.RemoveBond(acyl_side, carbonyl)
            turned.RemoveBond(linker, other_side)
            turned.AddBond(acyl_side, linker, Chem.BondType.SINGLE)
            turned.AddBond(carbonyl, other_side, Chem.BondType.SINGLE)
            if not Chem.SanitizeMol(turned, catchErrors=True):
                yield turned
