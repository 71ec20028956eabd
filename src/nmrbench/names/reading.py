"""From the text of an answer to one structure, or to the reason why it gives none."""

import re
from collections.abc import Callable, Iterator
from dataclasses import replace
from functools import lru_cache, partial

from nmrbench.chem.formulas import format_formula, parse_formula
from nmrbench.chem.identity import Structure
from nmrbench.errors import InputError
from nmrbench.names import identifiers, nomenclature, phrases, respellings
from nmrbench.names.condensed import from_condensed
from nmrbench.names.markup import plain_text
from nmrbench.names.resolution import Expect, Resolution, Route, Status, ambiguous, unresolved

MAX_ANSWER_LENGTH = 4000
MAX_MOLFILE_LENGTH = 100_000
MAX_WORDS = 200

_NO_ANSWER = Resolution(Status.NO_ANSWER)
_SEVERAL = ambiguous("It names more than one molecule.")
_FORMULA = re.compile(r"(?:[A-Z][a-z]?\d{0,3} ?)+")
_HAS_A_WORD = re.compile(r"[aeiuy][a-z]|[a-z][aeiuy]|[a-z]{2}ol", re.IGNORECASE)
_NAME_LIKE = re.compile(
    r"\d-|-$|yl|[aeioy]ne\b|[ao]l\b(?<!ical)|oxy|ate\b|isomer|similar|related|derivative|ester\b|acid\b|salt\b|ide\b|\b(?:ortho|meta|para)\b"
)

_LOCANT = r"(?:\d|[omp]|ortho|meta|para)"
_ALTERNATIVE_LOCANTS = re.compile(rf"\b{_LOCANT}-?(?:/| ?\(?or ){_LOCANT}-?\)?[- ]?[a-z]{{4}}")
_SUBSTITUENT = re.compile(r"[\d,]+-[a-z]+(?:o|yl|oxy)-?|.*substituted")

ReadOne = Callable[[str], Resolution]


@lru_cache(maxsize=50_000)
def read_offline(text: str, expect: Expect) -> Resolution:
    return read_answer(text, expect, partial(read_one, expect=expect))


def read_answer(text: str, expect: Expect, read: ReadOne) -> Resolution:
    """`read` takes a single name or identifier."""
    if "M  END" in text and len(text) <= MAX_MOLFILE_LENGTH:
        return identifiers.from_molfile(text)
    if len(text) > MAX_ANSWER_LENGTH:
        return unresolved(f"It is longer than {MAX_ANSWER_LENGTH:,} characters.")
    # Cleaning would take the brackets off [nH]1cccc1[O-], and might take SMILES' backslashes for LaTeX.
    if identifiers.looks_like_smiles(text.strip()) and (whole := read(text.strip())).resolved:
        return whole
    plain = plain_text(text)
    if identifiers.looks_like_smiles(plain) and (whole := read(plain)).resolved:
        return whole
    text = phrases.core(plain)
    if phrases.is_placeholder(text):
        return _NO_ANSWER
    whole = nomenclature.UNKNOWN if "\n" in text or " or " in text else read(text)
    if whole.resolved or whole.status is Status.RESOLVER_ERROR:
        return whole
    if _ALTERNATIVE_LOCANTS.search(text):
        return ambiguous("It offers an alternative.")
    if text.count(" ") + text.count("\n") > MAX_WORDS:
        whole = unresolved("It is prose, not one answer.")
    elif whole.route is None or " " in text:
        combined = _combine(list(_read_parts(text, read)))
        whole = combined if combined.status is not Status.UNRESOLVED else whole
    names_nothing = whole.status is Status.UNRESOLVED or whole.route is Route.FORMULA
    return _NO_ANSWER if names_nothing and phrases.is_refusal(plain) else whole


