"""Grading the store's answers. Every grade in a store comes from one version of the grader."""

import json
from dataclasses import dataclass
from functools import partial
from itertools import groupby
from pathlib import Path
from typing import TYPE_CHECKING, NamedTuple

import pyarrow as pa

from nmrbench import scorers
from nmrbench.analysis.importing.records import Form, Progress, no_progress
from nmrbench.analysis.importing.wrong_formulas import grade_wrong_formulas
from nmrbench.analysis.store import Store, sql_text
from nmrbench.names import Expect, Resolution, Route, Status
from nmrbench.names.resolver import Resolver
from nmrbench.parallel import map_in_processes

if TYPE_CHECKING:
    from nmrbench.scorers import Grade

RULING_ROUTES = (Route.OVERRIDE, Route.PUBCHEM, Route.CIR)

_BATCH = 10_000
_LISTS_PER_TASK = 250
_DETAILS = (
    *("answer", "smiles", "structure_key", "status", "route", "outcome", "correct", "correct_stereo_free"),
    *("correct_strict", "formula_match", "error_kind", "similarity", "rank"),
)


class _Pending(NamedTuple):
    form: Form
    expect: Expect
    answer_id: int
    text: str
    key: str


@dataclass(frozen=True)
class Change:
    """Attempts whose outcome a regrade changed."""

    problem_set: str
    entry: str
    before: str
    after: str
    attempts: int


class _StoreResolver(Resolver):
    """Applies the store's rulings to every solver alike. Fresh overrides come before them."""

    def __init__(self, store: Store, overrides: Path | None = None, web: bool = False) -> None:
        super().__init__(overrides, web)
        self._rulings = {
            answer: Resolution(Status(status), smiles, Route(route))
            for answer, status, smiles, route in store.execute("FROM rulings").fetchall()
        }

    def resolve(self, text: str, expect: Expect = "name") -> Resolution:
        found, ruling = super().resolve(text, expect), self._rulings.get(text)
        if ruling is None or found.route is Route.OVERRIDE:
            return found
        return ruling if ruling.route is Route.OVERRIDE or found.status is Status.UNRESOLVED else found


def remember_ruling(store: Store, answer: str, ruling: Resolution) -> None:
    """Keep a reading from a log, and have the answers that it bears on graded again."""
    store.execute("DELETE FROM rulings WHERE answer = ?", [answer])
    store.execute(
        "INSERT INTO rulings VALUES (?, ?, ?, ?)", [answer, ruling.status, ruling.smiles, ruling.route]
    )
    store.execute("DELETE FROM grades WHERE answer = ?", [answer])


def regrade(
    db: str | Path,
    *,
    overrides: Path | None = None,
    web: bool = False,
    forget_rulings: bool = False,
    progress: Progress = no_progress,
) -> list[Change]:
    """Grade every stored answer again. The store keeps what `overrides` and the web say."""
    Store.open(db).close()
    with Store.transaction(db) as store:
        store.execute(
            "CREATE TEMP TABLE earlier AS SELECT answer_id, outcome FROM grades; DELETE FROM grades"
        )
        if forget_rulings:
            store.execute("DELETE FROM rulings")
        grade_pending(store, progress, _StoreResolver(store, overrides, web))
        store.execute(sql_text("keep_rulings"))
        return [Change(*row) for row in store.execute(sql_text("regraded")).fetchall()]


def grade_pending(store: Store, progress: Progress, resolver: Resolver | None = None) -> list[str]:
    """Grade the answers that this grader has not, and return notes for the user."""
    version, notes = scorers.GRADER_VERSION, []
    if stale := store.value("DELETE FROM grades WHERE grader_version <> ?", [version]):
        notes.append(
            f"{stale:,} stored answers were graded again, since the grader is now version {version}."
        )
    store.execute(sql_text("grade_verdicts"), [version])
    resolver = resolver or _StoreResolver(store)
    grade_wrong_formulas(store, resolver, version)
    pending = [_Pending(*row) for row in store.execute(sql_text("ungraded")).fetchall()]
    groups = [list(group) for _, group in groupby(pending, lambda answer: answer[:2])]
    batches = [group[start : start + _BATCH] for group in groups for start in range(0, len(group), _BATCH)]
    for batch in progress(batches, "Grading"):
        grades = _grade(batch, resolver)
        columns = {name: [getattr(grade, name) for grade in grades] for name in _DETAILS}
        columns["candidates"] = [len(grade.candidates) for grade in grades]
        columns["answer_id"] = [answer.answer_id for answer in batch]
        store.connection.register("graded", pa.table(columns))
        store.execute("INSERT INTO grades BY NAME SELECT *, ? AS grader_version FROM graded", [version])
    if failed := store.value("SELECT count(*) FROM grades WHERE status = 'resolver_error'"):
        notes.append(f"The name resolver failed on {failed:,} answers. `nmrbench regrade` tries them again.")
    return notes


def _grade(batch: list[_Pending], resolver: Resolver) -> "list[Grade]":
    form, expect = batch[0][:2]
    if form in (Form.ANSWER, Form.RESPONSE):
        pairs = [(answer.text, answer.key) for answer in batch]
        return scorers.grade_many(pairs, expect=expect, extract=form == Form.RESPONSE, resolver=resolver)
    if form == Form.FAILED:
        return [scorers.Grade(scorers.Outcome.ERROR, answer.key) for answer in batch]
    if form == Form.CUT_OFF:
        return [
            scorers.grade(answer.text, answer.key, expect=expect, truncated=True, resolver=resolver)
            for answer in batch
        ]
    tasks = [batch[start : start + _LISTS_PER_TASK] for start in range(0, len(batch), _LISTS_PER_TASK)]
    work, worth_processes = partial(_grade_lists, resolver), len(tasks) > 8 and not resolver.uses_web
    results = map_in_processes(work, tasks) if worth_processes else map(work, tasks)
    return [grade for grades in results for grade in grades]


def _grade_lists(resolver: Resolver, lists: list[_Pending]) -> "list[Grade]":
    return [
        scorers.grade_ranked(
            json.loads(each.text), each.key, expect=each.expect, resolver=resolver
        ).with_details()
        for each in lists
    ]
