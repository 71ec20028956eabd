"""What is said of one signal after its shift: integral, multiplicity, couplings and assignment."""

import re
from functools import lru_cache
from typing import NamedTuple

from nmrbench.chem.peak_text.cleaning import BRACKET
from nmrbench.chem.peak_text.multiplicities import NUMBER_WORDS, read_multiplicity, splittings
from nmrbench.chem.peaks import Nucleus
from nmrbench.errors import InputError

MAX_COUPLING = 20_000
MAX_PROTONS = 10_000

_NUMBER = r"\d++(?:\.\d++)?+"
# "3J(H,H) =", "J1,2 =", "JC-F" and "J" all become "J=".
_NAMED = r"(?:(?!\d\.\d|Hz)[^=;J]){0,16}?"
_COUPLING_LABEL = re.compile(
    rf"(?<![A-IK-Za-z])(?:(?<![\d.])\d ?)?J(?:(?:{_NAMED}= ?\d?J){{0,4}}{_NAMED}[=:~] ?(?:ca?\.? ?|~ ?)?"
    r"|(?:[\w',/-]{0,10}[\w']|\([^()]{1,9}\)) |[A-Za-z'-]{0,6} ?)-?\.?(?=\d)"
)
WIDTH = rf"(?:[wWν]|Δν|Δδ|Dn) ?(?:1[/⁄]2|h|AB)? ?= ?{_NUMBER}(?: ?Hz)?"
_WIDTH = re.compile(WIDTH)
_HERTZ = r"\.?z? ?(?i:hz)"
# What shows that a number is a count or a label: "2H", "3'", "4-OMe", "2 x", "2 OMe".
_COUNT_OR_LABEL = (
    r"""[\w'"]|\.\d|-[A-Za-z]| ?[x%]| [HC]\b(?![-\d])|(?<!\.\d)(?<!\.\d\d) (?:[A-Z]|proton|carbon)"""
)
_VALUE = rf"{_NUMBER}(?:{_HERTZ}|(?!{_COUNT_OR_LABEL}))"
_RUN = re.compile(rf"(?P<label>J=)?(?<![\w.'-]){_VALUE}(?:(?: ?[,;/&] ?(?:and )?| and | )-?{_VALUE})*")
_LABELLED = re.compile(rf"J=({_NUMBER})")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d{1,2})(?= ?Hz|[,;] | and |$)")
_IN_RUN = re.compile(rf"({_NUMBER})({_HERTZ})?")
_STRAY_DECIMAL = re.compile(r"(?<![\w.])(?<![HC]-)\d+\.\d++(?!-[HC]| ?(?:ppm|%|:|M?Hz|eq|[HC]|m?g\b|m?mol))")
# Shifts that are only mentioned, as in "m, 4H, including 3.35 (s, 3H)". The outer integral holds them.
_REMARK = re.compile(
    r"(?:δ\w? ?=?|\b(?:at|about|with(?:in)?|under|by|from|to|incl\w*\.?|contain\w*)|\d ?:) ?~?"
    rf"(?:\d+\.\d++(?:(?:-| and )[\d.]+)?(?! ?H)(?: ?{BRACKET})?|{BRACKET})"
)

_AREA = re.compile(rf"(?:rel\. )?(?:area|integral|integration)[ =:]+({_NUMBER})(?: ?H)?")
_TIMES = r"(?:(\d+) ?x ?)?"
_INTEGRAL = re.compile(
    rf"(?:each |ca\.? ?|~|Ar-)?{_TIMES}({_NUMBER}|[lI]) ?(?:H|protons?)\.?(?: ?x ?(\d+))?(?: each)?"
)
_INTEGRAL_IN_TEXT = re.compile(
    rf"(?:^|(?<=[ +=a-z]))(?<!\d ){_TIMES}({_NUMBER}) ?(?:(?:x ?)?(?:Ar-?|arom\w*\.? ?))?"
    r"(?:H(?![z\d])|protons?)()"
)
_COMMA_IN_INTEGRAL = re.compile(r"(?<=[a-z], \d),(?=\d\d? ?H(?:,|$))")
_SPLIT_INTEGRAL = re.compile(r"(?<=[ (])(\d+), ?H(?=,|$)")
_CARBONS = re.compile(
    r"(\d{1,2}) ?(?:x ?(?:\D.*|\d+'*-C.*)?"
    r"|(?:Ar-?|arom\w*\.? ?|[ON])?(?:C|carbons?|overlap|signals|peaks)(?!.*(?:missing|not )).*)"
    r"|(?:.*[^\d ] ?|)x ?(\d{1,2})"
)
_RUN_ON = re.compile(r"[\d.]+ ?[HC]\b| \(.*|(?<=\b[sdtqm]) [A-Z].*|(?<=\b[dtq]{2}) [A-Z].*")
_PARTS = re.compile(rf"(?:[^,;:()\[\]{{}}]++|{BRACKET})++")


class UnreadableError(ValueError):
    """Why a piece of a list cannot be read. Whoever knows the place adds it."""

    def at(self, place: str, nucleus: Nucleus) -> InputError:
        return InputError(f"Cannot read the {nucleus} list at {quote(place)}: {self}.")


def quote(text: str) -> str:
    text = text.strip(" ,;")
    return repr(text if len(text) <= 70 else f"{text[:67]}...")


