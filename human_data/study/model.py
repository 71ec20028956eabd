"""What a study consists of."""

from dataclasses import dataclass
from enum import StrEnum
from pathlib import Path

from pydantic import BaseModel, ConfigDict, Field

from nmrbench.problems import Difficulty, Problem

MAX_PARTICIPANTS = 10_000
MAX_ATTEMPTS = 100
MAX_PER_LEVEL = 100


class Phase(StrEnum):
    OPEN = "open"
    CLOSED = "closed"
    REVIEW = "review"
    """Closed for good, with the keys shown to participants."""


def _default_consent() -> str:
    return Path(__file__).with_name("consent.txt").read_text(encoding="utf-8")


class Protocol(BaseModel):
    """What the instructor decides. The numbers of problems default to those of Sharlin et al."""

    model_config = ConfigDict(frozen=True, extra="forbid")

    easy: int = Field(6, ge=0, le=MAX_PER_LEVEL)
    moderate: int = Field(3, ge=0, le=MAX_PER_LEVEL)
    hard: int = Field(2, ge=0, le=MAX_PER_LEVEL)
    optional: int = Field(2, ge=0, le=MAX_PER_LEVEL)
    """Further problems of each difficulty that has required ones."""
    pool: int | None = Field(None, ge=1)
    """Draw on only this many problems of each difficulty, so that more people share each one."""
    seed: int = 0
    feedback: bool = True
    retries: int | None = Field(None, ge=0, lt=MAX_ATTEMPTS)
    """By default as many as are wanted with feedback, and none without."""
    reveal: bool = False
    """Whether a participant sees a problem's key after their last allowed attempt."""
    consent: str = Field(default_factory=_default_consent, pattern=r"\S", max_length=50_000)

    @property
    def required(self) -> dict[Difficulty, int]:
        """How many problems each participant must do, for the difficulties that have any."""
        counts = {Difficulty.EASY: self.easy, Difficulty.MODERATE: self.moderate, Difficulty.HARD: self.hard}
        return {difficulty: count for difficulty, count in counts.items() if count}

    @property
    def attempts(self) -> int:
        if self.retries is None:
            return MAX_ATTEMPTS if self.feedback else 1
        return self.retries + 1


class Study(BaseModel):
    """What is fixed when a study is made."""

    model_config = ConfigDict(frozen=True)

    id: str
    name: str
    protocol: Protocol
    problem_set: str
    problem_file: str | None
    data_version: str
    private: bool
    instructor_secret: str = Field(repr=False)


@dataclass(frozen=True, slots=True)
class Participant:
    id: str
    """A random pseudonym. Unlike the code, it opens nothing."""
    code: str
    consented: bool = False


@dataclass(frozen=True, slots=True)
class Attempt:
    number: int
    answer: str
    """The text that was typed, or the SMILES of a drawing."""
    smiles: str
    outcome: str
    submitted_at: float
    """In seconds since 1970, as are all times in the study file."""


@dataclass(frozen=True, slots=True)
class Assignment:
    """One problem of one participant, with their attempts at it."""

    participant: str
    position: int
    """From 1. Participants see this, never the problem's id, which they could look up."""
    problem: Problem
    optional: bool
    opened_at: float | None = None
    attempts: tuple[Attempt, ...] = ()

    @property
    def solved(self) -> bool:
        return any(attempt.outcome == "correct" for attempt in self.attempts)
