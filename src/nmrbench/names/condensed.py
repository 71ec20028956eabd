"""Condensed formulas such as CH3CH(OH)CO2Et, read by filling each atom's valence from left to right."""

import re
from collections.abc import Iterator
from dataclasses import dataclass

from rdkit import Chem

from nmrbench.names.identifiers import from_smiles
from nmrbench.names.markup import closing_index
from nmrbench.names.resolution import Resolution, Route, ambiguous

_MAX_LENGTH = 120
_MAX_UNITS = 100
_MAX_STEPS = 2000

_VALENCES = {"C": 4, "Si": 4, "N": 3, "P": 3, "B": 3, "O": 2, "S": 2, "Se": 2}
# Groups that end a chain, as SMILES that start at the bond.
_ENDS = {
    **{element: element for element in ("F", "Cl", "Br", "I")},
    "H": "[H]",
    "D": "[2H]",
    "Me": "C",
    "Et": "CC",
    "C2H5": "CC",
    "H5C2": "CC",
    "Pr": "CCC",
    "Bu": "CCCC",
    "nPr": "CCC",
    "nC3H7": "CCC",
    "iPr": "C(C)C",
    "iC3H7": "C(C)C",
    "nBu": "CCCC",
    "nC4H9": "CCCC",
    "iBu": "CC(C)C",
    "sBu": "C(C)CC",
    "tBu": "C(C)(C)C",
    "tC4H9": "C(C)(C)C",
    "Ph": "c9ccccc9",
    "C6H5": "c9ccccc9",
    "H5C6": "c9ccccc9",
    "C6F5": "c9c(F)c(F)c(F)c(F)c9F",
    "Bn": "Cc9ccccc9",
    "Bz": "C(=O)c9ccccc9",
    "Cy": "C9CCCCC9",
    "C6H11": "C9CCCCC9",
    "Ac": "C(C)=O",
    "Boc": "C(=O)OC(C)(C)C",
    "Ms": "S(C)(=O)=O",
    "Tf": "S(=O)(=O)C(F)(F)F",
    "TMS": "[Si](C)(C)C",
    "Ts": "S(=O)(=O)c9ccc(C)cc9",
    "NO2": "[N+](=O)[O-]",
    "O2N": "[N+](=O)[O-]",
    "N3": "N=[N+]=[N-]",
    "OHC": "C=O",
    "HOOC": "C(=O)O",
    "HO2C": "C(=O)O",
    "H2NOC": "C(N)=O",
    "HO3S": "S(=O)(=O)O",
}
# Links whose oxygens stand beside the chain. Each is tried before the plain reading of its letters.
_LINKS = {
    "SO2": "S(=O)(=O)",
    "S(O)2": "S(=O)(=O)",
    "S(=O)2": "S(=O)(=O)",
    "SO3": "S(=O)(=O)O",
    "SO": "S(=O)",
    "S(O)": "S(=O)",
    "S(=O)": "S(=O)",
    "O2C": "OC(=O)",
    "OOC": "OC(=O)",
}
_PHENYLENES = {"o": "c8ccccc8", "m": "c8cccc(c8)", "p": "c8ccc(cc8)"}
_POSITIONS = {"2": "o", "3": "m", "4": "p", "1,2": "o", "1,3": "m", "1,4": "p"}
_BONDS = {"-": 1, "=": 2, "#": 3}
_BOND_SIGNS = ("", "", "=", "#")

_GROUP = re.compile("|".join(map(re.escape, sorted([*_ENDS, *_LINKS, "C6H4"], key=len, reverse=True))))
_ATOM = re.compile(r"(Si|Se|[CNPBOS])(?![a-z])(?:H(\d?)|(\d?))")
_FIRST_ATOM = re.compile(r"(?:\[[^]]+\]|Cl|Br|[A-Za-z])\d?")
_PHOSPHORYL = re.compile(r"P(?:=?O|\(=?O\))")
_COUNT = re.compile(r"\d{0,2}")
_ALKYL = re.compile(r"(n?)C(\d\d?)H(\d\d?)")
_POSITION = re.compile(r"(?:^|(?<=[(-]))(ortho|meta|para|[omp]|1,[234]|[234])-")
# Broken SMILES, or an abbreviation such as DPPH.
_LOOKALIKE = re.compile("CCCC|^[A-Z]*[BDFIP][A-Z]*$")
_LETTERS = re.compile(r"(?=.*[A-Z].*[A-Z\d])[A-Za-z\d()=#,-]+")