class Description(NamedTuple):
    protons: float | None = None
    carbons: int | None = None
    multiplicity: str | None = None
    couplings: tuple[float, ...] = ()
    broad: bool = False
    signals: int = 1
    """How many shifts it describes, as in "1.21, 1.25 (2 s, 6H)"."""
    each: bool = False
    """Whether the integral is that of each of those shifts, and not their sum."""
    bare_number: int | None = None
    """As in "(t, 2)". Only the rest of the list shows whether it is a count."""


@lru_cache(2**15)
def describe(text: str, nucleus: Nucleus) -> Description:
    """Read the inside of a bracket. Anything unknown is an assignment, unless it could be a shift."""
    text = _SPLIT_INTEGRAL.sub(r"\1H", _AREA.sub(r"\1H", text))
    text = _COMMA_IN_INTEGRAL.sub(".", text)
    rest, couplings = _take_couplings(_REMARK.sub("", text))
    parts = _parts(rest)
    multiplicity, broad, signals = _multiplicity(parts)
    if _STRAY_DECIMAL.search(rest):
        raise UnreadableError("a number in the bracket is neither a coupling nor an integral")
    if any(coupling > MAX_COUPLING for coupling in couplings):
        raise UnreadableError("the coupling is too large")
    protons = _protons(parts) if nucleus == "1H" else None
    carbons = _carbons(parts) if nucleus == "13C" else None
    bare = next((int(part) for part in parts[:2] if part.isdecimal() and len(part) < 3), None)
    return Description(protons, carbons, multiplicity, couplings, broad, signals, "each" in rest, bare)


def _parts(text: str) -> list[str]:
    return [part for piece in _PARTS.findall(text) if (part := piece.strip())]


def _take_couplings(text: str) -> tuple[str, tuple[float, ...]]:
    """The couplings, and the text without them."""
    text = _COUPLING_LABEL.sub(" J=", _WIDTH.sub("", text))
    pattern = _multiplicity(_parts(_RUN.sub(lambda run: f",{run[0]},", text)))[0]
    expected = 0 if pattern is None or pattern in ("s", "m") else len(splittings(pattern))
    # "8,2 Hz" has a decimal comma, unless the pattern needs both numbers.
    if (
        ("J=" in text or "Hz" in text)
        and "." not in text
        and (expected < 2 or len(_DECIMAL_COMMA.findall(text)) > 1)
    ):
        text = _DECIMAL_COMMA.sub(r"\1.\2", text)
    couplings: list[float] = []

    def take(run: re.Match[str]) -> str:
        values = list(_IN_RUN.finditer(run[0]))
        unlabelled = expected and not couplings and "J=" not in text and "." in values[0][1]
        count = max((index for index, value in enumerate(values, 1) if value[2]), default=0)
        if run["label"] or (unlabelled and not text[run.end() :].lstrip().startswith(("(", "ppm"))):
            count = max(count, 1)
        # A bare whole number may be an atom's number, so it counts only where the pattern needs one more.
        while 0 < count < len(values) and (
            "." in values[count][1] or (len(couplings) + count < expected and not values[count - 1][2])
        ):
            count += 1
        couplings.extend(float(value[1]) for value in values[:count])
        return f",{run[0][values[count - 1].end() :]}" if count else run[0]

    text = _RUN.sub(take, text)
    # A value that runs into the next word, as in "J = 8.0H-2".
    couplings += map(float, _LABELLED.findall(text))
    return _LABELLED.sub(",", text), tuple(couplings)


def _multiplicity(parts: list[str]) -> tuple[str | None, bool, int]:
    found = [pattern for part in parts if (pattern := read_multiplicity(part))]
    if not any(name for name, _, _ in found):
        # The comma is missing, as in "s 3H", "3H s" and "1H. br s".
        words = (piece.strip(" .") for part in parts[:3] for piece in _RUN_ON.split(part))
        found += [pattern for word in words if (pattern := read_multiplicity(word))]
    name, _, signals = next((pattern for pattern in found if pattern[0]), (None, False, 1))
    return name, any(broad for _, broad, _ in found), signals


def _protons(parts: list[str]) -> float | None:
    # A part that is nothing but an integral is the total. Otherwise, "5H Ar + 1H NH" is a sum.
    matches = [match for part in parts if (match := _INTEGRAL.fullmatch(part))][:1] or [
        match for part in parts for match in _INTEGRAL_IN_TEXT.finditer(part)
    ]
    if not matches:
        return 1 if "H" in parts[:3] else None
    terms = (
        (1 if count in "lI" else float(count)) * float(before or 1) * float(after or 1)
        for before, count, after in map(re.Match.groups, matches)
    )
    total = sum(terms)
    if total > MAX_PROTONS:
        raise UnreadableError("the integral is too large")
    return whole_if_possible(total)


def whole_if_possible(protons: float) -> float:
    """3, not 3.0, so that a count reads as one wherever it is printed."""
    return int(protons) if protons % 1 == 0 else round(protons, 4)


def _carbons(parts: list[str]) -> int | None:
    for part in parts:
        word, space, rest = part.partition(" ")
        if match := _CARBONS.fullmatch(f"{NUMBER_WORDS.get(word, word)}{space}{rest}"):
            return int(match[1] or match[2]) or None
    return None
