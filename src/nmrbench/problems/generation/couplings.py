"""Typical coupling constants in Hz, from the bonds between two nuclei."""

from rdkit import Chem

_DOUBLE = Chem.BondType.DOUBLE
_TRANS = (Chem.BondStereo.STEREOE, Chem.BondStereo.STEREOTRANS)
_SP3 = Chem.HybridizationType.SP3


def proton_coupling(path: list[Chem.Atom], sides: tuple[int, int]) -> float:
    """Between protons on the two ends of a path of atoms.

    A side is 0, or 1 or 2 for the unlike protons of a CH2. On an alkene, 1 is cis to a vicinal proton.
    """
    first, last = path[0], path[-1]
    if len(path) == 1 and first.IsInRingSize(3):
        return 4.8
    if len(path) == 1:
        bears_oxygen = any(neighbour.GetAtomicNum() == 8 for neighbour in first.GetNeighbors())
        return 1.5 if first.GetHybridization() != _SP3 else 11.0 if bears_oxygen else 14.0
    if all(atom.GetIsAromatic() for atom in path):
        return _aromatic(path)
    if len(path) == 2:
        return _vicinal(first, last, sides)
    if len(path) == 3 and not path[1].GetIsAromatic():
        orders = {_bond(first, path[1]).GetBondTypeAsDouble(), _bond(path[1], last).GetBondTypeAsDouble()}
        saturated_end = _SP3 in (first.GetHybridization(), last.GetHybridization())
        if saturated_end and path[1].GetAtomicNum() == 6:
            return 2.6 if orders == {1, 3} else 1.3 if orders == {1, 2} else 0.0
    return 0.0


def fluorine_proton_coupling(path: list[Chem.Atom]) -> float:
    """The path runs from the atom that bears the proton to the carbon that bears the fluorine."""
    if all(atom.GetIsAromatic() for atom in path):
        return {2: 9.0, 3: 5.5}.get(len(path), 0.0)
    geminal, vicinal = {1: (47.0, 25.0), 2: (56.0, 16.0)}.get(_fluorines(path[-1]), (79.0, 9.5))
    return {1: geminal, 2: vicinal}.get(len(path), 0.0)


def fluorine_carbon_coupling(path: list[Chem.Atom]) -> float:
    """The path runs from the observed carbon to the carbon that bears the fluorine."""
    by_bonds: tuple[float, ...]
    if path[-1].GetIsAromatic():
        by_bonds = (246.0, 21.5, 8.0, 3.0)
    else:
        by_bonds = {1: (166.0, 20.0, 5.5), 2: (240.0, 23.0, 5.0)}.get(
            _fluorines(path[-1]), (273.0, 32.0, 3.8)
        )
    return by_bonds[len(path) - 1] if len(path) <= len(by_bonds) else 0.0


def _aromatic(path: list[Chem.Atom]) -> float:
    rings = path[0].GetOwningMol().GetRingInfo().AtomRings()
    ring = next((ring for ring in rings if all(atom.GetIdx() in ring for atom in path)), None)
    if ring is None or len(path) > 3:
        return 0.0
    beside = {
        neighbour.GetSymbol()
        for atom in (path[0], path[-1])
        for neighbour in atom.GetNeighbors()
        if neighbour.GetIdx() in ring
    }
    if len(path) == 3:
        return 0.0 if len(ring) == 6 and path[1].GetAtomicNum() == 7 else 1.2 if len(ring) == 5 else 1.8
    if len(ring) == 5:
        return 5.0 if "S" in beside else 1.8 if "O" in beside else 2.6 if "N" in beside else 3.5
    return 4.9 if "N" in beside else 8.0


def _vicinal(first: Chem.Atom, last: Chem.Atom, sides: tuple[int, int]) -> float:
    bond = _bond(first, last)
    if bond.GetBondType() == _DOUBLE:
        if bond.IsInRing():
            return 5.7 if bond.IsInRingSize(5) else 10.0
        return 16.0 if bond.GetStereo() in _TRANS or 2 in sides else 10.6
    unsaturated = sum(atom.GetHybridization() != _SP3 for atom in (first, last))
    if any(_is_formyl(atom) for atom in (first, last)):
        return 7.8 if unsaturated == 2 else 1.9
    if unsaturated == 2:
        return 10.5
    if any(sides) and not unsaturated and 3 not in (first.GetTotalNumHs(), last.GetTotalNumHs()):
        return 8.2 if sum(sides) % 2 else 5.0
    return 6.3 if bond.IsInRing() else 7.0


def _bond(first: Chem.Atom, second: Chem.Atom) -> Chem.Bond:
    return first.GetOwningMol().GetBondBetweenAtoms(first.GetIdx(), second.GetIdx())


def _is_formyl(atom: Chem.Atom) -> bool:
    return any(
        bond.GetBondType() == _DOUBLE and bond.GetOtherAtom(atom).GetAtomicNum() == 8
        for bond in atom.GetBonds()
    )


def _fluorines(atom: Chem.Atom) -> int:
    return sum(neighbour.GetAtomicNum() == 9 for neighbour in atom.GetNeighbors())
