"""How unusual a structure is, from how many known molecules have each of its environments."""

from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray

from nmrbench.elucidation.kernels.compiled import Floats, Hashes, Ints, compiled, inner
from nmrbench.elucidation.kernels.features import Features
from nmrbench.elucidation.kernels.graph import DEGREE, ELEMENT, NEIGHBOUR, OPEN, Graph, mix, widen

ATOM, BOND, FIRST_SPHERE, SECOND_SPHERE, RING_SYSTEM, RING_SKELETON = range(6)
PRIOR_TERMS = 6
# An environment in more molecules than this is ordinary, and costs little.
_ORDINARY = np.array([2000.0, 1000.0, 300.0, 30.0, 300.0, 300.0])


class Counts(NamedTuple):
    """A hash table with linear probing, whose size is a power of two. A key of zero is an empty place."""

    keys: NDArray[np.uint32]
    molecules: Floats


@compiled
def short_key(label: np.uint64, term: int) -> np.uint32:
    return np.uint32(max(mix(label + np.uint64(term)) >> np.uint64(32), np.uint64(1)))


@inner
def _place(keys: NDArray[np.uint32], key: np.uint32) -> int:
    place = np.int64(key) & (len(keys) - 1)
    while keys[place] != key and keys[place] != 0:
        place = (place + 1) & (len(keys) - 1)
    return int(place)


@compiled
def fill(counts: Counts, keys: NDArray[np.uint32], molecules: Floats) -> None:
    for index in range(len(keys)):
        place = _place(counts.keys, keys[index])
        counts.keys[place], counts.molecules[place] = keys[index], molecules[index]


@inner
def bond_label(first_type: np.uint64, second_type: np.uint64, in_ring: bool) -> np.uint64:
    return first_type + second_type + np.uint64(in_ring)


@inner
def _ring_system_labels(graph: Graph, features: Features, labels: Hashes, terms: Ints, count: int) -> int:
    """Two labels for each ring system, whatever its substituents: with its elements and pi bonds, and bare."""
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
            terms[count], terms[count + 1] = RING_SYSTEM, RING_SKELETON
            count += 2
    return count


@compiled
def environments(graph: Graph, features: Features) -> tuple[Hashes, Ints]:
    """The label and term of every environment that no open site leaves unfinished."""
    labels, terms = np.empty(8 * len(graph), np.uint64), np.empty(8 * len(graph), np.int64)
    types, count = features.types, 0
    first = widen(graph, types)
    second = widen(graph, first)
    for atom in range(len(graph)):
        labels[count], terms[count] = types[atom], ATOM
        count += 1
        open_nearby = graph[atom, OPEN]
        for slot in range(graph[atom, DEGREE]):
            other = graph[atom, NEIGHBOUR + slot]
            open_nearby |= graph[other, OPEN]
            if other > atom:
                labels[count] = bond_label(types[atom], types[other], features.bonds[atom, slot] > 0)
                terms[count] = BOND
                count += 1
        if graph[atom, OPEN] == 0 and graph[atom, DEGREE] > 1:
            labels[count], terms[count] = first[atom], FIRST_SPHERE
            labels[count + 1], terms[count + 1] = second[atom], SECOND_SPHERE
            count += 1 if open_nearby else 2
    count = _ring_system_labels(graph, features, labels, terms, count)
    return labels[:count], terms[:count]


@inner
def rarity(counts: Counts, label: np.uint64, term: int) -> float:
    """The odds against an environment, which are near 1 for an ordinary one."""
    molecules = counts.molecules[_place(counts.keys, short_key(label, term))]
    return float((molecules + _ORDINARY[term]) / (molecules + 0.5))


@inner
def prior_terms(counts: Counts, graph: Graph, features: Features) -> Floats:
    labels, terms = environments(graph, features)
    odds, total = np.ones(PRIOR_TERMS), np.zeros(PRIOR_TERMS, np.float32)
    for index in range(len(labels)):
        term = terms[index]
        odds[term] *= rarity(counts, labels[index], term)
        if odds[term] > 1e250:
            total[term] += np.log(odds[term])
            odds[term] = 1
    for term in range(PRIOR_TERMS):
        total[term] += np.log(odds[term])
    return total