def read_one(text: str, expect: Expect) -> Resolution:
    """One name or identifier, with nothing around it."""
    as_smiles = identifiers.from_smiles(text) if identifiers.looks_like_smiles(text) else None
    if as_smiles and as_smiles.resolved and expect == "smiles":
        return as_smiles
    if common := nomenclature.from_common_name(text):
        return common
    if as_smiles and as_smiles.resolved:
        if _formula(text) and re.fullmatch(r"(?:[A-Z][a-z]?){1,2}", text):
            return ambiguous("It can be read as SMILES or as a formula.", Route.FORMULA)
        return as_smiles
    if identified := identifiers.from_identifier(text):
        return identified
    condensed = from_condensed(text)
    if (formula := _formula(text)) and not (condensed and _says_more_than(text, formula)):
        return replace(ambiguous("A formula does not give a structure.", Route.FORMULA), formula=formula)
    if condensed:
        return condensed
    if as_smiles and not _HAS_A_WORD.search(text):
        return as_smiles
    return nomenclature.from_name(text)


def first_query(text: str) -> str | None:
    """What OPSIN will most likely be asked about this answer."""
    if len(text) > MAX_ANSWER_LENGTH or identifiers.looks_like_smiles(text):
        return None
    return respellings.tidy(phrases.core(plain_text(text)))


def _formula(text: str) -> str | None:
    """The Hill formula, if the text lists each element once and is no run of capitals such as "BINOL"."""
    if not _FORMULA.fullmatch(text) or (len(text) > 2 and text.isalpha()):
        return None
    try:
        counts = parse_formula(text)
    except InputError:
        return None
    return format_formula(counts) if len(counts) == len(re.findall("[A-Z]", text)) else None


def _says_more_than(text: str, formula: str) -> bool:
    """Whether a text that reads as a condensed formula is more than an echo of the molecular formula.

    CHCl3 and C2H5Br have one structure. C6H5NO2 is nitrobenzene to the eye, but also nicotinic acid.
    """
    return text != formula or re.fullmatch(r"C2(?:(?:H|F|Cl|Br|I)\d?)+|(?!C\d).*", formula) is not None


def _read_parts(text: str, read: ReadOne) -> Iterator[tuple[phrases.Part, Resolution]]:
    for part in phrases.split_parts(text):
        reading = read(part.text)
        if reading.status is not Status.UNRESOLVED:
            yield part, reading
        elif len(pieces := phrases.split_at_commas(part)) > 1:
            yield from ((piece, read(piece.text)) for piece in pieces)
        else:
            yield part, _read_halves(part.text, read) or reading


def _read_halves(text: str, read: ReadOne) -> Resolution | None:
    for halves in phrases.halves(text):
        if all(len(half) > 2 and (read(half).resolved or _formula(half)) for half in halves):
            return _combine([(phrases.Part(half), read(half)) for half in halves])
    return None


def _may_name_another(part: phrases.Part, reading: Resolution) -> bool:
    if reading.status is Status.AMBIGUOUS:
        return reading.route is not Route.FORMULA and (part.hedged or (part.listed and not reading.formula))
    return (part.hedged or part.listed) and _NAME_LIKE.search(part.text) is not None


def _combine(readings: list[tuple[phrases.Part, Resolution]]) -> Resolution:
    """The structure on which the parts agree. A part that names nothing is a comment."""
    for _, reading in readings:
        if reading.status is Status.RESOLVER_ERROR:
            return reading
    named = [(reading, Structure.of_smiles(reading.smiles)) for _, reading in readings if reading.smiles]
    if any(reading is _SEVERAL for _, reading in readings):
        return _SEVERAL
    vague = [reading for _, reading in readings if reading.status is Status.AMBIGUOUS]
    if not named:
        return vague[0] if vague else nomenclature.UNKNOWN
    chosen, structure = max(named, key=lambda pair: pair[1].states_stereo)
    for _, other in named:
        if other.constitution != structure.constitution or other.contradicts_stereo_of(structure):
            return _SEVERAL
    if any(reading.formula not in (None, structure.formula) for reading in vague):
        return ambiguous("Its parts have different formulas.")
    for part, reading in readings:
        if not reading.resolved and _may_name_another(part, reading):
            return ambiguous("It offers an alternative.")
    if any(_SUBSTITUENT.fullmatch(part.text) for part, _ in readings) and not re.search(
        r"[\d-]", readings[0][0].text
    ):
        return ambiguous("It describes a derivative.")
    return chosen
