"""What a key's structure says about its problem and spectra. Plain data, so that workers can return it."""

import math
import re
from collections import Counter
from typing import NamedTuple

from rdkit import Chem

from nmrbench.chem import formula_of, to_smiles
from nmrbench.chem.scaffolds import main_component, scaffold_of
from nmrbench.chem.symmetry import symmetry_classes


class Group(NamedTuple):
    """A kind of atom and the widest range in which it is found."""

    description: str
    pattern: Chem.Mol
    low: float
    high: float


def _group(description: str, smarts: str, low: float, high: float) -> Group:
    return Group(description, Chem.MolFromSmarts(smarts), low, high)


CARBON_GROUPS = (
    _group("a ketone or aldehyde carbon", "[CX3;!$(C[!#6;!$(O=*)])]=O", 165, 235),
    _group("a carboxyl or amide carbon", "[CX3](=O)[#7,#8]", 140, 195),
    _group("an aromatic carbon", "c", 68, 200),
    _group("an unsaturated carbon", "[C;!X4]", 20, 260),
    _group("a saturated carbon on oxygen", "[CX4]O", 35, 130),
    _group("a saturated carbon", "[CX4;!$(C[#8,#9]);!$(C(Cl)Cl)]", -45, 110),
    _group("a fluorinated or polychlorinated carbon", "[CX4;$(CF),$(C(Cl)Cl)]", 40, 135),
)
PROTON_GROUPS = (
    _group("an aldehyde proton", "[CX3H1](=O)[#6]", 8.5, 11.5),
    _group("an aromatic proton", "[cH]", 5, 12),
    _group("a methyl group", "[CH3]", -2, 5),
)

_HETEROATOM = Chem.MolFromSmarts("[!#6]")
_PROTONATED_HETEROATOM = Chem.MolFromSmarts("[!#6;!H0]")
_METHINE, _METHYLENE, _METHYL = (Chem.MolFromSmarts(f"[#6;H{count}]") for count in (1, 2, 3))
_DEUTERIUM = Chem.MolFromSmarts("[2#1]")
_PROTONS = re.compile(r"H(?![a-z])(\d*)")
_AROMATIC_CARBON = re.compile(r"(?<!\[[AST])c")
_COUPLED_NUCLEUS = re.compile(r"[FP](?![a-z])")


class Key(NamedTuple):
    """A structure, reduced to what posing and auditing its problem need."""

    smiles: str
    formula: str
    scaffold: str
    family: str
    """The scaffold, or the molecule itself without stereochemistry if it has no ring."""
    heavy_atoms: int
    components: int
    carbons: int
    distinct_carbons: int
    aromatic_carbons: int
    protons: int
    carbon_protons: int
    """Protons on carbon, which a 1H list cannot leave out."""
    proton_divisor: int
    """The largest number by which symmetry lets every integral be divided."""
    splits_carbons: bool
    """Whether it holds fluorine or phosphorus, so that one carbon may be listed as several lines."""
    carbon_groups: tuple[int, ...]
    """Indexes of `CARBON_GROUPS` that occur in it."""
    proton_groups: tuple[int, ...]


def describe_key(mol: Chem.Mol) -> Key:
    # This runs for every row of a file, so it asks RDKit about the few heteroatoms, and never loops over all.
    smiles, formula, scaffold = to_smiles(mol), formula_of(mol), scaffold_of(mol)
    classes = symmetry_classes(mol)
    heteroatoms = _atoms(mol, _HETEROATOM)
    protons = int(match[1] or 1) if (match := _PROTONS.search(formula)) else 0
    deuterons = len(_atoms(mol, _DEUTERIUM)) if "[2H]" in smiles else 0
    exchangeable = sum(
        mol.GetAtomWithIdx(atom).GetTotalNumHs() for atom in _atoms(mol, _PROTONATED_HETEROATOM)
    )
    return Key(
        smiles=smiles,
        formula=formula,
        scaffold=scaffold,
        family=scaffold or to_smiles(main_component(mol), stereo=False),
        heavy_atoms=mol.GetNumHeavyAtoms(),
        components=smiles.count(".") + 1,
        carbons=len(classes) - len(heteroatoms),
        distinct_carbons=len(set(classes).difference(classes[atom] for atom in heteroatoms)),
        aromatic_carbons=len(_AROMATIC_CARBON.findall(smiles)),
        protons=protons - deuterons,
        carbon_protons=protons - deuterons - exchangeable,
        proton_divisor=_proton_divisor(mol, classes),
        splits_carbons=_COUPLED_NUCLEUS.search(formula) is not None,
        carbon_groups=_present(mol, CARBON_GROUPS),
        proton_groups=() if deuterons else _present(mol, PROTON_GROUPS),
    )


def _proton_divisor(mol: Chem.Mol, classes: list[int]) -> int:
    divisor = 0
    for protons, pattern in enumerate((_METHINE, _METHYLENE, _METHYL), 1):
        sizes = Counter(classes[atom] for atom in _atoms(mol, pattern)).values()
        divisor = math.gcd(divisor, *(protons * size for size in sizes))
        if divisor == 1:
            break
    return divisor or 1


def _atoms(mol: Chem.Mol, pattern: Chem.Mol) -> list[int]:
    return [match[0] for match in mol.GetSubstructMatches(pattern, uniquify=False, maxMatches=10_000)]


def _present(mol: Chem.Mol, groups: tuple[Group, ...]) -> tuple[int, ...]:
    return tuple(index for index, group in enumerate(groups) if mol.HasSubstructMatch(group.pattern))
