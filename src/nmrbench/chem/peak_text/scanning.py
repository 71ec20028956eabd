"""Finding the shifts in a list. Every other number must be a quantity, a count or part of a label."""

import re
from functools import lru_cache

from nmrbench.chem.peak_text.cleaning import BRACKET, CONDITIONS
from nmrbench.chem.peak_text.descriptions import WIDTH, UnreadableError, describe
from nmrbench.chem.peaks import Nucleus

_USUAL_LIMITS = {"1H": 17, "13C": 230}

_PLAIN = r"\d++(?:\.\d++)?+"
# A comma is a decimal comma unless it is one of several with no space after them, as in "170,128,56".
_NUMBER = r"(?:\d++(?:\.\d++|(?<!\d,\d)(?<!\d,\d\d)(?<!\d,\d\d\d),\d{1,3}+(?![.,]\d))?+)"
_UNIT = r"(?i:[MG]?Hz)|[°o] ?C\b|K\b|%|[mμ]?(?:g|L|mol)\b|[mμ]M\b|(?<= )h\b(?! ?\()|min\b|eV|nm\b|equiv"
_HERTZ_RUN = rf"{_PLAIN}(?:(?:,? |,| and | & |/){_PLAIN}){{0,6}} ?Hz"
COUPLING = rf"(?:\d ?)?J(?:[^=;.]{{0,12}}=|[A-Z-]{{0,4}}) ?(?:{_HERTZ_RUN}|{_PLAIN})"
_LABEL_END = r"""(?:['"]|-?\d++(?!\.\d)|(?<=['\d])[^\W\d]++)*+"""
_NOT_A_SHIFT = "|".join(
    [
        r"[ ,;]++",
        BRACKET,
        COUPLING,
        WIDTH,
        # A ratio, and a citation.
        rf"{_PLAIN}:\d(?:\.\d)?(?![\d.])|(?<=[a-z]{{4}})\.\d++(?:[,-]\d++)*+(?!\.\d)",
        rf"[dtqp]{{1,5}},? {_HERTZ_RUN}",
        rf"{_PLAIN}(?:-{_PLAIN})? ?(?:{_UNIT}|H\b)",
        r"δ[HC]?|ppm|and",
        rf"""(?:[^\W\d]++|\d++(?:,\d{{1,2}}+){{0,9}}(?=['"]|-?(?!ppm|to)[^\W\d])-?){_LABEL_END}""",
        r"-(?! ?\d)|(?<=[^\W\dδ])(?<!ppm)(?<!and)(?<!δ[HC])-",
        r"\.(?!\d++(?!\.\d))",
        r"[^\d(\[{.-]",
    ]
)
SHIFT = rf"(?:- ?)?{_NUMBER}(?:(?: ?ppm)? ?(?:-|~|to) ?(?:- ?)?{_NUMBER})?"
# The look-ahead only saves time: an ordinary shift need not be tried as everything else.
_TOKEN = re.compile(rf"((?:(?!\d++\.\d++[, ] ?[\d(])(?:{_NOT_A_SHIFT}))*+)({SHIFT}|.|$)")
_SHIFT = re.compile(SHIFT)
_BRACKET = re.compile(BRACKET)
_SHIFT_IN_HEADING = re.compile(r"\d\.\d++(?! ?(?:MHz|[%TK°]))|(?<=\.\d\d) ?\(")
_SEPARATOR = re.compile(r"[ ,;:.*/&=]*+(?:(?:ppm|and|δ)[ ,;:.=]*+)*+")
# "1.57 1.45 (m, 1H)" and "3.15-3, 19 (m, 2H)".
_LOST_DASH = re.compile(r" (?<=\d\.\d\d )(?=\d+\.\d\d ?\((?:\d+ ?H, ?)?m\b)")
_BROKEN_RANGE = re.compile(r"(-(?<=\.\d\d-)\d), (\d\d)(?= ?\()")
# Text from a scanned page has 8 for δ. It shows where the first shift could not be a shift with it.
_SCANNED_DELTA = {
    "1H": re.compile(r"^([^.]*?[):] ?)8(?:[. ](?=\d\d?\.\d+[ (-])|(?=\d\.\d\d ?[(-]))"),
    "13C": re.compile(r"^([^.]*?[):] ?)8(?:[. ](?=\d+\.\d+,)|(?=\d{3}\.\d))"),
}

