"""The English around a name: labels, synonyms in brackets, hedges and refusals."""

import re
from collections.abc import Iterator
from dataclasses import dataclass, replace
from itertools import pairwise

from nmrbench.names.markup import closing_index, unwrap

_NOUN = (
    r"(?:answer|compound|molecule|structure|substance|unknown|product|sample|guess|prediction|identity|name)"
)
_LABEL = (
    r"(?:(?:the|my|final|best|correct|proposed|predicted|likely|most|common|trivial|systematic|iupac|"
    r"chemical|"
    r"molecular|condensed|structural|canonical|isomeric|preferred|unknown) )*"
    rf"(?:{_NOUN}|smiles(?: string)?|iupac|formula|synonym|result|solution|conclusion|abbreviation|"
    rf"inchi ?key|inchi(?= ?:))"
)
_LEAD_IN = re.compile(
    rf"(?:{_LABEL} ?(?:\([a-z ]+\))?(?::|=| -+ | (?:is|(?:must|could|may|might|would|"
    rf"should) (?:also )?be)\b:?)|"
    r"(?:it|this|that)(?:'s| is| (?:must|could|may|might|would|should) (?:also )?be)\b|"
    r"i(?:'d| would)? (?:think|believe|guess|say|propose|suggest|conclude)(?: that)?\b|"
    r"(?:could|may|might) (?:also )?be\b|(?:most |very |more |less )?(?:likely|probably)\b|smiles |"
    r"(?:possibly|perhaps|maybe|presumably|either|therefore|thus|hence|so|but|then|also|the|pure|just|simply|"
    r"or|specifically|namely|alternatively|tentatively|commonly|systematically|formally|else|a mixture of|"
    r"mixture of|one of|both|an?)(?=[ ,:]))[ ,:]*",
    re.IGNORECASE,
)
_TAIL = re.compile(
    r" (?:molecule|(?:is )?(?:most )?(?:likely|probably)|i think|is (?:the|my) answer)$", re.IGNORECASE
)
_HEDGE = r"(?:and/or|or|and|vs\.?|versus|\+|&)"
_SYNONYM = (
    r"(?:(?:also|commonly|better|more|otherwise|usually|often|which is) )*"
    r"(?:known as|called|named|referred to as|abbreviated(?: as)?)|a\.?k\.?a\.?|i\.e\.|that is|syn\.|"
    r"with(?: the)?(?= smiles| formula| molecular)"
)
_SEPARATOR = re.compile(
    rf"(?P<hedge>(?:,? |^){_HEDGE},? )|(?P<list>\n|; |(?<=[a-z]); ?| ?\| ?| / |(?<=[a-z]{{3}})/(?=[\w(]))|"
    rf"(?:,? |^)(?:{_SYNONYM})[,:]? | (?:=|-+>?|→) |(?<=[a-z]{{3}})--(?=[\w(])|"
    rf"(?<=[a-z)]{{2}})\. (?=(?-i:[A-Z]))|"
    r",? (?=(?:because|since|based on|given|due to|which|rather than|not|instead of|smiles|cas)\b)",
    re.IGNORECASE,
)
# Tried second, since an inverted name such as "phenol, 2-bromo-" holds one too.
_COMMA = re.compile(r"(?P<list>(?<!\b\d), )")
_POSSIBILITY = re.compile(
    r"^or |\b(?:possib\w+|could|might|may|maybe|perhaps|alternativ\w+|plausible|cannot (?:be )?(?:rule|"
    r"exclude)d?|"
    r"also (?:fits?|match\w*|consistent)|derivatives?|analog\w*)\b",
    re.IGNORECASE,
)
_DESCRIPTION = re.compile(r" ?(?:an?|the|no|not|with|it|this|its|has) ", re.IGNORECASE)
_ASIDE = re.compile(r"(?:(?<= )|(?<=[a-z]{2}))[(\[]")
_AFTER_ASIDE = re.compile(
    rf"$|[.,;:\n]| [(\[/=|-]| (?:{_HEDGE}|{_SYNONYM}|is|with|which|because) ", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\b(?:can ?not|can't|could ?n[o']t|unable|impossible|not possible|insufficient|not enough|"
    r"do ?n[o']t know|"
    r"no idea|i (?:would )?need|give up|to be determined|undefined|not sure|unsure|unclear|sorry|"
    r"inconclusive|inconsistent|unknown|indetermin\w+|undetermin\w+|"
    r"unidentif\w+|unrecogni[sz]\w+|not (?:be )?(?:determin|identif|found|available|applicable)\w*|"
    r"(?:more|additional|further) (?:information|data)|"
    r"no (?:\w+ ){0,3}(?:answer|structure|molecule|compound|solution|match|name|candidate))\b",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W*(?:(?-i:[Nn]o)|n/?a|n\.a|none|null|nan|nil|tbd|idk|pass|skip|error|blank|x+|"
    r"(?:(?:your|the|insert|final|predicted|proposed|iupac|chemical|common|molecule|molecular|compound|"
    r"structure|answer|prediction|name|smiles|string|of|goes|here|or|only|candidate|best|first|"
    r"second)\b\W*)*)\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    hedged: bool = False
    """Whether it is offered as another possibility: after "or", or with "perhaps"."""
    listed: bool = False
    """Whether it stands beside the others in a list, as synonyms and alternatives do and comments do not."""


def core(text: str) -> str:
    """The text without what leads up to a name: "The answer is probably ..."."""
    while True:
        text = unwrap(text)
        if lead_in := _LEAD_IN.match(text):
            text = text[lead_in.end() :]
        elif tail := _TAIL.search(text):
            text = text[: tail.start()]
        else:
            return text


def split_parts(text: str) -> list[Part]:
    """The pieces that may each name a molecule: "A (B) or C" has three."""
    return [part for piece in _cut_asides(text) for part in _split(piece, _SEPARATOR)]


def split_at_commas(part: Part) -> list[Part]:
    return [replace(piece, hedged=piece.hedged or part.hedged) for piece in _split(part.text, _COMMA)]


def halves(text: str) -> Iterator[tuple[str, str]]:
    """Ways to see two names that no word separates: "CCO ethanol", "ethanoic (acetic) acid"."""
    if shared := re.fullmatch(r"([^ ]+) \(([^ ]+)\) ([a-z]+)", text):
        yield f"{shared[1]} {shared[3]}", f"{shared[2]} {shared[3]}"
    if text.count(" ") < 6:
        for gap in re.finditer(":? ", text):
            yield text[: gap.start()], text[gap.end() :]


def is_placeholder(text: str) -> bool:
    """Nothing, "N/A", or the words of a template such as "<your answer here>"."""
    return len(text) < 100 and _PLACEHOLDER.fullmatch(text) is not None


def is_refusal(text: str) -> bool:
    return _REFUSAL.search(text) is not None


def _split(text: str, separators: re.Pattern[str]) -> Iterator[Part]:
    found = list(separators.finditer(text))
    for before, after in pairwise([None, *found, None]):
        piece = text[before.end() if before else 0 : after.start() if after else None]
        ties = {separator.lastgroup for separator in (before, after) if separator}
        is_listed = "list" in ties and piece.count(" ") < 3 and not _DESCRIPTION.match(piece)
        if len(words := core(piece)) > 1:
            yield Part(words, "hedge" in ties or _POSSIBILITY.search(piece) is not None, is_listed)


def _cut_asides(text: str) -> list[str]:
    """Brackets are an aside only if no name carries on after them, unlike "methyl (E)-but-2-enoate"."""
    pieces, start = [], 0
    for bracket in _ASIDE.finditer(text):
        end = closing_index(text, bracket.start()) if bracket.start() >= start else None
        if end is not None and _AFTER_ASIDE.match(text, end + 1):
            pieces += [text[start : bracket.start()], *_cut_asides(text[bracket.end() : end])]
            start = end + 1
    return [*pieces, text[start:]]
