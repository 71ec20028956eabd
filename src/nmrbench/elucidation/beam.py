"""Growing pieces block by block. Those of one size compete for the places in a beam."""

from collections.abc import Sequence

import numpy as np

from nmrbench.elucidation import batches
from nmrbench.elucidation.archive import Archive
from nmrbench.elucidation.kernels.assembly import SITES, Pieces, describe, join_each, propose
from nmrbench.elucidation.kernels.graph import HYDROGENS
from nmrbench.elucidation.kernels.scoring import Batch

# With no formula, growth stops once pieces are this much worse than smaller ones were.
_OVERGROWN = 15.0
_JOINS_PER_PLACE = 3
_ENDS_PER_SIZE = 3
_CROWDING, _CROWDING_WITHOUT_FORMULA = 1.5, 3.5


def shelve(archive: Archive, blocks: Batch) -> list[Pieces]:
    """Blocks made ready for joining: a shelf for each size, cheapest first."""
    sizes, visit = np.diff(blocks.starts), archive.new_pass()
    groups = (batches.take(blocks, np.flatnonzero(sizes == size)) for size in np.unique(sizes))
    shelves = (_cheapest(archive, group, len(group.starts), visit) for group in groups)
    return [shelf for shelf in shelves if len(shelf.costs)]


def assemble(
    archive: Archive, seeds: Sequence[Pieces], stock: Sequence[Pieces], work: int, source: str
) -> Batch:
    """Whole structures go to the archive. The best pieces with one open site are returned."""
    joins_per_size = max(work // max(archive.most_atoms - 2, 1), 20)
    width = max(joins_per_size // _JOINS_PER_PLACE, 10)
    beams: dict[int, Pieces] = {}
    visit, lowest, ends = archive.new_pass(), np.inf, []
    for size in range(1, archive.most_atoms + 1):
        grown = _best_joins(archive, beams, stock, size, joins_per_size)
        if size == archive.most_atoms:
            # Two grown pieces may make up the formula, where no single block would.
            halves = [beam for length, beam in beams.items() if 3 < length <= size / 2]
            grown += _best_joins(archive, beams, halves, size, joins_per_size)
        fresh = [shelf.graphs for shelf in seeds if _size(shelf) == size]
        beam = _cheapest(
            archive, archive.set_aside_whole(batches.concatenate(grown + fresh), source), width, visit
        )
        if not len(beam.costs):
            continue
        beams[size], lowest = beam, min(lowest, beam.costs[0])
        ends.append(batches.take(beam.graphs, np.flatnonzero(beam.summary[:, SITES] == 1)[:_ENDS_PER_SIZE]))
        if not archive.target.exact and beam.costs[0] > lowest + _OVERGROWN:
            break
    return batches.concatenate(ends)


def _size(shelf: Pieces) -> int:
    return int(shelf.graphs.starts[1])


def _cheapest(archive: Archive, graphs: Batch, most: int, visit: int) -> Pieces:
    costs = archive.costs(graphs, visit)
    order = np.argsort(costs, kind="stable")[: np.isfinite(costs).sum()]
    if len(order) > most:
        # Isomers leave the same atoms for later. If those cannot be placed, all of them are dead ends.
        isomers = batches.fingerprints(graphs, HYDROGENS)[order]
        crowding = _CROWDING if archive.target.exact else _CROWDING_WITHOUT_FORMULA
        adjusted = costs[order] + crowding * np.sqrt(batches.places_in_groups(isomers))
        order = order[np.sort(np.argsort(adjusted, kind="stable")[:most])]
    return describe(archive.target, batches.take(graphs, order))


def _best_joins(
    archive: Archive, beams: dict[int, Pieces], stock: Sequence[Pieces], size: int, most: int
) -> list[Batch]:
    """The pieces of this size that look most promising before they are scored."""
    estimates, joins = np.full(most, 1e6, np.float32), np.full((most, 3), -1, np.int64)
    pairs = [(beams[size - _size(shelf)], shelf) for shelf in stock if size - _size(shelf) in beams]
    for index, (pieces, shelf) in enumerate(pairs):
        propose(archive.target, pieces, shelf, archive.most_atoms - size, index << 32, estimates, joins)
    owners = joins[:, 0] >> 32
    joins[:, 0] &= 0xFFFFFFFF
    return [
        join_each(*pairs[int(index)], joins[owners == index], size)
        for index in np.unique(owners[owners >= 0])
    ]
