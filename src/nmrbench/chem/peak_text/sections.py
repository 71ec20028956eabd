"""Finding one nucleus's lists in a paragraph that may also report other measurements."""

import re

from nmrbench.chem.peak_text.cleaning import BRACKET
from nmrbench.chem.peaks import Nucleus

_DECOUPLED = r"(?: ?[{(\[][^(){}\[\]]{1,12}[})\]]| ?1H(?:, ?19F)?)?"
_OTHER_NUCLEI = "2H|7Li|11B|15N|17O|19 ?F|27Al|29Si|31 ?P|77Se|119Sn|125Te|195Pt"
_OTHER_METHODS = (
    r"(?:HR|LR|LC|GC|EI|ESI|FAB|CI|APCI|MALDI|TOF|ES|[-/ ]){0,5}MS|ESI|MALDI|(?:FT-?|ATR-?)?IR|UV|HPLC|TLC|Rf|m/z"
    r"|[Aa]nal|[Ee]lemental|[Cc]alcd?|[Ff]ound(?=:| [CHN]\b)|[Mm]\.? ?[Pp]|[Yy]ield|Mass|COSY(?=:)|HMBC(?=:)|NOESY(?=:)"
)
_MARKER = re.compile(
    rf"\[α\]|{BRACKET}|(?<![\w.])(?=[\dA-Zacefmyδ])(?:"
    rf"(?P<heading>(?P<isotope>1 ?H|13 ?C|[HC]|{_OTHER_NUCLEI}|[FPB]){_DECOUPLED}[-_ ]{{0,3}}[NM]MR)"
    rf"|δ ?(?P<shift_of>[HCcFPBN])(?![A-Za-z])|(?P<method>{_OTHER_METHODS})(?![A-Za-z]))"
)
_SIGNAL = re.compile(r"\d\.\d+ ?[(\[](?:[^()]*, ?)?(?:[sdtqm]|dd|\d+ ?H)[,)]")
_DECIMAL = re.compile(r"\d\.\d")


def split_sections(text: str, nucleus: Nucleus) -> list[str]:
    """The text under each heading of that nucleus, or the text before any heading if it has none."""
    wanted = nucleus[-1]
    lead: list[str] = []
    lists: list[list[str]] = []
    current: list[str] | None = lead
    start, other_method = 0, False
    for marker in _MARKER.finditer(text):
        if marker.lastgroup is None and marker[0] != "[α]":
            continue
        if (
            marker["shift_of"]
            and _is_misprint(text, start, marker, wanted)
            and lists
            and current is lists[-1]
        ):
            continue
        _keep(text[start : marker.start()], current, other_method, lists or [lead])
        start = marker.end()
        element = marker["isotope"] or (marker["shift_of"] or "").upper()
        other_method = not element
        if element.replace(" ", "") not in (wanted, nucleus):
            current = None
            continue
        if marker["heading"] or not lists:
            lists.append([])
        current = lists[-1]
    _keep(text[start:], current, other_method, lists or [lead])
    sections = [" ; ".join(pieces) for pieces in lists]
    opening = " ; ".join(lead)
    # What comes before the heading is the compound's name, yield and so on, unless it is itself a list.
    if _SIGNAL.search(opening) or (not any(map(_DECIMAL.search, sections)) and (not lists or "." in opening)):
        sections.insert(0, opening)
    return sections


def _is_misprint(text: str, start: int, marker: re.Match[str], wanted: str) -> bool:
    """Whether the marker is the "δH" of "13C NMR (100 MHz): δH 160.9"."""
    first = not _DECIMAL.search(text, start, marker.start())
    return (
        first
        and marker["shift_of"].upper() != wanted
        and f"δ{wanted}" not in text
        and f"δ {wanted}" not in text
    )


def _keep(piece: str, current: list[str] | None, other_method: bool, lists: list[list[str]]) -> None:
    if current is not None:
        current.append(piece)
    elif other_method and _SIGNAL.search(piece):
        # The word only looked like the start of another measurement.
        lists[-1].append(piece)
