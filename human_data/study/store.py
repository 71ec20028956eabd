"""The study's SQLite file. A change is on disk before the call that made it returns."""

import sqlite3
import threading
import time
from collections.abc import Iterable, Iterator, Sequence
from contextlib import closing, contextmanager, suppress
from itertools import groupby
from operator import itemgetter
from pathlib import Path
from typing import Any, Self

from pydantic import TypeAdapter, ValidationError

from nmrbench.errors import InputError, NmrbenchError
from nmrbench.human_data.study.model import Assignment, Attempt, Participant, Phase, Study
from nmrbench.problems import Problem

FILE_NAME = "study.sqlite"
FORMAT = 1

_APPLICATION_ID = int.from_bytes(b"NMRS")
_SQL = Path(__file__).with_name("sql")
_STATEMENTS = dict(
    block.split("\n", 1) for block in (_SQL / "statements.sql").read_text("utf-8").split("-- name: ")[1:]
)
_PROBLEM = TypeAdapter(Problem)


class StorageError(NmrbenchError):
    """The study file cannot be read or written just now, as when the disk is full."""


def study_file(path: Path) -> Path:
    """A study is named by its folder or by the file in it."""
    return path / FILE_NAME if path.is_dir() else path


def is_study(path: str | Path) -> bool:
    file = study_file(Path(path))
    if not file.is_file():
        return False
    # Opening and closing a file drops this process's SQLite locks on it, so SQLite reads the header.
    with suppress(sqlite3.DatabaseError), closing(_connect(file, "ro&immutable=1")) as database:
        return bool(database.execute("PRAGMA application_id").fetchone()[0] == _APPLICATION_ID)
    return False


def create_file(file: Path, study: Study, problems: Iterable[Problem]) -> None:
    file.touch(mode=0o600)
    with _explained(file), closing(_connect(file, "rw")) as database:
        database.execute("BEGIN")
        database.execute(f"PRAGMA application_id = {_APPLICATION_ID}")
        database.execute(f"PRAGMA user_version = {FORMAT}")
        database.execute("COMMIT")
        database.executescript((_SQL / "schema.sql").read_text("utf-8"))
        database.execute("BEGIN")
        database.execute(_STATEMENTS["add_study"], [study.model_dump_json()])
        rows = ((problem.id, _PROBLEM.dump_json(problem).decode()) for problem in problems)
        database.executemany(_STATEMENTS["add_problem"], rows)
        database.execute("COMMIT")


