"""The signals that a structure should give: one for each set of equivalent carbons or protons."""

from typing import NamedTuple

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats, Hashes, Ints, compiled, inner
from nmrbench.elucidation.kernels.features import Features
from nmrbench.elucidation.kernels.graph import (
    DEGREE,
    ELEMENT,
    HYDROGENS,
    NEIGHBOUR,
    OPEN,
    SI,
    WANTED,
    C,
    F,
    Graph,
    N,
    P,
    S,
    sigma_bonds,
)
from nmrbench.elucidation.kernels.network import C_SCALE, C_SHIFT, H_GAP, H_SCALE, H_SHIFT
from nmrbench.elucidation.kernels.sites import BRANCHED, CH2, CH3, FLUORINE, HEAVY, OXIDISED, SP2

# A proton's environment is its kind, its count of coupled neighbours, and whether it may couple weakly too.
METHYL, METHYLENE, DIASTEREOTOPIC, METHINE, ARYL, HETEROARYL, VINYL, VINYLIDENE, EXCHANGEABLE = range(9)
KINDS, NEIGHBOUR_COUNTS = 9, 7
ENVIRONMENTS = KINDS * NEIGHBOUR_COUNTS * 2
# A carbon's environment is how F or P splits it. Near an open site that is not yet known.
UNSPLIT, F_ONE_BOND, F_TWO_BONDS, F_FARTHER, P_NEAR, MAY_BEAR_PHOSPHORUS, NEAR_OPEN_SITE = range(7)

# How readily atoms that are equivalent in the graph give separate peaks.
EQUIVALENT, MAY_DIFFER = range(2)


class Signals(NamedTuple):
    atom: Ints
    """One of the equivalent atoms."""
    nuclei: Ints
    environment: Ints
    may_differ: Ints
    shift: Floats
    scale: Floats


@inner
def _empty(size: int) -> Signals:
    whole, real = np.zeros((4, size), np.int64), np.zeros((2, size), np.float32)
    return Signals(whole[0], whole[1], whole[2], whole[3], real[0], real[1])


@inner
def _first(signals: Signals, count: int) -> Signals:
    atom, nuclei, environment, may_differ, shift, scale = signals
    return Signals(
        atom[:count], nuclei[:count], environment[:count], may_differ[:count], shift[:count], scale[:count]
    )


@inner
def class_sizes(classes: Hashes) -> Ints:
    """The size of each class at its first atom, and 0 at its other atoms."""
    sizes = np.zeros(len(classes), np.int64)
    for atom in range(len(classes)):
        first = 0
        while classes[first] != classes[atom]:
            first += 1
        sizes[first] += 1
    return sizes


@inner
def has_two_faces(graph: Graph, features: Features, classes: Hashes) -> bool:
    """Whether a stereocentre or a centre like an acetal's can make paired groups differ."""
    for atom in range(len(graph)):
        degree = graph[atom, DEGREE]
        tetrahedral = sigma_bonds(graph, atom) == 4 and graph[atom, ELEMENT] in (C, N, P, SI)
        if (
            graph[atom, OPEN]
            or degree < 3
            or not (tetrahedral or (graph[atom, ELEMENT] == S and degree == 3))
        ):
            continue
        pairs, flexible_pair = 0, False
        for slot in range(degree):
            for earlier in range(slot):
                one = graph[atom, NEIGHBOUR + slot]
                if classes[one] == classes[graph[atom, NEIGHBOUR + earlier]]:
                    pairs += 1
                    flexible_pair = graph[one, DEGREE] > 1 and features.pi[one] == 0
        if pairs == 0 or (pairs == 1 and flexible_pair):
            return True
    return False


@inner
def _distances(graph: Graph) -> Ints:
    """Bonds from each atom to the nearest F, P and open site, counted up to 5."""
    distance = np.full((len(graph), 3), 5, np.int64)
    found = False
    for atom in range(len(graph)):
        for column, source in enumerate(
            (graph[atom, ELEMENT] == F, graph[atom, ELEMENT] == P, graph[atom, OPEN] > 0)
        ):
            if source:
                distance[atom, column], found = 0, True
        for place in range(graph[atom, OPEN]):
            if graph[atom, WANTED + place] == FLUORINE:
                distance[atom, 0] = min(distance[atom, 0], 1)
    for _ in range(4 if found else 0):
        for atom in range(len(graph)):
            for slot in range(graph[atom, DEGREE]):
                for column in range(3):
                    through = distance[graph[atom, NEIGHBOUR + slot], column] + 1
                    distance[atom, column] = min(distance[atom, column], through)
    return distance


@inner
def _may_differ(graph: Graph, features: Features, atom: int, two_faces: bool) -> int:
    """Paired groups differ on a molecule with two faces, on an amide and at the end of a double bond."""
    if features.pi[atom] == 0 and two_faces:
        return MAY_DIFFER
    for slot in range(graph[atom, DEGREE]):
        near = graph[atom, NEIGHBOUR + slot]
        if features.pi[near] == 1 and not features.conjugated[near] and features.pi[atom] == 0:
            return MAY_DIFFER
        for near_slot in range(graph[near, DEGREE]):
            nitrogen = graph[near, NEIGHBOUR + near_slot]
            nitrogen = near if graph[near, ELEMENT] == N else nitrogen
            if graph[nitrogen, ELEMENT] == N and graph[nitrogen, DEGREE] == 3:
                for last in range(3):
                    acyl = graph[nitrogen, NEIGHBOUR + last]
                    if features.pi[acyl] == 1 and not features.ring[acyl] and graph[acyl, ELEMENT] <= N:
                        return MAY_DIFFER
    return EQUIVALENT


