"""Reading a whole peak list, with the conventions that span several signals."""

import re
from dataclasses import replace

from nmrbench.chem.peak_text.cleaning import clean
from nmrbench.chem.peak_text.descriptions import quote, whole_if_possible
from nmrbench.chem.peak_text.scanning import cut_ordinary_list, find_shifts
from nmrbench.chem.peak_text.sections import split_sections
from nmrbench.chem.peak_text.signals import (
    SHIFT_LIMITS,
    UNDESCRIBED,
    Signal,
    described,
    leading_pattern,
    read_signal,
)
from nmrbench.chem.peaks import Nucleus, Peak
from nmrbench.errors import InputError

MAX_TEXT_LENGTH = 20_000

_JOINED = re.compile(r" ?(?:and|&|/) ?")


def parse_peaks(text: str, nucleus: Nucleus) -> tuple[Peak, ...]:
    """The peaks of a "1H" or "13C" list written as in a journal, in the order given.

    The heading, assignments and any other measurements in the text are left out. Text that could hide a peak
    raises an InputError that quotes the place.
    """
    first, *others = parse_peak_lists(text, nucleus)
    if others:
        raise InputError(
            f"The text has {len(others) + 1} {nucleus} lists: "
            f"the second starts at {others[0][0].shift:g} ppm. Give one of them."
        )
    return first


def parse_peak_lists(text: str, nucleus: Nucleus) -> list[tuple[Peak, ...]]:
    """Each list of that nucleus, where a text may report several temperatures, solvents or isomers."""
    if nucleus not in SHIFT_LIMITS:
        raise InputError(f"The nucleus must be '1H' or '13C', not {nucleus!r}.")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"A {nucleus} list may have {MAX_TEXT_LENGTH:,} characters, not {len(text):,}.")
    if ordinary := cut_ordinary_list(text, nucleus):
        return [_read(*ordinary, nucleus)]
    sections = split_sections(clean(text), nucleus)
    lists = [peaks for section in sections if (peaks := _read(*find_shifts(section, nucleus), nucleus))]
    if not lists:
        raise InputError(f"There are no {nucleus} peaks in {quote(text)}.")
    return lists


def _read(shifts: list[str], gaps: list[str], nucleus: Nucleus) -> tuple[Peak, ...]:
    signals = [
        read_signal(shift, after, leading_pattern(before), nucleus)
        for shift, before, after in zip(shifts, gaps, gaps[1:], strict=False)
    ]
    if nucleus == "1H":
        _share_descriptions(signals, gaps)
    peaks = _with_bare_counts(signals, nucleus)
    if any(signal.twin for signal in signals):
        pairs = zip(peaks, signals, strict=True)
        peaks = [one for peak, signal in pairs for one in (peak, signal.twin) if one]
    return tuple(_without_dept_letters(peaks) if nucleus == "13C" else peaks)


def _share_descriptions(signals: list[Signal], gaps: list[str]) -> None:
    """Give the bare shifts of "1.21, 1.25 (2 s, 6H)" or "1.21 and 1.25 (3H each)" their part."""
    bare = 0
    for index, (_, description, _) in enumerate(signals):
        if description is UNDESCRIBED:
            bare += 1
            continue
        if bare:
            count = 2 if _JOINED.fullmatch(gaps[index]) else 1
            if description.signals > 1 or description.each:
                count = min(bare + 1, description.signals) if description.signals > 1 else bare + 1
            if description.protons and not description.each:
                description = description._replace(protons=whole_if_possible(description.protons / count))
            for place in range(index + 1 - count, index + 1):
                peak, _, twin = signals[place]
                signals[place] = Signal(described(peak.shift, peak.span, description), description, twin)
        bare = 0


def _with_bare_counts(signals: list[Signal], nucleus: Nucleus) -> list[Peak]:
    """Read "(t, 2)" as two atoms where such numbers repeat, as atoms' labels would not."""
    peaks = [signal.peak for signal in signals]
    numbers = [number for signal in signals if (number := signal.description.bare_number)]
    if len(set(numbers)) == len(numbers) or any(peak.protons or peak.carbons for peak in peaks):
        return peaks
    pairs = [(signal.peak, signal.description.bare_number) for signal in signals]
    if nucleus == "13C":
        return [replace(peak, carbons=number) for peak, number in pairs] if max(numbers) <= 6 else peaks
    # After "d" or "t" alone the number could be a coupling, but not after "s" or "m".
    if len(numbers) == len(peaks) and any(peak.multiplicity in ("s", "m") for peak in peaks):
        return [replace(peak, protons=number) for peak, number in pairs]
    return peaks


def _without_dept_letters(peaks: list[Peak]) -> list[Peak]:
    """Where most carbons have s, d, t or q and no coupling, the letters count attached protons.

    That is an assignment, and must not be taken for splitting by fluorine or phosphorus.
    """
    lettered = [peak for peak in peaks if peak.multiplicity in ("s", "d", "t", "q") and not peak.couplings]
    if len(lettered) < max(3, 0.6 * len(peaks)):
        return peaks
    return [
        peak if peak.couplings or peak.multiplicity == "m" else replace(peak, multiplicity=None)
        for peak in peaks
    ]
