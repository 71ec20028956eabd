"""The answer of a response that ignores the template and closes in plain words."""

import re

from nmrbench.names import Route, Status, phrases, resolve_name
from nmrbench.names.markup import plain_text

_SHORT = 200
_CLOSING = 2000
_SUBJECT = (
    r"(?:compound|molecule|structure|substance|unknown|sample|product|answer|identity|name|guess|candidate|"
    r"smiles)"
)
_ADVERBS = (
    r"(?:(?:therefore|thus|then|hence|indeed|clearly|actually|most|very|likely|probably|best|"
    r"consistent with),? )*"
)
_STATEMENT = re.compile(
    rf"\b(?:(?:{_SUBJECT}|it|this)(?: [^.\n:]{{0,70}}?)?? {_ADVERBS}"
    rf"(?:is|(?:must|should|would|appears to|seems to|has to) be|corresponds to|identified as)\b|it's|"
    rf"(?:{_SUBJECT}|conclusion|iupac|result|prediction)(?: \([\w ]{{1,30}}\))?[*_ ]{{0,3}}:[*_]{{0,3}})"
    rf":?\s*{_ADVERBS}(?:identified as |that of |to be )?",
    re.IGNORECASE,
)
_LABELLED_LINES = re.compile(
    r"(?:^[\w *()-]{0,20}(?:name|smiles|iupac|formula)[\w *()]{0,20}:.+\n?){2,}\Z", re.I | re.M
)
_SUGGESTION = re.compile(
    r"\b(?:points? to|consistent with|identif\w+ (?:\w+ ){0,3}as|suggests?|indicates?|match(?:es)?|fits?|"
    r"propose|"
    r"confirms?|supports?|conclude|go with|corresponds? to|gives?|leads? to|is|therefore,?|thus,?|so,?):? ",
    re.IGNORECASE,
)
_PREDICATE = re.compile(
    r" (?:fits|matches|is (?:the|my) (?:best|most|only|correct|answer|compound|molecule))\b.*"
)
_DOUBT = re.compile(
    r"(?:\b(?:not|no|if|whether|neither|cannot|or|alternatively,?|excludes?|rules? out)\b|"
    r"n't)[^.,;:!\n]*:?\s*$",
    re.IGNORECASE,
)
_SENTENCE_END = re.compile(r"(?<!\bi\.e)(?<!\be\.g)[.!](?:\s(?!Or\b|Alternatively)|$)|\n")
_REASON = re.compile(
    r",? (?:which|because|since|as (?:it|shown|the)|based on|given|due to|whose|consistent|with (?!smiles))\b"
)
_ALTERNATIVE = re.compile(r"\b(?:or|alternatively|possibly|could (?:also )?be)\b", re.IGNORECASE)
_CHEMICAL = re.compile(
    r"\d['′’]?[-‐‑–]\(?[A-Za-z]{3}|(?:meth|eth|prop|but|pent|hex|phen|benz)(?:yl|an|en|ox|o[il])|"
    r"[Cc]\d?[(=][CO=]"
)


def closing_answer(text: str, *, stated_only: bool = False) -> str | None:
    """`stated_only` accepts only the likes of "The compound is ...", as a correction after a code block."""
    text = text.strip()
    is_short = len(text) <= _SHORT and not stated_only
    if not text or (is_short and " " not in text):
        return None if stated_only else text
    if is_short and not _STATEMENT.search(text) and is_about_a_molecule(text, strictly=True):
        return text
    closing = text[-_CLOSING:]
    if (labelled := _LABELLED_LINES.search(closing)) and is_about_a_molecule(labelled[0], strictly=True):
        return labelled[0].strip()
    last_line = closing.rsplit("\n", 1)[-1]
    if (
        not stated_only
        and "\n" in closing
        and not _STATEMENT.search(last_line)
        and _is_bare_answer(last_line)
    ):
        return last_line.strip()
    if answer := _after_last(_STATEMENT, closing):
        return answer
    if stated_only:
        return None
    for answer in (_after_last(_SUGGESTION, last_line, strictly=True), _subject_of_last_sentence(last_line)):
        if answer:
            return answer
    if phrases.is_refusal(closing):
        return None
    return text if len(text.split()) < 8 else None


def sentence_answer(text: str) -> str:
    """The molecule that a sentence goes on to name, without the reasons that follow it."""
    sentence = _SENTENCE_END.split(text.strip(), maxsplit=1)[0]
    reason = _REASON.search(sentence)
    if reason and not _ALTERNATIVE.search(sentence, reason.end()):
        sentence = sentence[: reason.start()]
    emphasised = re.fullmatch(r"(\*\*|`)([^*`]+)\1", sentence.strip())
    return emphasised[2] if emphasised else sentence.strip()


def is_about_a_molecule(text: str, *, strictly: bool = False) -> bool:
    """Tells "ethyl acetate" from "consistent with the data", where a response says "the structure is ...".

    A name that does not resolve still counts, or an earlier, abandoned answer would be graded in its place.
    """
    if len(text) < 2 or text.isdigit():
        return text.isalpha()
    found = resolve_name(text)
    if found.resolved or (found.status is Status.AMBIGUOUS and found.route is not Route.FORMULA):
        return True
    if strictly:
        return False
    words = phrases.core(plain_text(text[:_SHORT])).split()
    is_class = re.match(r"an? ", text, re.IGNORECASE) is not None
    return phrases.is_refusal(text) or (not is_class and _CHEMICAL.search(" ".join(words[:2])) is not None)


def _after_last(cue: re.Pattern[str], text: str, *, strictly: bool = False) -> str | None:
    for found in reversed(list(cue.finditer(text))[-12:]):
        answer = sentence_answer(text[found.end() :])
        doubted = _DOUBT.search(text[max(0, found.start() - 40) : found.end()]) or re.match(
            r"(?:not|un)\b", answer
        )
        if not doubted and not answer.endswith("?") and is_about_a_molecule(answer, strictly=strictly):
            return answer
    return None


def _subject_of_last_sentence(line: str) -> str | None:
    """As in "Ethyl acetate fits best."."""
    sentence = _SENTENCE_END.split(line.rstrip(".! "))[-1]
    subject = _PREDICATE.sub("", sentence)
    return subject if _is_bare_answer(subject) else None


def _is_bare_answer(line: str) -> bool:
    return (
        line.count(" ") < 8
        and not re.match(r"\s*(?:[-*•]|\d+[.)]) ", line)
        and is_about_a_molecule(line, strictly=True)
    )
