"""Open sites, and the class of atom that each one wants.

Knowing roughly what lies beyond a cut makes a piece's shifts nearly as sharp as a whole molecule's.
"""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.graph import (
    BR,
    CHARGE,
    CL,
    COLUMNS,
    DEGREE,
    ELEMENT,
    HYDROGENS,
    MAX_OPEN,
    NEIGHBOUR,
    OPEN,
    SI,
    WANTED,
    C,
    F,
    Graph,
    I,
    N,
    O,
    S,
    link,
    pi_bonds,
    sigma_bonds,
)

(
    NO_SITE,
    CH3,
    CH2,
    BRANCHED,
    SP2,
    CARBONYL,
    SP,
    NITROGEN,
    NITRO,
    OXYGEN,
    HEAVY,
    OXIDISED,
    FLUORINE,
    CHLORINE,
    BROMINE_OR_IODINE,
    SITE_CLASSES,
) = range(16)

# The elements that each class uses up, with S to Si counted as S and iodine as bromine.
_NEEDS = np.zeros((SITE_CLASSES, I + 1), np.int64)
_NEEDS[CH3 : SP + 1, C] = _NEEDS[[NITROGEN, NITRO], N] = _NEEDS[[CARBONYL, NITRO, OXYGEN, OXIDISED], O] = 1
_NEEDS[[HEAVY, OXIDISED], S] = _NEEDS[FLUORINE, F] = _NEEDS[CHLORINE, CL] = _NEEDS[BROMINE_OR_IODINE, BR] = 1
_POOL = np.array([S if S <= element <= SI else BR if element == I else element for element in range(I + 1)])


@inner
def site_class(graph: Graph, atom: int) -> int:
    """What the atom is to its neighbours. It is the same in any piece that holds the atom."""
    element, pi = graph[atom, ELEMENT], pi_bonds(graph, atom)
    if element == C and pi == 1:
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            if graph[other, ELEMENT] != C and sigma_bonds(graph, other) == 1 and pi_bonds(graph, other) == 1:
                return CARBONYL
        return SP2
    if element == C:
        return (
            SP
            if pi > 1
            else BRANCHED
            if graph[atom, HYDROGENS] < 2
            else CH2
            if graph[atom, HYDROGENS] == 2
            else CH3
        )
    if element == N:
        return NITRO if graph[atom, CHARGE] > 0 and graph[atom, DEGREE] > 1 and pi == 1 else NITROGEN
    if element == O:
        return OXYGEN
    if element <= SI:
        return OXIDISED if pi > 0 and sigma_bonds(graph, atom) > 2 else HEAVY
    return FLUORINE if element == F else CHLORINE if element == CL else BROMINE_OR_IODINE


@inner
def open_site(graph: Graph, atom: int, wanted: int) -> None:
    """Wanted classes are kept in falling order, so that equal pieces look alike."""
    place = graph[atom, OPEN]
    graph[atom, OPEN] += 1
    while place > 0 and graph[atom, WANTED + place - 1] < wanted:
        graph[atom, WANTED + place] = graph[atom, WANTED + place - 1]
        place -= 1
    graph[atom, WANTED + place] = wanted


@inner
def close_site(graph: Graph, atom: int, place: int) -> None:
    graph[atom, OPEN] -= 1
    for later in range(place, MAX_OPEN):
        graph[atom, WANTED + later] = graph[atom, WANTED + later + 1] if later + 1 < MAX_OPEN else NO_SITE


@inner
def unmet_wants(graph: Graph, atoms_left: Ints) -> int:
    """How many atoms the open sites want that the rest of the formula cannot give."""
    short = np.zeros(I + 1, np.int64)
    for element in range(I + 1):
        short[_POOL[element]] -= atoms_left[element]
    for atom in range(len(graph)):
        for place in range(graph[atom, OPEN]):
            for element in range(I + 1):
                short[element] += _NEEDS[graph[atom, WANTED + place], element]
    total = 0
    for element in range(I + 1):
        total += max(short[element], 0)
    return total


def possible_classes(formula: Ints) -> Flags:
    """The classes that the formula has atoms for."""
    pooled = np.bincount(_POOL, formula[: I + 1], I + 1)
    return np.asarray((pooled >= _NEEDS).all(1))


@inner
def join(first: Graph, first_site: int, second: Graph, second_site: int) -> Graph:
    """Two pieces bonded at an open site of each. A site is its atom times `MAX_OPEN` plus its place."""
    offset = len(first)
    joined = np.empty((offset + len(second), COLUMNS), np.int16)
    for column in range(COLUMNS):
        shift = offset if column >= NEIGHBOUR else 0
        for atom in range(offset):
            joined[atom, column] = first[atom, column]
        for atom in range(len(second)):
            joined[offset + atom, column] = second[atom, column] + shift
    first_atom, second_atom = first_site // MAX_OPEN, offset + second_site // MAX_OPEN
    link(joined, first_atom, second_atom)
    close_site(joined, first_atom, first_site % MAX_OPEN)
    close_site(joined, second_atom, second_site % MAX_OPEN)
    return joined


@compiled
def subgraph(graph: Graph, keep: Flags) -> Graph:
    """The kept atoms, with the bonds to the others left open."""
    index = np.zeros(len(graph), np.int64)
    size = 0
    for atom in range(len(graph)):
        index[atom] = size
        size += keep[atom]
    piece = np.zeros((size, COLUMNS), np.int16)
    for atom in range(len(graph)):
        if not keep[atom]:
            continue
        row = index[atom]
        for column in range(DEGREE):
            piece[row, column] = graph[atom, column]
        for slot in range(graph[atom, DEGREE]):
            other = as_int(graph[atom, NEIGHBOUR + slot])
            if keep[other]:
                piece[row, NEIGHBOUR + piece[row, DEGREE]] = index[other]
                piece[row, DEGREE] += 1
            else:
                open_site(piece, row, site_class(graph, other))
    return piece
