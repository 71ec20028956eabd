"""What every source is turned into, and what an import reports."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import dataclass, field
from datetime import datetime
from enum import StrEnum
from typing import Any

import pyarrow as pa

from nmrbench.names import Expect
from nmrbench.problems import Problem, ProblemSet

FULL_CONDITION = "1H+13C+formula"

Progress = Callable[[Sequence[Any], str], Iterable[Any]]
"""Wraps a list of work items, given a description, to show how far the work has got."""


def no_progress(items: Sequence[Any], description: str) -> Iterable[Any]:
    return items


class SolverKind(StrEnum):
    LLM = "llm"
    AGENT = "agent"
    ALGORITHM = "algorithm"
    HUMAN = "human"
    SIMULATED = "simulated"


class Origin(StrEnum):
    RUN_HERE = "run here"
    RECORDED = "recorded"
    IMPORTED = "imported"


class Form(StrEnum):
    """What an attempt's text is, and so how it is graded."""

    RESPONSE = "response"
    CUT_OFF = "cut_off"
    """A response that a token limit ended."""
    FAILED = "failed"
    ANSWER = "answer"
    RANKED = "ranked"
    """A JSON list of answers."""
    RIGHT = "right"
    """This and `WRONG` have no text, only their source's verdict."""
    WRONG = "wrong"


@dataclass(frozen=True)
class Posed:
    """A problem set, or as much of it as a source holds."""

    name: str
    version: str
    problems: Sequence[Problem]
    private: bool
    count: int = 0
    """The size of the whole set, where `problems` are only some."""

    @classmethod
    def whole(cls, problems: ProblemSet) -> "Posed":
        return cls(problems.name, problems.version, problems, problems.private, len(problems))


@dataclass(frozen=True)
class Run:
    """Who answered, given what. The columns of `runs` in `schema.sql` explain the fields."""

    run_key: str
    condition: str
    solver: str
    solver_kind: SolverKind
    origin: Origin
    source: str
    settings: tuple[str, ...] = ()
    """What sets this entry apart from others of the same solver, such as "prompt=cot"."""
    model: str | None = None
    prompt: str | None = None
    temperature: float | None = None
    effort: str | None = None
    tools: str = "none"
    library: str = "none"
    circular: bool = False
    finished: bool = True
    counted: bool = False
    numbering: str | None = None
    family: str | None = None
    started_at: datetime | None = None
    digest: str | None = None

    @property
    def entry(self) -> str:
        return f"{self.solver} ({', '.join(self.settings)})" if self.settings else self.solver


@dataclass(frozen=True, slots=True)
class Attempt:
    problem_id: str
    form: Form
    text: str = ""
    expect: Expect = "name"
    participant: str | None = None
    attempt: int = 1
    weight: int = 1
    published_correct: bool | None = None
    submitted_at: datetime | None = None
    seconds: float | None = None
    input_tokens: int | None = None
    output_tokens: int | None = None
    cost: float | None = None
    evidence: str | None = None
    origin_id: str | None = None


def as_table(attempts: Sequence[Attempt]) -> pa.Table:
    def storable(value: object) -> object:
        # A model's text can hold half a surrogate pair, which UTF-8 cannot.
        return value.encode(errors="replace").decode() if isinstance(value, str) else value

    return pa.table(
        {
            name: pa.array([storable(getattr(attempt, name)) for attempt in attempts], kind)
            for name, kind in _COLUMNS.items()
        }
    )


_COLUMNS = {
    **dict.fromkeys(
        ("problem_id", "form", "text", "expect", "participant", "evidence", "origin_id"), pa.string()
    ),
    **dict.fromkeys(("attempt", "weight", "input_tokens", "output_tokens"), pa.int64()),
    **dict.fromkeys(("seconds", "cost"), pa.float64()),
    "published_correct": pa.bool_(),
    "submitted_at": pa.timestamp("us"),
}


@dataclass(frozen=True)
class EntrySummary:
    """An entry that an import touched, as it now stands. People's retries are not counted."""

    problem_set: str
    condition: str
    entry: str
    solver_kind: str
    problems: int
    problem_count: int
    participants: int
    attempts: int
    n_correct: int
    complete: bool


@dataclass
class ImportReport:
    runs: list[EntrySummary] = field(default_factory=list)
    left_out: list[str] = field(default_factory=list)
    """Each row or file that was not added, with the cause."""
    notes: list[str] = field(default_factory=list)
