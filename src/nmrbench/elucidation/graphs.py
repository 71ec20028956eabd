"""Between RDKit's molecules and the kernels' graphs."""

from collections import Counter

import numpy as np
from rdkit import Chem

from nmrbench.chem import to_smiles
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    COLUMNS,
    DEGREE,
    ELEMENT,
    ELEMENTS,
    HYDROGENS,
    MAX_DEGREE,
    NEIGHBOUR,
    OPEN,
    Graph,
    O,
    P,
    S,
    place_pi_bonds,
)
from nmrbench.errors import InputError

MAX_ATOMS = 250

_CODES = {symbol: code for code, symbol in enumerate(ELEMENTS)}
_ORDERS = (Chem.BondType.SINGLE, Chem.BondType.DOUBLE, Chem.BondType.TRIPLE)


def element_code(symbol: str) -> int:
    if symbol not in _CODES:
        raise InputError(f"The engine does not cover {symbol}. It covers H, {', '.join(ELEMENTS)}.")
    return _CODES[symbol]


def to_graph(mol: Chem.Mol) -> Graph:
    """Rows follow the molecule's atoms."""
    if mol.GetNumAtoms() > MAX_ATOMS:
        raise InputError(f"The engine takes molecules of up to {MAX_ATOMS} heavy atoms.")
    atoms = [mol.GetAtomWithIdx(index) for index in range(mol.GetNumAtoms())]
    rows = []
    for atom in atoms:
        if atom.GetAtomicNum() == 1:
            raise InputError("The engine does not cover deuterium or lone hydrogen atoms.")
        if atom.GetDegree() > MAX_DEGREE:
            raise InputError(f"The engine does not cover atoms with more than {MAX_DEGREE} neighbours.")
        bonded = [other.GetIdx() for other in atom.GetNeighbors()]
        head = [element_code(atom.GetSymbol()), atom.GetTotalNumHs(), atom.GetFormalCharge()]
        rows.append([*head, *[0] * (DEGREE - OPEN), len(bonded), *bonded, *[0] * (MAX_DEGREE - len(bonded))])
    graph = np.array(rows, np.int16).reshape(-1, COLUMNS)
    # Sulfoxides and phosphine oxides are drawn both with and without charges.
    for oxygen in np.flatnonzero(
        (graph[:, CHARGE] == -1) & (graph[:, ELEMENT] == O) & (graph[:, DEGREE] == 1)
    ):
        centre = graph[oxygen, NEIGHBOUR]
        if graph[centre, ELEMENT] in (S, P) and graph[centre, CHARGE] > 0:
            graph[oxygen, CHARGE] = 0
            graph[centre, CHARGE] -= 1
    return graph


def formula_counts(graph: Graph) -> Counter[str]:
    counts = Counter(ELEMENTS[element] for element in graph[:, ELEMENT].tolist())
    counts["H"] = int(graph[:, HYDROGENS].sum())
    return counts


def graph_to_smiles(graph: Graph) -> str | None:
    """Canonical SMILES with `*` at open sites, or None where RDKit rejects the structure."""
    extra = np.zeros((len(graph), MAX_DEGREE), np.int64)
    if not place_pi_bonds(graph, extra):
        return None
    mol = Chem.RWMol()
    rows = graph.tolist()
    for row in rows:
        atom = Chem.Atom(ELEMENTS[row[ELEMENT]])
        atom.SetNumExplicitHs(row[HYDROGENS])
        atom.SetFormalCharge(row[CHARGE])
        atom.SetNoImplicit(True)
        mol.AddAtom(atom)
    for index, row in enumerate(rows):
        for slot, other in enumerate(row[NEIGHBOUR : NEIGHBOUR + row[DEGREE]]):
            if other > index:
                pi = extra[index, slot] + extra[other, rows[other].index(index, NEIGHBOUR) - NEIGHBOUR]
                mol.AddBond(index, other, _ORDERS[pi])
        for _ in range(row[OPEN]):
            mol.AddBond(index, mol.AddAtom(Chem.Atom(0)), Chem.BondType.SINGLE)
    if Chem.SanitizeMol(mol, catchErrors=True):
        return None
    return to_smiles(mol)
