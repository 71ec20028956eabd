"""A formula and its peaks, turned into the arrays that the kernels score against."""

from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

import numpy as np

from nmrbench.chem import Nucleus, Peak, parse_peaks
from nmrbench.chem.peak_text import find_solvent, solvent_of
from nmrbench.elucidation import model, patterns
from nmrbench.elucidation.graphs import element_code
from nmrbench.elucidation.integrals import proton_counts
from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.kernels.matching import Spectrum
from nmrbench.elucidation.kernels.scoring import H, Target
from nmrbench.errors import InputError

Peaks = str | Sequence[Peak] | None

MAX_PEAKS = 300
# Weights of the kernels' terms in the search, near those that calibration gives the ranking.
_CARBON_WEIGHTS, _PROTON_WEIGHTS = (1, 1, 1, 0.6, 1), (0.9, 0.9, 0.5, 1.3, 0.5)
_PRIOR_WEIGHTS = (0.35, 0.8, 1.25, 0.6, 1.05)
# Heteroatoms explain no peak, so without a credit every piece would leave them for last.
_HETEROATOM_CREDIT, _UNMET_WANT = 3.5, 30
SEARCH_WEIGHTS = np.array(
    [*_CARBON_WEIGHTS, *_PROTON_WEIGHTS, *_PRIOR_WEIGHTS, -_HETEROATOM_CREDIT, _UNMET_WANT], np.float32
)
_CARBON_GAIN, _PROTON_GAIN = 2.2, 1.6
_CARBON_FLOOR, _CARBON_SPREAD, _PROTON_FLOOR, _PROTON_SPREAD = 0.3, 1.05, 0.07, 1.2

# Where common solvents, water, grease and TMS give peaks, which may stay unexplained.
_STRAY_CARBONS = ((76.5, 77.7), (38.8, 40.5), (48.3, 49.7), (29.6, 29.9), (-0.1, 1.2))
_STRAY_SINGLETS = ((1.5, 1.75), (7.25, 7.28), (2.49, 2.52), (3.28, 3.4), (4.7, 4.9), (-0.01, 0.08))


@dataclass(frozen=True)
class Spectra:
    h: tuple[Peak, ...]
    c: tuple[Peak, ...]
    relative_integrals: bool = False
    solvent: str | None = None

    @classmethod
    def read(cls, h: Peaks, c: Peaks, relative_integrals: bool, solvent: str | None) -> "Spectra":
        named = find_solvent(solvent) if solvent else solvent_of(h, c)
        spectra = cls(_read_peaks(h, "1H"), _read_peaks(c, "13C"), relative_integrals, named)
        if not spectra.h and not spectra.c:
            raise InputError("Give the peaks of a 1H spectrum, a 13C spectrum or both.")
        return spectra


def _read_peaks(given: Peaks, nucleus: Nucleus) -> tuple[Peak, ...]:
    peaks = tuple(parse_peaks(given, nucleus) if isinstance(given, str) and given else given or ())
    if len(peaks) > MAX_PEAKS:
        raise InputError(
            f"The {nucleus} list has {len(peaks)} peaks, and the engine takes up to {MAX_PEAKS}."
        )
    return peaks


def make_target(
    spectra: Spectra, formula: Counter[str], network: str, protons: Sequence[int | None] | None = None
) -> Target:
    """`protons` overrides the reading of the integrals that the formula suggests."""
    counts = np.zeros(H + 1, np.int64)
    for symbol, count in formula.items():
        counts[H if symbol == "H" else element_code(symbol)] = count
    if protons is None:
        protons = proton_counts(spectra.h, formula, spectra.relative_integrals)
    return Target(
        carbons=_carbon_spectrum(spectra.c, can_split=formula["F"] + formula["P"] > 0),
        protons=_proton_spectrum(spectra.h, protons, formula["H"]),
        formula=counts,
        exact=True,
        seems_chiral=_seems_chiral(spectra.h, protons),
        network=model.network(network, spectra.solvent),
        counts=model.environment_counts(),
        weights=SEARCH_WEIGHTS,
    )


