"""The building blocks that a search may use: common fragments, and pieces of its own best structures."""

from collections.abc import Iterator
from functools import cache
from itertools import combinations

import numpy as np

from nmrbench.elucidation import batches
from nmrbench.elucidation.kernels.compiled import Flags, Ints
from nmrbench.elucidation.kernels.cuts import cuttable_bonds, piece_around
from nmrbench.elucidation.kernels.graph import ELEMENT, HYDROGENS, MAX_OPEN, OPEN, VALENCE, WANTED, Graph
from nmrbench.elucidation.kernels.scoring import Batch, H, Target
from nmrbench.elucidation.kernels.sites import possible_classes, subgraph
from nmrbench.elucidation.model import WEIGHTS


@cache
def vocabulary() -> tuple[Batch, Ints, Ints]:
    """The blocks, commonest first, with their formulas and unsaturation."""
    with np.load(WEIGHTS / "blocks.npz") as saved:
        starts = np.concatenate([[0], np.cumsum(saved["sizes"], dtype=np.int64)])
        blocks = Batch(np.ascontiguousarray(saved["atoms"].T, np.int16), starts)
    columns = [blocks.atoms[:, ELEMENT] == element for element in range(H)] + [blocks.atoms[:, HYDROGENS]]
    formulas = np.stack([batches.totals(blocks, column) for column in columns], 1)
    return blocks, formulas, _unsaturation(formulas) - batches.totals(blocks, blocks.atoms[:, OPEN])


def _unsaturation(formulas: Ints) -> Ints:
    return np.asarray(2 + formulas[..., :H] @ (VALENCE - 2) - formulas[..., H])


def common_blocks(target: Target, most: int) -> Batch:
    """The commonest blocks that the formula has room for."""
    blocks, formulas, unsaturation = vocabulary()
    fits = (formulas <= target.formula).all(1)
    impossible = ~possible_classes(target.formula)[blocks.atoms[:, WANTED : WANTED + MAX_OPEN]]
    fits &= batches.totals(blocks, impossible.sum(1)) == 0
    if target.exact:
        fits &= unsaturation <= max(int(_unsaturation(target.formula)), 0)
    return batches.take(blocks, np.flatnonzero(fits)[:most])


def pieces_of(graph: Graph, most_cuts: int, avoiding: Flags | None = None) -> Iterator[Graph]:
    """Each part that one cut leaves, and with `most_cuts=2` each part between two cuts."""
    bonds = cuttable_bonds(graph)
    sides = [
        (index, piece_around(graph, end, bonds[index : index + 1]))
        for index in range(len(bonds))
        for end in bonds[index]
    ]
    parts = [side for _, side in sides]
    if most_cuts > 1:
        for (first_cut, first), (second_cut, second) in combinations(sides, 2):
            if first_cut != second_cut and first[bonds[second_cut]].all() and second[bonds[first_cut]].all():
                parts.append(first & second)
    return (subgraph(graph, part) for part in parts if avoiding is None or not (part & avoiding).any())
