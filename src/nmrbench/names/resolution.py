"""What reading an answer gives."""

from dataclasses import dataclass
from enum import StrEnum
from typing import Literal

Expect = Literal["name", "smiles"]


class Status(StrEnum):
    RESOLVED = "resolved"
    AMBIGUOUS = "ambiguous"
    UNRESOLVED = "unresolved"
    NO_ANSWER = "no_answer"
    RESOLVER_ERROR = "resolver_error"


class Route(StrEnum):
    """How a text was read."""

    OPSIN = "opsin"
    SYNONYM = "synonym"
    ABBREVIATION = "abbreviation"
    CAS = "cas"
    INCHI = "inchi"
    INCHIKEY = "inchikey"
    SMILES = "smiles"
    MOLFILE = "molfile"
    CONDENSED = "condensed"
    FORMULA = "formula"
    PUBCHEM = "pubchem"
    CIR = "cir"
    OVERRIDE = "override"


@dataclass(frozen=True, slots=True)
class Resolution:
    """The structure that a text stands for, or why it has none."""

    status: Status
    smiles: str | None = None
    """Canonical SMILES, if the status is `resolved`."""
    route: Route | None = None
    reason: str = ""
    """For a reader, where the status is not `resolved`."""
    formula: str | None = None
    """What an ambiguous text does settle, where it settles the formula."""

    @property
    def resolved(self) -> bool:
        return self.status is Status.RESOLVED


def ambiguous(reason: str, route: Route | None = None) -> Resolution:
    return Resolution(Status.AMBIGUOUS, route=route, reason=reason)


def unresolved(reason: str, route: Route | None = None) -> Resolution:
    return Resolution(Status.UNRESOLVED, route=route, reason=reason)
