"""Peaks, and the evidence that a solver is given."""

from dataclasses import dataclass
from typing import Literal, TypedDict

from pydantic import BaseModel, ConfigDict

Nucleus = Literal["1H", "13C"]


@dataclass(frozen=True, slots=True)
class Peak:
    """One signal of a 1H or 13C spectrum."""

    shift: float
    """In ppm. The middle of `span` where only a range was reported."""
    protons: float | None = None
    """The protons that a 1H signal was reported to hold. It may be a ratio. None for 13C."""
    multiplicity: str | None = None
    """In lower case: "s", "d", "t", "q", "p", "sext", "sept", combinations such as "dd", or "m"."""
    couplings: tuple[float, ...] = ()
    """In Hz, once for each letter of the multiplicity where they are known."""
    span: tuple[float, float] | None = None
    """The low and high ends of a multiplet, in ppm."""
    broad: bool = False
    integral: float | None = None
    """The measured area, where the source gives it beside the rounded `protons`."""
    carbons: int | None = None
    """The carbons that a 13C signal was reported to hold, as in "2C"."""


class SpectraArguments(TypedDict):
    h: tuple[Peak, ...]
    c: tuple[Peak, ...]
    relative_integrals: bool
    solvent: str | None


class Evidence(BaseModel):
    """Everything that a solver may know about one problem. An empty spectrum was not given."""

    model_config = ConfigDict(frozen=True)

    formula: str | None = None
    h: tuple[Peak, ...] = ()
    c: tuple[Peak, ...] = ()
    relative_integrals: bool = False
    """Whether `protons` are ratios, with the smallest scaled to 1."""
    solvent: str | None = None
    reactants: tuple[str, ...] = ()
    """SMILES of the starting materials, where that hint is on."""

    @property
    def spectra(self) -> SpectraArguments:
        """As the engine's functions take them."""
        return {
            "h": self.h,
            "c": self.c,
            "relative_integrals": self.relative_integrals,
            "solvent": self.solvent,
        }
