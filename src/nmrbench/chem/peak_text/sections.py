"""Finding one nucleus's lists in a paragraph that may also report other measurements."""

import re
from collections.abc import Iterator
from typing import NamedTuple

from nmrbench.chem.peak_text.cleaning import BRACKET
from nmrbench.chem.peaks import Nucleus

_DECOUPLED = r"(?: ?-?[{(\[][^(){}\[\]]{1,12}[})\]]| ?1H(?:, ?19F)?| ?(?:Presat|APT|DEPT\w*))?"
_NUCLEI = "1 ?H|13 ?C|2H|7Li|11B|15N|17O|19 ?F|27Al|29Si|31 ?P|77Se|119Sn|125Te|195Pt"
_HEADING = (
    rf"(?P<isotope>{_NUCLEI}|[HCFPB]){_DECOUPLED}[-_ ]{{0,3}}[NM]MR|(?P<bare>{_NUCLEI}) ?(?=:|\([^()]*MHz)"
)
_OTHER_METHODS = "|".join(
    [
        r"(?:[A-Z]{1,5}[-/ ]?){0,3}?MS(?<!TMS)(?<!DMS)(?<!TBS)|ESI|MALDI|m/[ze]|Mass",
        r"(?:FT-?|ATR-?)?IR|[νυv] ?max|UV|HPLC|TLC|Rf|[Mm]\.? ?[Pp]|[Yy]ield",
        r"(?:COSY|HMBC|HSQC|NOESY)(?=:| correlations:)",
        r"(?:A|(?<=[.;,] )a)nal(?:ysis|ytical)?|[Ee]lemental|[Cc]alc(?:d|ulated)?",
        r"[Ff]ound(?=:| [CHN(])|requires",
        r"C(?=[,:=]? ?\d+\.\d+ ?%?[,;]? H\b)",
        r"(?<=[.;,] )C\d+H\d+\w*(?= ?\(\D{0,6}\d\d\d)",
        # The number of the paper's next section.
        r"(?<=\. )\d\.(?:\d{1,2}\.)*(?= \W?\w*[A-Za-z]{2}| [\d(\[])(?! \d+\.\d+[,; ])",
    ]
)
_MARKER = re.compile(
    rf"(?P<bracketed>\[α\]|[(\[]M ?[+-] ?(?:H|Na|1)[)\]][+-])|{BRACKET}"
    rf"|(?<!\w)(?<!\d\.)(?![\d.]++[, ] ?[\d(](?<!\. .))(?:(?P<heading>{_HEADING})"
    rf"|δ ?(?P<shift_of>[HCcFPBN])(?![A-Za-z])|(?P<method>{_OTHER_METHODS})(?![A-Za-z]))"
    rf"|(?<=\d\.)(?P<glued>{_NUCLEI})[- ]?NMR"
)
_PROTON_SIGNAL = re.compile(r"(?<![\d.])\d\d?\.\d+ ?[(\[](?:[^()]{0,60}, ?)?(?:[sdtqm]|dd|\d+ ?H)[,)]")
_DECIMAL = re.compile(r"\d\.\d")


class _Piece(NamedTuple):
    element: str | None
    """"H", "C" or another nucleus; "" before any marker; None under another method."""
    starts_list: bool
    text: str


def split_sections(text: str, nucleus: Nucleus) -> list[str]:
    """The text under each heading of that nucleus, or the text before any heading if it has none."""
    wanted = nucleus[-1]
    opening, *pieces = _pieces(text)
    lists: list[list[str]] = []
    previous = opening
    for piece in pieces:
        # A word such as "mass" may only look like the start of another measurement.
        resumes = piece.element is None and wanted == "H" and _PROTON_SIGNAL.search(piece.text)
        if resumes and previous.element in ("", "H"):
            piece = piece._replace(element="H")
        elif previous.element == wanted and _is_misprint(piece, previous, text):
            piece = piece._replace(element=wanted)
        if piece.element == wanted:
            if piece.starts_list or not lists:
                lists.append([opening.text] if resumes and not lists else [])
            lists[-1].append(piece.text)
        previous = piece
    sections = [" ; ".join(texts) for texts in lists]
    # What comes before the heading is the compound's name, yield and so on, unless it is itself a list.
    if not lists or ("δ" in opening.text and not any(map(_DECIMAL.search, sections))):
        return [opening.text, *sections]
    if wanted == "H" and lists[0][0] is not opening.text and _PROTON_SIGNAL.search(opening.text):
        return [opening.text, *sections]
    return sections


def _pieces(text: str) -> Iterator[_Piece]:
    element: str | None = ""
    starts_list, start = False, 0
    for marker in _MARKER.finditer(text):
        if marker.lastgroup:
            yield _Piece(element, starts_list, text[start : marker.start()])
            isotope = marker["isotope"] or marker["bare"] or marker["glued"]
            element = (isotope or marker["shift_of"] or "").replace(" ", "").upper() or None
            element = {"1H": "H", "13C": "C"}.get(element or "", element)
            starts_list, start = bool(isotope), marker.end()
    yield _Piece(element, starts_list, text[start:])


def _is_misprint(piece: _Piece, previous: _Piece, text: str) -> bool:
    """Whether the piece follows the "δH" of "13C NMR (100 MHz): δH 160.9"."""
    follows_heading = previous.starts_list and not _DECIMAL.search(previous.text)
    unmarked = not re.search(f"δ ?{previous.element}", text)
    return follows_heading and unmarked and piece.element in ("H", "C") and not piece.starts_list
