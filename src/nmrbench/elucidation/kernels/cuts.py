"""Cutting a structure into pieces at its acyclic single bonds."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Ints, as_int, compiled
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    DEGREE,
    MAX_DEGREE,
    MAX_OPEN,
    NEIGHBOUR,
    Graph,
    place_pi_bonds,
    slot_of,
)


@compiled
def cuttable_bonds(graph: Graph) -> Ints:
    """The two atoms of each. Charged pairs, as in a nitro group, stay together."""
    kinds, extra = features_of(graph).bonds, np.zeros((len(graph), MAX_DEGREE), np.int64)
    bonds, count = np.empty((len(graph), 2), np.int64), 0
    if not place_pi_bonds(graph, extra):
        return bonds[:0]
    for atom in range(len(graph)):
        for slot in range(graph[atom, DEGREE]):
            other = as_int(graph[atom, NEIGHBOUR + slot])
            single = extra[atom, slot] + extra[other, slot_of(graph, other, atom)] == 0
            if (
                other > atom
                and single
                and max(graph[atom, DEGREE], graph[other, DEGREE]) <= MAX_OPEN
                and not kinds[atom, slot]
                and graph[atom, CHARGE] * graph[other, CHARGE] == 0
            ):
                bonds[count, 0], bonds[count, 1] = atom, other
                count += 1
    return bonds[:count]


@compiled
def piece_around(graph: Graph, start: int, cuts: Ints) -> Flags:
    """The atoms that stay with `start` when the given bonds are cut."""
    reached, queue = np.zeros(len(graph), np.bool_), np.empty(len(graph), np.int64)
    queue[0], reached[start] = start, True
    head, tail = 0, 1
    while head < tail:
        atom = queue[head]
        head += 1
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            barred = reached[other]
            for cut in range(len(cuts)):
                barred |= cuts[cut, 0] == min(atom, other) and cuts[cut, 1] == max(atom, other)
            if not barred:
                reached[other] = True
                queue[tail] = other
                tail += 1
    return reached
