"""Other ways to write the same name. None corrects a misspelling, which could change the molecule."""

import re
from collections.abc import Iterator
from functools import lru_cache

_DESCRIPTOR = r"(?:\d*[EZRS]\*?(?:, ?\d*[EZRS]\*?)*|[DL]|cis|trans|meso|[omp]|ortho|meta|para)"
_TIDYING = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r" ?-+ ?(?=\S)", "-"),
        (r"(?<=[\dN'])[,.] ?(?=(?:\d+[ab]?|N)'*[,.-])(?![^\[]*\])", ","),
        (r'(?<=[\dN])"', "''"),
        (r"([(\[]) | ([)\]])", r"\1\2"),
        (
            r"(^| |-)((?:\d+'*,)*\d+'*|[omp]|N(?:,N'?)?|ortho|meta|para|tert|sec|t|cis|trans|alpha|beta|"
            r"gamma) (?=[a-z])",
            r"\1\2-",
        ),
        (r"\b(iso|neo|cyclo|di|tri|tetra|mono)[ -](?=[a-z]{4})(?!tert|sec)", r"\1"),
        (r"\bnormal[ -]", "n-"),
        (r"\b(sec|tert)(?:ondary|iary|\.)[ -]?", r"\1-"),
        # OPSIN would put the sulfur into an acid group of diglycolic acid.
        (r"(?:2,2'-)?\b((?:di)?thio|seleno|imino|sulfonyl)diglycol(ic|ate)", r"2,2'-\1diacet\2"),
        # In an amide or imine a small n is a miswritten N, which OPSIN would take for "normal".
        (r"(^|[a-z)]-)n-(?=[a-z(\[]\S*(?:yl|oxy)\S*(?:[a-z]amide|imine|aniline|urea)$)", r"\1N-"),
        # In 4-chloromethylbenzene the locant shows that the two groups are apart, and OPSIN would join them.
        (
            r"^((?:[2-6](?:,[2-6])*|[omp])-(?:di|tri)?"
            r"(?:fluoro|chloro|bromo|iodo|nitro|amino|hydroxy|m?ethoxy))((?:m?ethyl|amino|m?ethoxy)benzene)$",
            r"\1-1-\2",
        ),
        # These say that stereochemistry is left open.
        (
            r"\((?:\+/?-|rac|RS|R/S|E/Z|EZ|Z/E|cis/trans)\)[ -]?|\b(?:racemic|rac|d,?/?l|cis/trans|E/Z)[ -]",
            "",
        ),
        (rf"^(.+?),? \(?\(?({_DESCRIPTOR})\)?(?:[ -](?:isomer|form|enantiomer))?\)$", r"(\2)-\1"),
        (r"^\((cis|trans|meso|[DL]|[omp]|ortho|meta|para)\)[ -]", r"\1-"),
    )
]
_REWORDINGS = [
    (re.compile(pattern, re.IGNORECASE), replacement)
    for pattern, replacement in (
        (r"(?<![a-z])(?:(o)rtho|(m)eta|(p)ara)-?(?=[a-z(])", r"\1\2\3-"),
        (r"(?<![a-z])(tert|sec)(?=[a-z])", r"\1-"),
        (r"(?<![a-z])i-(?=prop|but|pent|amyl)", "iso"),
        (r"^a-", "alpha-"),
        (r"^b-", "beta-"),
        (r"^g-", "gamma-"),
        (r"saure", "saeure"),
        (r"(?<![a-z])s-(?=but)", "sec-"),
        (r"(?<![a-z])n-(?=[a-z])", "N-"),
        (r"^(.*?)([a-z]+)-(\d+(?:,\d+)*)$", r"\1\3-\2"),
        (r"(?<=[a-z])(?=\d+(?:,\d+)*-)", "-"),
        (r"(?<![a-z(\d])(\d+'*)(?=[a-z]{3})", r"\1-"),
        (r"yl-(?=[a-z]+(?:ate|ide|ether|ketone|alcohol|one)$)", "yl "),
        (r"(?<=ic)-?(?=acid|anhydride)", " "),
        (r"^(?:the )?(\S+yl) ester of (.+ acid)$", r"\2 \1 ester"),
        (r"^(\S+) (\S+ acid)$", r"\1\2"),
    )
]
_LEADING_STEREO = re.compile(
    r"(?<![a-z])(?:\((?:\d*[EZRS+-]\*?,?)+\)|cis|trans|meso|[DL]|[RS](?!-\S+yl))-", re.IGNORECASE
)
_ACYL_LENGTHS = {"acet": 2, "propion": 3, "propi": 3, "butyr": 4, "isobutyr": 3, "valer": 5}
_ARYL_PARENT = re.compile(rf"(.*?)({'|'.join(_ACYL_LENGTHS)})(?:ophenone|anilide)", re.IGNORECASE)
_LOCANT_SET = re.compile(r"(?<![\d(,'])\d(?:,\d)*(?=-)")


@lru_cache(maxsize=1000)
def tidy(name: str) -> str:
    """The name with the usual spaces, hyphens and commas."""
    for pattern, replacement in _TIDYING:
        name = pattern.sub(replacement, name)
    return name


def rewordings(name: str) -> Iterator[str]:
    """What to try if the name fails as written: "paraxylene", "butanol-2", "ethyl-acetate"."""
    for pattern, replacement in _REWORDINGS:
        if (reworded := pattern.sub(replacement, name)) != name:
            yield reworded
    if primed := _with_ring_primes(name):
        yield primed


def without_stereo(name: str) -> str:
    return _LEADING_STEREO.sub("", name)


def _with_ring_primes(name: str) -> str | None:
    """In an acetophenone or anilide, locants beyond the acyl chain can only mean the ring."""
    parent = _ARYL_PARENT.fullmatch(name)
    if parent is None or "'" in name:
        return None
    chain = _ACYL_LENGTHS[parent[2].lower()]
    if not all(int(max(locants.split(","))) > chain for locants in _LOCANT_SET.findall(parent[1])):
        return None
    return _LOCANT_SET.sub(lambda locants: locants[0].replace(",", "',") + "'", name)
