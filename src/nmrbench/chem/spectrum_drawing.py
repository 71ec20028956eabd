"""Pictures of spectra, drawn from their peak lists. The same input gives the same bytes.

Lines within a multiplet have their first-order spacing and ratios. Heights between multiplets are
compressed so that a small one shows beside a tall singlet; the integral steps carry the true areas.
"""

import math
import re
from collections.abc import Iterable, Sequence
from dataclasses import dataclass
from html import escape

import numpy as np
from numpy.typing import NDArray

from nmrbench.chem.peaks import Nucleus, Peak

_MEGAHERTZ = {"1H": 400.0, "13C": 100.6}
_USUAL_RANGE = {"1H": (0.0, 9.0), "13C": (0.0, 200.0)}
_MARGIN = {"1H": 0.4, "13C": 8.0}
_HALF_WIDTH_HZ = 0.55
_BROAD_HALF_WIDTH_HZ = 9.0
_UNREPORTED_COUPLING_HZ = (7.0, 2.0, 1.0)
_NEIGHBOURS = {
    "sext": 5, "sept": 6, "hept": 6, "quint": 4, "oct": 7, "non": 8, "s": 0, "d": 1, "t": 2, "q": 3, "p": 4,
}  # fmt: skip
_PATTERN = re.compile("|".join(_NEIGHBOURS))
_MAX_SPLITTINGS = 5

_HEIGHT = 230
_LEADERS_END = 70
_BASELINE = 200
_LEVEL_PITCH = 46
_UPRIGHT_PITCH = 12
# The trace's units for each pixel of `width`, so that it stays sharp when stretched.
_SUBPIXELS = 4

Curve = NDArray[np.float64]


@dataclass(frozen=True)
class _Signal:
    """One peak as lines, in ppm."""

    positions: Curve
    weights: Curve
    half_width: float
    smooth: bool
    """A multiplet whose lines were not reported is one hump, so that no fine structure is made up."""

    @property
    def low(self) -> float:
        return float(self.positions.min()) - self.half_width * (1.4 if self.smooth else 3)

    @property
    def high(self) -> float:
        return float(self.positions.max()) + self.half_width * (1.4 if self.smooth else 3)

    def samples(self) -> Curve:
        reach = np.linspace(0.2, 1.6, 8) if self.smooth else np.array([0.4, 1, 2, 3.5, 7, 20])
        return (self.positions[:, None] + np.concatenate([-reach, [0], reach]) * self.half_width).ravel()

    def at(self, shifts: Curve) -> Curve:
        """The intensity of a signal of unit area, up to a constant."""
        offsets = (shifts[:, None] - self.positions) / self.half_width
        shape = np.exp(-(offsets**4)) if self.smooth else 1 / (1 + offsets**2)
        return np.asarray((shape * self.weights).sum(axis=1) / self.half_width)


@dataclass(frozen=True)
class _Axis:
    low: float
    high: float
    width: int

    def share(self, shift: float) -> float:
        """How far from the left a shift lies, from 0 to 1."""
        return (self.high - shift) / (self.high - self.low)

    def percent(self, share: float) -> str:
        return f"{share * 100:.{1 if self.width <= 250 else 2 if self.width <= 2500 else 4}f}%"


def spectrum_svg(
    peaks: Sequence[Peak],
    nucleus: Nucleus,
    *,
    highlight: Iterable[int] = (),
    width: int = 360,
    relative_integrals: bool = False,
) -> str:
    """An SVG element, 230 px high, that stretches to its container while its text keeps its size.

    `width` is the narrowest that it will be shown, in pixels: labels, ticks and detail are laid out for
    that. Where the labels cannot fit, only highlighted peaks have one. Each peak is a
    `<g class="peak" data-nucleus data-peak="INDEX">` holding a tooltip and a `<rect class="band">`,
    which is transparent until it is in `highlight` or a page gives it a `fill`.
    """
    signals = [_signal(peak, nucleus) for peak in peaks]
    low, high = _USUAL_RANGE[nucleus]
    axis = _Axis(
        min([low, *(signal.low for signal in signals)]) - _MARGIN[nucleus],
        max([high, *(signal.high for signal in signals)]) + _MARGIN[nucleus],
        width,
    )
    curves = _trace(peaks, signals, axis) + (_integrals(peaks, signals, axis) if nucleus == "1H" else "")
    captions = [_caption(peak, nucleus, relative_integrals) for peak in peaks]
    return (
        f'<svg xmlns="http://www.w3.org/2000/svg" class="spectrum" role="img" '
        f'aria-label="{nucleus} NMR spectrum with {len(peaks)} signals" width="100%" height="{_HEIGHT}" '
        f'font-family="Helvetica,Arial,sans-serif" font-size="11" text-anchor="middle" fill="currentColor">'
        f"{_peak_groups(peaks, signals, captions, nucleus, set(highlight), axis)}{_ticks(axis)}"
        f'<svg viewBox="0 0 {width * _SUBPIXELS} {_HEIGHT}" preserveAspectRatio="none" fill="none" '
        f'stroke-linejoin="round" pointer-events="none">{curves}</svg></svg>'
    )