class StudyStore:
    """An open study. Threads may share it, and other processes may have the same file open."""

    def __init__(self, path: str | Path, *, writable: bool = False) -> None:
        self.file = study_file(Path(path))
        if not is_study(self.file):
            raise InputError(f"{path} is not a study. `nmrbench study new` makes one.")
        self._lock = threading.RLock()
        self._writable = writable
        with _explained(self.file):
            # Read-write even for readers, so that SQLite can recover after a crash. It falls back by itself.
            self._database = _connect(self.file, "rw")
            try:
                self.study, self.problems = self._load()
            except BaseException:
                self._database.close()
                raise

    def _load(self) -> tuple[Study, dict[str, Problem]]:
        (version,) = self._database.execute("PRAGMA user_version").fetchone()
        if version > FORMAT:
            raise InputError(
                f"{self.file} has format {version}, and this nmrbench reads up to {FORMAT}. Upgrade nmrbench."
            )
        if self._writable:
            for setting in (
                "journal_mode = WAL",
                "synchronous = FULL",
                "foreign_keys = 1",
                "secure_delete = 1",
            ):
                self._database.execute(f"PRAGMA {setting}")
        try:
            problems = (_PROBLEM.validate_json(text) for (text,) in self._run("problems"))
            study = Study.model_validate_json(self._run("definition")[0][0])
            return study, {problem.id: problem for problem in problems}
        except ValidationError as error:
            raise InputError(f"{self.file} is damaged: {error.errors()[0]['msg']}.") from None

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        with self._lock:
            if self._writable:
                # The last writer leaves one plain file, which can be read from a read-only folder.
                with suppress(sqlite3.OperationalError):
                    self._database.execute("PRAGMA busy_timeout = 0")
                    self._database.execute("PRAGMA journal_mode = DELETE")
            self._database.close()

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """What is read inside is one state of the study, and what is written is all or nothing."""
        with self._lock, _explained(self.file), self._database:
            self._database.execute("BEGIN IMMEDIATE" if self._writable else "BEGIN")
            yield

    def _run(self, statement: str, *values: object) -> list[Any]:
        with self._lock, _explained(self.file):
            return self._database.execute(_STATEMENTS[statement], values).fetchall()

    def phase(self) -> Phase:
        return Phase(self._run("phase")[0][0])

    def set_phase(self, phase: Phase) -> None:
        with self.transaction():
            if self.phase() is Phase.REVIEW and phase is not Phase.REVIEW:
                raise InputError("The keys have been shown, so this study cannot take more answers.")
            self._run("set_phase", phase.value)

    def invited(self) -> int:
        """How many codes were ever made, those of withdrawn participants included."""
        return int(self._run("invited")[0][0])

    def participants(self) -> list[Participant]:
        return [Participant(id, code, bool(consented)) for id, code, consented in self._run("participants")]

    def participant_with(self, code: str) -> Participant | None:
        for id, _, consented in self._run("participant_with_code", code):
            return Participant(id, code, bool(consented))
        return None

    def add_participant(self, participant: Participant, problems: Sequence[tuple[Problem, bool]]) -> None:
        """`problems` are in order, each with whether it is optional."""
        self._run("add_participant", participant.id, participant.code)
        self._run("count_invitation")
        for position, (problem, optional) in enumerate(problems, 1):
            self._run("add_assignment", participant.id, position, problem.id, optional)

    def consent(self, participant: str) -> None:
        self._run("consent", time.time(), participant)

    def erase(self, participant: str) -> None:
        """Remove a participant, overwriting their rows in the file and emptying its write-ahead log."""
        self._run("erase_participant", participant)
        with self._lock, _explained(self.file):
            self._database.execute("PRAGMA wal_checkpoint(TRUNCATE)")

    def assignments(self, participant: str | None = None, position: int | None = None) -> list[Assignment]:
        """Everyone's, or one participant's, or just one. They are ordered by participant and position."""
        people = ("", "~") if participant is None else (participant, participant)
        positions = (0, 2**31) if position is None else (position, position)
        rows = self._run("assignments", *people, *positions)
        return [
            Assignment(
                owner,
                place,
                self.problems[problem],
                bool(optional),
                opened_at,
                tuple(Attempt(*row[5:]) for row in group if row[5] is not None),
            )
            for (owner, place, problem, optional, opened_at), group in groupby(rows, itemgetter(slice(5)))
        ]

    def mark_opened(self, assignment: Assignment) -> None:
        if assignment.opened_at is None:
            self._run("open_assignment", time.time(), assignment.participant, assignment.position)

    def add_attempt(self, assignment: Assignment, answer: str, smiles: str, outcome: str) -> None:
        """Call this in the transaction that read `assignment`."""
        place = (assignment.participant, assignment.position, len(assignment.attempts) + 1)
        self._run("add_attempt", *place, answer, smiles, outcome, time.time())


def _connect(file: Path, mode: str) -> sqlite3.Connection:
    address = f"{file.resolve().as_uri()}?mode={mode}"
    return sqlite3.connect(address, uri=True, timeout=10, isolation_level=None, check_same_thread=False)


@contextmanager
def _explained(file: Path) -> Iterator[None]:
    try:
        yield
    except sqlite3.DatabaseError as error:
        raise StorageError(f"Cannot use {file}: {error}.") from error
