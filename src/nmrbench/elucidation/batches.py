"""Many graphs in one array, as the kernels take them."""

from collections.abc import Sequence
from itertools import pairwise

import numpy as np

from nmrbench.elucidation.kernels.compiled import Ints
from nmrbench.elucidation.kernels.graph import COLUMNS, ELEMENT, ELEMENTS, Graph
from nmrbench.elucidation.kernels.scoring import Batch

_ELEMENT_CODES = np.random.default_rng(0).integers(1 << 40, size=len(ELEMENTS))


def batch_of(graphs: Sequence[Graph]) -> Batch:
    atoms = np.concatenate([np.empty((0, COLUMNS), np.int16), *graphs])
    return Batch(atoms, np.cumsum([0, *map(len, graphs)]))


def graphs_in(batch: Batch) -> list[Graph]:
    starts = batch.starts.tolist()
    return [batch.atoms[start:end] for start, end in pairwise(starts)]


def concatenate(batches: Sequence[Batch]) -> Batch:
    sizes = np.concatenate([[0], *(np.diff(batch.starts) for batch in batches)])
    return Batch(batch_of([batch.atoms for batch in batches]).atoms, np.cumsum(sizes))


def take(batch: Batch, indexes: Ints) -> Batch:
    sizes = np.diff(batch.starts)[indexes]
    starts = np.concatenate([[0], np.cumsum(sizes)])
    rows = np.arange(starts[-1]) + np.repeat(batch.starts[indexes] - starts[:-1], sizes)
    return Batch(batch.atoms[rows], starts)


def totals(batch: Batch, values: np.ndarray) -> Ints:
    """For each graph, the sum of a value over its atoms."""
    running = np.concatenate([[0], np.cumsum(values, dtype=np.int64)])
    return np.diff(running[batch.starts])


def fingerprints(batch: Batch, column: int) -> Ints:
    """Equal for graphs with the same heavy elements and the same sum of a column."""
    return totals(batch, _ELEMENT_CODES[batch.atoms[:, ELEMENT]] + batch.atoms[:, column])


def places_in_groups(groups: Ints) -> Ints:
    """How many earlier items are in each item's group."""
    by_group, places = np.argsort(groups, kind="stable"), np.empty(len(groups), np.int64)
    places[by_group] = np.arange(len(groups)) - np.searchsorted(groups[by_group], groups[by_group])
    return places
