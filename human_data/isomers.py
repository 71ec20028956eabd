"""The wrong structures nearest to a key, for simulated answers and as the chance level of shared mistakes."""

import random
from functools import lru_cache

from rdkit import Chem

from nmrbench.chem import formula_of, to_mol, to_smiles


@lru_cache(maxsize=10_000)
def near_isomers(smiles: str, limit: int = 30) -> tuple[str, ...]:
    """Up to `limit` constitutional isomers that one end of one bond, moved to another atom, gives."""
    key = to_mol(smiles)
    Chem.RemoveStereochemistry(key)
    found, formula = {to_smiles(key): None}, formula_of(key)
    Chem.Kekulize(key, clearAromaticFlags=True)
    hydrogens = [0 if atom.GetNoImplicit() else atom.GetTotalNumHs() for atom in key.GetAtoms()]
    moves = [
        (held, left, target, bond.GetBondType())
        for bond in key.GetBonds()
        for held, left in _both_ways(bond)
        for target, spare in enumerate(hydrogens)
        if spare >= bond.GetBondTypeAsDouble() and target not in (held, left)
    ]
    random.Random(0).shuffle(moves)
    for held, left, target, order in moves[: 20 * limit]:
        if key.GetBondBetweenAtoms(held, target):
            continue
        moved = Chem.RWMol(key)
        moved.RemoveBond(held, left)
        moved.AddBond(held, target, order)
        sound = len(Chem.GetMolFrags(moved)) == 1 and not Chem.SanitizeMol(moved, catchErrors=True)
        if sound and formula_of(moved) == formula:
            found[to_smiles(moved)] = None
        if len(found) > limit:
            break
    return tuple(found)[1:]


def _both_ways(bond: Chem.Bond) -> list[tuple[int, int]]:
    ends = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
    return [ends, ends[::-1]]


def homologue(smiles: str) -> str:
    """The key with a methyl group more, or with methane beside it where no carbon has room."""
    mol = Chem.RWMol(to_mol(smiles))
    site = mol.GetSubstructMatch(Chem.MolFromSmarts("[#6;!H0]"))
    for atom in site:
        mol.GetAtomWithIdx(atom).SetNoImplicit(False)
        mol.GetAtomWithIdx(atom).SetNumExplicitHs(0)
    carbon = mol.AddAtom(Chem.Atom(6))
    for atom in site:
        mol.AddBond(atom, carbon, Chem.BondType.SINGLE)
    Chem.SanitizeMol(mol)
    return to_smiles(mol)
