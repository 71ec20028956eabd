"""Peak lists as chemists write them."""

from nmrbench.chem.peak_text.formatting import format_peaks
from nmrbench.chem.peak_text.multiplicities import read_multiplicity, splittings
from nmrbench.chem.peak_text.parsing import MAX_TEXT_LENGTH, parse_peak_lists, parse_peaks
from nmrbench.chem.peak_text.signals import SHIFT_LIMITS
from nmrbench.chem.peak_text.solvents import find_solvent, solvent_of

__all__ = [
    "MAX_TEXT_LENGTH",
    "SHIFT_LIMITS",
    "find_solvent",
    "format_peaks",
    "parse_peak_lists",
    "parse_peaks",
    "read_multiplicity",
    "solvent_of",
    "splittings",
]
