"""The cells of a table of people's answers. Each reader raises ValueError with the cause for a bad cell."""

import hmac
import re
import unicodedata
from decimal import Decimal

_TRUE = {"1", "true", "t", "yes", "y", "correct", "right", "wahr", "vrai"}
_FALSE = {"0", "false", "f", "no", "n", "incorrect", "wrong", "falsch", "faux"}
_EMAIL = re.compile(r"\w@[\w-]+(?:\.[\w-]+)*\.[^\W\d]{2}")
_COUNTS_LINE = re.compile(r"^.*V[23]000\s*?$", re.MULTILINE)
_GROUPED = re.compile(r"[1-9]\d{0,2}(?:([,.'’\s])\d{3})(?:\1\d{3})*")
_MODEL = re.compile(
    r"(?i)gpt|\bo\d\b|claude|sonnet|gemini|llama|deepseek|qwen|mistral|grok|\b(?:llm|lrm|model|ai)s?\b"
)
MAX_COUNT = 10**8
MAX_STRUCTURE_LENGTH = 100_000


def pseudonym(name: str, salt: bytes) -> str:
    """The same for one person however their name or address is cased and spaced."""
    plain = " ".join(unicodedata.normalize("NFKC", name).casefold().split())
    return hmac.digest(salt, plain.encode(), "sha256")[:8].hex()


def structure(text: str) -> str:
    if len(text) > MAX_STRUCTURE_LENGTH:
        raise ValueError(f"the structure is over {MAX_STRUCTURE_LENGTH:,} characters")
    if "M  END" in text and (counts := _COUNTS_LINE.search(text)):
        # Editors write their user's name above a molfile's atoms, and SD fields can follow them.
        body = text[counts.end() :].partition("M  END")[0]
        return f"\n\n\n{counts[0].rstrip().rjust(39)}{body}M  END\n"
    if "@" in text and _EMAIL.search(text):
        raise ValueError("the structure holds an e-mail address")
    return text


def plain_number(text: str) -> str:
    """A whole number that a spreadsheet wrote as 15.00 or 1.5E+01, as 15. Any other text passes through."""
    text = unicodedata.normalize("NFKC", text)
    if re.fullmatch(r"\d{1,15}[.,]0{1,2}|[01][.,]0+|\d(?:[.,]\d{1,20})?[eE]\+?0?\d", text):
        number = Decimal(text.replace(",", "."))
        return str(int(number)) if number == int(number) else text
    return text


def truth(text: str) -> bool:
    word = plain_number(text).lower()
    if word not in _TRUE | _FALSE:
        raise ValueError(f"{text[:40]!r} is neither 1 nor 0")
    return word in _TRUE


def count(text: str) -> int:
    if re.fullmatch(r"\d{1,3}\.000", text):
        raise ValueError(f"{text!r} could be {text[:-4]} or {text[:-4]} thousand. Write only digits")
    plain = re.sub(r"[.,]0{1,2}$", "", unicodedata.normalize("NFKC", text))
    plain = re.sub(r"\D", "", plain) if _GROUPED.fullmatch(plain) else plain_number(plain)
    if not plain.isdecimal() or len(plain) > 20 or int(plain) > MAX_COUNT:
        raise ValueError(f"{text[:40]!r} is not a whole number from 0 to {MAX_COUNT:,}")
    return int(plain)


def seconds(text: str) -> float:
    """A number of seconds, or minutes and seconds as 3:05, or hours, minutes and seconds."""
    plain = text.removesuffix("s").strip().replace(",", ".")
    if not re.fullmatch(r"(?:\d{1,3}:){0,2}\d{1,9}(?:\.\d+)?", plain):
        raise ValueError(f"{text[:40]!r} is not a number of seconds")
    return sum(float(part) * 60.0**place for place, part in enumerate(reversed(plain.split(":"))))


def model_name(solver_type: str) -> str:
    """The authors' rows hold models beside students. Whatever is not like a model's name gives ""."""
    return solver_type if _MODEL.search(solver_type) else ""
