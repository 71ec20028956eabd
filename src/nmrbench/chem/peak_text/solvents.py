"""The solvent named in a peak list's heading."""

import re
from functools import lru_cache

from nmrbench.chem.peak_text.cleaning import clean

_SPELLINGS = {
    "CDCl3": r"CDC[l1I]\s?3|chloroform|CHCl3-d",
    "DMSO-d6": r"DMSO|\(CD3\)2 ?SO|CD3SOCD3|dimethyl ?sulfoxide",
    "CD3OD": r"CD3OD|MeOD|methanol|MeOH-d",
    "acetone-d6": r"acetone|\(CD3\)2 ?CO|CD3COCD3|C3D6O",
    "C6D6": r"C6D6|benzene-d|d6-benzene",
    "CD2Cl2": r"CD2Cl2|methylene chloride|dichloromethane|DCM-d",
    "CD3CN": r"CD3CN|acetonitrile|MeCN-d",
    "D2O": r"D2O|deuterium oxide",
    "pyridine-d5": r"C5D5N|pyridine-d|d5-pyridine",
    "THF-d8": r"THF-d|d8-THF",
    "toluene-d8": r"toluene-d|d8-toluene|C7D8",
    "DMF-d7": r"DMF-d|d7-DMF",
    "TFA-d": r"TFA-d|CF3CO(?:OD|2D)",
}
_SOLVENT = re.compile("|".join(f"({spelling})" for spelling in _SPELLINGS.values()), re.IGNORECASE)
_FIRST_SHIFT = re.compile(r"\d\.\d*+(?![\s~]?(?:MHz|\\))")


def find_solvent(text: str) -> str | None:
    """The usual name of the first solvent before the peaks. Later ones are remarks, as in "D2O exchange"."""
    return _named_in(_FIRST_SHIFT.split(text[:200], maxsplit=1)[0])


def solvent_of(*spectra: object) -> str | None:
    """The first solvent that any of the spectra, where they are text, is headed by."""
    return next(filter(None, (find_solvent(each) for each in spectra if isinstance(each, str))), None)


@lru_cache(1024)
def _named_in(heading: str) -> str | None:
    match = _SOLVENT.search(clean(heading))
    return list(_SPELLINGS)[match.lastindex - 1] if match and match.lastindex else None