def _signal(peak: Peak, nucleus: Nucleus) -> _Signal:
    megahertz = _MEGAHERTZ[nucleus]
    multiplicity = peak.multiplicity or ("m" if peak.span and nucleus == "1H" else "s")
    patterns = _PATTERN.findall(multiplicity)
    if "".join(patterns) != multiplicity or len(patterns) > _MAX_SPLITTINGS:
        low, high = peak.span or (peak.shift - 0.025, peak.shift + 0.025)
        return _Signal(np.array([(low + high) / 2]), np.ones(1), max((high - low) / 2.4, 0.008), smooth=True)
    positions, weights = np.array([peak.shift]), np.ones(1)
    couplings = (*peak.couplings, *_UNREPORTED_COUPLING_HZ[len(peak.couplings) :])
    for pattern, coupling in zip(patterns, couplings, strict=False):
        count = _NEIGHBOURS[pattern]
        positions = np.add.outer(positions, (np.arange(count + 1) - count / 2) * coupling / megahertz).ravel()
        weights = np.outer(weights, [math.comb(count, k) / 2**count for k in range(count + 1)]).ravel()
    half_width = _BROAD_HALF_WIDTH_HZ if peak.broad and multiplicity == "s" else _HALF_WIDTH_HZ
    return _Signal(positions, weights, half_width / megahertz, smooth=False)


def _area(peak: Peak) -> float:
    return peak.protons or peak.integral or peak.carbons or 1


def _trace(peaks: Sequence[Peak], signals: Sequence[_Signal], axis: _Axis) -> str:
    shifts = np.unique(np.concatenate([[axis.low, axis.high], *(signal.samples() for signal in signals)]))
    shifts = shifts[(shifts >= axis.low) & (shifts <= axis.high)][::-1]
    total = np.zeros_like(shifts)
    for peak, signal in zip(peaks, signals, strict=True):
        curve = signal.at(shifts)
        total += curve * math.sqrt(abs(_area(peak)) / curve.max())
    xs = np.rint((axis.high - shifts) / (axis.high - axis.low) * axis.width * _SUBPIXELS).astype(int)
    ys = np.rint(_BASELINE - total / (total.max() or 1) * (_BASELINE - _LEADERS_END - 4)).astype(int)
    columns: dict[int, list[int]] = {}
    for x, y in zip(xs.tolist(), ys.tolist(), strict=True):
        columns.setdefault(x, []).append(y)
    # Of the points in one column, its ends and its extremes are all that can be seen.
    steps, last = [], (0, _BASELINE)
    for x, column in columns.items():
        for y in (column[0], min(column), max(column), column[-1]):
            if (x, y) != last:
                steps.append(f"{x - last[0]}{y - last[1]:+}".replace("+", ","))
                last = (x, y)
    return _curve("trace", f"M0,{_BASELINE}l{' '.join(steps)}", "#1f4e8c")


def _integrals(peaks: Sequence[Peak], signals: Sequence[_Signal], axis: _Axis) -> str:
    measured = [(peak, signal) for peak, signal in zip(peaks, signals, strict=True) if peak.protons]
    if not measured:
        return ""
    unit = 62 / max(_area(peak) for peak, _ in measured)
    steps = []
    for peak, signal in measured:
        left, right = (round(axis.share(end) * axis.width * _SUBPIXELS) for end in (signal.high, signal.low))
        run, rise, tail = right - left, round(_area(peak) * unit), 2 * _SUBPIXELS
        steps.append(
            f"M{left - tail},{_BASELINE - 56}h{tail}c{run * 2 // 3},0 {run // 3},{-rise} {run},{-rise}h{tail}"
        )
    return _curve("integrals", "".join(steps), "#c2570c")


def _curve(name: str, steps: str, colour: str) -> str:
    return f'<path class="{name}" d="{steps}" stroke="{colour}" vector-effect="non-scaling-stroke"/>'


