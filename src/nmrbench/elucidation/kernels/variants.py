"""Ring blocks with one change, for substitution patterns and rings that no known molecule has."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import CONJUGATED, features_of
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    COLUMNS,
    DEGREE,
    ELEMENT,
    HYDROGENS,
    NEIGHBOUR,
    OPEN,
    VALENCE,
    WANTED,
    C,
    Graph,
    O,
    S,
    is_valid,
    link,
    unlink,
)
from nmrbench.elucidation.kernels.scoring import Batch, H, append, composition
from nmrbench.elucidation.kernels.sites import close_site, open_site


@compiled
def variants_of(block: Graph, formula: Ints, classes: Flags) -> Batch:
    """A site closed, opened, moved or given another class, and an atom changed to another element."""
    size, counts = len(block), composition(block)
    most = (counts[H + 1] + size + 1) * (size + len(classes) + 5)
    variants, count = (
        Batch(np.empty((most * size, COLUMNS), np.int16), np.zeros(most + 1, np.int64)),
        as_int(0),
    )
    for atom in range(size):
        for place in range(-1, block[atom, OPEN]):
            closed, former = block.copy(), as_int(0)
            if place >= 0:
                former = as_int(block[atom, WANTED + place])
                close_site(closed, atom, place)
                closed[atom, HYDROGENS] += 1
                append(variants, count, closed)
                count += 1
            for other in range(size):
                for wanted in range(1, len(classes)):
                    if closed[other, HYDROGENS] and classes[wanted] and (other == atom) != (wanted == former):
                        variant = closed.copy()
                        variant[other, HYDROGENS] -= 1
                        open_site(variant, other, wanted)
                        append(variants, count, variant)
                        count += 1
        for element in range(S + 1):
            hydrogens = block[atom, HYDROGENS] + VALENCE[element] - VALENCE[block[atom, ELEMENT]]
            if (
                counts[element] < formula[element]
                and hydrogens >= 0
                and block[atom, ELEMENT] <= S
                and not block[atom, CHARGE]
            ):
                variant = block.copy()
                variant[atom, ELEMENT], variant[atom, HYDROGENS] = element, hydrogens
                append(variants, count, variant)
                count += 1
    return Batch(variants.atoms[: variants.starts[count]], variants.starts[: count + 1])


_BENZO, _FIVE_RING, _SIX_RING, _INSERTION, _OXO, _DOUBLE_BOND, _SINGLE_BOND, _RESHAPINGS = range(8)
# For each kind: the atoms added, their element and hydrogens, and the hydrogens that a bond's ends gain.
_CHANGES = np.array(
    [
        [4, C, 1, -1, -1],
        [3, C, 2, -1, -1],
        [4, C, 2, -1, -1],
        [1, C, 2, 0, 0],
        [1, O, 0, -2, 0],
        [0, C, 0, -1, -1],
        [0, C, 0, 1, 1],
    ]
)


@inner
def _reshaped(block: Graph, kind: int, first: int, second: int) -> Graph:
    added, element, hydrogens, first_gain, second_gain = _CHANGES[kind]
    graph, last = np.concatenate((block, np.zeros((added, COLUMNS), np.int16))), first
    graph[first, HYDROGENS] += first_gain
    graph[second, HYDROGENS] += second_gain
    if kind == _INSERTION:
        unlink(graph, first, second)
    for atom in range(len(block), len(graph)):
        graph[atom, ELEMENT], graph[atom, HYDROGENS] = element, hydrogens
        link(graph, last, atom)
        last = atom
    if kind < _OXO:
        link(graph, last, second)
    return graph


@compiled
def reshapings_of(block: Graph, formula: Ints) -> Batch:
    """A ring fused on or widened, a carbonyl made, and a double bond made or saturated."""
    size, counts, bonds = len(block), composition(block), features_of(block).bonds
    most, count = 4 * _RESHAPINGS * size, as_int(0)
    variants = Batch(np.empty((most * (size + 4), COLUMNS), np.int16), np.zeros(most + 1, np.int64))
    for first in range(size):
        for slot in range(min(block[first, DEGREE], 4)):
            second, aromatic = as_int(block[first, NEIGHBOUR + slot]), bonds[first, slot] >= CONJUGATED
            for kind in range(_RESHAPINGS if bonds[first, slot] else 0):
                added, element, _, first_gain, second_gain = _CHANGES[kind]
                once = slot == 0 if kind == _OXO else first < second
                spares_benzene = kind < _INSERTION or bonds[first, slot] != CONJUGATED + 1
                hydrogens = min(block[first, HYDROGENS] + first_gain, block[second, HYDROGENS] + second_gain)
                if not (once and spares_benzene) or (kind == _INSERTION and aromatic):
                    continue
                if hydrogens >= 0 and counts[element] + added <= formula[element]:
                    variant = _reshaped(block, as_int(kind), as_int(first), second)
                    if is_valid(variant):
                        append(variants, count, variant)
                        count += 1
    return Batch(variants.atoms[: variants.starts[count]], variants.starts[: count + 1])
