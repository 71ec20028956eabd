"""Whether two drawings of one constitution state stereochemistry that NMR could tell apart."""

from collections import Counter
from collections.abc import Iterator
from itertools import combinations

from rdkit import Chem

_CLOCKWISE = {Chem.ChiralType.CHI_TETRAHEDRAL_CW: True, Chem.ChiralType.CHI_TETRAHEDRAL_CCW: False}
_TRANS = {
    Chem.BondStereo.STEREOE: True,
    Chem.BondStereo.STEREOTRANS: True,
    Chem.BondStereo.STEREOZ: False,
    Chem.BondStereo.STEREOCIS: False,
}
_MAX_SYMMETRIES = 20_000

AtomMap = dict[int, int]


def stereo_conflicts(first: Chem.Mol, second: Chem.Mol) -> AtomMap:
    """The atoms of `first` whose stated stereochemistry `second` contradicts, each with its counterpart.

    The two must share a constitution. What either leaves unstated agrees, and so does a mirror image.
    Where the molecule is symmetric, the overlay with the fewest conflicts counts.
    """
    centres = [atom for atom in first.GetAtoms() if atom.GetChiralTag() in _CLOCKWISE]
    double_bonds = [bond for bond in first.GetBonds() if bond.GetStereo() in _TRANS]
    if len(centres) < 2 and not double_bonds:
        return {}
    fewest: AtomMap | None = None
    for overlay in _overlays(first, second):
        atoms = _inverted(centres, second, overlay) + _twisted(double_bonds, second, overlay)
        if fewest is None or len(atoms) < len(fewest):
            fewest = {atom: overlay[atom] for atom in atoms}
        if not fewest:
            break
    return fewest or {}


def _inverted(centres: list[Chem.Atom], other: Chem.Mol, overlay: AtomMap) -> list[int]:
    """The smaller of the two groups, those that agree and those that do not, since a mirror swaps them."""
    groups: dict[bool, list[int]] = {True: [], False: []}
    for centre in centres:
        neighbours = [atom.GetIdx() for atom in centre.GetNeighbors()]
        if not all(index in overlay for index in neighbours):
            continue
        twin = other.GetAtomWithIdx(overlay[centre.GetIdx()])
        if twin.GetChiralTag() in _CLOCKWISE:
            twin_neighbours = [atom.GetIdx() for atom in twin.GetNeighbors()]
            order = [twin_neighbours.index(overlay[index]) for index in neighbours]
            swaps = sum(a > b for a, b in combinations(order, 2))
            same_tag = centre.GetChiralTag() == twin.GetChiralTag()
            groups[same_tag == (swaps % 2 == 0)].append(centre.GetIdx())
    return min(groups[False], groups[True], key=len)


def _twisted(double_bonds: list[Chem.Bond], other: Chem.Mol, overlay: AtomMap) -> list[int]:
    twisted = []
    for bond in double_bonds:
        ends = [bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()]
        if not all(index in overlay for index in [*ends, *bond.GetStereoAtoms()]):
            continue
        twin = other.GetBondBetweenAtoms(*(overlay[end] for end in ends))
        if twin.GetStereo() in _TRANS:
            references = {overlay[index] for index in bond.GetStereoAtoms()}
            swaps = len(references - set(twin.GetStereoAtoms()))
            if (_TRANS[bond.GetStereo()] == _TRANS[twin.GetStereo()]) != (swaps % 2 == 0):
                twisted += ends
    return twisted


def _overlays(first: Chem.Mol, second: Chem.Mol) -> Iterator[AtomMap]:
    (frame, atoms), (other_frame, other_atoms) = _frame(first), _frame(second)
    for match in other_frame.GetSubstructMatches(frame, uniquify=False, maxMatches=_MAX_SYMMETRIES):
        yield {atom: other_atoms[place] for atom, place in zip(atoms, match, strict=True)}


def _frame(mol: Chem.Mol) -> tuple[Chem.Mol, list[int]]:
    """The graph without bond orders or mobile hydrogen, and the atoms of `mol` that it keeps.

    Like end atoms on one neighbour (tert-butyl, CF3) are left out: they only multiply the overlays.
    """
    labels = [
        (atom.GetAtomicNum(), atom.GetTotalNumHs() if atom.GetAtomicNum() == 6 else 0, atom.GetIsotope())
        for atom in mol.GetAtoms()
    ]
    ends = {
        atom.GetIdx(): (atom.GetNeighbors()[0].GetIdx(), labels[atom.GetIdx()])
        for atom in mol.GetAtoms()
        if atom.GetDegree() == 1
    }
    alike = Counter(ends.values())
    kept = [index for index in range(len(labels)) if index not in ends or alike[ends[index]] == 1]
    places = {index: place for place, index in enumerate(kept)}
    frame = Chem.RWMol()
    for index in kept:
        element, hydrogens, isotope = labels[index]
        atom = Chem.Atom(element)
        atom.SetIsotope(1 + hydrogens + 5 * mol.GetAtomWithIdx(index).GetDegree() + 50 * isotope)
        frame.AddAtom(atom)
    for bond in mol.GetBonds():
        begin, end = bond.GetBeginAtomIdx(), bond.GetEndAtomIdx()
        if begin in places and end in places:
            frame.AddBond(places[begin], places[end], Chem.BondType.SINGLE)
    return frame, kept