@dataclass(frozen=True, slots=True)
class _Unit:
    smiles: str
    free: int
    """The bonds that it has still to make."""
    is_link: bool = False
    """A link is entered at its first atom and left at its last, each by a single bond."""


class _TooLongError(Exception):
    pass


def from_condensed(text: str) -> Resolution | None:
    """None if the text is no condensed formula."""
    text = text.replace(" ", "").replace("--", "-").replace("[", "(").replace("]", ")")
    if len(text) > _MAX_LENGTH or not _LETTERS.fullmatch(text) or _LOOKALIKE.search(text):
        return None
    position = _POSITION.search(text) if "C6H4" in text else None
    if position:
        text = text[: position.start()] + text[position.end() :]
    text = re.sub(r"(?<![A-Z])(n|i|s|t)(?:ert|ec|so)?-(?=Bu|Pr|C\d)", r"\1", text)
    ring = _PHENYLENES[_POSITIONS.get(position[1], position[1][0]) if position else "p"]
    try:
        smiles = next(_Reader(ring).chains(text, opens=0, closes=0), None)
    except _TooLongError:
        return None
    if smiles is None:
        return None
    if "C6H4" in text and (not position or text.count("C6H4") > 1):
        return ambiguous("It does not say where the ring is substituted.", Route.CONDENSED)
    if any(
        int(c) > 2 and int(h) == 2 * int(c) + 1 and not n
        for n, c, h in _ALKYL.findall(_without_prefixed(text))
    ):
        return ambiguous("It does not say how its alkyl group is branched.", Route.CONDENSED)
    return from_smiles(smiles, Route.CONDENSED)


def _without_prefixed(text: str) -> str:
    return re.sub(r"[it]C\dH\d", "", text)