_DECIMAL = r"\d{1,3}\.\d{1,4}"
_ORDINARY_BRACKET = r" \([A-Za-z\d](?:[A-Za-z\d,= ]|(?<=\d)\.(?=\d)){0,100}+\)"
_ORDINARY_SIGNAL = rf"{_DECIMAL}(?: ?- ?{_DECIMAL})?(?:{_ORDINARY_BRACKET})?"
_ORDINARY_LIST = re.compile(
    rf"(?:(1H|13C)[ -]NMR \(\d+ MHz, [\w-]+\):? δ )?((?:{_ORDINARY_SIGNAL}(?:, |(?: ppm)?\.?$))++)", re.ASCII
)
_ORDINARY_PARTS = re.compile(r"([\d.]+(?: ?- ?[\d.]+)?)((?: \([^)]*\))?(?:, )?)")


def cut_ordinary_list(text: str, nucleus: Nucleus) -> tuple[list[str], list[str]] | None:
    """A short cut for the commonest style, which needs no cleaning and holds nothing but its list."""
    match = _ORDINARY_LIST.fullmatch(text.replace("–", "-"))
    if not match or match[1] not in (None, nucleus) or "  " in text:
        return None
    shifts, gaps = zip(*_ORDINARY_PARTS.findall(match[2].removesuffix(".")), strict=True)
    return list(shifts), ["", *gaps]


def find_shifts(text: str, nucleus: Nucleus) -> tuple[list[str], list[str]]:
    """The shifts, and the text before each of them and after the last."""
    if "δ" not in text:
        text = _SCANNED_DELTA[nucleus].sub(r"\1δ ", text)
    if nucleus == "1H":
        text = _BROKEN_RANGE.sub(r"\1.\2", _LOST_DASH.sub("-", text))
    tokens = _TOKEN.findall(text)
    shifts: list[str] = []
    gaps: list[str] = []
    carried = ""
    for index, (gap, token) in enumerate(tokens):
        gap, carried = carried + gap, ""
        if not token:
            gaps.append(gap)
            break
        if "." not in token[1:]:
            after, following = tokens[index + 1]
            try:
                if not _is_shift(token, gap[-300:], after, following, nucleus, first=not shifts):
                    carried = gap + token
                    continue
            except UnreadableError as error:
                raise error.at(gap[-20:] + token + after + following, nucleus) from None
        gaps.append(gap)
        shifts.append(token)
    _check_heading(gaps[0], nucleus)
    return shifts, gaps


@lru_cache(1024)
def _check_heading(heading: str, nucleus: Nucleus) -> None:
    for bracket in _BRACKET.findall(heading):
        # A bracket of conditions may give one shift, that of the reference.
        if len(_SHIFT_IN_HEADING.findall(bracket)) > 1 or not CONDITIONS.search(bracket):
            try:
                description = describe(bracket[1:-1], nucleus)
                if description.multiplicity and (description.protons or description.couplings):
                    raise UnreadableError("the bracket follows no shift")
            except UnreadableError as error:
                raise error.at(bracket, nucleus) from None


def _is_shift(number: str, before: str, after: str, following: str, nucleus: Nucleus, *, first: bool) -> bool:
    """Whether a number with no decimal point is a shift, and not a count or a compound's number."""
    if not _SHIFT.fullmatch(number):
        raise UnreadableError("the brackets do not match" if number in "([{" else "it is not a number")
    if re.match(r"\.[A-Za-z]\d*\b(?![.-])", after):
        raise UnreadableError("it is not a number")
    if re.match(r" ?ppm", after):
        return True
    bracket = _BRACKET.match(after.lstrip())
    if bracket and nucleus == "1H" and not CONDITIONS.search(bracket[0]):
        description = describe(bracket[0][1:-1], nucleus)
        if description.protons or description.multiplicity:
            return True
    outside = _BRACKET.sub("", before).rstrip()
    opens = outside.endswith(("δ", "δH", "δC", "ppm", ":", "=", ";")) or (
        first and before.rstrip().endswith(")")
    )
    if not (opens or _SEPARATOR.fullmatch(outside)):
        if first or not outside.endswith(",") or re.match(r" [^\W\d]{2}", after):
            return False
        raise UnreadableError("the number may be a shift or an atom's number")
    if "," in number:
        return True
    if re.match(r" ?(?:(?!and\b)[^\W\d]{2}|[xM:)])", after):
        return False
    if after == " " and "." in following:
        # A line number or a misread δ, unless it could be the first digit of the shift.
        joined = re.match(_PLAIN, number + following)
        if joined and float(joined[0]) > _USUAL_LIMITS[nucleus] and (first or nucleus == "1H"):
            return False
        raise UnreadableError("a comma or a decimal point is missing")
    if nucleus == "1H" and not first and not bracket and "(" in before:
        raise UnreadableError("a whole number stands where a signal should")
    return True
