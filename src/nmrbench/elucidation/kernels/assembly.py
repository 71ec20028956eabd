"""Choosing which block to join to which piece, without scoring every pair."""

from typing import NamedTuple

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats, Ints, as_int, compiled, inner
from nmrbench.elucidation.kernels.features import atom_classes, features_of
from nmrbench.elucidation.kernels.graph import COLUMNS, MAX_OPEN, OPEN, VALENCE, WANTED, C
from nmrbench.elucidation.kernels.matching import Match
from nmrbench.elucidation.kernels.prior import CHAINS, link_credit
from nmrbench.elucidation.kernels.scoring import (
    FIRST_PRIOR_TERM,
    Batch,
    H,
    Target,
    append,
    composition,
    member,
    score_graph,
)
from nmrbench.elucidation.kernels.signals import class_sizes
from nmrbench.elucidation.kernels.sites import BRANCHED, CH3, CHLORINE, SITE_CLASSES, join, site_class
from nmrbench.elucidation.kernels.transport import displacement_prices

_CHOICES = 5
_WASTED_CARBON = 6.0
# A site may be given an atom of another class than it wants, at a price.
_MISMATCH = np.full((SITE_CLASSES, SITE_CLASSES), 5.0)
_MISMATCH[CH3 : BRANCHED + 1, CH3 : BRANCHED + 1] = _MISMATCH[CHLORINE:, CHLORINE:] = 2.0
np.fill_diagonal(_MISMATCH, 0.0)
# A piece's summary: its formula, open sites, twice its rings and pi bonds, and the carbons that took no peak.
SITES, UNSATURATION, WASTE = H + 1, H + 2, H + 3


class Pieces(NamedTuple):
    """Pieces with what is needed to estimate the cost of joining two."""

    graphs: Batch
    costs: Floats
    summary: Ints
    prices: Floats
    """What each piece would lose by giving up a unit of each peak: 13C's columns, then 1H's."""
    claim_starts: Ints
    claim_peaks: Ints
    """For each signal, the columns that suit it best."""
    claim_costs: Floats
    """What those cost beyond the best, and last the signal's units."""
    site_starts: Ints
    sites: Ints
    """One of each set of equivalent open sites: its number, its atom's class and the class that it wants."""


@inner
def unsaturation(counts: Ints) -> int:
    total = 2 - counts[H]
    for element in range(H):
        total += counts[element] * (VALENCE[element] - 2)
    return int(total)


@inner
def _write_claims(
    match: Match, units: Ints, first_column: int, peaks: Ints, costs: Floats, count: int
) -> int:
    table = match.costs
    skip = table.shape[1] - 1
    for row in range(len(table)):
        for choice in range(_CHOICES):
            peaks[count, choice], costs[count, choice] = first_column + skip, table[row, skip]
        for column in range(skip):
            choice = _CHOICES - 1
            while choice > 0 and table[row, column] < costs[count, choice - 1]:
                choice -= 1
                if choice < _CHOICES - 2:
                    peaks[count, choice + 1], costs[count, choice + 1] = (
                        peaks[count, choice],
                        costs[count, choice],
                    )
            if choice < _CHOICES - 1:
                peaks[count, choice], costs[count, choice] = first_column + column, table[row, column]
        best = costs[count, 0]
        for choice in range(_CHOICES):
            costs[count, choice] -= best
        costs[count, _CHOICES] = units[row]
        count += 1
    return count


@compiled
def describe(target: Target, graphs: Batch) -> Pieces:
    count, atoms = len(graphs.starts) - 1, len(graphs.atoms)
    carbon_columns = len(target.carbons.low)
    costs, summary = np.empty(count, np.float32), np.zeros((count, WASTE + 1), np.int64)
    prices = np.empty((count, carbon_columns + len(target.protons.low)), np.float32)
    claim_starts, site_starts = np.zeros(count + 1, np.int64), np.zeros(count + 1, np.int64)
    claim_peaks = np.empty((3 * atoms, _CHOICES), np.int64)
    claim_costs = np.empty((3 * atoms, _CHOICES + 1), np.float32)
    site_rows = np.empty((MAX_OPEN * atoms, 3), np.int64)
    claims, sites = as_int(0), 0
    for index in range(count):
        graph = member(graphs, index)
        costs[index], _, carbons, protons = score_graph(target, graph)
        counts = composition(graph)
        for column in range(H + 2):
            summary[index, column] = counts[column]
        summary[index, UNSATURATION] = unsaturation(counts) - counts[SITES]
        summary[index, WASTE] = counts[C] if carbon_columns > 1 else 0
        for row in range(len(carbons.flow)):
            summary[index, WASTE] -= 1 - carbons.flow[row, carbon_columns - 1]
        displacement_prices(
            carbons.costs, carbons.flow, target.carbons.capacity, prices[index, :carbon_columns]
        )
        displacement_prices(
            protons.costs, protons.flow, target.protons.capacity, prices[index, carbon_columns:]
        )
        ones = np.ones(len(graph), np.int64)
        claims = _write_claims(carbons, ones, as_int(0), claim_peaks, claim_costs, claims)
        claims = _write_claims(
            protons, protons.signals.nuclei, carbon_columns, claim_peaks, claim_costs, claims
        )
        features = features_of(graph)
        sizes = class_sizes(atom_classes(graph, features))
        for atom in range(len(graph)):
            for place in range(graph[atom, OPEN] if sizes[atom] else 0):
                wanted = graph[atom, WANTED + place]
                if place == 0 or wanted != graph[atom, WANTED + place - 1]:
                    site_rows[sites, 0], site_rows[sites, 1] = (
                        atom * MAX_OPEN + place,
                        site_class(graph, atom),
                    )
                    site_rows[sites, 2] = wanted
                    sites += 1
        claim_starts[index + 1], site_starts[index + 1] = claims, sites
    return Pieces(
        graphs,
        costs,
        summary,
        prices,
        claim_starts,
        claim_peaks,
        claim_costs,
        site_starts,
        site_rows,
    )


