"""What each problem's page shows, gathered from the store. What a site may not show never gets in."""

from collections import defaultdict
from dataclasses import dataclass, field, fields, replace
from typing import Any, TypeVar

import pandas as pd

from nmrbench.problems import Problem
from nmrbench.reports.results import Results, SetResults
from nmrbench.reports.wording import PEOPLE

MAX_PROBLEM_PAGES = 5000
_LONGEST_RESPONSE = 20_000

Record = TypeVar("Record")


@dataclass(frozen=True)
class Score:
    solver: str
    label: str
    condition: str
    attempts: int
    n_correct: int
    accuracy: float


@dataclass(frozen=True)
class Vote:
    """How often one solver gave one wrong structure."""

    label: str
    solver_kind: str
    structure_key: str
    smiles: str
    answer: str | None
    error_kind: str
    n: int
    attempts: int


@dataclass(frozen=True)
class Response:
    entry: str
    outcome: str | None
    n: int
    text: str
    is_cut: bool


@dataclass(frozen=True)
class AgentRun:
    entry: str
    outcome: str | None
    evidence: str


@dataclass(frozen=True)
class Submission:
    cohort: str
    simulated: bool
    turn: str
    """One of "first", "retry", or "any" for counted answers."""
    outcome: str | None
    answer: str | None
    n: int


@dataclass(frozen=True)
class Sheet:
    problem_set: str
    problem: Problem
    """With no key, where the site withholds it."""
    previous_id: str | None
    next_id: str | None
    scores: list[Score]
    mistakes: list[list[Vote]] = field(default_factory=list)
    """The votes for each wrong structure, most common first."""
    responses: list[Response] = field(default_factory=list)
    agent_runs: list[AgentRun] = field(default_factory=list)
    submissions: list[Submission] = field(default_factory=list)

    @property
    def accuracy(self) -> float:
        """With every solver counted once."""
        return sum(score.accuracy for score in self.scores) / len(self.scores)


def gather_sheets(results: Results, one_set: SetResults) -> list[Sheet]:
    """A sheet for each problem that was attempted, in the set's order."""
    if not one_set.shows_problems:
        return []
    scored = results.problem_scores[results.problem_scores["problem_set"] == one_set.name]
    scores = _by_problem(scored, Score)
    problems = [problem for problem in results.problems(one_set.name) if problem.id in scores]
    problems = problems[:MAX_PROBLEM_PAGES]
    if not one_set.shows_structures:
        problems = [Problem(p.id, "", p.formula, p.difficulty, p.h, p.c, p.flags) for p in problems]
    ids = [None, *(problem.id for problem in problems), None]
    sheets = [
        Sheet(one_set.name, problem, ids[place], ids[place + 2], scores[problem.id])
        for place, problem in enumerate(problems)
    ]
    return _with_answers(sheets, results, one_set.name, scored) if one_set.shows_structures else sheets


def _with_answers(
    sheets: list[Sheet], results: Results, problem_set: str, scored: pd.DataFrame
) -> list[Sheet]:
    disclosure = results.disclosure
    wrong = disclosure.large_enough(results.view("wrong_answers", problem_set=problem_set), "n")
    wrong = wrong.dropna(subset="smiles").merge(
        scored[["condition", "solver", "problem_id", "label", "attempts", "place"]]
    )
    if disclosure.public:
        wrong["answer"] = None
    votes = _by_problem(wrong.sort_values("place", kind="stable"), Vote)
    sheets = [replace(sheet, mistakes=_pooled(votes[sheet.problem.id])) for sheet in sheets]
    if disclosure.responses:
        limits = {"longest": _LONGEST_RESPONSE, "of_each_entry": 3, "of_each_problem": 24}
        texts = _by_problem(results.query("model_responses", problem_set=problem_set, **limits), Response)
        runs = _by_problem(results.query("agent_evidence", problem_set=problem_set), AgentRun)
        sheets = [replace(s, responses=texts[s.problem.id], agent_runs=runs[s.problem.id]) for s in sheets]
    if not disclosure.public:
        rows = results.query("people_attempts", problem_set=problem_set, of_each_cohort=20)
        submissions = _by_problem(rows, Submission)
        sheets = [replace(sheet, submissions=submissions[sheet.problem.id]) for sheet in sheets]
    return sheets


def _pooled(votes: list[Vote]) -> list[list[Vote]]:
    """Each solver's votes are shares of its own attempts, so that a large cohort does not drown the rest."""
    by_structure = defaultdict(list)
    for vote in votes:
        by_structure[vote.structure_key].append(vote)
    mistakes = sorted(by_structure.values(), key=lambda group: -sum(vote.n / vote.attempts for vote in group))
    # People's top mistake is drawn however many models crowd the page.
    favourite = max(
        (vote for vote in votes if vote.solver_kind in PEOPLE), key=lambda vote: vote.n, default=None
    )
    if favourite and (place := mistakes.index(by_structure[favourite.structure_key])) > 2:
        mistakes.insert(2, mistakes.pop(place))
    return mistakes


def _by_problem(rows: pd.DataFrame, record: type[Record]) -> defaultdict[str, list[Record]]:
    names = [column.name for column in fields(record)]  # type: ignore[arg-type]
    cells: Any = rows[["problem_id", *names]].astype(object)
    records = defaultdict(list)
    for problem_id, *values in cells.where(cells.notna(), None).to_numpy().tolist():
        records[problem_id].append(record(*values))
    return records
