"""How names and numbers read, wherever they appear."""

import hashlib
import re
import unicodedata
from functools import cache
from typing import Any

import pandas as pd

DIFFICULTIES = ("easy", "moderate", "hard")
PEOPLE = ("human", "simulated")
MISSING = "–"

_SET_TITLES = {
    "nmr_challenge": "NMR-Challenge",
    "scaffold_split": "Scaffold split",
    "molquest": "MolQuest",
    "nmrarena": "NMRArena",
    "exp450": "Exp450",
    "practice": "Practice set (simulated)",
    "tuning": "Tuning set",
}
_PHRASES = {
    "1H": "¹H",
    "13C": "¹³C",
    "llm": "LLM",
    "human": "people",
    "simulated": "simulated cohort",
    "wrong_stereo": "wrong stereochemistry",
    "stereo": "stereochemistry",
    "unresolved": "unreadable",
    "wrong_unspecified": "wrong, answer not known",
    "all": "all",
    "split_half": "top quartile, split-half",
    "rank_1": "most common",
    "rank_2": "second",
    "rank_3_to_5": "third to fifth",
    "invalid": "invalid structure",
}
_UUID = re.compile(r"([0-9a-f]{8})(?:-[0-9a-f]{4}){3}-[0-9a-f]{12}")
_NUCLEUS = re.compile(r"\b(1H|13C)\b", re.IGNORECASE)


def is_known(value: Any) -> bool:
    return not pd.isna(value)


def set_title(name: str) -> str:
    return _SET_TITLES.get(name, name)


def set_order(name: str) -> tuple[int, str]:
    """The published sets in order of prominence, then the user's own."""
    return (list(_SET_TITLES).index(name) if name in _SET_TITLES else len(_SET_TITLES), name)


@cache
def phrase(code: str) -> str:
    """A stored code such as `ring_position` as words."""
    return _PHRASES.get(code) or nuclei(code.replace("_", " "))


def sentence(text: str) -> str:
    return text[:1].upper() + text[1:]


def nuclei(text: str) -> str:
    return _NUCLEUS.sub(lambda found: _PHRASES[found[0].upper()], text)


def condition_title(condition: str) -> str:
    """ "1H+13C" as "¹H + ¹³C, no formula"."""
    parts = condition.split("+")
    # A mass spectrum gives the formula away.
    return " + ".join(map(phrase, parts)) + ("" if {"formula", "MS"} & set(parts) else ", no formula")


def percent(share: float | None, digits: int = 1) -> str:
    return f"{share:.{digits}%}" if is_known(share) else MISSING


def interval(low: float, high: float) -> str:
    return f"{low * 100:.1f}–{high * 100:.1f}" if is_known(low) and is_known(high) else MISSING


def rank_range(low: float, high: float) -> str:
    if not is_known(low):
        return MISSING
    return f"{low:.0f}" if low == high else f"{low:.0f}–{high:.0f}"


def number(value: float | None, digits: int = 0) -> str:
    return f"{value:,.{digits}f}" if is_known(value) else MISSING


def significant(value: float) -> str:
    """Three significant digits, with no exponent at the sizes that odds ratios and costs have."""
    if not is_known(value):
        return MISSING
    return f"{value:,.0f}" if 100 <= abs(value) < 1e7 else f"{value:.3g}"


def dollars(value: float) -> str:
    return f"${value:,.{2 if value >= 0.1 or value == 0 else 4}f}" if is_known(value) else MISSING


def duration(seconds: float) -> str:
    return f"{seconds:,.{0 if seconds >= 100 else 1}f} s" if is_known(seconds) else MISSING


def counted(count: float, noun: str) -> str:
    return f"{count:,.0f} {noun}{'' if count == 1 else 's'}"


def one_line(text: object, limit: int = 200) -> str:
    """Text with no line breaks, control characters or direction overrides, cut to `limit`."""
    line = str(text)
    if not line.isprintable():
        line = " ".join("".join(mark if mark.isprintable() else " " for mark in line).split())
    if len(line) <= limit:
        return line
    # The end of a solver's name holds its settings, so the middle gives way.
    return f"{line[: limit // 2]}…{line[-(limit // 2 - 1) :]}"


def short_id(problem_id: str) -> str:
    """A UUID by its first group of digits, and any other id whole."""
    return one_line(_UUID.sub(r"\1", problem_id), 60)


def slug(*names: str) -> str:
    """A file name that is safe everywhere. Where that loses anything, a hash keeps names apart."""
    text = "/".join(names)
    letters = unicodedata.normalize("NFKD", text).encode("ascii", "ignore").decode().lower()
    plain = re.sub(r"[^a-z0-9_]+", "-", letters).strip("-")[:60]
    if plain == text and plain not in ("", "index"):
        return plain
    return f"{plain}-{hashlib.sha256(repr(names).encode()).hexdigest()[:8]}".lstrip("-")
