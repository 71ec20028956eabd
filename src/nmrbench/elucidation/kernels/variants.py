"""Ring blocks with one change, for substitution patterns and rings that no known molecule has."""

import numpy as np

from nmrbench.elucidation.kernels.compiled import Flags, Ints, as_int, compiled
from nmrbench.elucidation.kernels.graph import (
    CHARGE,
    COLUMNS,
    ELEMENT,
    HYDROGENS,
    OPEN,
    VALENCE,
    WANTED,
    Graph,
    S,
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
