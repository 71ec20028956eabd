"""From reported integrals, which may be ratios, to whole numbers of protons."""

from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nmrbench.chem import Peak

_MOST_PROTONS_IN_SMALLEST_PEAK, _MOST_READINGS = 6, 4


def proton_counts(peaks: Sequence[Peak], formula: Counter[str], relative: bool) -> list[int | None]:
    """The reading that best fits the formula. None where a peak has no integral, and 0 for a trace."""
    return _per_peak(peaks, _scaled_to(peaks, formula, relative))


def ratio_misfit(peaks: Sequence[Peak], formula: Counter[str]) -> float:
    """How far from whole numbers the ratios stay. Uncharged, any formula could claim to fit them."""
    return float(_rounding_cost(_scaled_to(peaks, formula, True)[None])[0])


def _scaled_to(peaks: Sequence[Peak], formula: Counter[str], relative: bool) -> NDArray[np.float64]:
    areas = _areas(peaks)
    if not len(areas):
        return areas
    if len(areas) < len(peaks):
        scales = np.ones(1)
    elif not relative and np.array_equal(areas, areas.round()):
        scales = np.arange(1.0, formula["H"] + 2)
    else:
        scales = np.linspace(0.5, 1.6, 221) * max(formula["H"], 1) / areas.sum()
    scaled = scales[:, None] * areas
    surplus = scaled.round().sum(1) - formula["H"]
    exchangeable = 2 * formula["N"] + formula["O"] + formula["S"]
    unseen = np.maximum(-surplus, 0)
    misfit = 2.0 * np.maximum(surplus, 0) + 1.2 * unseen + 2.5 * np.maximum(unseen - exchangeable, 0)
    return np.asarray(scaled[np.argmin(misfit + _rounding_cost(scaled))])


def readings_without_formula(peaks: Sequence[Peak], relative: bool) -> list[list[int | None]]:
    """The likely readings where no formula sets the total, likeliest first."""
    areas = _areas(peaks)
    if not relative or not len(areas):
        return [_per_peak(peaks, areas)]
    found = []
    for smallest in range(1, _MOST_PROTONS_IN_SMALLEST_PEAK + 1):
        scaled = np.linspace(0.85, 1.15, 31)[:, None] * smallest * areas / areas.min()
        costs = _rounding_cost(scaled)
        best = scaled[np.argmin(costs)]
        found.append((costs.min() + 0.1 * best.sum(), best))
    likely = sorted(found, key=lambda reading: reading[0])[:_MOST_READINGS]
    return [_per_peak(peaks, scaled) for cost, scaled in likely if cost < likely[0][0] + 1.5]


def _area(peak: Peak) -> float | None:
    return peak.integral or peak.protons or None


def _areas(peaks: Sequence[Peak]) -> NDArray[np.float64]:
    return np.array([area for area in map(_area, peaks) if area is not None], float)


def _rounding_cost(scaled: NDArray[np.float64]) -> NDArray[np.float64]:
    error = (scaled - scaled.round()) / (0.08 + 0.04 * scaled)
    costs: NDArray[np.float64] = (np.log1p(error**2) + 2.0 * (scaled < 0.5)).sum(1)
    return costs


def _per_peak(peaks: Sequence[Peak], scaled: NDArray[np.float64]) -> list[int | None]:
    counts = iter(scaled.round().astype(int).tolist())
    return [None if _area(peak) is None else next(counts) for peak in peaks]
