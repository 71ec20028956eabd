"""The structure search: blocks are assembled under a beam, and the best results are edited and cut up again."""

import heapq
from collections.abc import Iterable
from dataclasses import dataclass, field
from itertools import count

import numpy as np

from nmrbench.elucidation import batches, blocks
from nmrbench.elucidation.kernels.assembly import Pieces, describe, join_each, propose
from nmrbench.elucidation.kernels.compiled import Flags, Floats
from nmrbench.elucidation.kernels.edits import list_edits, score_edits
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import HYDROGENS, OPEN, Graph
from nmrbench.elucidation.kernels.scoring import Batch, H, Memory, Target, costs_if_new

# Whole structures share one pass, so that each is recorded once.
_WHOLE = 0
_KEPT_ABOVE_BEST = 30.0
_JOINS_PER_PIECE = 6
_REPEAT_PENALTY = 0.6
_MOST_EDITS = 6000
TUNE = dict(first=0.35, refine=0.15, again=0.1, rounds=2, blocks=0.08, keep=3000, crowd=0.0, parents=12)


@dataclass(order=True)
class Found:
    cost: float
    graph: Graph = field(compare=False)
    source: str = field(compare=False)
    family: int = field(compare=False)
    """Shared by the structures that edits derived from one start."""
    edited: bool = field(default=False, compare=False)


