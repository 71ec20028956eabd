"""How well a structure's signals explain the peaks. Costs are negative log-likelihoods."""

from typing import NamedTuple

import numpy as np

from nmrbench.elucidation.kernels.compiled import Floats, Ints, compiled, inner
from nmrbench.elucidation.kernels.graph import HYDROGENS, Graph
from nmrbench.elucidation.kernels.signals import (
    EXCHANGEABLE,
    F_ONE_BOND,
    METHYL,
    P_NEAR,
    Signals,
    proton_kind,
)
from nmrbench.elucidation.kernels.transport import transport

# What one nucleus adds to a structure's cost.
SHIFT, PATTERN, UNSEEN, UNEXPLAINED, GROUPING = range(5)
MATCH_TERMS = 5

_CARBON_SHARED, _CARBON_MISSING, _QUATERNARY_MISSING = 2.0, 7.0, 5.5
_CARBON_SPLIT = np.array([3.5, 0.7])
_PROTON_MISSING, _EXCHANGEABLE_MISSING = 3.5, 0.4
_PROTON_SPLIT = np.array([2.5, 0.5])
_PROTON_SHARED, _GROUP_TOO_LARGE = 0.8, 1.5


class Spectrum(NamedTuple):
    """One nucleus' peaks. Each array has one more entry, for signals that are given no peak."""

    low: Floats
    high: Floats
    capacity: Ints
    """The protons of a 1H peak, or 1 for a 13C peak."""
    weight: Floats
    """How much one unit of the peak counts."""
    gain: Floats
    """The reward for explaining a unit, which lets pieces that explain different peaks be compared."""
    extra: Floats
    """The price of a unit that nothing explains."""
    resolved: Ints
    """1 where the peak has a named pattern, and so is likely to be one signal."""
    patterns: Floats
    """The cost of each peak's splitting pattern, for each environment of a signal."""
    floor: float
    """The error that solvent and referencing add to the predictor's own."""
    spread: float
    """From the predictor's error scale to that of the likelihood."""
    typical_scale: float
    lines_listed: bool
    """Whether a carbon split by F or P may be listed as separate lines."""


class Match(NamedTuple):
    signals: Signals
    costs: Floats
    """Of one unit of each signal on each peak, less the gain."""
    flow: Ints
    terms: Floats


@inner
def _log(value: np.float32) -> np.float32:
    """The logarithm to 0.005, from a float's bits. Unlike the library's, it vectorises."""
    bits = np.float32(value).view(np.int32)
    fraction = np.float32(bits & 0x7FFFFF) * np.float32(2.0**-23)
    bend = np.float32(0.3466) * fraction * (np.float32(1) - fraction)
    return np.float32((np.float32((bits >> 23) - 127) + fraction + bend) * np.float32(0.693147))


@compiled
def signal_costs(signals: Signals, spectrum: Spectrum) -> Floats:
    """Of each signal on each peak: Student's t with three degrees of freedom, and the splitting pattern."""
    low, high, patterns, weight = spectrum.low, spectrum.high, spectrum.patterns, spectrum.weight
    costs = np.empty((len(signals.atom), len(low)), np.float32)
    for row in range(len(costs)):
        scale = np.sqrt((spectrum.spread * signals.scale[row]) ** 2 + spectrum.floor**2)
        vagueness, sharpness = (
            np.float32(np.log(scale / spectrum.typical_scale)),
            np.float32(1 / (3 * scale**2)),
        )
        shift, environment = signals.shift[row], signals.environment[row]
        for peak in range(len(low)):
            miss = max(low[peak] - shift, shift - high[peak], np.float32(0))
            surprise = np.float32(2) * _log(np.float32(1) + miss * miss * sharpness) + vagueness
            costs[row, peak] = (surprise + patterns[environment, peak]) * weight[peak]
    return costs


@inner
def _less_reward(costs: Floats, spectrum: Spectrum, share_of_extra: float) -> None:
    for row in range(len(costs)):
        for peak in range(costs.shape[1]):
            costs[row, peak] -= spectrum.gain[peak] + np.float32(share_of_extra) * spectrum.extra[peak]


@inner
def _settle(costs: Floats, flow: Ints, signals: Signals, spectrum: Spectrum, share_of_extra: float) -> Floats:
    """The terms for what was placed, with the extra prices that steered the placing taken out again."""
    terms, peaks = np.zeros(MATCH_TERMS, np.float32), costs.shape[1] - 1
    for row in range(len(costs)):
        terms[UNSEEN] += flow[row, peaks] * costs[row, peaks]
        for peak in range(peaks):
            costs[row, peak] += np.float32(share_of_extra) * spectrum.extra[peak]
            if flow[row, peak]:
                pattern = spectrum.patterns[signals.environment[row], peak] * spectrum.weight[peak]
                terms[SHIFT] += flow[row, peak] * (costs[row, peak] - pattern)
                terms[PATTERN] += flow[row, peak] * pattern
    return terms


