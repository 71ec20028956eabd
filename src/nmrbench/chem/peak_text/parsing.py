"""Reading a peak list. Every number is a shift, a part of a description or label, or an error."""

import re
from dataclasses import replace
from functools import lru_cache
from typing import NamedTuple

from nmrbench.chem.peak_text.cleaning import BRACKET, CONDITIONS, clean
from nmrbench.chem.peak_text.descriptions import Description, UnreadableError, describe, whole_if_possible
from nmrbench.chem.peak_text.multiplicities import read_multiplicity
from nmrbench.chem.peak_text.sections import split_sections
from nmrbench.chem.peaks import Nucleus, Peak
from nmrbench.errors import InputError

MAX_TEXT_LENGTH = 50_000
SHIFT_LIMITS = {"1H": (-40, 25), "13C": (-300, 400)}

_USUAL_LIMITS = {"1H": 17, "13C": 230}

_NUMBER = r"(?:\d++(?:\.\d++|(?<![\d,]\d\d\d\d)(?<!,\d)(?<!,\d\d)(?<!,\d\d\d),\d{1,3}+(?![.,]\d))?+)"
_PLAIN = r"\d++(?:\.\d++)?+"
_UNIT = r"(?i:[MG]?Hz)|° ?C|o ?C\b|K\b|%|[mμ]?(?:g|L|mol|M)\b(?<![\d ]M)|mM\b|h\b|min\b|eV|nm\b|equiv"
_HERTZ_RUN = rf"{_PLAIN}(?:(?:,| and|,? &|/)? ?{_PLAIN}){{0,6}} ?Hz"
_COUPLING = rf"(?:\d ?)?J(?:[^=;.]{{0,12}}=|[A-Z-]{{0,4}}) ?(?:{_HERTZ_RUN}|{_PLAIN})"
_LABEL_END = r"(?:['\"]|-?\d++(?![.]\d)|(?<=['\d])[^\W\d]++)*+"
_NOT_A_SHIFT = "|".join(
    [
        r"[ ,;]++",
        BRACKET,
        _COUPLING,
        rf"[dtqp]{{1,5}},? {_HERTZ_RUN}",
        rf"{_PLAIN}(?:-{_PLAIN})? ?(?:{_UNIT})",
        rf"{_PLAIN} ?H\b",
        r"δ[HC]?|ppm|and",
        rf"(?:[^\W\d]++|\d++(?:,\d++)*+(?=['\"]|-?(?!ppm|to)[^\W\d])-?){_LABEL_END}",
        r"-(?! ?\d)|(?<=[^\W\dδ])(?<!ppm)(?<!and)-|[^\d(\[{.-]",
        r"\.(?!\d++(?!\.\d))",
    ]
)
_TOKEN = re.compile(
    rf"((?:(?!\d+\.\d+[, ] ?(?:\d|\())(?:{_NOT_A_SHIFT}))*+)"
    rf"((?:- ?)?{_NUMBER}(?:(?: ?ppm)? ?(?:-|~|to) ?(?:- ?)?{_NUMBER})?|.|$)"
)
_SHIFT = re.compile(rf"(- ?)?({_NUMBER})(?:(?: ?ppm)?( ?(?:-|~|to) ?)(- ?)?({_NUMBER}))?")
_BRACKET = re.compile(BRACKET)
_BARE_COUPLING = re.compile(rf"{_COUPLING}(?<!Hz), ?$")
_SEPARATOR = re.compile(r"[ ,;:.*/&=]*(?:(?:ppm|and|δ)[ ,;:.=]*)*")
_FILLER = re.compile(r"^ ?(?:ppm|p\.p\.m\.)|\*")
_GLUED = re.compile(r"(?!ppm|and|to|major|minor|br|[a-fmqst]+\b)\w|\.\d")
_LEADING_PATTERN = re.compile(r"(?:;|[)\]],) ?([a-z]{1,5}) $")
_DECIMAL = re.compile(r"-?\d+\.\d+")
# Text from a scanned page has 8 for δ. It shows where the first shift could not be a shift with it.
_SCANNED_DELTA = {
    "1H": re.compile(r"^([^.]*?[):] ?)8[. ]?(?=\d\d?\.\d+[ (-])"),
    "13C": re.compile(r"^([^.]*?[):] ?)8(?:[. ](?=\d+\.\d+,)|(?=\d{3}\.\d))"),
}
_JOINED = re.compile(r" ?(?:and|&|/) ?")


class _Signal(NamedTuple):
    peaks: tuple[Peak, ...]
    description: Description


_NOTHING = Description()


def parse_peaks(text: str, nucleus: Nucleus) -> tuple[Peak, ...]:
    """The peaks of a "1H" or "13C" list written as in a journal, in the order given.

    The heading, assignments and any other measurements in the text are left out. Text that could hide a peak
    raises an InputError that quotes the place.
    """
    first, *others = parse_peak_lists(text, nucleus)
    if others:
        raise InputError(
            f"The text has {len(others) + 1} {nucleus} lists: the second starts at {others[0][0].shift:g} ppm. "
            "Give one of them."
        )
    return first


