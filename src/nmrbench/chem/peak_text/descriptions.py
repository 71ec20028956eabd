"""What is said of one signal after its shift: integral, multiplicity, couplings and assignment."""

import re
from functools import lru_cache
from typing import NamedTuple

from nmrbench.chem.peak_text.cleaning import BRACKET
from nmrbench.chem.peak_text.multiplicities import read_multiplicity, splittings
from nmrbench.chem.peaks import Nucleus

MAX_COUPLING = 20_000
MAX_PROTONS = 10_000

_NUMBER = r"\d++(?:\.\d++)?+"
# "3J(H,H) =", "J1,2 =", "JC-F" and "J" all become "J=".
_COUPLING_LABEL = re.compile(
    r"(?<![A-IK-Za-z])(?:(?<![\d.])\d ?)?J(?:(?:(?!\d\.\d|Hz)[^=;]){0,16}?[=:~] ?(?:ca?\.? ?|~ ?)?-?(?=\.?\d)"
    r"|(?:[A-Za-z'-]{0,6}|\([^()]{1,9}\)) ?-?(?=\d)(?!\d,\d \d)|\d,\d (?=\d))\.?"
)
_WIDTH = re.compile(rf"(?:[wWν]|Δν|Δδ|Dn) ?(?:1[/⁄]2|h|AB)? ?= ?{_NUMBER}(?: ?Hz)?")
_VALUE = rf"{_NUMBER}(?:\.?z? ?(?i:hz)|(?![\w'\"]|\.\d|-[A-Za-z]| ?[x%]| [HC]\b(?![-\d])|(?<!\.\d)(?<!\.\d\d) [A-Z]| (?:proton|carbon)))"
_RUN = re.compile(rf"(?P<label>J=)?(?<![\w.'-]){_VALUE}(?:(?: ?[,;/&] ?(?:and )?| and | )-?{_VALUE})*")
_LABELLED = re.compile(rf"J=({_NUMBER})")
_DECIMAL_COMMA = re.compile(r"(?<![\d.,])(\d+),(\d{1,2})(?= ?Hz|, |$)")
_IN_RUN = re.compile(rf"({_NUMBER})(\.?z? ?(?i:hz))?")
_STRAY_DECIMAL = re.compile(r"(?<![\w.])\d+\.\d++(?! ?(?:ppm|%|:|M?Hz|eq|[HC]))")
# Shifts that are only mentioned, as in "m, 4H, including 3.35 (s, 3H)". The outer integral holds them.
_REMARK = re.compile(
    r"(?:δ\w? ?=?|\b(?:at|about|with(?:in)?|under|by|from|to|incl\w*\.?|contain\w*)|\d ?:) ?~?"
    rf"(?:\d+\.\d++(?:(?:-| and )[\d.]+)?(?! ?H)(?: ?{BRACKET})?|{BRACKET})"
)

_AREA = re.compile(rf"(?:rel\. )?(?:area|integral|integration)[ =:]+({_NUMBER})(?: ?H)?")
_INTEGRAL = re.compile(
    rf"(?:each |ca\.? ?|~)?(?:(\d+) ?x ?)?({_NUMBER}|[lI])? ?(?:H|protons?)\.?(?: ?x ?(\d+))?(?: each)?"
)
_INTEGRAL_IN_TEXT = re.compile(
    rf"(?:^|(?<=[ +a-z]))(?<!\d )(?:(\d+) ?x ?)?({_NUMBER}) ?(?:(?:x ?)?(?:Ar-?|arom\w*\.? ?))?(?:H(?![z\d])|protons?)()"
)
_CARBONS = re.compile(
    r"(\d{1,2}) ?(?:x ?(?:[^\d].*)?|(?:Ar-?|arom\w*\.? ?|[ON])?(?:C(?![-\d]\d)|carbons?|overlapping).*)"
    r"|(?:.*[^\d ] ?|)x ?(\d{1,2})|(\d) ?x ?\d+'*-?C.*"
)
_PARTS = re.compile(rf"(?:[^,;:()\[\]{{}}]++|{BRACKET})++")


class UnreadableError(ValueError):
    """Why a piece of a list cannot be read. The scanner adds the place."""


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


@lru_cache(2**15)
def describe(text: str, nucleus: Nucleus) -> Description:
    """Read the inside of a bracket. Whatever is not recognised is an assignment, unless it could be a shift."""
    rest, couplings = _take_couplings(_REMARK.sub("", _AREA.sub(r"\1H", text)))
    parts = [part.strip() for part in _PARTS.findall(rest)]
    multiplicity, broad, signals = _multiplicity(parts)
    if _STRAY_DECIMAL.search(rest):
        raise UnreadableError("a number in the bracket is neither a coupling nor an integral")
    if any(coupling > MAX_COUPLING for coupling in couplings):
        raise UnreadableError("the coupling is too large")
    protons = _protons(parts) if nucleus == "1H" else None
    if protons and protons > MAX_PROTONS:
        raise UnreadableError("the integral is too large")
    carbons = _carbons(parts) if nucleus == "13C" else None
    return Description(protons, carbons, multiplicity, couplings, broad, signals, "each" in rest)


def _take_couplings(text: str) -> tuple[str, tuple[float, ...]]:
    """The couplings, and the text without them."""
    text = _COUPLING_LABEL.sub(" J=", _WIDTH.sub("", text))
    if "." not in text:
        text = _DECIMAL_COMMA.sub(r"\1.\2", text) if "J=" in text or "Hz" in text else text
    couplings: list[float] = []

    def take(run: re.Match[str]) -> str:
        values = list(_IN_RUN.finditer(run[0]))
        pattern = _multiplicity([part.strip() for part in _PARTS.findall(text[: run.start()])])[0]
        expected = 0 if pattern in (None, "s", "m") else len(splittings(pattern or ""))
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
    found = [pattern for part in parts if (pattern := read_multiplicity(part.strip()))]
    if not any(name for name, _, _ in found):
        # The comma is missing, as in "s 3H", "3H s" and "1H. br s".
        words = (piece.strip(" .") for part in parts[:3] for piece in re.split(r"[\d.]+ ?[HC]\b|\(", part))
        found += [pattern for word in words if (pattern := read_multiplicity(word))]
    if not found and parts and (first := read_multiplicity(parts[0].partition(" ")[0])):
        found.append(first)
    name, _, signals = next((pattern for pattern in found if pattern[0]), (None, False, 1))
    return name, any(broad for _, broad, _ in found), signals


def _protons(parts: list[str]) -> float | None:
    whole = (match for part in parts if (match := _INTEGRAL.fullmatch(part)) and match[2])
    matches = [match] if (match := next(whole, None)) else []
    for part in parts:
        if not matches:
            # "5H Ar + 1H NH" is a sum.
            matches = list(_INTEGRAL_IN_TEXT.finditer(part))[: None if re.search(r"\+|and|&", part) else 1]
    if not matches:
        return 1 if "H" in parts[:3] else None
    total = sum(
        float(match[2].translate({108: "1", 73: "1"})) * float(match[1] or 1) * float(match[3] or 1)
        for match in matches
    )
    return whole_if_possible(total)


def whole_if_possible(protons: float) -> float:
    """3, not 3.0, so that a count reads as one wherever it is printed."""
    return int(protons) if protons % 1 == 0 else round(protons, 4)


def _carbons(parts: list[str]) -> int | None:
    for part in parts:
        if match := _CARBONS.fullmatch(part):
            return int(match[1] or match[2] or match[3]) or None
    return None
