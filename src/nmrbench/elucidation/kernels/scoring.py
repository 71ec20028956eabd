"""The cost of a structure or a piece, from both spectra and the prior."""

from typing import NamedTuple

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats, Hashes, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import Features, atom_classes, features_of, identity
from nmrbench.elucidation.kernels.graph import ELEMENT, ELEMENTS, HYDROGENS, OPEN, C, Graph
from nmrbench.elucidation.kernels.matching import MATCH_TERMS, Match, Spectrum, match_carbons, match_protons
from nmrbench.elucidation.kernels.network import Network, predict
from nmrbench.elucidation.kernels.prior import PRIOR_TERMS, Counts, prior_terms
from nmrbench.elucidation.kernels.signals import carbon_signals, class_sizes, has_two_faces, proton_signals
from nmrbench.elucidation.kernels.sites import unmet_wants

H = len(ELEMENTS)
"""The place of hydrogen in a formula, after the heavy elements."""
FIRST_PRIOR_TERM = 2 * MATCH_TERMS
HETEROATOMS, UNMET_WANTS = FIRST_PRIOR_TERM + PRIOR_TERMS, FIRST_PRIOR_TERM + PRIOR_TERMS + 1
TERMS = UNMET_WANTS + 1


class Target(NamedTuple):
    """What a structure is scored against, and with."""

    carbons: Spectrum
    protons: Spectrum
    formula: Ints
    exact: bool
    """Whether `formula` must be met, or is only an upper limit."""
    seems_chiral: bool
    """Whether a piece's paired groups should be expected to differ."""
    network: Network
    counts: Counts
    weights: Floats


class Batch(NamedTuple):
    """Graphs stored end to end."""

    atoms: Graph
    starts: Ints


class Memory(NamedTuple):
    """The costs already worked out, in a hash table by identity."""

    keys: Hashes
    costs: Floats
    visits: Ints
    """The last pass of the search that met each graph."""
    work: Ints
    """One number: how many graphs have been scored."""


class Score(NamedTuple):
    cost: float
    terms: Floats
    carbons: Match
    protons: Match


@inner
def member(batch: Batch, index: int) -> Graph:
    return batch.atoms[batch.starts[index] : batch.starts[index + 1]]


@inner
def append(batch: Batch, count: int, graph: Graph) -> None:
    """Write a graph after the first `count` of a batch that has room for it."""
    atoms, start = batch.atoms, batch.starts[count]
    for atom in range(len(graph)):
        for column in range(graph.shape[1]):
            atoms[start + atom, column] = graph[atom, column]
    batch.starts[count + 1] = start + len(graph)


@inner
def composition(graph: Graph) -> Ints:
    """Atom counts in a formula's order, then the count of open sites."""
    counts = np.zeros(H + 2, np.int64)
    for atom in range(len(graph)):
        counts[graph[atom, ELEMENT]] += 1
        counts[H] += graph[atom, HYDROGENS]
        counts[H + 1] += graph[atom, OPEN]
    return counts


@inner
def score(target: Target, graph: Graph, features: Features, classes: Hashes) -> Score:
    prediction = predict(target.network, graph, features)
    sizes, two_faces, counts = (
        class_sizes(classes),
        has_two_faces(graph, features, classes),
        composition(graph),
    )
    unfinished = counts[H + 1] > 0
    two_faces |= unfinished and target.seems_chiral
    # A spectrum that was not given has no peaks, and so no signals are expected in it.
    carbon_sizes = sizes if len(target.carbons.low) > 1 else np.zeros(len(graph), np.int64)
    proton_sizes = sizes if len(target.protons.low) > 1 else np.zeros(len(graph), np.int64)
    carbons = match_carbons(
        graph,
        carbon_signals(graph, features, carbon_sizes, two_faces, prediction),
        target.carbons,
        (target.formula[C] - counts[C]) * unfinished,
    )
    protons = match_protons(
        graph,
        proton_signals(graph, features, classes, proton_sizes, two_faces, prediction),
        target.protons,
        (target.formula[H] - counts[H]) * unfinished,
    )
    prior, terms, cost = prior_terms(target.counts, graph, features), np.zeros(TERMS, np.float32), 0.0
    for term in range(MATCH_TERMS):
        terms[term], terms[MATCH_TERMS + term] = carbons.terms[term], protons.terms[term]
    for term in range(PRIOR_TERMS):
        terms[FIRST_PRIOR_TERM + term] = prior[term]
    # With no formula, a credit to whole structures would load them with atoms that no peak asks for.
    terms[HETEROATOMS] = (len(graph) - counts[C]) * (unfinished or target.exact)
    terms[UNMET_WANTS] = unmet_wants(graph, target.formula - counts[: H + 1]) if unfinished else 0
    for term in range(TERMS):
        cost += terms[term] * target.weights[term]
    return Score(cost, terms, carbons, protons)


@compiled
def score_graph(target: Target, graph: Graph) -> Score:
    features = features_of(graph)
    return score(target, graph, features, atom_classes(graph, features))


@compiled
def terms_of_each(target: Target, batch: Batch) -> Floats:
    terms = np.empty((len(batch.starts) - 1, TERMS), np.float32)
    for index in range(len(terms)):
        scored = score_graph(target, member(batch, index)).terms
        for term in range(TERMS):
            terms[index, term] = scored[term]
    return terms


@inner
def cost_if_new(target: Target, memory: Memory, graph: Graph, features: Features, visit: int) -> float:
    """The graph's cost, or infinity if this pass has met it already or the memory is full."""
    classes, keys = atom_classes(graph, features), memory.keys
    key = identity(classes)
    place = as_int(key >> np.uint64(8)) & (len(keys) - 1)
    while keys[place] != key and keys[place] != 0:
        place = (place + 1) & (len(keys) - 1)
    if keys[place] == 0:
        if 4 * memory.work[0] > 3 * len(keys):
            return np.inf
        keys[place], memory.costs[place] = key, score(target, graph, features, classes).cost
        memory.work[0] += 1
    elif memory.visits[place] == visit:
        return np.inf
    memory.visits[place] = visit
    return float(memory.costs[place])


@compiled
def costs_if_new(target: Target, memory: Memory, batch: Batch, visit: int) -> Floats:
    costs = np.empty(len(batch.starts) - 1, np.float32)
    for index in range(len(costs)):
        graph = member(batch, index)
        costs[index] = cost_if_new(target, memory, graph, features_of(graph), visit)
    return costs
