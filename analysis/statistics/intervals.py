"""Means over problems, with intervals that respect clusters of problems and of participants."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
from numpy.typing import NDArray
from scipy import special
from statsmodels.stats.proportion import proportion_confint

Floats = NDArray[np.float64]
Codes = NDArray[np.intp]

_Z = float(special.ndtri(0.975))


class PersonTerm(NamedTuple):
    """What a cohort's participants add to the variance, and how many they effectively are."""

    variance: float = 0.0
    people: float = 0.0


@dataclass(frozen=True)
class Estimate:
    value: float
    se: float
    low: float
    high: float
    p_value: float = float("nan")


@dataclass(frozen=True)
class _Spread:
    variance: float
    freedom: float
    clusters: float


def _spread(values: Floats, clusters: Codes, people: Sequence[PersonTerm]) -> _Spread:
    """The cluster-robust variance of a mean (CR2), with Satterthwaite's degrees of freedom."""
    leverage = np.bincount(clusters) / len(values)
    residuals = np.bincount(clusters, values - values.mean()) / len(values)
    # One large scaffold among many small ones leaves far fewer effective clusters than there are scaffolds.
    effective = float(1 / (leverage @ leverage))
    if leverage.max() == 1:
        return _Spread(float("nan"), float("nan"), effective)
    parts = [(float(np.sum(residuals**2 / (1 - leverage))), effective), *people]
    variance = sum(part for part, _ in parts)
    noise = sum(part**2 / max(count - 1, 1) for part, count in parts)
    return _Spread(variance, variance**2 / noise if noise > 1e-60 else max(effective - 1, 1), effective)


def proportion(shares: Floats, clusters: Codes, attempts: int, people: PersonTerm) -> Estimate:
    """The mean of problems' shares, with Wilson's interval at the effective sample size.

    Unlike mean +- 2 SE, it stays within 0 and 1 and does not vanish when every answer is right.
    """
    mean, spread = float(shares.mean()), _spread(shares, clusters, [people])
    if np.isnan(spread.variance):
        return Estimate(mean, float("nan"), 0.0, 1.0)
    size = spread.clusters
    if 0 < mean < 1:
        size = min(mean * (1 - mean) / max(spread.variance, 1e-30), attempts)
        size *= (_Z / float(special.stdtrit(spread.freedom, 0.975))) ** 2
    low, high = proportion_confint(mean * size, size, method="wilson")
    return Estimate(mean, np.sqrt(spread.variance), 0.0 if mean == 0 else low, 1.0 if mean == 1 else high)


def paired_difference(differences: Floats, clusters: Codes, people: Sequence[PersonTerm] = ()) -> Estimate:
    """The mean of the differences on shared problems, with a t interval and a two-sided test."""
    mean, spread = float(differences.mean()), _spread(differences, clusters, people)
    if np.isnan(spread.variance):
        return Estimate(mean, float("nan"), -1.0, 1.0, 1.0)
    # Equal differences do not prove that there is no spread: one more problem could have gone the other way.
    se = max(np.sqrt(spread.variance), 1 / len(differences))
    reach = se * float(special.stdtrit(spread.freedom, 0.975))
    # No test can beat the chance that every cluster that differs leans the same way.
    differing = int(np.count_nonzero(np.abs(np.bincount(clusters, differences)) > 1e-12))
    p_value = max(2 * float(special.stdtr(spread.freedom, -abs(mean) / se)), 2.0 ** (1 - differing))
    return Estimate(mean, se, max(mean - reach, -1.0), min(mean + reach, 1.0), min(p_value, 1.0))