class _Reader:
    """A search that yields SMILES, the most conventional reading first."""

    def __init__(self, phenylene: str) -> None:
        self._phenylene = phenylene
        self._steps = 0

    def chains(self, text: str, *, opens: int, closes: int) -> Iterator[str]:
        """Readings with `opens` bonds left free at the start and `closes` at the end."""
        for units in self._units(text, leading=not opens):
            if len(units) > _MAX_UNITS:
                raise _TooLongError
            yield from self._extend("", opens, units, closes) if opens else self._begin(units, closes)

    def _begin(self, units: list[_Unit | int], closes: int) -> Iterator[str]:
        """End groups written first, as in (CH3)2CH or HO, belong to the first atom that can hold them."""
        ends: list[str] = []
        for place, unit in enumerate(units):
            if isinstance(unit, int):
                if unit > 1:
                    return
            elif unit.free == 1 and place < len(units) - 1:
                ends.append(unit.smiles)
            else:
                if unit.free == 1 and len(ends) == 1 and not closes:
                    yield _joined(ends[0], unit.smiles)
                elif unit.is_link and not ends and isinstance(end := units[-1], _Unit) and end.free == 1:
                    yield from self._extend(_joined(end.smiles, unit.smiles), 1, units[1:-1], closes)
                elif unit.is_link and 0 < len(ends) < 3:
                    rest = [*(_Unit(end, 1) for end in ends[1:]), *units[place + 1 :]]
                    yield from self._extend(_joined(ends[0], unit.smiles), 1, rest, closes)
                elif not unit.is_link and unit.free >= len(ends):
                    start = unit.smiles + "".join(f"({end})" for end in ends)
                    yield from self._extend(start, unit.free - len(ends), units[place + 1 :], closes)
                return

    def _extend(self, smiles: str, free: int, units: list[_Unit | int], closes: int) -> Iterator[str]:
        self._count_step()
        if not units:
            if free == closes:
                yield smiles
            return
        stated = units[0] if isinstance(units[0], int) else None
        unit, *rest = units[bool(stated) :] or [0]
        if isinstance(unit, int) or free < 1:
            return
        if smiles and stated in (None, 2) and unit.smiles in ("O", "S") and unit.free == 2 < free:
            yield from self._extend(f"{smiles}(={unit.smiles})", free - 2, rest, closes)
        if smiles and unit.free == 1 < free and stated in (None, 1):
            yield from self._extend(f"{smiles}({unit.smiles})", free - 1, rest, closes)
        elif stated in (None, free) and free <= min(unit.free, 1 if unit.is_link else 3):
            yield from self._extend(smiles + _BOND_SIGNS[free] + unit.smiles, unit.free - free, rest, closes)

    def _units(self, text: str, *, leading: bool) -> Iterator[list[_Unit | int]]:
        self._count_step()
        if not text:
            yield []
            return
        for units, length in self._first_units(text, leading):
            still_leading = leading and all(isinstance(unit, _Unit) and unit.free == 1 for unit in units)
            for rest in self._units(text[length:], leading=still_leading):
                yield units + rest

    def _first_units(self, text: str, leading: bool) -> Iterator[tuple[list[_Unit | int], int]]:
        def repeated(units: list[_Unit | int], end: int) -> tuple[list[_Unit | int], int]:
            count = _COUNT.match(text, end)[0]  # type: ignore[index]
            return units * int(count or 1), end + len(count)

        if text[0] in _BONDS:
            yield [_BONDS[text[0]]], 1
        if group := _GROUP.match(text):
            link = self._phenylene if group[0] == "C6H4" else _LINKS.get(group[0])
            yield repeated([_Unit(link, 2, True) if link else _Unit(_ENDS[group[0]], 1)], group.end())
        elif (alkyl := _ALKYL.match(text)) and int(alkyl[3]) == 2 * int(alkyl[2]) + 1:
            yield [_Unit("C" * int(alkyl[2]), 1)], alkyl.end()
        if oxide := _PHOSPHORYL.match(text):
            yield [_Unit("P(=O)", 3)], oxide.end()
        if (atom := _ATOM.match(text)) and not (atom[1] == "C" and atom[3]):
            hydrogens = 0 if atom[2] is None else int(atom[2] or 1)
            symbol = atom[1] if len(atom[1]) == 1 else f"[{atom[1]}{f'H{hydrogens}' * bool(hydrogens)}]"
            yield [_Unit(symbol, _VALENCES[atom[1]] - hydrogens)] * int(atom[3] or 1), atom.end()
        if text[0] == "(" and (end := closing_index(text, 0)):
            for units in self._bracketed(text[1:end], leading):
                yield repeated(units, end + 1)

    def _bracketed(self, text: str, leading: bool) -> Iterator[list[_Unit | int]]:
        """A branch, written towards the chain if it leads and else away from it; or a repeating piece."""
        if leading:
            for smiles in self.chains(text, opens=0, closes=1):
                yield [_Unit(_from_open_end(smiles), 1)]
        for smiles in self.chains(text, opens=1, closes=0):
            yield [_Unit(smiles, 1)]
        yield from self._units(text, leading=False)

    def _count_step(self) -> None:
        self._steps += 1
        if self._steps > _MAX_STEPS:
            raise _TooLongError


def _joined(end: str, rest: str) -> str:
    """SMILES in which an end group is bonded to the first atom of `rest`."""
    return _FIRST_ATOM.sub(lambda atom: f"{atom[0]}({end})", rest, count=1)


def _from_open_end(smiles: str) -> str:
    """The same group, respelled to start at the bond that its SMILES leaves open at the end."""
    group = Chem.MolFromSmiles(f"{smiles}*")
    return "?" if group is None else Chem.MolToSmiles(group, rootedAtAtom=group.GetNumAtoms() - 1)[1:]
