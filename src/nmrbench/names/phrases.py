"""The English around a name: labels, synonyms in brackets, hedges and refusals."""

import re
from dataclasses import dataclass

from nmrbench.names.markup import closing_index, unwrap

_NOUN = (
    r"(?:answer|compound|molecule|structure|substance|unknown|product|sample|guess|prediction|identity|name)"
)
_LABEL = (
    r"(?:(?:the|my|final|best|correct|proposed|predicted|likely|most|common|trivial|systematic|iupac|chemical|"
    r"molecular|condensed|structural|canonical|isomeric|preferred|unknown) )*"
    rf"(?:{_NOUN}|smiles(?: string)?|iupac|formula|synonym|result|solution|conclusion|abbreviation|inchi ?key|inchi(?= ?:))"
)
_LEAD_IN = re.compile(
    rf"(?:{_LABEL} ?(?:\([a-z ]+\))?(?::|=| -+ | (?:is|(?:must|could|may|might|would|should) (?:also )?be)\b:?)|"
    r"(?:it|this|that)(?:'s| is| (?:must|could|may|might|would|should) (?:also )?be)\b|"
    r"i(?:'d| would)? (?:think|believe|guess|say|propose|suggest|conclude)(?: that)?\b|"
    r"(?:could|may|might) (?:also )?be\b|(?:most |very |more |less )?(?:likely|probably)\b|smiles |"
    r"(?:possibly|perhaps|maybe|presumably|either|therefore|thus|hence|so|but|then|also|the|pure|just|simply|"
    r"specifically|namely|alternatively|tentatively|commonly|systematically|formally|else|a mixture of|"
    r"mixture of|both|an?)(?=[ ,:]))[ ,:]*",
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
    rf"(?P<hedge>(?:,? |^){_HEDGE},? )|(?:,? |^)(?:{_SYNONYM})[,:]? |\n|; |(?<=[a-z)]); ?| ?[|→] ?| [/=] | -+>? |"
    r"(?<=[a-z]{3})(?:/|--)(?=[\w(])|(?<=[a-z)]{2})\. (?=(?-i:[A-Z]))|, (?!\d+'*[,-]\d*$)(?<!\d, )|(?<=[A-Z]\d), |"
    r" (?=(?:because|since|based on|given|due to|which|rather than|not|instead of) )| (?=(?:smiles|cas)\b)",
    re.IGNORECASE,
)
_ASIDE = re.compile(r"(?:(?<= )|(?<=[a-z]{2}))[(\[]")
_AFTER_ASIDE = re.compile(
    rf"$|[.,;:\n]| [(\[/=|-]| (?:{_HEDGE}|{_SYNONYM}|is|with|which|because) ", re.IGNORECASE
)
_REFUSAL = re.compile(
    r"\b(?:can ?not|can't|could ?n[o']t|unable|impossible|not possible|insufficient|not enough|do ?n[o']t know|"
    r"no idea|not sure|unsure|unclear|sorry|inconclusive|inconsistent|unknown|indetermin\w+|undetermin\w+|"
    r"unidentif\w+|unrecogni[sz]\w+|not (?:be )?(?:determin|identif|found|available|applicable)\w*|"
    r"(?:more|additional|further) (?:information|data)|"
    r"no (?:\w+ ){0,3}(?:answer|structure|molecule|compound|solution|match|name|candidate))\b",
    re.IGNORECASE,
)
_PLACEHOLDER = re.compile(
    r"\W*(?:n/?a|n\.a|none|null|nan|nil|tbd|idk|pass|skip|error|blank|x+|"
    r"(?:(?:your|the|insert|final|predicted|proposed|iupac|chemical|common|molecule|molecular|compound|"
    r"structure|answer|prediction|name|smiles|string|of|goes|here|or|only|candidate|best|first|second)\b\W*)*)\W*",
    re.IGNORECASE,
)


@dataclass(frozen=True, slots=True)
class Part:
    text: str
    hedged: bool
    """Whether "or", "and" or the like ties it to another part."""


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
    parts: list[Part] = []
    for piece in _cut_asides(text):
        start, hedged = 0, False
        for separator in [*_SEPARATOR.finditer(piece), None]:
            ends_in_hedge = separator is not None and separator["hedge"] is not None
            words = core(piece[start : separator.start() if separator else None])
            if words:
                parts.append(Part(words, hedged or ends_in_hedge))
            start, hedged = separator.end() if separator else 0, ends_in_hedge
    return parts


def is_placeholder(text: str) -> bool:
    """Nothing, "N/A", or the words of a template such as "<your answer here>"."""
    return len(text) < 100 and _PLACEHOLDER.fullmatch(text) is not None


def is_refusal(text: str) -> bool:
    return _REFUSAL.search(text) is not None


def _cut_asides(text: str) -> list[str]:
    """Brackets are an aside only if no name carries on after them, unlike "methyl (E)-but-2-enoate"."""
    pieces, start = [], 0
    for bracket in _ASIDE.finditer(text):
        end = closing_index(text, bracket.start()) if bracket.start() >= start else None
        if end is not None and _AFTER_ASIDE.match(text, end + 1):
            pieces += [text[start : bracket.start()], *_cut_asides(text[bracket.end() : end])]
            start = end + 1
    return [*pieces, text[start:]]
