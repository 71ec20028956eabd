"""Views of a molecule that each ignore one kind of difference. Each is a count of canonical pieces."""

from collections import Counter
from collections.abc import Callable, Iterable

from rdkit import Chem

Bond = tuple[int, int, Chem.BondType]

_SINGLE = Chem.BondType.SINGLE
_ANY_BOND = Chem.MolFromSmarts("*~*")
_CARBON_BOND = Chem.MolFromSmarts("[#6]~[#6]")
_RING_BOND = Chem.MolFromSmarts("*@*")
_CHAIN_BOND = Chem.MolFromSmarts("*!@*")
# A group is heteroatoms joined with each other and with their carbonyl, nitrile or acetal carbons.
_GROUP_BOND = Chem.MolFromSmarts(
    "[!#6;!#1;A]~[$([!#6;!#1]),$([#6]=,#[!#6]),$([CX4](-[O,N,S])-[O,N,S])]",
)
_HETEROATOM = Chem.MolFromSmarts("[!#6;!#1;A]")
_CARBON_MULTIPLE_BOND = Chem.MolFromSmarts("C=,#C")
_ALDEHYDE = Chem.MolFromSmarts("[CH](=[O,N,S])[#6]")
_PHENOL = Chem.MolFromSmarts("[OH]c")


def ring_systems(mol: Chem.Mol) -> Counter[str]:
    """The rings with their heteroatoms and aromaticity, bare of substituents and double bonds."""

    def label(atom: Chem.Atom) -> int:
        return int(atom.GetAtomicNum() + 200 * atom.GetIsAromatic())

    return _pieces(mol, [], _bonds(mol, _RING_BOND), label)


def ring_substituents(mol: Chem.Mol) -> Counter[str]:
    """Everything outside the rings, wherever on a ring it sits."""

    def label(atom: Chem.Atom) -> int:
        return int(atom.GetAtomicNum() + 200 * atom.GetTotalNumHs())

    chains = Chem.RWMol()
    places: dict[int, int] = {}
    for begin, end, order in _bonds(mol, _CHAIN_BOND, keep_order=True):
        ends = []
        for atom in map(mol.GetAtomWithIdx, (begin, end)):
            # Each bond to a ring gets a stub of its own, which says only what element it meets.
            if atom.IsInRing():
                ends.append(chains.AddAtom(_labelled(2000 + atom.GetAtomicNum())))
                continue
            if atom.GetIdx() not in places:
                places[atom.GetIdx()] = chains.AddAtom(_labelled(label(atom)))
            ends.append(places[atom.GetIdx()])
        chains.AddBond(*ends, order)
    return _count(chains)


def functional_groups(mol: Chem.Mol) -> Counter[str]:
    """The groups, with their hydrogens, so that an ether is no alcohol and an aldehyde no ketone."""
    aldehydes = {match[0] for match in _matches(mol, _ALDEHYDE)}

    def label(atom: Chem.Atom) -> int:
        shows_hydrogens = atom.GetAtomicNum() != 6 or atom.GetIdx() in aldehydes
        hydrogens = atom.GetTotalNumHs() * shows_hydrogens
        return int(atom.GetAtomicNum() + 200 * hydrogens + 1000 * (atom.GetFormalCharge() > 0))

    heteroatoms = [index for (index,) in _matches(mol, _HETEROATOM)]
    groups = _pieces(mol, heteroatoms, _bonds(mol, _GROUP_BOND, keep_order=True), label)
    groups.update(str(order) for _, _, order in _bonds(mol, _CARBON_MULTIPLE_BOND, keep_order=True))
    groups.update("phenol" for _ in _matches(mol, _PHENOL))
    return groups


def backbone(mol: Chem.Mol) -> Counter[str]:
    """The shape of the carbons and of the atoms that link them, without the groups that hang from it."""
    bonds = _bonds(mol, _ANY_BOND)
    heteroatoms = {atom.GetIdx() for atom in mol.GetAtoms() if atom.GetAtomicNum() != 6}
    while True:
        degrees = Counter(index for begin, end, _ in bonds for index in (begin, end))
        loose = {index for index in heteroatoms if degrees[index] == 1}
        if not loose:
            return _pieces(mol, [], bonds, lambda atom: 1)
        bonds = [bond for bond in bonds if loose.isdisjoint(bond[:2])]


def carbon_runs(mol: Chem.Mol) -> Counter[str]:
    """How many carbons lie between one heteroatom and the next."""
    runs = _pieces(mol, [], _bonds(mol, _CARBON_BOND), lambda atom: 1)
    return Counter(str(run.count("*")) for run in runs.elements())


def _matches(mol: Chem.Mol, pattern: Chem.Mol) -> tuple[tuple[int, ...], ...]:
    return tuple(mol.GetSubstructMatches(pattern, maxMatches=10_000))


def _bonds(mol: Chem.Mol, pattern: Chem.Mol, *, keep_order: bool = False) -> list[Bond]:
    return [
        (begin, end, mol.GetBondBetweenAtoms(begin, end).GetBondType() if keep_order else _SINGLE)
        for begin, end in _matches(mol, pattern)
    ]


def _pieces(
    mol: Chem.Mol, atoms: Iterable[int], bonds: list[Bond], label: Callable[[Chem.Atom], int]
) -> Counter[str]:
    graph = Chem.RWMol()
    kept = {*atoms, *(index for begin, end, _ in bonds for index in (begin, end))}
    places = {index: graph.AddAtom(_labelled(label(mol.GetAtomWithIdx(index)))) for index in kept}
    for begin, end, order in bonds:
        graph.AddBond(places[begin], places[end], order)
    return _count(graph)


def _labelled(label: int) -> Chem.Atom:
    atom = Chem.Atom(0)
    atom.SetIsotope(label)
    return atom


def _count(graph: Chem.Mol) -> Counter[str]:
    return Counter(Chem.MolToSmiles(graph).split("."))
