"""A molecule, or a piece of one, as a table with one row for each heavy atom.

Bond orders are not stored. An atom's pi bonds follow from its valence, so Kekulé forms are one graph.
`OPEN` counts the single bonds of a piece that lead to atoms not yet chosen, and `WANTED` gives their classes.
"""

import numpy as np
from numpy.typing import NDArray

from nmrbench.elucidation.kernels.compiled import Hashes, Ints, as_int, compiled, inner

Graph = NDArray[np.int16]

MAX_OPEN, MAX_DEGREE = 4, 6
ELEMENT, HYDROGENS, CHARGE, OPEN, WANTED = range(5)
DEGREE = WANTED + MAX_OPEN
NEIGHBOUR = DEGREE + 1
COLUMNS = NEIGHBOUR + MAX_DEGREE

ELEMENTS = ("C", "N", "O", "S", "Se", "P", "B", "Si", "F", "Cl", "Br", "I")
C, N, O, S, SE, P, B, SI, F, CL, BR, I = range(len(ELEMENTS))  # noqa: E741
VALENCE = np.array([4, 3, 2, 2, 2, 3, 3, 4, 1, 1, 1, 1])


@inner
def sigma_bonds(graph: Graph, atom: int) -> int:
    return int(graph[atom, DEGREE] + graph[atom, HYDROGENS] + graph[atom, OPEN])


@inner
def pi_bonds(graph: Graph, atom: int) -> int:
    """Negative if the atom has more bonds than it can."""
    element, charge, sigma = graph[atom, ELEMENT], graph[atom, CHARGE], sigma_bonds(graph, atom)
    valence = VALENCE[element]
    if charge != 0:
        valence += -charge if element == B else -1 if element == C else charge
    elif sigma > valence:
        if element in (S, SE):
            valence = 4 if sigma == 3 else 6
        elif element in (P, I):
            valence += 2
    return int(valence - sigma)


@inner
def slot_of(graph: Graph, atom: int, other: int) -> int:
    """Where `other` stands among the atom's neighbours, or -1."""
    for slot in range(graph[atom, DEGREE]):
        if graph[atom, NEIGHBOUR + slot] == other:
            return slot
    return -1


@inner
def link(graph: Graph, first: int, second: int) -> bool:
    """Add a bond, unless it cannot be added."""
    if first == second or slot_of(graph, first, second) >= 0:
        return False
    if max(graph[first, DEGREE], graph[second, DEGREE]) == MAX_DEGREE:
        return False
    for atom, other in ((first, second), (second, first)):
        graph[atom, NEIGHBOUR + graph[atom, DEGREE]] = other
        graph[atom, DEGREE] += 1
    return True


@inner
def unlink(graph: Graph, first: int, second: int) -> None:
    for atom, other in ((first, second), (second, first)):
        slot = slot_of(graph, atom, other)
        graph[atom, DEGREE] -= 1
        graph[atom, NEIGHBOUR + slot] = graph[atom, NEIGHBOUR + graph[atom, DEGREE]]


@inner
def side_of(graph: Graph, start: int, barrier: int) -> NDArray[np.bool_]:
    """The atoms reached from `start` without passing through `barrier`."""
    reached = np.zeros(len(graph), np.bool_)
    queue = np.empty(len(graph), np.int64)
    queue[0], reached[start] = start, True
    head, tail = 0, 1
    while head < tail:
        atom = queue[head]
        head += 1
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            if other != barrier and not reached[other]:
                reached[other] = True
                queue[tail] = other
                tail += 1
    return reached


@compiled
def place_pi_bonds(graph: Graph, extra: Ints) -> bool:
    """Fill `extra[atom, slot]` with the pi bonds of a Kekulé form. False if there is none."""
    size = len(graph)
    need = np.empty(size, np.int64)
    total = 0
    for atom in range(size):
        need[atom] = pi_bonds(graph, atom)
        if need[atom] < 0 or need[atom] > 2:
            return False
        total += need[atom]
    if total % 2:
        return False
    # Backtracking from the most constrained atom, which in molecules almost never has to go back.
    placed = np.empty((total // 2 + 1, 2), np.int64)
    depth, resume = 0, -1
    for _ in range(20 * size):
        if 2 * depth == total:
            return True
        if resume < 0:
            fewest = MAX_DEGREE + 1
            for atom in range(size):
                if need[atom] > 0:
                    options = 0
                    for slot in range(graph[atom, DEGREE]):
                        options += need[graph[atom, NEIGHBOUR + slot]] > 0
                    if options < fewest:
                        fewest, placed[depth, 0] = options, atom
                        if options <= 1:
                            break
        atom, slot = placed[depth, 0], resume + 1
        while slot < graph[atom, DEGREE] and need[graph[atom, NEIGHBOUR + slot]] <= 0:
            slot += 1
        if slot < graph[atom, DEGREE]:
            placed[depth, 1], change, resume = slot, 1, -1
            depth += 1
        elif depth == 0:
            return False
        else:
            depth -= 1
            atom, slot, change = placed[depth, 0], placed[depth, 1], -1
            resume = slot
        extra[atom, slot] += change
        need[atom] -= change
        need[graph[atom, NEIGHBOUR + slot]] -= change
    return False


@inner
def is_valid(graph: Graph) -> bool:
    """Whether it is in one piece and every atom's valence can be met."""
    if not place_pi_bonds(graph, np.zeros((len(graph), MAX_DEGREE), np.int64)):
        return False
    return bool(side_of(graph, as_int(0), as_int(-1)).all())


@inner
def mix(value: np.uint64) -> np.uint64:
    """The finaliser of SplitMix64."""
    value = (value ^ (value >> np.uint64(30))) * np.uint64(0xBF58476D1CE4E5B9)
    value = (value ^ (value >> np.uint64(27))) * np.uint64(0x94D049BB133111EB)
    return value ^ (value >> np.uint64(31))


@inner
def widen(graph: Graph, labels: Hashes) -> Hashes:
    """Labels that also tell of each atom's neighbours."""
    wider = np.empty(len(graph), np.uint64)
    for atom in range(len(graph)):
        total = labels[atom] * np.uint64(0x9E3779B97F4A7C15) + np.uint64(1)
        for slot in range(graph[atom, DEGREE]):
            total += labels[graph[atom, NEIGHBOUR + slot]]
        wider[atom] = mix(total)
    return wider
