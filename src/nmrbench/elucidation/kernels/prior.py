"""How unusual a structure is, from how often its environments occur in known molecules."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmrbench.elucidation.kernels.compiled import Floats, Hashes, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import Features
from nmrbench.elucidation.kernels.graph import DEGREE, ELEMENT, NEIGHBOUR, OPEN, WANTED, Graph, mix, widen
from nmrbench.elucidation.kernels.sites import site_class

# Environments that are charged for being rare, each as a term of its own.
SECOND_SPHERE, RING_SKELETON = range(2)
# An environment met more often than this is ordinary, and costs little.
_ORDINARY = np.array([50.0, 300.0])
# A Markov model over the tree of chain atoms and ring systems gives how often a piece is expected in a
# molecule: the product of its parts' frequencies, over those of what the parts share. It has three terms.
CHAIN_ATOM, LINK, RING_SYSTEM, SUBSTITUTED_RING_ATOM, RING_ATOM = range(2, 7)
CHAINS, RINGS, SUBSTITUTION, PRIOR_TERMS = range(2, 6)
MOLECULES = 120_000.0
"""About the summed weight of the molecules counted."""


class Counts(NamedTuple):
    """A hash table with linear probing, whose size is a power of two. A key of zero is an empty place."""

    keys: NDArray[np.uint32]
    occurrences: Floats


@compiled
def short_key(label: np.uint64, term: int) -> np.uint32:
    return np.uint32(max(mix(label + np.uint64(term)) >> np.uint64(32), np.uint64(1)))


@inner
def _place(keys: NDArray[np.uint32], key: np.uint32) -> int:
    place = as_int(key) & (len(keys) - 1)
    while keys[place] != key and keys[place] != 0:
        place = (place + 1) & (len(keys) - 1)
    return int(place)


@compiled
def fill(counts: Counts, keys: NDArray[np.uint32], occurrences: Floats) -> None:
    for index in range(len(keys)):
        place = _place(counts.keys, keys[index])
        counts.keys[place], counts.occurrences[place] = keys[index], occurrences[index]


@inner
def _ring_system_labels(graph: Graph, features: Features, labels: Hashes, kinds: Ints, count: int) -> int:
    """Two labels for each ring system, whatever its substituents: with its atoms, and bare."""
    size, bonds = len(graph), features.bonds
    now, following = np.empty((size, 2), np.uint64), np.empty((size, 2), np.uint64)
    system = np.arange(size)
    for atom in range(size):
        now[atom, 0] = mix(np.uint64(1 + graph[atom, ELEMENT] * 4 + features.pi[atom]))
        now[atom, 1] = mix(np.uint64(100 + features.ring[atom]))
    changed, rounds = True, 0
    while changed or rounds < 3:
        changed = False
        for atom in range(size):
            full, bare = now[atom, 0] * np.uint64(31), now[atom, 1] * np.uint64(31)
            for slot in range(graph[atom, DEGREE]):
                if bonds[atom, slot]:
                    other = graph[atom, NEIGHBOUR + slot]
                    full, bare = full + now[other, 0], bare + now[other, 1]
                    if system[other] < system[atom]:
                        system[atom], changed = system[other], True
            following[atom, 0], following[atom, 1] = mix(full), mix(bare)
        if rounds < 3:
            now, following = following, now
        rounds += 1
    for atom in range(size):
        if features.ring[atom] and system[atom] != atom:
            now[system[atom], 0] += now[atom, 0]
            now[system[atom], 1] += now[atom, 1]
    for atom in range(size):
        if features.ring[atom] and system[atom] == atom:
            labels[count], labels[count + 1] = now[atom, 0], now[atom, 1]
            kinds[count], kinds[count + 1] = RING_SYSTEM, RING_SKELETON
            count += 2
    return count


@inner
def _class_label(site: int) -> np.uint64:
    return mix(np.uint64(site))


@compiled
def environments(graph: Graph, features: Features) -> tuple[Hashes, Ints]:
    """The label and kind of every environment that no open site leaves unfinished."""
    size, types, bonds = len(graph), features.types, features.bonds
    labels, kinds, count = np.empty(8 * size, np.uint64), np.empty(8 * size, np.int64), np.zeros(1, np.int64)

    def add(kind: int, label: np.uint64) -> None:
        labels[count[0]], kinds[count[0]] = label, kind
        count[0] += 1

    second, classes = widen(graph, widen(graph, types)), np.empty(size, np.uint64)
    for atom in range(size):
        classes[atom] = _class_label(site_class(graph, atom))
    for atom in range(size):
        open_nearby, outside = graph[atom, OPEN], np.uint64(0)
        for place in range(graph[atom, OPEN]):
            outside += _class_label(as_int(graph[atom, WANTED + place]))
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            open_nearby |= graph[other, OPEN]
            if not bonds[atom, slot]:
                outside += classes[other]
                if other > atom:
                    add(LINK, classes[atom] + classes[other])
        if features.ring[atom]:
            ring_atom = mix(
                np.uint64(
                    graph[atom, ELEMENT] + 16 * features.pi[atom] + 64 * features.conjugated[atom] + 1024
                )
            )
            add(RING_ATOM, ring_atom)
            add(SUBSTITUTED_RING_ATOM, ring_atom + outside)
        else:
            add(CHAIN_ATOM, types[atom] + outside)
        if not open_nearby and graph[atom, DEGREE] > 1:
            add(SECOND_SPHERE, second[atom])
    total = _ring_system_labels(graph, features, labels, kinds, count[0])
    return labels[:total], kinds[:total]


@inner
def _frequency(counts: Counts, label: np.uint64, kind: int) -> float:
    return float(counts.occurrences[_place(counts.keys, short_key(label, kind))]) + 0.4


@inner
def link_credit(counts: Counts, first_class: int, second_class: int) -> float:
    """What two pieces save in the CHAINS term by being joined, since each has paid for the bond."""
    return float(
        np.log(
            MOLECULES
            / _frequency(counts, _class_label(first_class) + _class_label(second_class), as_int(LINK))
        )
    )


@inner
def prior_terms(counts: Counts, graph: Graph, features: Features) -> Floats:
    labels, kinds = environments(graph, features)
    odds, total = np.ones(PRIOR_TERMS), np.zeros(PRIOR_TERMS, np.float32)
    for index in range(len(labels)):
        kind = kinds[index]
        seen = _frequency(counts, labels[index], kind)
        if kind < CHAIN_ATOM:
            odds[kind] *= (seen + _ORDINARY[kind]) / seen
        elif kind in (LINK, RING_ATOM):
            odds[CHAINS if kind == LINK else SUBSTITUTION] *= seen / MOLECULES
        else:
            odds[CHAINS if kind == CHAIN_ATOM else RINGS if kind == RING_SYSTEM else SUBSTITUTION] *= (
                MOLECULES / seen
            )
        # Products spare a logarithm for each environment, and are emptied before they can overflow.
        if index % 50 == 49 or index == len(labels) - 1:
            for term in range(PRIOR_TERMS):
                total[term] += np.log(odds[term])
                odds[term] = 1
    return total
