"""From a nucleus's couplings to the pattern that a chemist would report, and from overlap to one peak."""

from collections.abc import Iterable, Sequence
from dataclasses import replace
from statistics import fmean

from nmrbench.chem import Peak

FIELD_MHZ = 400

_NAMES = {1: "d", 2: "t", 3: "q", 4: "p", 5: "sext", 6: "sept"}
_RESOLUTION_HZ = 0.8
_LINE_WIDTH_HZ = 3.0


def first_order(couplings: Iterable[float]) -> tuple[str, tuple[float, ...]]:
    """The multiplicity and its constants, given one coupling for each partner. Near ones look alike."""
    groups: list[list[float]] = []
    for hertz in sorted(couplings, reverse=True):
        if groups and groups[-1][0] - hertz < _RESOLUTION_HZ:
            groups[-1].append(hertz)
        else:
            groups.append([hertz])
    sizes = [len(group) for group in groups]
    if (
        max(sizes, default=0) > (6 if len(sizes) == 1 else 3)
        or len(sizes) > 3
        or (len(sizes) == 3 and sum(sizes) > 4)
    ):
        return "m", ()
    return "".join(_NAMES[size] for size in sizes) or "s", tuple(round(fmean(group), 1) for group in groups)


def proton_peak(
    shift: float, protons: int, couplings: Sequence[float], *, tangled: bool, broad: bool
) -> Peak:
    """With its span, which `merge_overlaps` needs. A `tangled` signal is not first order."""
    multiplicity, constants = ("m", ()) if tangled else first_order(couplings)
    half_width = (sum(couplings) + _LINE_WIDTH_HZ) / FIELD_MHZ / 2
    return Peak(shift, protons, multiplicity, constants, (shift - half_width, shift + half_width), broad)


def merge_overlaps(peaks: Iterable[Peak]) -> tuple[Peak, ...]:
    """As printed, from high shift to low: a range for a multiplet, and a centre for anything else."""
    merged: list[Peak] = []
    for peak in sorted(peaks, key=lambda peak: -_span(peak)[1]):
        if merged and _span(peak)[1] > _span(merged[-1])[0]:
            merged.append(_joined(merged.pop(), peak))
        else:
            merged.append(peak)
    return tuple(map(_rounded, merged))


def _joined(upper: Peak, lower: Peak) -> Peak:
    span = (min(_span(upper)[0], _span(lower)[0]), _span(upper)[1])
    singlet = upper.multiplicity == lower.multiplicity == "s"
    return Peak(fmean(span), (upper.protons or 0) + (lower.protons or 0), "s" if singlet else "m", (), span)


def _rounded(peak: Peak) -> Peak:
    if peak.multiplicity != "m":
        return replace(peak, shift=round(peak.shift, 2), span=None)
    low, high = (round(end, 2) for end in _span(peak))
    return replace(peak, shift=round((low + high) / 2, 3), span=(low, high))


def _span(peak: Peak) -> tuple[float, float]:
    return peak.span or (peak.shift, peak.shift)
