"""The one model of a problem that every set uses."""

import hashlib
from collections.abc import Iterator, Sequence
from dataclasses import dataclass, field
from enum import StrEnum
from functools import cached_property
from typing import overload

from pydantic_core import to_json

from nmrbench.chem import Peak


class Difficulty(StrEnum):
    """NMR-Challenge's own levels. Other sets are tiered by molecule size."""

    EASY = "easy"
    MODERATE = "moderate"
    HARD = "hard"

    @classmethod
    def by_size(cls, heavy_atoms: int) -> "Difficulty":
        return cls.EASY if heavy_atoms <= 20 else cls.MODERATE if heavy_atoms <= 30 else cls.HARD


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
    scaffold: str = ""
    """The key's Bemis-Murcko scaffold, or "" if it has no ring."""


@dataclass(frozen=True)
class ProblemSet(Sequence[Problem]):
    """Problems in a fixed order, with distinct ids."""

    name: str
    problems: tuple[Problem, ...] = field(repr=False)
    private: bool = False
    """Whether the keys must stay out of anything that is published."""

    @cached_property
    def version(self) -> str:
        """A hash of the problems as they are posed, so it also changes with the parser or the audit."""
        digest = hashlib.sha256()
        for problem in self.problems:
            digest.update(to_json(problem))
        return digest.hexdigest()[:12]

    @cached_property
    def by_id(self) -> dict[str, Problem]:
        return {problem.id: problem for problem in self.problems}

    @cached_property
    def simulated(self) -> bool:
        """Whether any of the spectra are simulated."""
        return any(problem.simulated for problem in self.problems)

    @overload
    def __getitem__(self, index: int) -> Problem: ...
    @overload
    def __getitem__(self, index: slice) -> Sequence[Problem]: ...
    def __getitem__(self, index: int | slice) -> Problem | Sequence[Problem]:
        return self.problems[index]

    def __iter__(self) -> Iterator[Problem]:
        return iter(self.problems)

    def __len__(self) -> int:
        return len(self.problems)