class Search:
    """Work is counted in graphs scored, so a search with the same budget always gives the same result."""

    def __init__(self, target: Target, budget: int, seed: int, most_atoms: int) -> None:
        self.target, self.budget = target, budget
        self.found: list[Found] = []
        self._random = np.random.default_rng(seed)
        size = 1 << (2 * budget + 50_000).bit_length()
        self._memory = Memory(
            np.zeros(size, np.uint64),
            np.zeros(size, np.float32),
            np.zeros(size, np.int64),
            np.zeros(1, np.int64),
        )
        self._passes, self._families = count(_WHOLE + 1), count()
        self._times_edited: dict[int, int] = {}
        self._best = np.inf
        self._most_atoms = most_atoms

    @property
    def work(self) -> int:
        return int(self._memory.work[0])

    def run(self) -> None:
        """Solve from nothing, or from whatever has been added."""
        vocabulary = self.fitting_blocks()
        self.assemble(vocabulary, vocabulary, int(TUNE["first"] * self.budget), "de novo")
        self.refine(int(TUNE["refine"] * self.budget))
        for _ in range(int(TUNE["rounds"])):
            pieces = batches.batch_of(list(self._pieces_of_best()))
            stock = batches.concatenate([pieces, vocabulary])
            self.assemble(stock, stock, int(TUNE["again"] * self.budget), "recombination")
            self.refine(int(TUNE["again"] * self.budget))

    def best(self, most: int) -> list[Found]:
        return heapq.nsmallest(most, self.found)

    def add(self, graphs: Batch, source: str) -> None:
        """Score whole structures and keep the new ones."""
        self._record(graphs, costs_if_new(self.target, self._memory, graphs, _WHOLE), source)

    def fitting_blocks(self) -> Batch:
        """The common blocks that fit the spectra best, and new substitution patterns of the best of those."""
        common = blocks.common_blocks(self.target, max(int(TUNE["blocks"] * self.budget * 3), 1500))
        visit = next(self._passes)
        costs = costs_if_new(self.target, self._memory, common, visit)
        promising = batches.graphs_in(
            batches.take(common, np.argsort(costs, kind="stable")[: self.budget // 1500 + 10])
        )
        variants = batches.batch_of(
            [variant for block in promising for variant in blocks.resubstituted(block)]
        )
        variants = self._set_aside_whole(variants, "de novo")
        costs = np.concatenate([costs, costs_if_new(self.target, self._memory, variants, visit)])
        stock = batches.concatenate([common, variants])
        # The smallest blocks explain little, but every chain is made of them.
        costs[(np.diff(stock.starts) <= 3) & np.isfinite(costs)] -= 8
        order = np.argsort(costs, kind="stable")[: int(TUNE["keep"])]
        return batches.take(stock, order[np.isfinite(costs[order])])

    def assemble(self, seeds: Batch, stock: Batch, work: int, source: str) -> None:
        """Grow the seeds block by block. Pieces of one size compete for the places in the beam."""
        joins_per_size = max(work // max(self._most_atoms - 2, 1), 20)
        width = max(joins_per_size // _JOINS_PER_PIECE, 10)
        parts = {
            size: self._cheapest(graphs, len(graphs.starts), next(self._passes))
            for size, graphs in _by_size(stock).items()
        }
        seeds_by_size = _by_size(seeds)
        beams: dict[int, Pieces] = {}
        visit, lowest = next(self._passes), np.inf
        for size in range(1, self._most_atoms + 1):
            grown = self._best_joins(beams, parts, size, joins_per_size)
            grown = self._set_aside_whole(
                batches.concatenate([*grown, *([seeds_by_size[size]] if size in seeds_by_size else [])]),
                source,
            )
            beams[size] = self._cheapest(grown, width, visit)
            if not self.target.exact and len(beams[size].costs):
                lowest = min(lowest, beams[size].costs[0])
                if beams[size].costs[0] > lowest + 10:
                    break

    def refine(self, work: int, starts: Iterable[Found] | None = None) -> None:
        """Try every small edit of the best structure not yet edited, turning to other families as one stalls."""
        stop, order = self.work + work, count()
        queue = [(found.cost, next(order), found) for found in starts or self.best(2000) if not found.edited]
        heapq.heapify(queue)
        # Edits that lead only to known structures cost time too.
        while queue and self.work < stop:
            priority, _, parent = heapq.heappop(queue)
            due = parent.cost + _REPEAT_PENALTY * self._times_edited.get(parent.family, 0)
            if due > priority:
                heapq.heappush(queue, (due, next(order), parent))
                continue
            self._times_edited[parent.family] = self._times_edited.get(parent.family, 0) + 1
            for child in self.edit(parent):
                heapq.heappush(queue, (child.cost, next(order), child))
            stop -= 2 * len(parent.graph)

    def edit(self, parent: Found, region: Flags | None = None) -> list[Found]:
        """The new structures one edit away. With a region, only edits that touch it."""
        free_elements = (self.target.formula[:H] > 0) & (not self.target.exact)
        edits = list_edits(parent.graph, features_of(parent.graph), free_elements)
        if region is None:
            parent.edited = True
        else:
            edits = edits[region[edits[:, 1:]].any(1)]
        if len(edits) > _MOST_EDITS:
            edits = edits[self._random.permutation(len(edits))[:_MOST_EDITS]]
        bound = float(max(self._best + _KEPT_ABOVE_BEST, parent.cost))
        graphs, costs = score_edits(self.target, self._memory, parent.graph, edits, _WHOLE, bound)
        return self._record(graphs, costs, "edit", parent.family)

    def _record(self, graphs: Batch, costs: Floats, source: str, family: int | None = None) -> list[Found]:
        new = [
            Found(cost, graph, source, next(self._families) if family is None else family)
            for cost, graph in zip(costs.tolist(), batches.graphs_in(graphs), strict=True)
            if cost < np.inf
        ]
        self.found += new
        self._best = min(self._best, costs.min(initial=np.inf))
        return new

    def _set_aside_whole(self, graphs: Batch, source: str) -> Batch:
        """Record the whole structures that fit the formula, and return the unfinished pieces."""
        unfinished = batches.totals(graphs, graphs.atoms[:, OPEN]) > 0
        hydrogens = batches.totals(graphs, graphs.atoms[:, HYDROGENS])
        whole = ~unfinished
        if self.target.exact:
            whole &= (np.diff(graphs.starts) == self._most_atoms) & (hydrogens == self.target.formula[H])
        if whole.any():
            self.add(batches.take(graphs, np.flatnonzero(whole)), source)
        return batches.take(graphs, np.flatnonzero(unfinished & (hydrogens <= self.target.formula[H])))

    def _cheapest(self, graphs: Batch, most: int, visit: int) -> Pieces:
        costs = costs_if_new(self.target, self._memory, graphs, visit)
        order = np.argsort(costs, kind="stable")[: min(most, np.isfinite(costs).sum())]
        return describe(self.target, batches.take(graphs, order))

    def _best_joins(
        self, beams: dict[int, Pieces], parts: dict[int, Pieces], size: int, most: int
    ) -> list[Batch]:
        estimates, joins = np.full(most, 1e6, np.float32), np.full((most, 3), -1, np.int64)
        pairs = [(beams[size - added], part) for added, part in parts.items() if added < size]
        pairs = [(pieces, part) for pieces, part in pairs if len(pieces.costs)]
        for index, (pieces, part) in enumerate(pairs):
            propose(self.target, pieces, part, self._most_atoms - size, index << 32, estimates, joins)
        owners = joins[:, 0] >> 32
        joins[:, 0] &= 0xFFFFFFFF
        return [
            join_each(*pairs[index], joins[owners == index], size) for index in np.unique(owners[owners >= 0])
        ]

    def _pieces_of_best(self) -> Iterable[Graph]:
        families: set[int] = set()
        for rank, found in enumerate(self.best(1000)):
            if rank < 4 or (found.family not in families and len(families) < TUNE["parents"]):
                yield from blocks.pieces_of(found.graph, most_cuts=2 if rank < 2 else 1)
                families.add(found.family)


def _by_size(graphs: Batch) -> dict[int, Batch]:
    sizes = np.diff(graphs.starts)
    return {int(size): batches.take(graphs, np.flatnonzero(sizes == size)) for size in np.unique(sizes)}
