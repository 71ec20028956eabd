"""A study's answers, for analysis. They can be read while the study is served."""

from dataclasses import dataclass
from datetime import UTC, datetime
from pathlib import Path
from typing import TextIO

from nmrbench.human_data.study.store import StudyStore
from nmrbench.problems import Problem
from nmrbench.tables import write_csv


@dataclass(frozen=True, slots=True)
class StudySubmission:
    participant: str
    """A random pseudonym."""
    problem_id: str
    attempt: int
    """From 1, for this participant and problem."""
    answer: str
    """The text that was typed, or the SMILES of a drawing."""
    smiles: str
    """The structure that the answer was read as, and that the participant was shown. Grade this."""
    submitted_at: datetime
    seconds: float | None
    """Since the participant first opened the problem."""
    optional: bool


@dataclass(frozen=True)
class StudyRecords:
    id: str
    """It stays the same when the study is moved or read again."""
    name: str
    problem_set: str
    problem_file: str | None
    data_version: str
    private: bool
    problems: tuple[Problem, ...]
    """The study's own copy of the problems that it draws on."""
    submissions: tuple[StudySubmission, ...]
    condition: str = "1H+13C+formula"


def read_study(path: str | Path) -> StudyRecords:
    """Every attempt of everyone who has not withdrawn, from a study's folder or its file."""
    with StudyStore(path) as store:
        assignments = store.assignments()
    submissions = tuple(
        StudySubmission(
            participant=assignment.participant,
            problem_id=assignment.problem.id,
            attempt=attempt.number,
            answer=attempt.answer,
            smiles=attempt.smiles,
            submitted_at=datetime.fromtimestamp(attempt.submitted_at, UTC),
            seconds=assignment.opened_at and round(attempt.submitted_at - assignment.opened_at, 1),
            optional=assignment.optional,
        )
        for assignment in assignments
        for attempt in assignment.attempts
    )
    study = store.study
    return StudyRecords(
        id=study.id,
        name=study.name,
        problem_set=study.problem_set,
        problem_file=study.problem_file,
        data_version=study.data_version,
        private=study.private,
        problems=tuple(store.problems.values()),
        submissions=submissions,
    )


def export_study(path: str | Path, target: Path | TextIO) -> int:
    """Write one CSV row for each attempt, as `add-humans` reads them, and return how many there are."""
    submissions = read_study(path).submissions
    header = ("participant", "problem", "structure", "time", "attempt", "seconds", "optional", "entered")
    rows = (
        (
            each.participant,
            each.problem_id,
            each.smiles,
            each.submitted_at.isoformat(timespec="milliseconds"),
            each.attempt,
            each.seconds,
            each.optional,
            each.answer,
        )
        for each in submissions
    )
    write_csv(target, header, rows)
    return len(submissions)