@inner
def carbon_signals(
    graph: Graph, features: Features, sizes: Ints, two_faces: bool, prediction: Floats
) -> Signals:
    signals, distance, count = _empty(len(graph)), _distances(graph), 0
    atoms, nuclei, environment, may_differ, shift, scale = signals
    for atom in range(len(graph)):
        if graph[atom, ELEMENT] != C or sizes[atom] == 0:
            continue
        to_fluorine, to_phosphorus, to_open_site = distance[atom, 0], distance[atom, 1], distance[atom, 2]
        if to_fluorine == 1:
            environment[count] = F_ONE_BOND
        elif to_open_site == 0 and HEAVY <= graph[atom, WANTED] <= OXIDISED:
            environment[count] = MAY_BEAR_PHOSPHORUS
        elif to_fluorine == 2:
            environment[count] = F_TWO_BONDS
        elif to_phosphorus <= 4:
            environment[count] = P_NEAR
        elif to_open_site <= 3:
            environment[count] = NEAR_OPEN_SITE
        elif to_fluorine <= 4:
            environment[count] = F_FARTHER
        atoms[count], nuclei[count] = atom, sizes[atom]
        may_differ[count] = _may_differ(graph, features, atom, two_faces) if sizes[atom] > 1 else EQUIVALENT
        shift[count], scale[count] = prediction[atom, C_SHIFT], prediction[atom, C_SCALE]
        count += 1
    return _first(signals, count)


@inner
def _proton_environment(graph: Graph, features: Features, classes: Hashes, atom: int, two_faces: bool) -> int:
    """A row of the table of splitting patterns, whose second half is for atoms that may gain a proton."""
    hydrogens, pi = graph[atom, HYDROGENS], features.pi[atom]
    if graph[atom, ELEMENT] != C:
        kind = EXCHANGEABLE
    elif features.conjugated[atom]:
        kind = ARYL if features.conjugated[atom] == 6 else HETEROARYL
    elif pi:
        kind = VINYLIDENE if hydrogens == 2 else VINYL
    elif hydrogens == 2:
        kind = DIASTEREOTOPIC if two_faces else METHYLENE
    else:
        kind = METHINE if hydrogens == 1 else METHYL
    coupled, weak = 0, False
    for slot in range(graph[atom, DEGREE]):
        near = graph[atom, NEIGHBOUR + slot]
        coupled += graph[near, ELEMENT] in (F, P)
        if graph[near, ELEMENT] != C:
            weak |= graph[near, HYDROGENS] > 0
        elif classes[near] != classes[atom]:
            coupled += graph[near, HYDROGENS]
        for near_slot in range(graph[near, DEGREE]):
            far = graph[near, NEIGHBOUR + near_slot]
            if far != atom:
                coupled += graph[far, ELEMENT] in (F, P)
                across_pi = features.pi[near] > 0 and (features.pi[far] > 0 or pi > 0)
                same_system = (features.conjugated[far] > 0) == (features.conjugated[atom] > 0)
                weak |= (
                    across_pi and same_system and graph[far, HYDROGENS] > 0 and classes[far] != classes[atom]
                )
    unsure = False
    for place in range(graph[atom, OPEN]):
        wanted = graph[atom, WANTED + place]
        coupled += 3 * (wanted == CH3) + 2 * (wanted == CH2) + (wanted == FLUORINE)
        unsure |= BRANCHED <= wanted <= SP2
    environment = (kind * NEIGHBOUR_COUNTS + min(coupled, NEIGHBOUR_COUNTS - 1)) * 2 + weak
    return int(environment + ENVIRONMENTS * unsure)


@compiled
def proton_kind(environment: int) -> int:
    return environment % ENVIRONMENTS // (2 * NEIGHBOUR_COUNTS)


@inner
def proton_signals(
    graph: Graph, features: Features, classes: Hashes, sizes: Ints, two_faces: bool, prediction: Floats
) -> Signals:
    signals, count = _empty(2 * len(graph)), 0
    atoms, nuclei, environments, may_differ, shift, scale = signals
    for atom in range(len(graph)):
        hydrogens = graph[atom, HYDROGENS]
        if hydrogens == 0 or sizes[atom] == 0:
            continue
        environment = _proton_environment(graph, features, classes, atom, two_faces)
        kind = proton_kind(environment)
        halves = 2 if kind in (DIASTEREOTOPIC, VINYLIDENE) else 1
        gap = prediction[atom, H_GAP] + 0.03 if halves == 2 else 0.0
        differ = kind == EXCHANGEABLE or (
            sizes[atom] > 1 and _may_differ(graph, features, atom, two_faces) > 0
        )
        for half in range(halves):
            atoms[count], nuclei[count] = atom, sizes[atom] * hydrogens // halves
            environments[count], may_differ[count] = environment, differ
            shift[count] = prediction[atom, H_SHIFT] + (gap if half else -gap)
            scale[count] = np.sqrt(prediction[atom, H_SCALE] ** 2 + (0.5 * gap) ** 2)
            count += 1
    return _first(signals, count)
