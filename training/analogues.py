"""Made-up but plausible molecules, so that the networks meet every ring with many substituents."""

from collections.abc import Iterator

import corpus
import numba
import numpy as np

from nmrbench.elucidation import batches, blocks, model
from nmrbench.elucidation.graphs import graph_to_smiles
from nmrbench.elucidation.kernels.cuts import cuttable_bonds, piece_around
from nmrbench.elucidation.kernels.edits import apply_edit, list_edits
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.graph import (
    ELEMENT,
    ELEMENTS,
    HYDROGENS,
    MAX_OPEN,
    OPEN,
    SE,
    WANTED,
    F,
    Graph,
    S,
)
from nmrbench.elucidation.kernels.prior import CHAINS, RINGS, Counts, prior_terms
from nmrbench.elucidation.kernels.scoring import Batch, member
from nmrbench.elucidation.kernels.sites import close_site, join, open_site, site_class, subgraph

_MOST_ATOMS, _MOST_SUBSTITUENT_ATOMS = 30, 14
_SOURCE_WEIGHTS = {"npclassifier": 0.2, "pubchem": 0.4}
# Known molecules seldom hold the elements from selenium to fluorine.
_RARE_ELEMENT_WEIGHT = 2.5


@numba.njit
def _rarity(counts: Counts, graph: Graph) -> float:
    """Of the atoms' surroundings and the ring systems, and not of the molecule as a whole."""
    terms = prior_terms(counts, graph, features_of(graph))
    return terms[:CHAINS].sum() + terms[RINGS]


@numba.njit
def _pruned(graph: Graph) -> Graph:
    bonds = cuttable_bonds(graph)
    if not len(bonds):
        return graph
    cut = bonds[np.random.randint(len(bonds))]
    side = piece_around(graph, cut[0], cut.reshape(1, 2))
    piece = subgraph(graph, side if 2 * side.sum() >= len(graph) else ~side)
    atom = piece[:, OPEN].argmax()
    close_site(piece, atom, 0)
    piece[atom, HYDROGENS] += 1
    return piece


@numba.njit
def _grafted(graph: Graph, substituents: Batch, cumulative: np.ndarray) -> Graph:
    for _ in range(50):
        group = member(substituents, np.searchsorted(cumulative, np.random.random()))
        root, atom, host = group[:, OPEN].argmax(), np.random.randint(len(graph)), graph.copy()
        host[atom, HYDROGENS] -= 1
        open_site(host, atom, site_class(group, root))
        if host[atom, HYDROGENS] >= 0 and site_class(host, atom) == group[root, WANTED]:
            return join(host, atom * MAX_OPEN, group, root * MAX_OPEN)
    return graph


@numba.njit
def _edited(graph: Graph, counts: Counts) -> Graph:
    features, limit = features_of(graph), _rarity(counts, graph) + 14
    edits = list_edits(graph, features, np.arange(len(ELEMENTS)) <= S)
    for _ in range(min(len(edits), 100)):
        edited, valid = apply_edit(graph, features, edits[np.random.randint(len(edits))])
        if valid and _rarity(counts, edited) < limit:
            return edited
    return graph


@numba.njit
def _analogue(graph: Graph, substituents: Batch, cumulative: np.ndarray, counts: Counts, seed: int) -> Graph:
    np.random.seed(seed)
    grafts = np.random.randint(4)
    size = np.random.randint(16, 27) - 4 * grafts
    for _ in range(12):
        graph = _pruned(graph) if len(graph) > size else graph
    for _ in range(grafts):
        one, other = _grafted(graph, substituents, cumulative), _grafted(graph, substituents, cumulative)
        graph = one if _rarity(counts, one) - len(one) < _rarity(counts, other) - len(other) else other
    return _edited(graph, counts) if np.random.random() < 0.3 else graph


def _element_weight(graph: Graph) -> float:
    return _RARE_ELEMENT_WEIGHT if ((graph[:, ELEMENT] >= SE) & (graph[:, ELEMENT] <= F)).any() else 1.0


def analogues() -> Iterator[corpus.Molecule]:
    """Without end, each once, and only those that the engine may learn from."""
    counts, random, parents = model.environment_counts(), np.random.default_rng(0), corpus.known()
    vocabulary = batches.graphs_in(blocks.vocabulary()[0])
    groups = [
        each for each in vocabulary if each[:, OPEN].sum() == 1 and len(each) <= _MOST_SUBSTITUENT_ATOMS
    ]
    shares = np.array([_element_weight(each) * (rank + 8) ** -0.9 for rank, each in enumerate(groups)])
    substituents, cumulative = batches.batch_of(groups), shares.cumsum() / shares.sum()
    weights = np.array(
        [
            _SOURCE_WEIGHTS.get(each.source, 1.0)
            * _element_weight(each.graph)
            * min(1 + _rarity(counts, each.graph) / len(each.graph), 3) ** 1.5
            for each in parents
        ]
    )
    seen = set()
    while True:
        for index in random.choice(len(parents), 10_000, p=weights / weights.sum()):
            graph = _analogue(
                parents[index].graph, substituents, cumulative, counts, random.integers(1 << 31)
            )
            molecule = corpus.read(graph_to_smiles(graph) or "", "analogue")
            if molecule and len(graph) <= _MOST_ATOMS and molecule.skeleton not in seen:
                seen.add(molecule.skeleton)
                if corpus.may_learn(molecule):
                    yield molecule