def parse_peak_lists(text: str, nucleus: Nucleus) -> list[tuple[Peak, ...]]:
    """Each list of that nucleus, where a text may report several temperatures, solvents or isomers."""
    if nucleus not in SHIFT_LIMITS:
        raise InputError(f"The nucleus must be '1H' or '13C', not {nucleus!r}.")
    if len(text) > MAX_TEXT_LENGTH:
        raise InputError(f"A {nucleus} list may have {MAX_TEXT_LENGTH:,} characters, not {len(text):,}.")
    plain = clean(text)
    lists = [peaks for section in split_sections(plain, nucleus) if (peaks := _scan(section, nucleus))]
    if not lists:
        raise InputError(f"There are no {nucleus} peaks in {_quote(plain)}.")
    return lists


def _scan(text: str, nucleus: Nucleus) -> tuple[Peak, ...]:
    before, shifts = _cut(text, nucleus)
    signals: list[_Signal] = []
    for index, shift in enumerate(shifts):
        after = before[index + 1]
        try:
            signals.append(_read_signal(shift, after, _pattern_before(before[index]), nucleus))
        except UnreadableError as error:
            raise InputError(f"Cannot read the {nucleus} list at {_quote(shift + after)}: {error}.") from None
        if index and nucleus == "1H" and signals[-2].description is _NOTHING:
            _share_description(signals, joined=bool(_JOINED.fullmatch(before[index])))
    peaks = tuple(peak for signal in signals for peak in signal.peaks)
    return _without_dept_letters(peaks) if nucleus == "13C" and "(" in before[-1] else peaks


def _cut(text: str, nucleus: Nucleus) -> tuple[list[str], list[str]]:
    """The shifts, and the text before each of them and after the last."""
    tokens = _TOKEN.findall(text if "δ" in text else _SCANNED_DELTA[nucleus].sub(r"\1δ ", text, 1))
    before, shifts = [""], []
    for index, (gap, shift) in enumerate(tokens):
        before[-1] += gap
        if "." not in shift[1:]:
            if not shift:
                break
            after = tokens[index + 1][0]
            try:
                if not _is_shift(shift, before[-1], after, not shifts, tokens[index + 1][1], nucleus):
                    before[-1] += shift
                    continue
            except UnreadableError as error:
                place = _quote(before[-1][-20:] + shift + after + tokens[index + 1][1])
                raise InputError(f"Cannot read the {nucleus} list at {place}: {error}.") from None
        shifts.append(shift)
        before.append("")
    _check_heading(before[0], nucleus)
    return before, shifts


@lru_cache(1024)
def _check_heading(heading: str, nucleus: Nucleus) -> None:
    for bracket in _BRACKET.findall(heading):
        if CONDITIONS.search(bracket):
            continue
        try:
            description = describe(bracket[1:-1], nucleus)
        except UnreadableError:
            description = Description(protons=1, multiplicity="m")
        if description.multiplicity and (description.protons or description.couplings):
            raise InputError(f"Cannot read the {nucleus} list at {_quote(bracket)}: it follows no shift.")


def _is_shift(number: str, before: str, after: str, first: bool, following: str, nucleus: Nucleus) -> bool:
    """Whether a number with no decimal point is a shift, and not a count or a compound's number."""
    if not _SHIFT.fullmatch(number):
        raise UnreadableError("the brackets do not match" if number in "([{" else "it is not a number")
    if "," in number or re.match(r" ?ppm", after):
        return True
    bracket = _BRACKET.match(after.lstrip())
    if bracket and "MHz" not in bracket[0] and nucleus == "1H":
        description = describe(bracket[0][1:-1], nucleus)
        if description.protons or description.multiplicity:
            return True
    outside = _BRACKET.sub("", before).rstrip()
    opens = not outside or outside[-1] in "δ:=" or (first and before.rstrip()[-1] in ")]")
    if not (opens or _SEPARATOR.fullmatch(outside) or outside[-1] == ";"):
        if re.search(r"\d\.\d", following) or first or not outside.endswith(","):
            return False
        raise UnreadableError("the number may be a shift or an atom's number")
    if re.match(r" ?(?:(?!and\b)[^\W\d]{2}|x|:)", after):
        return False
    if after == " " and "." in following:
        # A line number or a misread δ, unless it could be the first digit of the shift.
        joined = _DECIMAL.match(number + following)
        if joined and float(joined[0]) > _USUAL_LIMITS[nucleus] and (first or nucleus == "1H"):
            return False
        raise UnreadableError("a comma or a decimal point is missing")
    if nucleus == "1H" and not first and "(" in before:
        raise UnreadableError("a whole number stands where a signal should")
    return True


