"""The many names of a splitting pattern."""

import re
from functools import lru_cache

# MNova writes "h" for a hextet and "hept" for a heptet, and most lists come from it.
_SPELLINGS = {
    "s": "singlets?|singulet|sing|s",
    "d": "doublets?|doubled?|d",
    "t": "triplets?|triple|tr|t",
    "p": "quintets?|quintuplet|quintett|quint|quin|qnt|qui|qn|pentets?|pentuplet|pent|p",
    "q": "quartets?|quadruplet|quart|q",
    "sext": "sextets?|sextuplet|sextett|hextet|sext|sex|sxt|hex|sx|h(?!ep)",
    "sept": "septets?|septuplet|septett|heptets?|sept|hept|sep|spt|hep",
    "oct": "octets?|oct",
    "non": "nonets?|non",
    "m": "multiplets?|multi|mult|massif|complex|comp|stack|nfo[mdt]|mc|m",
}
# Longer names first, or "sept" would be read as s, then fail on "ept".
_ORDER = ("sept", "sext", "oct", "non", "m", "p", "q", "s", "d", "t")
_PART = re.compile("|".join(f"(?P<{name}>{_SPELLINGS[name]})" for name in _ORDER))
_NAME = re.compile("|".join(_ORDER))
_QUALIFIER = re.compile(
    r"\b(?:app(?:arent|t|ar)?|ap|pseudo|ps|virt(?:ual)?|obs(?:cured)?|overl\w*|ovl\w*|partially|nfo|like|dist\w*"
    r"|each|both|all|an?|as|of|sharp|very|v)\b|^app"
)
_BROAD = re.compile(r"broad(?:ened)?(?: signal| peak)?|br|^b(?= ?[sdtqm])|(?<=^s)[ b]?[bl]$")
_SECOND_ORDER = re.compile(
    r"(?:[dq] ?)?(?:AB[XM]?\d?|AA'+ ?(?:BB|XX|MM)'*)[ -]?(?:q|quartet|syst(?:em|\.)?|spin system|d|dd)?"
)
_REPEATED = re.compile(r"(?:(\d|two|three|four) ?x? ?)(?P<after>\D+)|(?P<before>\D+?) ?x ?(\d)")
NUMBER_WORDS = {"two": 2, "three": 3, "four": 4}


def splittings(multiplicity: str) -> list[str]:
    """The parts of a multiplicity: ["d", "sept"] for "dsept"."""
    return _NAME.findall(multiplicity)


@lru_cache(4096)
def read_multiplicity(text: str) -> tuple[str | None, bool, int] | None:
    """Our name for the pattern, whether it is broad, and how many such signals there are ("2 x s").

    None if the text is anything else, such as an assignment.
    """
    if len(text) > 60:
        return None
    if _SECOND_ORDER.fullmatch(text):
        return "m", False, 2 if text.startswith("AB") else 1
    # Capitals are atoms, as in "Br", "H" and "Ph", except where a whole pattern is written in them.
    if not text.islower() and not re.fullmatch(
        r"(?:[Bb]r\.? ?)?(?:[SDTQM]|DD|[A-Z][a-z]{5,}|[a-z]+)\.?", text
    ):
        return None
    text, count = re.sub(r"[._-]", " ", text.lower()).strip(), 1
    if repeated := _REPEATED.fullmatch(text):
        number = repeated[1] or repeated[4]
        text, count = repeated["after"] or repeated["before"], NUMBER_WORDS.get(number) or int(number)
    text, broad = _BROAD.subn("", _QUALIFIER.sub("", text).strip())
    letters = text.replace(" ", "")
    parts = list(_PART.finditer(letters))
    names = [str(part.lastgroup) for part in parts]
    if sum(len(part[0]) for part in parts) != len(letters) or not (names or broad):
        return None
    if len(names) > 1 and ("s" in names or "m" in names[:-1] or letters in ("ppm", "ph", "pt", "th")):
        return None
    return "".join(names) or None, bool(broad), max(count, 1)
