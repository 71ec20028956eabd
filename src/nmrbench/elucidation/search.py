"""The structure search: blocks are assembled, and the best results are edited, cut up and assembled again."""

import heapq
from collections import Counter
from collections.abc import Iterator
from itertools import count

from nmrbench.elucidation import batches, blocks
from nmrbench.elucidation.archive import Archive
from nmrbench.elucidation.beam import assemble, shelve
from nmrbench.elucidation.kernels.compiled import Flags
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.elucidation.stock import fitting_blocks

# Shares of the budget. Choosing the blocks takes most of the rest.
_FIRST_ASSEMBLY, _FIRST_EDITS, _LATER_ASSEMBLY, _LATER_EDITS = 0.2, 0.16, 0.06, 0.1
_MOST_ROUNDS, _BUDGET_FOR_A_ROUND = 4, 2500
_FAMILIES_CUT_UP = 12
_COST_OF_A_TURN = 2.0


def search(archive: Archive) -> None:
    """Solve from nothing, or from whatever the archive holds."""
    stock, turns = shelve(archive, fitting_blocks(archive)), Counter[int]()
    ends = assemble(archive, stock, stock, int(_FIRST_ASSEMBLY * archive.budget), "de novo")
    _refine(archive, int(_FIRST_EDITS * archive.budget), turns)
    for _ in range(min(1 + archive.budget // _BUDGET_FOR_A_ROUND, _MOST_ROUNDS)):
        pieces = shelve(
            archive, batches.concatenate([batches.batch_of(list(_pieces_of_best(archive))), ends])
        )
        ends = assemble(
            archive, pieces + stock, pieces + stock, int(_LATER_ASSEMBLY * archive.budget), "recombination"
        )
        _refine(archive, int(_LATER_EDITS * archive.budget), turns)


def rebuild(archive: Archive, region: Flags | None) -> None:
    """Grow the archive's first structure again from its parts outside the region, and edit the results."""
    parent = archive.found[0]
    archive.edit(parent, region)
    kept = shelve(
        archive, batches.batch_of(list(blocks.pieces_of(parent.graph, most_cuts=2, avoiding=region)))
    )
    stock = kept + shelve(archive, fitting_blocks(archive))
    assemble(archive, kept or stock, stock, archive.budget // 3, "recombination")
    _refine(archive, archive.budget // 3, Counter())


def _refine(archive: Archive, work: int, turns: Counter[int]) -> None:
    """Try every small edit of the best structure not yet edited, turning to other families as one stalls."""
    stop, order = archive.work + work, count()
    queue = [(found.cost, next(order), found) for found in archive.best(2000) if not found.edited]
    while queue and archive.work < stop:
        priority, _, parent = heapq.heappop(queue)
        due = parent.cost + _COST_OF_A_TURN * turns[parent.family]
        if due > priority:
            heapq.heappush(queue, (due, next(order), parent))
            continue
        turns[parent.family] += 1
        for child in archive.edit(parent):
            heapq.heappush(queue, (child.cost, next(order), child))
        # Edits that lead only to known structures take time too.
        stop -= 3 * len(parent.graph)


def _pieces_of_best(archive: Archive) -> Iterator[Graph]:
    families: set[int] = set()
    for rank, found in enumerate(archive.best(1000)):
        if rank < 4 or (found.family not in families and len(families) < _FAMILIES_CUT_UP):
            yield from blocks.pieces_of(found.graph, most_cuts=2 if rank < 2 else 1)
            families.add(found.family)