def _pattern_before(gap: str) -> str:
    """The multiplicity of the style "dd 7.26 (1H); s 3.10 (3H)"."""
    match = _LEADING_PATTERN.search(gap[-10:]) if len(gap) > 3 and gap[-2].islower() else None
    return match[1] if match and read_multiplicity(match[1]) else ""


@lru_cache(2**17)
def _read_signal(shift: str, after: str, pattern: str, nucleus: Nucleus) -> _Signal:
    if _GLUED.match(after):
        raise UnreadableError("it is not a number")
    match = _SHIFT.fullmatch(shift)
    assert match
    ends = [
        float(digits.replace(",", ".")) * (-1 if sign else 1)
        for sign, digits in (match.group(1, 2), match.group(4, 5))
        if digits
    ]
    low, high = SHIFT_LIMITS[nucleus]
    if not all(low <= end <= high for end in ends):
        raise UnreadableError(f"{nucleus} shifts lie between {low} and {high} ppm")
    if nucleus == "13C" and match[3] == " -" and ends[1] < 20 and abs(ends[0] - ends[1]) > 5:
        raise UnreadableError("this may be a range or a negative shift. Put a comma before a minus sign")
    description, twins = _describe_gap(after, pattern, nucleus)
    if any(abs(twin - ends[0]) > (1 if nucleus == "1H" else 10) for twin in twins):
        raise UnreadableError("a number in the bracket is neither a coupling nor an integral")
    span = (min(ends), max(ends)) if len(set(ends)) == 2 else None
    peak = _described(Peak(round(sum(ends) / len(ends), 6), span=span), description)
    return _Signal((peak, *map(Peak, twins)), description)


@lru_cache(2**15)
def _describe_gap(gap: str, pattern: str, nucleus: Nucleus) -> tuple[Description, tuple[float, ...]]:
    """The description that follows a shift, and the shifts of a second form, as in "52.1 (52.4)"."""
    if _BARE_COUPLING.search(gap) and not gap.endswith("), "):
        raise UnreadableError("the next number may be a coupling or a shift. End the couplings with Hz")
    if _pattern_before(gap):
        gap = gap.rstrip().rpartition(" ")[0]
    gap = _FILLER.sub("", gap)
    outside = _BRACKET.split(gap)
    inside = [bracket[1:-1] for bracket in _BRACKET.findall(gap)]
    if not inside and re.fullmatch(r",? [dtq]{1,4} ", gap):
        raise UnreadableError("the next number may be a coupling or a shift. End the couplings with Hz")
    twins = []
    if inside and not outside[0].strip() and _DECIMAL.fullmatch(inside[0]):
        twins.append(float(inside.pop(0)))
    described = [
        describe(text, nucleus) for text in inside if len(inside) > 1 and not _DECIMAL.fullmatch(text)
    ]
    if sum(bool(one.multiplicity) for one in described) > 1 or any(
        one.multiplicity and one.protons and "," in between
        for one, between in zip(described[1:], outside[1:], strict=False)
    ):
        raise UnreadableError("the second bracket follows no shift")
    # Words outside the brackets count only where they could be nothing but a description.
    words = [re.sub(r"[)\]}]", ",", text) for text in outside]
    description = describe(", ".join([pattern, words[0], *inside, *words[1:]]).strip(", "), nucleus)
    return (_NOTHING if description == _NOTHING else description), tuple(twins)


def _described(peak: Peak, description: Description) -> Peak:
    protons, carbons, multiplicity, couplings, broad, _, _ = description
    return Peak(peak.shift, protons, multiplicity, couplings, peak.span, broad, None, carbons)


def _share_description(signals: list[_Signal], *, joined: bool) -> None:
    """Give the bare shifts of "1.21, 1.25 (2 s, 6H)" or "1.21 and 1.25 (3H each)" their part."""
    description = signals[-1].description
    if description is _NOTHING:
        return
    bare = 0
    while bare + 1 < len(signals) and signals[-2 - bare].description is _NOTHING:
        bare += 1
    if description.signals > 1:
        count = min(description.signals, bare + 1)
    else:
        count = bare + 1 if description.each else 2 if joined else 1
    if description.protons and not description.each:
        description = description._replace(protons=whole_if_possible(description.protons / count))
    signals[-count:] = [
        _Signal((_described(first, description), *twins), description)
        for (first, *twins), _ in signals[-count:]
    ]


def _without_dept_letters(peaks: tuple[Peak, ...]) -> tuple[Peak, ...]:
    """Where most carbons have s, d, t or q and no coupling, the letters count attached protons.

    That is an assignment, and must not be taken for splitting by fluorine or phosphorus.
    """
    lettered = [peak.multiplicity in ("s", "d", "t", "q") and not peak.couplings for peak in peaks]
    if sum(lettered) < max(2, len(peaks) / 2):
        return peaks
    return tuple(
        replace(peak, multiplicity=None) if letter else peak
        for peak, letter in zip(peaks, lettered, strict=True)
    )


def _quote(text: str) -> str:
    text = text.strip(" ,;")
    return repr(text if len(text) <= 70 else f"{text[:67]}...")
