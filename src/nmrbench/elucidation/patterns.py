"""Splitting patterns sorted into the classes that the score tells apart."""

import re
from collections.abc import Sequence
from functools import cache

import numpy as np

from nmrbench.chem import Peak
from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.model import WEIGHTS

PROTON_PATTERNS = (
    "unknown",
    "m",
    "s",
    "br s",
    "d",
    "d, weak",
    "d, under 6.2 Hz",
    "d, under 10.5 Hz",
    "d, large",
    "two weak",
    "one strong and one weak",
    "one strong and several weak",
    "t",
    "two strong",
    "two strong, one large",
    "two strong and some weak",
    "q",
    "three strong",
    "four strong",
    "five or more strong",
)
_NEIGHBOURS = {"sept": 6, "sext": 5, "p": 4, "q": 3, "t": 2, "d": 1}
_SPLITTING = re.compile("|".join(_NEIGHBOURS))
_WEAK_HZ, _LARGE_HZ = 3.4, 10.5

# Rows are a carbon's environments. Columns: unsplit, under 14 Hz, under 100 Hz, more, and no J given.
_CARBON_COSTS = np.array(
    [
        [0.0, 2.5, 4.0, 6.0, 3.0],
        [4.5, 4.0, 4.0, -2.0, -1.0],
        [2.5, 1.0, -1.5, 4.0, -1.0],
        [0.6, -1.0, 1.5, 5.0, -0.7],
        [0.5, -1.0, -1.0, -1.0, -1.0],
        [0.0, 0.0, 0.0, 0.0, 0.0],
        [0.0, 0.0, 0.0, 5.0, 0.0],
    ],
    np.float32,
)


def proton_pattern(peak: Peak) -> str:
    if peak.multiplicity == "s":
        return "br s" if peak.broad else "s"
    if peak.multiplicity is None:
        return "br s" if peak.broad else "unknown"
    if _SPLITTING.sub("", peak.multiplicity):
        return "m"
    splittings = [_NEIGHBOURS[name] for name in _SPLITTING.findall(peak.multiplicity)]
    # A splitting whose J is not given is taken to be an ordinary vicinal one.
    given = [*peak.couplings, *[7.0] * len(splittings)]
    couplings = [hertz for count, hertz in zip(splittings, given, strict=False) for _ in range(count)]
    strong = sum(hertz > _WEAK_HZ for hertz in couplings)
    weak, largest = len(couplings) - strong, max(couplings)
    if len(couplings) == 1:
        limits = (_WEAK_HZ, 6.2, _LARGE_HZ)
        return PROTON_PATTERNS[5 + sum(largest > limit for limit in limits)] if peak.couplings else "d"
    if strong == 0:
        return "two weak"
    if strong == 1:
        return "one strong and one weak" if weak == 1 else "one strong and several weak"
    if strong == 2 and weak:
        return "two strong and some weak"
    if strong == 2:
        return "two strong, one large" if largest > _LARGE_HZ else "t" if splittings == [2] else "two strong"
    if strong == 3:
        return "q" if splittings == [3] else "three strong"
    return "four strong" if strong == 4 else "five or more strong"


@cache
def proton_costs() -> Floats:
    costs: Floats = np.load(WEIGHTS / "patterns.npy")
    return costs


def proton_pattern_costs(peaks: Sequence[Peak]) -> Floats:
    """By environment and peak, from how often chemists report each pattern for each environment."""
    return proton_costs()[:, [PROTON_PATTERNS.index(proton_pattern(peak)) for peak in peaks]]


def reports_carbon_splitting(peaks: Sequence[Peak]) -> bool:
    """Letters with no J on most peaks count attached protons, as old papers do, and are no splitting."""
    split = sum(peak.multiplicity not in (None, "s") for peak in peaks)
    return any(peak.couplings for peak in peaks) or 0 < split < len(peaks) / 3


def carbon_pattern_costs(peaks: Sequence[Peak], informative: bool) -> Floats:
    def column(peak: Peak) -> int:
        if peak.couplings:
            return 1 + (max(peak.couplings) > 14) + (max(peak.couplings) > 100)
        return 0 if peak.multiplicity in (None, "s") else 4

    return _CARBON_COSTS[:, [column(peak) for peak in peaks]] * np.float32(informative)
