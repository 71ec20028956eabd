"""Writing peaks in journal style."""

from collections.abc import Iterable
from functools import lru_cache

from nmrbench.chem.peaks import Nucleus, Peak


def format_peaks(peaks: Iterable[Peak], nucleus: Nucleus, *, relative: bool = False) -> str:
    """A list such as "4.12 (q, J = 7.1 Hz, 2H), 2.05 (s, 3H)", with no heading.

    With `relative`, integrals are written as areas, so that ratios are not taken for proton counts.

    `parse_peaks` reads it back to the same peaks, except for what journals do not print: a measured
    `integral`, the limits between which it was taken, and a centre that is not the middle of its range.
    """
    return ", ".join(_format_peak(peak, 2 if nucleus == "1H" else 1, relative) for peak in peaks)


@lru_cache(2**16)
def _format_peak(peak: Peak, decimals: int, relative: bool) -> str:
    position = _number(peak.shift, decimals)
    if peak.span and peak.span[0] != peak.span[1] and (peak.integral is None or peak.multiplicity == "m"):
        low, high = (_number(end, decimals) for end in peak.span)
        position = f"{high} to {low}" if peak.span[0] < 0 else f"{high}–{low}"
    details = [" ".join(filter(None, ["br" if peak.broad else None, peak.multiplicity]))]
    if peak.couplings:
        details.append(f"J = {', '.join(_number(coupling, 1) for coupling in peak.couplings)} Hz")
    if peak.protons is not None:
        protons = _number(peak.protons, 0)
        details.append(f"rel. area {protons}" if relative else f"{protons}H")
    if peak.carbons is not None:
        details.append(f"{peak.carbons}C")
    described = ", ".join(filter(None, details))
    return f"{position} ({described})" if described else position


def _number(value: float, decimals: int) -> str:
    """With at least that many decimals, and up to four where the value has them."""
    whole, _, fraction = f"{value + 0.0:.4f}".partition(".")
    return f"{whole}.{fraction.rstrip('0').ljust(decimals, '0')}".rstrip(".")
