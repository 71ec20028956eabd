"""Bemis-Murcko scaffolds: a molecule's rings and the chains that join them."""

from rdkit import Chem

from nmrbench.chem.molecules import to_mol, to_smiles


def scaffold_of(structure: str | Chem.Mol) -> str:
    """The scaffold's SMILES with no stereochemistry or isotopes, or "" for an acyclic molecule.

    A salt or mixture has the scaffold of its main component.
    """
    mol = main_component(to_mol(structure))
    if not mol.GetRingInfo().NumRings():
        return ""
    scaffold = Chem.MurckoDecompose(mol)
    scaffold.UpdatePropertyCache(strict=False)
    Chem.RemoveStereochemistry(scaffold)
    return to_smiles(scaffold, stereo=False)


def main_component(mol: Chem.Mol) -> Chem.Mol:
    """The component with the most carbons, so that a counter-ion or solvent is left out."""
    if len(Chem.GetMolFrags(mol)) == 1:
        return mol
    return max(
        Chem.GetMolFrags(mol, asMols=True),
        key=lambda part: (sum(atom.GetAtomicNum() == 6 for atom in part.GetAtoms()), to_smiles(part)),
    )
