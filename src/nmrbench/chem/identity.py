"""The one definition of "the same molecule"."""

from dataclasses import dataclass
from functools import cached_property

from rdkit import Chem
from rdkit.Chem import rdinchi

from nmrbench.chem.formulas import formula_of
from nmrbench.chem.molecules import to_mol, to_smiles
from nmrbench.chem.stereo import stereo_conflicts

_REMEMBERED = 600
_HALIDES = frozenset((9, 17, 35, 53))


def constitution_key(structure: str | Chem.Mol) -> str:
    """A text that is equal for equal constitutions: the InChIKey without stereochemistry.

    Mobile hydrogen on heteroatoms and zwitterions are merged. Keto and enol forms are not.
    """
    return _inchi_key(to_mol(structure), stereo=False)


@dataclass(frozen=True)
class Structure:
    """A molecule with what has been worked out about it, since one key meets many answers."""

    smiles: str
    """Canonical."""
    mol: Chem.Mol

    @staticmethod
    def of_smiles(smiles: str) -> "Structure":
        return _RECENT.get(smiles) or _remember(smiles, Structure.of_mol(to_mol(smiles)))

    @staticmethod
    def of_mol(mol: Chem.Mol) -> "Structure":
        smiles = to_smiles(mol)
        return _RECENT.get(smiles) or _remember(smiles, Structure(smiles, mol))

    @cached_property
    def formula(self) -> str:
        return formula_of(self.mol)

    @cached_property
    def constitution(self) -> str:
        return constitution_key(self.mol)

    @cached_property
    def stereoisomer(self) -> str:
        """The standard InChIKey, which also tells apart mirror images, and stated from unstated stereo."""
        return _inchi_key(self.mol, stereo=True) if self.states_stereo else self.constitution

    @property
    def states_stereo(self) -> bool:
        return any(mark in self.smiles for mark in "@/\\")

    @cached_property
    def ion(self) -> "Structure | None":
        """The organic ion of a salt, however the salt is written. None for anything but a salt."""
        ion = _organic_ion(self.mol) if "." in self.smiles else None
        return None if ion is None else Structure.of_mol(ion)

    def contradicts_stereo_of(self, other: "Structure") -> bool:
        """For two of one constitution. Mirror images agree, and so does whatever either leaves unstated."""
        return self.states_stereo and other.states_stereo and bool(stereo_conflicts(self.mol, other.mol))


_RECENT: dict[str, Structure] = {}


def _remember(smiles: str, structure: Structure) -> Structure:
    if len(_RECENT) > _REMEMBERED:
        _RECENT.clear()
    _RECENT[smiles] = structure
    return structure


def _organic_ion(mol: Chem.Mol) -> Chem.Mol | None:
    parts = sorted(Chem.GetMolFrags(mol, asMols=True), key=_size, reverse=True)
    largest, others = parts[0], [part for part in parts if to_smiles(part) != to_smiles(parts[0])]
    if not others or not _size(largest)[0]:
        return None
    if all(Chem.GetFormalCharge(largest) * Chem.GetFormalCharge(part) < 0 for part in others):
        return largest
    if all(map(_is_hydrogen_halide, others)):
        return _protonated(largest)
    return None


def _inchi_key(mol: Chem.Mol, *, stereo: bool) -> str:
    inchi = rdinchi.MolToInchi(mol, "-AuxNone" if stereo else "-AuxNone -SNon")[0]
    # InChI has no spelling for wildcard atoms or for more than 1,023 atoms.
    return str(rdinchi.InchiToInchiKey(inchi)) if inchi else to_smiles(mol, stereo=stereo)


def _size(part: Chem.Mol) -> tuple[int, int, str]:
    """Carbons that bear hydrogen come first, so that triflate never outranks a small cation."""
    carbons = sum(atom.GetAtomicNum() == 6 and atom.GetTotalNumHs() > 0 for atom in part.GetAtoms())
    return carbons, part.GetNumAtoms(), to_smiles(part)


def _is_hydrogen_halide(part: Chem.Mol) -> bool:
    return bool(part.GetNumAtoms() == 1 and part.GetAtomWithIdx(0).GetAtomicNum() in _HALIDES)


def _protonated(base: Chem.Mol) -> Chem.Mol | None:
    """Any basic nitrogen will do, since InChI moves the proton off it again."""
    site = base.GetSubstructMatch(Chem.MolFromSmarts("[$([NX3+0;!$(N[C,S]=O)]),$([#7X2+0])]"))
    if not site:
        return None
    cation = Chem.Mol(base)
    nitrogen = cation.GetAtomWithIdx(site[0])
    nitrogen.SetNumExplicitHs(nitrogen.GetTotalNumHs() + 1)
    nitrogen.SetFormalCharge(1)
    Chem.SanitizeMol(cation)
    return cation
