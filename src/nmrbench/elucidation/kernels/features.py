"""What is read off a graph before it is scored: rings, atom types and symmetry."""

from typing import NamedTuple

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Hashes, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    DEGREE,
    ELEMENT,
    ELEMENTS,
    HYDROGENS,
    MAX_DEGREE,
    MAX_OPEN,
    NEIGHBOUR,
    OPEN,
    SE,
    WANTED,
    C,
    Graph,
    mix,
    pi_bonds,
    sigma_bonds,
    slot_of,
    widen,
)
from nmrbench.elucidation.kernels.sites import SITE_CLASSES

LARGE_RING = 9
# A bond's kind: 0 outside rings, 1 to 7 in a ring of 3 to 9 or more, then conjugated rings of 5, 6 and 7.
CONJUGATED = LARGE_RING - 1
BOND_KINDS = CONJUGATED + 3

_ELEMENT_COUNT = len(ELEMENTS)
_INPUT_SIZES = (_ELEMENT_COUNT * 15, _ELEMENT_COUNT * 5, 3 * 7, (LARGE_RING + 1) * 4, 4 * 5)
_INPUT_OFFSETS = np.cumsum((0, *_INPUT_SIZES))
INPUTS = len(_INPUT_SIZES) + MAX_OPEN
INPUT_VALUES = sum(_INPUT_SIZES) + SITE_CLASSES


class Features(NamedTuple):
    pi: Ints
    ring: Ints
    """The size of each atom's smallest ring, or 0."""
    conjugated: Ints
    """The size of its smallest fully conjugated ring of 5 to 7 atoms, or 0."""
    bonds: Ints
    """The kind of each bond, by atom and slot."""
    types: Hashes
    """Each atom's type, which is the same in a piece as in the whole molecule."""


@inner
def _ring_size(graph: Graph, start: int, goal: int, allowed: Flags, queue: Ints, steps: Ints) -> int:
    """The smallest ring of allowed atoms through a bond, or 0. `steps` is zero before and after."""
    queue[0], steps[start] = start, 1
    head, tail, size = 0, 1, 0
    while head < tail and size == 0:
        atom = queue[head]
        head += 1
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            if other == goal:
                if atom != start:
                    size = steps[atom] + 1
            elif allowed[other] and steps[other] == 0:
                steps[other] = steps[atom] + 1
                queue[tail] = other
                tail += 1
    for index in range(tail):
        steps[queue[index]] = 0
    return size


@inner
def _without_chains(graph: Graph) -> Flags:
    """The atoms left when chain ends are pruned away, so that ring searches stay short."""
    left = np.ones(len(graph), np.bool_)
    degree = np.empty(len(graph), np.int64)
    for atom in range(len(graph)):
        degree[atom] = graph[atom, DEGREE]
    for start in range(len(graph)):
        atom = start
        while left[atom] and degree[atom] <= 1:
            left[atom] = False
            following = atom
            for slot in range(graph[atom, DEGREE]):
                if left[graph[atom, NEIGHBOUR + slot]]:
                    following = graph[atom, NEIGHBOUR + slot]
                    degree[following] -= 1
            atom = following
    return left


@compiled
def features_of(graph: Graph) -> Features:
    size = len(graph)
    table = np.zeros((5, size), np.int64)
    pi, ring, conjugated, queue, steps = table[0], table[1], table[2], table[3], table[4]
    bonds = np.zeros((size, MAX_DEGREE), np.int64)
    cyclic = _without_chains(graph)
    planar = np.empty(size, np.bool_)
    for atom in range(size):
        pi[atom] = min(max(pi_bonds(graph, atom), 0), 2)
        lone_pair = C < graph[atom, ELEMENT] <= SE and sigma_bonds(graph, atom) <= 3
        planar[atom] = cyclic[atom] and (lone_pair or (pi[atom] > 0 and sigma_bonds(graph, atom) <= 3))
    for atom in range(size):
        for slot in range(graph[atom, DEGREE]):
            other = as_int(graph[atom, NEIGHBOUR + slot])
            if other < atom or not (cyclic[atom] and cyclic[other]):
                continue
            smallest = min(_ring_size(graph, atom, other, cyclic, queue, steps), LARGE_RING)
            if smallest == 0:
                continue
            flat = (
                _ring_size(graph, atom, other, planar, queue, steps) if planar[atom] and planar[other] else 0
            )
            kind = CONJUGATED + flat - 5 if 5 <= flat <= 7 else smallest - 2
            bonds[atom, slot] = bonds[other, slot_of(graph, other, atom)] = kind
            for end in (atom, other):
                ring[end] = min(ring[end], smallest) if ring[end] else smallest
                if kind >= CONJUGATED:
                    conjugated[end] = min(conjugated[end], flat) if conjugated[end] else flat
    types = np.empty(size, np.uint64)
    for atom in range(size):
        code = 1 + graph[atom, ELEMENT]
        for part in (graph[atom, HYDROGENS] + 0, sigma_bonds(graph, atom), graph[atom, CHARGE] + 2):
            code = code * 16 + part
        types[atom] = mix(np.uint64((code * 16 + ring[atom]) * 16 + conjugated[atom]))
    return Features(pi, ring, conjugated, bonds, types)


@compiled
def network_inputs(graph: Graph, features: Features) -> Ints:
    """For each atom, the rows of the network's embedding table that are summed."""
    inputs = np.empty((len(graph), INPUTS), np.int64)
    for atom in range(len(graph)):
        element, ring_bonds = graph[atom, ELEMENT], 0
        for slot in range(graph[atom, DEGREE]):
            ring_bonds += features.bonds[atom, slot] > 0
        inputs[atom, 0] = element * 15 + min(graph[atom, HYDROGENS], 4) * 3 + features.pi[atom]
        inputs[atom, 1] = element * 5 + min(graph[atom, OPEN], 4)
        inputs[atom, 2] = (min(max(graph[atom, CHARGE], -1), 1) + 1) * 7 + min(sigma_bonds(graph, atom), 6)
        inputs[atom, 3] = features.ring[atom] * 4 + max(features.conjugated[atom] - 4, 0)
        inputs[atom, 4] = min(graph[atom, HYDROGENS], 3) * 5 + min(ring_bonds, 4)
        for place in range(MAX_OPEN):
            inputs[atom, INPUTS - MAX_OPEN + place] = graph[atom, WANTED + place]
        for column in range(INPUTS):
            inputs[atom, column] += _INPUT_OFFSETS[min(column, INPUTS - MAX_OPEN)]
    return inputs


@compiled
def atom_classes(graph: Graph, features: Features) -> Hashes:
    """Labels that are equal for equivalent atoms, and do not depend on the atoms' order."""
    labels = np.empty(len(graph), np.uint64)
    for atom in range(len(graph)):
        wanted = 0
        for place in range(graph[atom, OPEN]):
            wanted = wanted * SITE_CLASSES + graph[atom, WANTED + place]
        labels[atom] = mix(features.types[atom] + np.uint64(wanted))
    for _ in range(min(len(graph) // 2 + 1, 12)):
        labels = widen(graph, labels)
    return labels


@compiled
def identity(classes: Hashes) -> np.uint64:
    """A number that is equal for equal graphs, and never zero."""
    total = np.uint64(0)
    for label in classes:
        total += label
    return total | np.uint64(1)
