"""The rules of scoring, applied to two structures."""

from dataclasses import dataclass
from functools import cached_property, lru_cache

from rdkit import Chem

from nmrbench.chem.formulas import formula_of
from nmrbench.chem.identity import constitution_key, organic_ion, stereoisomer_key
from nmrbench.chem.molecules import to_mol
from nmrbench.chem.stereo import stereo_conflicts
from nmrbench.scorers.outcomes import Outcome


@dataclass(frozen=True)
class Structure:
    """A molecule with what has been worked out about it, since one key meets many answers."""

    smiles: str
    mol: Chem.Mol

    @cached_property
    def formula(self) -> str:
        return formula_of(self.mol)

    @cached_property
    def constitution(self) -> str:
        return constitution_key(self.mol)

    @cached_property
    def stereoisomer(self) -> str:
        return stereoisomer_key(self.mol) if self.states_stereo else self.constitution

    @cached_property
    def states_stereo(self) -> bool:
        return any(mark in self.smiles for mark in "@/\\")

    @cached_property
    def ion(self) -> "Structure | None":
        ion = organic_ion(self.mol) if "." in self.smiles else None
        return None if ion is None else Structure(self.smiles, ion)


@lru_cache(maxsize=1024)
def structure(smiles: str) -> Structure:
    return Structure(smiles, to_mol(smiles))


def comparable(key_smiles: str, answer_smiles: str) -> tuple[Structure, Structure]:
    """The two structures, each cut down to its organic ion if the key is a salt."""
    key, answer = structure(key_smiles), structure(answer_smiles)
    return (key, answer) if key.ion is None else (key.ion, answer.ion or answer)


def compare(key_smiles: str, answer_smiles: str) -> Outcome:
    """`correct`, or which of the three wrong outcomes."""
    if key_smiles == answer_smiles:
        return Outcome.CORRECT
    key, answer = comparable(key_smiles, answer_smiles)
    if key.formula != answer.formula:
        return Outcome.WRONG_FORMULA
    if key.constitution != answer.constitution:
        return Outcome.WRONG_ISOMER
    if key.states_stereo and answer.states_stereo and stereo_conflicts(key.mol, answer.mol):
        return Outcome.WRONG_STEREO
    return Outcome.CORRECT