def _seems_chiral(peaks: Sequence[Peak], protons: Sequence[int | None]) -> bool:
    """Several split aliphatic signals of one proton each are the mark of diastereotopic pairs."""
    singles = [peak for peak, count in zip(peaks, protons, strict=True) if count == 1]
    return sum(peak.shift < 5 and peak.multiplicity != "s" for peak in singles) >= 3


def may_be_stray(peak: Peak, nucleus: Nucleus) -> bool:
    if nucleus == "1H" and peak.multiplicity not in ("s", None):
        return False
    return any(
        low <= peak.shift <= high for low, high in (_STRAY_SINGLETS if nucleus == "1H" else _STRAY_CARBONS)
    )


def _padded(values: Sequence[float] | np.ndarray) -> Floats:
    return np.array([*values, 0], np.float32)


def _carbon_spectrum(peaks: Sequence[Peak], can_split: bool) -> Spectrum:
    reported = patterns.reports_carbon_splitting(peaks)
    shifts = _padded([peak.shift for peak in peaks])
    return Spectrum(
        low=shifts,
        high=shifts,
        capacity=np.array([1] * len(peaks) + [10_000]),
        weight=_padded([1] * len(peaks)),
        gain=_padded([_CARBON_GAIN] * len(peaks)),
        extra=_padded([1.0 if may_be_stray(peak, "13C") else 6.0 for peak in peaks]),
        resolved=np.ones(len(peaks) + 1, np.int64),
        patterns=_padded_columns(patterns.carbon_pattern_costs(peaks, can_split and reported)),
        floor=_CARBON_FLOOR,
        spread=_CARBON_SPREAD,
        typical_scale=1.0,
        lines_listed=can_split and not reported,
    )


def _proton_spectrum(peaks: Sequence[Peak], protons: Sequence[int | None], total: int) -> Spectrum:
    unclaimed = max(total - sum(1 if count is None else count for count in protons), 0)
    capacity = np.array([1 + unclaimed if count is None else max(count, 1) for count in protons], np.int64)
    kinds = [patterns.proton_pattern(peak) for peak in peaks]
    resolved = np.array([kind not in ("m", "unknown") for kind in kinds], np.int64)
    # A resolved peak is one observation however many protons it holds. A multiplet says a little of each.
    weight = np.where(resolved, capacity**-0.8, capacity**-0.45)
    extra = [
        0.3 if not count else 0.7 if may_be_stray(peak, "1H") else 1.5 if kind == "br s" else 2.5
        for peak, count, kind in zip(peaks, protons, kinds, strict=True)
    ]
    # The ends of a multiplet are its outer lines, which lie beyond the shifts of the protons in it.
    spans = [
        peak.span if peak.span and kind == "m" else (peak.shift,) * 2
        for peak, kind in zip(peaks, kinds, strict=True)
    ]
    margins = [min(0.04, (high - low) / 2) for low, high in spans]
    return Spectrum(
        low=_padded([low + margin for (low, _), margin in zip(spans, margins, strict=True)]),
        high=_padded([high - margin for (_, high), margin in zip(spans, margins, strict=True)]),
        capacity=np.append(capacity, 10_000),
        weight=_padded(weight),
        gain=_padded(_PROTON_GAIN * weight),
        extra=_padded(extra),
        resolved=np.append(resolved, 0),
        patterns=_padded_columns(patterns.proton_pattern_costs(peaks)),
        floor=_PROTON_FLOOR,
        spread=_PROTON_SPREAD,
        typical_scale=0.1,
        lines_listed=False,
    )


def _padded_columns(costs: Floats) -> Floats:
    return np.ascontiguousarray(np.pad(costs, ((0, 0), (0, 1))))