@inner
def _replace_worst(
    estimates: Floats, joins: Ints, estimate: float, piece: int, block: int, site: int
) -> None:
    """Put a join into a heap that keeps the worst estimate first."""
    place = 0
    while 2 * place + 1 < len(estimates):
        child = 2 * place + 1
        if child + 1 < len(estimates) and estimates[child + 1] > estimates[child]:
            child += 1
        if estimates[child] <= estimate:
            break
        estimates[place] = estimates[child]
        for column in range(3):
            joins[place, column] = joins[child, column]
        place = child
    estimates[place], joins[place, 0], joins[place, 1], joins[place, 2] = estimate, piece, block, site


@compiled
def propose(
    target: Target,
    pieces: Pieces,
    blocks: Pieces,
    atoms_left: int,
    label: int,
    estimates: Floats,
    joins: Ints,
) -> None:
    """Offer the heap each join of a piece's first open site to a block. Both come cheapest first.

    `atoms_left` is what the formula has beyond such a join. `label` is added to each piece's index.
    """
    formula, exact, counts = target.formula, target.exact, target.counts
    held, offered, prices, block_costs = pieces.summary, blocks.summary, pieces.prices, blocks.costs
    claim_starts, claim_peaks, claim_costs = blocks.claim_starts, blocks.claim_peaks, blocks.claim_costs
    site_starts, block_sites = blocks.site_starts, blocks.sites
    carbon_peaks = len(target.carbons.low) - 1
    spare_carbons = max(formula[C] - carbon_peaks, 0)
    total_unsaturation = unsaturation(formula)
    for piece in range(len(pieces.costs)):
        own_class, wanted = (
            pieces.sites[pieces.site_starts[piece], 1],
            pieces.sites[pieces.site_starts[piece], 2],
        )
        own_cost = pieces.costs[piece] - target.weights[FIRST_PRIOR_TERM + CHAINS] * link_credit(
            counts, own_class, wanted
        )
        for block in range(len(block_costs)):
            estimate = own_cost + block_costs[block]
            if estimate >= estimates[0]:
                break
            least_mismatch = 1e3
            for site in range(site_starts[block], site_starts[block + 1]):
                mismatch = (
                    _MISMATCH[wanted, block_sites[site, 1]] + _MISMATCH[block_sites[site, 2], own_class]
                )
                least_mismatch = min(least_mismatch, mismatch)
            if estimate + least_mismatch >= estimates[0]:
                continue
            sites = held[piece, SITES] + offered[block, SITES] - 2
            if sites > atoms_left or (exact and sites == 0 and atoms_left > 0):
                continue
            fits, bonding_left = True, 0
            for element in range(H + 1):
                left = formula[element] - held[piece, element] - offered[block, element]
                fits &= left >= 0
                bonding_left += left * (VALENCE[element] - 1) if element < H else 0
            if exact and total_unsaturation >= 0:
                left = total_unsaturation - held[piece, UNSATURATION] - offered[block, UNSATURATION]
                fits &= 0 <= left <= bonding_left
            if not fits or (exact and atoms_left == 0 and held[piece, H] + offered[block, H] != formula[H]):
                continue
            waste = held[piece, WASTE] + offered[block, WASTE] - spare_carbons
            estimate += _WASTED_CARBON * min(max(waste, 0), offered[block, WASTE])
            prices[piece, carbon_peaks] = _WASTED_CARBON if waste >= 0 else 0.0
            for claim in range(claim_starts[block], claim_starts[block + 1]):
                best = np.float32(1e3)
                for choice in range(_CHOICES):
                    best = min(best, claim_costs[claim, choice] + prices[piece, claim_peaks[claim, choice]])
                estimate += best * claim_costs[claim, _CHOICES]
            for site in range(site_starts[block], site_starts[block + 1] if estimate < estimates[0] else 0):
                mismatch = (
                    _MISMATCH[wanted, block_sites[site, 1]] + _MISMATCH[block_sites[site, 2], own_class]
                )
                linked = estimate + mismatch
                if linked < estimates[0]:
                    _replace_worst(estimates, joins, linked, label + piece, block, site)


@compiled
def join_each(pieces: Pieces, blocks: Pieces, joins: Ints, size: int) -> Batch:
    joined = Batch(np.empty((len(joins) * size, COLUMNS), np.int16), np.zeros(len(joins) + 1, np.int64))
    for index in range(len(joins)):
        piece, block, site = joins[index, 0], joins[index, 1], joins[index, 2]
        own_site = pieces.sites[pieces.site_starts[piece], 0]
        graph = join(
            member(pieces.graphs, piece), own_site, member(blocks.graphs, block), blocks.sites[site, 0]
        )
        append(joined, index, graph)
    return joined