@inner
def _cheapest(prices: Floats, count: int, wanted: int) -> float:
    """The sum of the `wanted` lowest of the first `count` prices."""
    total = 0.0
    for _ in range(wanted):
        lowest = 0
        for index in range(count):
            if prices[index] < prices[lowest]:
                lowest = index
        total += prices[lowest]
        prices[lowest] = 1e9
    return total


@compiled
def second_peak_price(signals: Signals, spectrum: Spectrum, row: int) -> float:
    """What it costs for a carbon signal to account for more than one peak."""
    if spectrum.lines_listed and F_ONE_BOND <= signals.environment[row] <= P_NEAR:
        return 0.5
    return float(_CARBON_SPLIT[signals.may_differ[row]]) if signals.nuclei[row] > 1 else 1e3


@inner
def match_carbons(graph: Graph, signals: Signals, spectrum: Spectrum, carbons_to_come: int) -> Match:
    """A signal takes one peak, shares another's, or is missing. Atoms still to come may explain the rest."""
    costs, peaks = signal_costs(signals, spectrum), len(spectrum.low) - 1
    share_of_extra = 0.0 if carbons_to_come else 1.0
    for row in range(len(costs)):
        nearest = 1e3
        for peak in range(peaks):
            nearest = min(nearest, costs[row, peak])
        missing = _CARBON_MISSING if graph[signals.atom[row], HYDROGENS] else _QUATERNARY_MISSING
        # In a piece, the signal may yet turn out to be equivalent to the one whose peak it shares.
        shared = -1.0 if carbons_to_come else _CARBON_SHARED
        costs[row, peaks] = min(nearest + shared, missing)
    _less_reward(costs, spectrum, share_of_extra)
    flow = transport(costs, np.ones(len(costs), np.int64), spectrum.capacity)
    terms = _settle(costs, flow, signals, spectrum, share_of_extra)
    prices, unexplained = np.empty(peaks, np.float32), 0
    for peak in range(peaks):
        used = 0
        for row in range(len(costs)):
            used += flow[row, peak]
        if not used:
            prices[unexplained] = spectrum.extra[peak]
            unexplained += 1
            for row in range(len(costs) if carbons_to_come < peaks else 0):
                if signals.nuclei[row] > 1 or spectrum.lines_listed:
                    second = costs[row, peak] + second_peak_price(signals, spectrum, row)
                    prices[unexplained - 1] = min(prices[unexplained - 1], second)
    terms[UNEXPLAINED] = _cheapest(prices, unexplained, unexplained - carbons_to_come)
    return Match(signals, costs, flow, terms)


@inner
def match_protons(graph: Graph, signals: Signals, spectrum: Spectrum, protons_to_come: int) -> Match:
    """Protons fill the peaks' integrals. Those on heteroatoms may go unseen."""
    costs = signal_costs(signals, spectrum)
    peaks, capacity = len(spectrum.low) - 1, spectrum.capacity
    share_of_extra = 0.3 if protons_to_come else 1.0
    for row in range(len(costs)):
        kind = proton_kind(signals.environment[row])
        costs[row, peaks] = _EXCHANGEABLE_MISSING if kind == EXCHANGEABLE else _PROTON_MISSING
        together = (3 if kind == METHYL else 1) if signals.may_differ[row] else signals.nuclei[row]
        for peak in range(peaks):
            if capacity[peak] < together:
                costs[row, peak] += _GROUP_TOO_LARGE
    _less_reward(costs, spectrum, share_of_extra)
    flow = transport(costs, signals.nuclei, capacity)
    terms = _settle(costs, flow, signals, spectrum, share_of_extra)
    for row in range(len(costs)):
        parts = 0
        for peak in range(peaks):
            parts += flow[row, peak] > 0
        terms[GROUPING] += max(parts - 1, 0) * _PROTON_SPLIT[signals.may_differ[row]]
    unexplained, price = 0, 0.0
    for peak in range(peaks):
        used, sharers, last = 0, 0, -1
        for row in range(len(costs)):
            if flow[row, peak]:
                used += flow[row, peak]
                sharers += signals.atom[row] != last
                last = signals.atom[row]
        if spectrum.resolved[peak] and sharers > 1 and protons_to_come == 0:
            terms[GROUPING] += (sharers - 1) * _PROTON_SHARED
        unexplained += capacity[peak] - used
        price += (capacity[peak] - used) * spectrum.extra[peak]
    if unexplained > protons_to_come:
        terms[UNEXPLAINED] = price * (unexplained - protons_to_come) / unexplained
    return Match(signals, costs, flow, terms)
