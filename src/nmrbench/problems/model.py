"""The one model of a problem that every set uses."""

from dataclasses import dataclass
from enum import StrEnum

from nmrbench.chem import Peak


class Difficulty(StrEnum):
    """NMR-Challenge's own levels. Other sets are tiered by molecule size."""

    EASY = "easy"
    MODERATE = "moderate"
    HARD = "hard"


@dataclass(frozen=True, slots=True)
class Problem:
    """Spectra with the structure that they came from."""

    id: str
    smiles: str
    """The key."""
    formula: str
    difficulty: Difficulty
    h: tuple[Peak, ...] = ()
    c: tuple[Peak, ...] = ()
    flags: tuple[str, ...] = ()
    """What the audit found wrong with the spectra."""
    name: str | None = None
    """The key's published name."""
    cluster: str = ""
    """What intervals are clustered by: the id on NMR-Challenge, the scaffold on literature sets."""
    solvent: str | None = None
    reactants: tuple[str, ...] = ()
    simulated: bool = False
