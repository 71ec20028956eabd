"""The atoms in which two structures differ, for drawing."""

from rdkit import Chem
from rdkit.Chem import rdFMCS

from nmrbench.chem.formulas import formula_of
from nmrbench.chem.identity import constitution_key
from nmrbench.chem.molecules import to_mol
from nmrbench.chem.stereo import stereo_conflicts

# A count of steps, unlike a time limit, gives the same picture on every machine.
_MAX_STEPS = 300


class _StepLimit(rdFMCS.MCSProgress):  # type: ignore[misc]
    steps = 0

    def __call__(self, progress: object, parameters: object) -> bool:
        self.steps += 1
        return self.steps < _MAX_STEPS


def differing_atoms(
    key_smiles: str | Chem.Mol, answer_smiles: str | Chem.Mol
) -> tuple[tuple[int, ...], tuple[int, ...]]:
    """The key's atoms and the answer's atoms that differ, as indexes of `Chem.MolFromSmiles`.

    These lie outside the largest common part, or bear a bond that does. Between stereoisomers they are the
    atoms whose stereochemistry conflicts.
    """
    key, answer = to_mol(key_smiles), to_mol(answer_smiles)
    if formula_of(key) == formula_of(answer) and constitution_key(key) == constitution_key(answer):
        conflicts = stereo_conflicts(key, answer)
        return tuple(sorted(conflicts)), tuple(sorted(conflicts.values()))
    parameters = rdFMCS.MCSParameters()
    parameters.BondTyper = rdFMCS.BondCompare.CompareOrderExact
    parameters.BondCompareParameters.RingMatchesRingOnly = True
    parameters.ProgressCallback = _StepLimit()
    common = rdFMCS.FindMCS([key, answer], parameters).queryMol
    in_key, in_answer = _outside(key, common), _outside(answer, common)
    if in_key or in_answer:
        return in_key, in_answer
    return _outside(key, None), _outside(answer, None)


def _outside(mol: Chem.Mol, common: Chem.Mol | None) -> tuple[int, ...]:
    match = mol.GetSubstructMatch(common) if common is not None else ()
    shared_bonds = {
        index: common.GetAtomWithIdx(place).GetDegree() for place, index in enumerate(match) if common
    }
    return tuple(
        atom.GetIdx() for atom in mol.GetAtoms() if shared_bonds.get(atom.GetIdx()) != atom.GetDegree()
    )
