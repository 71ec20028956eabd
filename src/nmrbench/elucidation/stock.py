"""The blocks worth trying on one problem."""

import heapq
from collections import Counter

import numpy as np

from nmrbench.elucidation import batches, blocks
from nmrbench.elucidation.archive import Archive
from nmrbench.elucidation.kernels.compiled import Floats, Ints
from nmrbench.elucidation.kernels.graph import DEGREE, OPEN, Graph
from nmrbench.elucidation.kernels.scoring import Batch
from nmrbench.elucidation.kernels.sites import possible_classes
from nmrbench.elucidation.kernels.variants import reshapings_of, variants_of

# Shares of the budget: common blocks scored, variants scored, and blocks kept.
_COMMON, _BRED, _KEPT = 0.15, 0.12, 0.1
# With no formula to rule blocks out, those shares are this much larger.
_WITHOUT_FORMULA = 3
# This share of the stock is the commonest blocks, however they fit.
_STAPLES = 0.3
_SITE_REFUND, _CROWDING, _COST_OF_A_TURN = 2.5, 0.7, 2.0


def fitting_blocks(archive: Archive) -> Batch:
    """The common blocks that fit the spectra best, and variants bred from the best rings among them."""
    visit, budget = archive.new_pass(), archive.budget * (1 if archive.target.exact else _WITHOUT_FORMULA)
    common = blocks.common_blocks(archive.target, max(int(_COMMON * budget), 1500))
    stock, merits = _breed(archive, common, _merits(archive, common, visit), visit, _BRED * budget)
    most = int(_KEPT * budget) + 500
    order = np.argsort(merits, kind="stable")[: np.isfinite(merits).sum()]
    # Without this, the stock would be little but variants of the one ring that fits best.
    adjusted = merits[order] + _CROWDING * np.sqrt(batches.places_in_groups(_skeletons(stock)[order]))
    adjusted[order < min(_STAPLES * most, len(common.starts))] = -np.inf
    return batches.take(stock, order[np.argsort(adjusted, kind="stable")[:most]])


def _merits(archive: Archive, graphs: Batch, visit: int) -> Floats:
    """Costs, less what joining will refund for each open site."""
    merits = archive.costs(graphs, visit) - _SITE_REFUND * batches.totals(graphs, graphs.atoms[:, OPEN])
    return merits.astype(np.float32)


def _skeletons(graphs: Batch) -> Ints:
    """Equal for blocks with the same elements and number of bonds."""
    return batches.fingerprints(graphs, DEGREE)


def _breed(archive: Archive, common: Batch, merits: Floats, visit: int, work: float) -> tuple[Batch, Floats]:
    """Vary the best ring block again and again, turning to other skeletons as one has had its turns."""
    graphs, queue, turns = list[Graph](), list[tuple[float, float, int, int]](), Counter[int]()

    def enqueue(batch: Batch, merits: Floats, chosen: Ints) -> None:
        part = batches.take(batch, chosen)
        for graph, merit, skeleton in zip(
            batches.graphs_in(part), merits[chosen].tolist(), _skeletons(part).tolist(), strict=True
        ):
            heapq.heappush(queue, (merit, merit, len(graphs), skeleton))
            graphs.append(graph)

    has_ring = batches.totals(common, common.atoms[:, DEGREE]) >= 2 * np.diff(common.starts)
    # A molecule with no bond to cut, such as ethene, is a block with its sites closed.
    enqueue(common, merits, np.flatnonzero(has_ring | (np.diff(common.starts) == archive.most_atoms)))
    formula, stop = archive.target.formula, archive.work + work
    classes, stock, all_merits = possible_classes(formula), [common], [merits]
    while queue and archive.work < stop:
        priority, merit, index, skeleton = heapq.heappop(queue)
        due = merit + _COST_OF_A_TURN * turns[skeleton]
        if due > priority:
            heapq.heappush(queue, (due, merit, index, skeleton))
            continue
        turns[skeleton] += 1
        stop -= 10
        variants = [variants_of(graphs[index], formula, classes), reshapings_of(graphs[index], formula)]
        stock.append(archive.set_aside_whole(batches.concatenate(variants), "de novo"))
        all_merits.append(_merits(archive, stock[-1], visit))
        enqueue(stock[-1], all_merits[-1], np.flatnonzero(all_merits[-1] < priority + 5))
    return batches.concatenate(stock), np.concatenate(all_merits)
