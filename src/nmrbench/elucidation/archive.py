"""What one search has scored, and the whole structures among it."""

import heapq
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from nmrbench.elucidation import batches
from nmrbench.elucidation.blame import blame
from nmrbench.elucidation.kernels.compiled import Flags, Floats
from nmrbench.elucidation.kernels.edits import list_edits, score_edits
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import HYDROGENS, OPEN, Graph
from nmrbench.elucidation.kernels.scoring import Batch, H, Memory, Target, costs_if_new

# Whole structures share one pass, so that each is recorded once.
_WHOLE = 0
_KEPT_ABOVE_BEST = 35.0
# The best structure so far gets nearly every edit, and the others those that touch their worst atoms.
_MOST_EDITS, _FOCUSED_EDITS = 6000, 500
_NOISE = 0.3


@dataclass(order=True)
class Found:
    cost: float
    graph: Graph = field(compare=False)
    source: str = field(compare=False)
    family: int = field(compare=False)
    """Shared by the structures that edits derived from one start."""
    edited: bool = field(default=False, compare=False)


class Archive:
    """Work is counted in graphs scored, so a search with the same budget always gives the same result."""

    def __init__(self, target: Target, budget: int, seed: int, most_atoms: int) -> None:
        self.target, self.budget, self.most_atoms = target, budget, most_atoms
        self.found: list[Found] = []
        self._random = np.random.default_rng(seed)
        size = 1 << (3 * budget + 50_000).bit_length()
        keys, costs, visits = np.zeros(size, np.uint64), np.zeros(size, np.float32), np.zeros(size, np.int64)
        self._memory = Memory(keys, costs, visits, np.zeros(1, np.int64))
        self._passes, self._families = count(_WHOLE + 1), count()
        self._lowest = np.inf

    @property
    def work(self) -> int:
        return int(self._memory.work[0])

    def best(self, most: int) -> list[Found]:
        return heapq.nsmallest(most, self.found, key=lambda found: found.cost)

    def new_pass(self) -> int:
        return next(self._passes)

    def costs(self, graphs: Batch, visit: int) -> Floats:
        """Infinite for a graph that this pass has met before."""
        return costs_if_new(self.target, self._memory, graphs, visit)

    def add(self, graphs: Batch, source: str) -> None:
        """Score whole structures and keep the new ones."""
        self._record(graphs, self.costs(graphs, _WHOLE), source)

    def set_aside_whole(self, graphs: Batch, source: str) -> Batch:
        """Keep the whole structures that fit the formula, and return the unfinished pieces."""
        unfinished = batches.totals(graphs, graphs.atoms[:, OPEN]) > 0
        spare_hydrogens = self.target.formula[H] - batches.totals(graphs, graphs.atoms[:, HYDROGENS])
        whole = ~unfinished
        if self.target.exact:
            whole &= (np.diff(graphs.starts) == self.most_atoms) & (spare_hydrogens == 0)
        if whole.any():
            self.add(batches.take(graphs, np.flatnonzero(whole)), source)
        return batches.take(graphs, np.flatnonzero(unfinished & (spare_hydrogens >= 0)))

    def edit(self, parent: Found, region: Flags | None = None) -> list[Found]:
        """Keep and return the new structures one edit away. With a region, only edits that touch it."""
        free_elements = (self.target.formula[:H] > 0) & (not self.target.exact)
        edits = list_edits(parent.graph, features_of(parent.graph), free_elements)
        if region is None:
            parent.edited = True
        else:
            edits = edits[region[edits[:, 1:]].any(1)]
        most = _MOST_EDITS if parent.cost <= self._lowest or region is not None else _FOCUSED_EDITS
        if len(edits) > most:
            promise = blame(self.target, parent.graph)[edits[:, 1:4]].mean(1)
            edits = edits[np.argsort(self._random.normal(-promise, _NOISE))[:most]]
        bound = float(max(self._lowest + _KEPT_ABOVE_BEST, parent.cost))
        graphs, costs = score_edits(self.target, self._memory, parent.graph, edits, _WHOLE, bound)
        return self._record(graphs, costs, "edit", parent.family)

    def _record(self, graphs: Batch, costs: Floats, source: str, family: int | None = None) -> list[Found]:
        new = [
            Found(cost, graph, source, next(self._families) if family is None else family)
            for cost, graph in zip(costs.tolist(), batches.graphs_in(graphs), strict=True)
            if cost < np.inf
        ]
        self.found += new
        self._lowest = min(self._lowest, costs.min(initial=np.inf))
        return new
