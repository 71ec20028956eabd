"""Checks of spectra against their key, by rules that know no particular problem."""

from bisect import bisect_left, bisect_right
from collections.abc import Iterator, Sequence
from enum import StrEnum
from itertools import chain
from typing import NamedTuple

from nmrbench.chem import Peak, to_mol
from nmrbench.parallel import map_in_processes
from nmrbench.problems.keys import CARBON_GROUPS, PROTON_GROUPS, Key, describe_key
from nmrbench.problems.model import Problem

# Some overlap is ordinary in a large molecule.
MIN_CARBON_SHARE = 0.9
_PROTON_RANGE = (-5, 20)
# Iodine can shield an aromatic carbon almost this far.
_LOWEST_AROMATIC = 68
_BATCH = 2000


class Flag(StrEnum):
    """What can be wrong with a problem."""

    MULTIPLE_COMPONENTS = "multiple_components"
    NO_1H = "no_1h"
    NO_13C = "no_13c"
    MISSING_13C_PEAKS = "missing_13c_peaks"
    EXTRA_13C_PEAKS = "extra_13c_peaks"
    MISSING_13C_GROUP = "missing_13c_group"
    IMPLAUSIBLE_13C_SHIFT = "implausible_13c_shift"
    NO_INTEGRALS = "no_integrals"
    WRONG_INTEGRALS = "wrong_integrals"
    MISSING_1H_GROUP = "missing_1h_group"
    IMPLAUSIBLE_1H_SHIFT = "implausible_1h_shift"


class Finding(NamedTuple):
    flag: Flag
    detail: str


def audit(problem: Problem) -> list[Finding]:
    """The reason for each of a problem's flags."""
    return audit_each([problem])[0]


def audit_each(problems: Sequence[Problem]) -> list[list[Finding]]:
    """`audit` for many, on all cores."""
    smiles = [problem.smiles for problem in problems]
    batches = [smiles[start : start + _BATCH] for start in range(0, len(smiles), _BATCH)]
    keys = chain.from_iterable(map_in_processes(_describe, batches))
    return [list(find_faults(key, each.h, each.c)) for key, each in zip(keys, problems, strict=True)]


def _describe(structures: list[str]) -> list[Key]:
    return [describe_key(to_mol(smiles)) for smiles in structures]


def find_faults(key: Key, h: Sequence[Peak], c: Sequence[Peak]) -> Iterator[Finding]:
    if key.components > 1:
        yield Finding(Flag.MULTIPLE_COMPONENTS, f"the key has {key.components} components")
    if h:
        yield from _integral_faults(key, h)
        yield from _proton_shift_faults(key, h)
    else:
        yield Finding(Flag.NO_1H, "there is no 1H list")
    if c:
        yield from _carbon_count_faults(key, c)
        yield from _carbon_shift_faults(key, c)
    else:
        yield Finding(Flag.NO_13C, "there is no 13C list")


def _integral_faults(key: Key, peaks: Sequence[Peak]) -> Iterator[Finding]:
    reported = sum(peak.protons or 0 for peak in peaks)
    if not reported:
        yield Finding(Flag.NO_INTEGRALS, "the 1H list has no integrals")
        return
    protons = key.protons
    # Integrals may be ratios, but only as far as symmetry divides them.
    factors = (factor for factor in range(1, key.proton_divisor + 1) if key.proton_divisor % factor == 0)
    if not any(key.carbon_protons - 0.5 < reported * factor < protons + 0.5 for factor in factors):
        expected = f"{key.carbon_protons} to {protons}" if protons > key.carbon_protons else f"{protons}"
        yield Finding(Flag.WRONG_INTEGRALS, f"the integrals add up to {reported:g} H, not {expected}")


def _proton_shift_faults(key: Key, peaks: Sequence[Peak]) -> Iterator[Finding]:
    spans = [peak.span or (peak.shift, peak.shift) for peak in peaks]
    for group in (PROTON_GROUPS[index] for index in key.proton_groups):
        if not any(high >= group.low and low <= group.high for low, high in spans):
            yield Finding(Flag.MISSING_1H_GROUP, f"no peak for {group.description}")
    for low, high in spans:
        if low < _PROTON_RANGE[0] or high > _PROTON_RANGE[1]:
            yield Finding(Flag.IMPLAUSIBLE_1H_SHIFT, f"a peak at {(low + high) / 2:g} ppm")


def _carbon_count_faults(key: Key, peaks: Sequence[Peak]) -> Iterator[Finding]:
    if len(peaks) < MIN_CARBON_SHARE * key.distinct_carbons:
        # "2C" can mean equivalent carbons or overlapping ones. It counts only if the total is right.
        if sum(peak.carbons or 1 for peak in peaks) < MIN_CARBON_SHARE * key.carbons:
            detail = f"{len(peaks)} of {key.distinct_carbons} distinct carbons have a peak"
            yield Finding(Flag.MISSING_13C_PEAKS, detail)
    # Slow rotation and stereocentres part carbons that the graph calls equal, so the bound is every carbon.
    elif len(peaks) > key.carbons * (2 if key.splits_carbons else 1):
        yield Finding(Flag.EXTRA_13C_PEAKS, f"{len(peaks)} peaks for {key.carbons} carbons")


def _carbon_shift_faults(key: Key, peaks: Sequence[Peak]) -> Iterator[Finding]:
    shifts = sorted(peak.shift for peak in peaks)
    places = set(range(len(shifts)))
    for description, _, low, high in (CARBON_GROUPS[index] for index in key.carbon_groups):
        inside = range(bisect_left(shifts, low), bisect_right(shifts, high))
        if not inside:
            yield Finding(Flag.MISSING_13C_GROUP, f"no peak for {description}")
        places.difference_update(inside)
    unexplained = [shifts[place] for place in sorted(places, reverse=True)]
    if unexplained:
        listed = ", ".join(f"{shift:g}" for shift in unexplained)
        yield Finding(Flag.IMPLAUSIBLE_13C_SHIFT, f"no carbon of the key lies at {listed} ppm")
    upfield = bisect_left(shifts, _LOWEST_AROMATIC)
    others = key.carbons - key.aromatic_carbons
    if len(shifts) <= key.carbons and upfield > others * (2 if key.splits_carbons else 1) and not unexplained:
        detail = f"{upfield} peaks lie below {_LOWEST_AROMATIC} ppm, but only {others} of its carbons can"
        yield Finding(Flag.IMPLAUSIBLE_13C_SHIFT, detail)