def _ticks(axis: _Axis) -> str:
    least = (axis.high - axis.low) * 32 / axis.width * (1 if axis.width < 500 else 1.7)
    step = next(s for n in (1, 2, 5, 10) if (s := n * 10.0 ** math.floor(math.log10(least))) >= least)
    decimals = max(0, -math.floor(math.log10(step)))
    marks, numbers = [f'<line x2="100%" y1="{_BASELINE + 6}" y2="{_BASELINE + 6}"/>'], []
    for multiple in range(math.ceil(axis.low / step), math.floor(axis.high / step) + 1):
        share = axis.share(multiple * step)
        x = axis.percent(share)
        marks.append(f'<line x1="{x}" x2="{x}" y1="{_BASELINE + 6}" y2="{_BASELINE + 11}"/>')
        if 10 < share * axis.width < axis.width - 6:
            numbers.append(f'<text x="{x}" y="{_BASELINE + 23}">{multiple * step:.{decimals}f}</text>')
    return (
        f'<g class="axis"><g stroke="#8a93a0">{"".join(marks)}</g>{"".join(numbers)}'
        f'<text x="100%" y="{_BASELINE - 5}" text-anchor="end" opacity=".65">ppm</text></g>'
    )


def _caption(peak: Peak, nucleus: Nucleus, relative_integrals: bool) -> tuple[str, str]:
    """A peak's shift, and the rest of its label."""
    if nucleus == "13C":
        return f"{peak.shift:.1f}", "" if peak.multiplicity in (None, "s") else f"{peak.multiplicity}"
    area = f"{round(peak.protons, 1):g}{'' if relative_integrals else 'H'}" if peak.protons else ""
    return f"{peak.shift:.2f}", " ".join(filter(None, [peak.multiplicity, area]))


def _peak_groups(
    peaks: Sequence[Peak],
    signals: Sequence[_Signal],
    captions: Sequence[tuple[str, str]],
    nucleus: Nucleus,
    highlight: set[int],
    axis: _Axis,
) -> str:
    labelled = sorted(range(len(peaks)), key=lambda index: -peaks[index].shift)
    if len(labelled) * _UPRIGHT_PITCH > axis.width:
        labelled = [index for index in labelled if index in highlight]
    level_pitch = _LEVEL_PITCH if nucleus == "1H" else 38
    level = len(labelled) * level_pitch <= axis.width * 0.6
    wanted = [axis.share(peaks[index].shift) for index in labelled]
    pitch = (level_pitch if level else _UPRIGHT_PITCH) / axis.width
    places = dict(zip(labelled, _spread(wanted, pitch), strict=True))
    groups = []
    for index, (peak, signal) in enumerate(zip(peaks, signals, strict=True)):
        shift, rest = map(escape, captions[index])
        left, right = axis.share(signal.high) - 2 / axis.width, axis.share(signal.low) + 2 / axis.width
        marked = index in highlight
        group = (
            f'<g class="peak{" highlight" * marked}" data-nucleus="{nucleus}" data-peak="{index}">'
            f"<title>{f'{shift} ppm {rest}'.strip()}</title>"
            f'<rect class="band" x="{axis.percent(left)}" width="{axis.percent(right - left)}" '
            f'y="{_LEADERS_END}" height="{_BASELINE + 6 - _LEADERS_END}" '
            f'fill="{"#ffd985" if marked else "transparent"}"/>'
        )
        if index in places:
            x = axis.percent(places[index])
            group += _label(x, axis.percent(axis.share(peak.shift)), shift, rest, level=level, bold=marked)
        groups.append(f"{group}</g>")
    return "".join(groups)


def _label(x: str, peak_x: str, shift: str, rest: str, *, level: bool, bold: bool) -> str:
    foot = _LEADERS_END - 16
    weight = ' font-weight="bold"' if bold else ""
    leader = f'<line x1="{x}" x2="{peak_x}" y1="{foot + 3}" y2="{_LEADERS_END}" stroke="#aab2bd"/>'
    if level:
        lines = [shift, rest] if rest else [shift]
        return leader + "".join(
            f'<text x="{x}" y="{foot - 2 - 13 * row}"{weight}>{line}</text>'
            for row, line in enumerate(reversed(lines))
        )
    last = rest.rpartition(" ")[2]
    return (
        f'{leader}<svg x="{x}" y="{foot}" overflow="visible">'
        f'<text y="4" transform="rotate(-90)" text-anchor="start"{weight}>{shift} {last}</text></svg>'
    )


def _spread(wanted: Sequence[float], pitch: float) -> list[float]:
    """The nearest places to the ascending `wanted` that lie `pitch` apart between 0 and 1."""
    runs: list[tuple[float, int]] = []
    for place in wanted:
        total, count = place, 1
        while runs and _start(*runs[-1], pitch) + runs[-1][1] * pitch > _start(total, count, pitch):
            earlier_total, earlier_count = runs.pop()
            total, count = total + earlier_total, count + earlier_count
        runs.append((total, count))
    return [_start(total, count, pitch) + step * pitch for total, count in runs for step in range(count)]


def _start(total: float, count: int, pitch: float) -> float:
    """Where a run of touching labels begins, if it is centred on their peaks and kept in the picture."""
    return min(max(total / count - (count - 1) * pitch / 2, pitch / 2), 1 - (count - 0.5) * pitch)
