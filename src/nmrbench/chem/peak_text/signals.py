"""One signal: its shift or range, with the text that follows it."""

import re
from functools import lru_cache
from typing import NamedTuple

from nmrbench.chem.peak_text.cleaning import BRACKET
from nmrbench.chem.peak_text.descriptions import Description, UnreadableError, describe
from nmrbench.chem.peak_text.multiplicities import read_multiplicity
from nmrbench.chem.peak_text.scanning import COUPLING
from nmrbench.chem.peaks import Nucleus, Peak

SHIFT_LIMITS = {"1H": (-40, 25), "13C": (-300, 400)}
UNDESCRIBED = Description()

_ENDS = re.compile(r"(-?) ?([\d.,]+)(?:(?: ?ppm)?( ?(?:-|~|to) ?)(-?) ?([\d.,]+))?")
_BRACKET = re.compile(BRACKET)
_TWIN = re.compile(r"(?:(?:minor|major|rot)[a-z .]{0,16}:? )?(-?\d+\.\d+)")
_OPEN_COUPLING = re.compile(rf"(?:{COUPLING}(?<!Hz),|^,? [dtq]{{1,4}}) $")
_FILLER = re.compile(r"^ ?(?:ppm|p\.p\.m\.)|\*")
_GLUED = re.compile(r"(?!ppm|and|to|major|minor|br|[a-fmqst]+\b)\w")
_SENTENCE = re.compile(r"[a-z]{2} [a-z]+ [a-z]{2}")
_IN_PLACE_OF_SHIFT = re.compile(
    r"(?:^|[)\]])[,;] ?(?!ppm|and|respectively|m..or|over|each|arom|also|then)([a-z]{3,}|[?#x.]*[?#x])[,;] ?$"
)
_LEADING_PATTERN = re.compile(r"(?:;|[)\]],) ?([a-z]{1,5}) $")


class Signal(NamedTuple):
    peak: Peak
    description: Description
    twin: Peak | None
    """The same atom in a second form, as in "52.1 (52.4)"."""


def leading_pattern(gap: str) -> str:
    """The next signal's multiplicity, in the style "dd 7.26 (1H); s 3.10 (3H)"."""
    match = _LEADING_PATTERN.search(gap[-10:]) if gap[-2:-1].islower() else None
    return match[1] if match and read_multiplicity(match[1]) else ""


@lru_cache(2**17)
def read_signal(shift: str, after: str, pattern: str, nucleus: Nucleus) -> Signal:
    try:
        ends = _read_ends(shift, nucleus)
        description, twin = _describe_gap(after, pattern, nucleus)
        if twin is not None and abs(twin - ends[0]) > (1 if nucleus == "1H" else 10):
            raise UnreadableError("the number in the bracket is neither a coupling nor an integral")
    except UnreadableError as error:
        raise error.at(shift + after, nucleus) from None
    low, high = min(ends), max(ends)
    peak = described(round((low + high) / 2, 6), (low, high) if low < high else None, description)
    return Signal(peak, description, None if twin is None else Peak(twin))


def described(shift: float, span: tuple[float, float] | None, description: Description) -> Peak:
    protons, carbons, multiplicity, couplings, broad = description[:5]
    return Peak(shift, protons, multiplicity, couplings, span, broad, None, carbons)


def _read_ends(shift: str, nucleus: Nucleus) -> list[float]:
    match = _ENDS.fullmatch(shift.replace(",", "."))
    assert match
    ends = [float(match[1] + match[2]), *([float(match[4] + match[5])] if match[3] else [])]
    low, high = SHIFT_LIMITS[nucleus]
    if min(ends) < low or max(ends) > high:
        raise UnreadableError(f"{nucleus} shifts lie between {low} and {high} ppm")
    if nucleus == "13C" and match[3] == " -" and ends[1] < 20 and abs(ends[0] - ends[1]) > 5:
        raise UnreadableError("this may be a range or a negative shift. Put a comma before a minus sign")
    return ends


@lru_cache(2**16)
def _describe_gap(gap: str, pattern: str, nucleus: Nucleus) -> tuple[Description, float | None]:
    if _GLUED.match(gap):
        raise UnreadableError("it is not a number")
    if not gap.endswith("), ") and _OPEN_COUPLING.search(gap):
        raise UnreadableError("the next number may be a coupling or a shift. End the couplings with Hz")
    if (word := _IN_PLACE_OF_SHIFT.search(gap)) and not read_multiplicity(word[1]):
        raise UnreadableError(f"{word[1]!r} is not a shift")
    if leading_pattern(gap):
        gap = gap.rstrip().rpartition(" ")[0]
    gap = _FILLER.sub("", gap)
    outside = [re.sub(r"[)\]}]", ",", text) for text in _BRACKET.split(gap)]
    inside = [_inside(bracket) for bracket in _BRACKET.findall(gap)]
    twin = None
    if inside and not outside[0].strip() and (match := _TWIN.fullmatch(inside[0])):
        twin = float(match[1])
        del inside[0], outside[0]
    if len(inside) > 1:
        _check_one_signal(inside, outside, nucleus)
    description = describe(", ".join([pattern, outside[0], *inside, *outside[1:]]).strip(", "), nucleus)
    return UNDESCRIBED if description == UNDESCRIBED else description, twin


def _inside(bracket: str) -> str:
    return _inside(bracket[1:-1]) if _BRACKET.fullmatch(bracket) else bracket


def _check_one_signal(inside: list[str], outside: list[str], nucleus: Nucleus) -> None:
    """Refuse "7.26 (d, 2H), (s, 3H)", where a shift has been lost."""
    brackets = [
        describe(text, nucleus)
        for text, before in zip(inside, outside, strict=False)
        if not _TWIN.fullmatch(text) and not _SENTENCE.search(text) and "observed" not in before
    ]
    if sum(bool(one.multiplicity) for one in brackets) > 1 or sum(bool(one.protons) for one in brackets) > 1:
        raise UnreadableError("the second bracket follows no shift")
