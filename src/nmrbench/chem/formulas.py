"""Molecular formulas."""

import re
import unicodedata
from collections import Counter
from collections.abc import Mapping

from rdkit import Chem
from rdkit.Chem import rdMolDescriptors

from nmrbench.chem.molecules import to_mol
from nmrbench.errors import InputError

_ELEMENTS = frozenset(Chem.GetPeriodicTable().GetElementSymbol(number) for number in range(1, 119))
_TERM = re.compile(r"([A-Z][a-z]?)([1-9][0-9]{0,3})?")
_FORMULA = re.compile(rf"((?:{_TERM.pattern})+)(?:[+-][0-9]?)?")


def parse_formula(text: str) -> Counter[str]:
    """Atom counts of a formula such as "C4H8O2" or "C₄H₈O₂". A trailing charge is ignored."""
    match = _FORMULA.fullmatch("".join(unicodedata.normalize("NFKC", text[:200]).split()))
    if match is None or len(text) > 200:
        raise InputError(f"{text[:80]!r} is not a molecular formula such as C4H8O2.")
    counts: Counter[str] = Counter()
    for element, count in _TERM.findall(match[1]):
        if element not in _ELEMENTS:
            raise InputError(f"The formula {text!r} has {element!r}, which is not an element.")
        counts[element] += int(count or 1)
    return counts


def format_formula(counts: Mapping[str, int]) -> str:
    """The formula in Hill order."""
    present = [element for element, count in counts.items() if count]
    first = [element for element in ("C", "H") if element in present] if "C" in present else []
    order = first + sorted(set(present) - set(first))
    return "".join(f"{element}{counts[element] if counts[element] > 1 else ''}" for element in order)


def formula_of(structure: str | Chem.Mol) -> str:
    """The Hill formula of a molecule or SMILES, with its charge if it has one."""
    return str(rdMolDescriptors.CalcMolFormula(to_mol(structure)))
