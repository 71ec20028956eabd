"""What the instructor sees: the class's progress, and its common mistakes."""

from collections import Counter, defaultdict
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from nmrbench import scorers
from nmrbench.chem import Nucleus, formula_of
from nmrbench.chem.identity import constitution_key
from nmrbench.errors import InputError
from nmrbench.human_data.study.model import Assignment, Attempt, Phase
from nmrbench.human_data.study.store import StudyStore
from nmrbench.problems import Difficulty, Problem

PROBLEMS_PER_PAGE = 20
MISTAKES_PER_PROBLEM = 3


@dataclass(frozen=True)
class Tally:
    """Of the assignments that have an answer, how many went which way."""

    answered: int
    right_first: int
    right_eventually: int
    wrong_formula_first: int

    @classmethod
    def of(cls, assignments: Sequence[Assignment]) -> "Tally":
        first = Counter(each.attempts[0].outcome for each in assignments if each.attempts)
        solved = sum(each.solved for each in assignments)
        return cls(first.total(), first["correct"], solved, first["wrong_formula"])


@dataclass(frozen=True)
class Progress:
    phase: Phase
    invited: int
    withdrawn: int
    started: dict[str, list[Assignment]]
    """The assignments of each participant who has consented."""

    @property
    def finished(self) -> int:
        """Participants who have answered every required problem."""
        return sum(all(each.attempts or each.optional for each in own) for own in self.started.values())

    @property
    def attempts(self) -> int:
        return sum(len(each.attempts) for own in self.started.values() for each in own)

    @property
    def by_difficulty(self) -> dict[Difficulty, Tally]:
        everyone = [each for own in self.started.values() for each in own]
        levels = {
            level: [each for each in everyone if each.problem.difficulty is level] for level in Difficulty
        }
        return {level: Tally.of(assignments) for level, assignments in levels.items() if assignments}


@dataclass(frozen=True)
class Mistake:
    smiles: str
    formula: str
    participants: int
    kind: str | None
    differing_atoms: Sequence[int]
    refutation: str | None
    nucleus: Nucleus | None = None
    peak: int | None = None
    """The refuting peak's index in that nucleus's list. None where it is a missing peak that refutes."""


@dataclass(frozen=True)
class ProblemMistakes:
    problem: Problem
    tally: Tally
    mistakes: list[Mistake]


def progress(store: StudyStore) -> Progress:
    with store.transaction():
        phase, invited = store.phase(), store.invited()
        # Not in the order of the codes, which may be that of the class list.
        participants = sorted(store.participants(), key=lambda each: each.id)
        started = {each.id: store.assignments(each.id) for each in participants if each.consented}
    return Progress(phase, invited, invited - len(participants), started)


def common_mistakes(study: Path, page: int = 1) -> tuple[list[ProblemMistakes], int]:
    """One page of the problems that drew wrong answers, most shared mistake first, and the count of pages."""
    by_problem: defaultdict[str, list[Assignment]] = defaultdict(list)
    with StudyStore(study) as store:
        for assignment in store.assignments():
            by_problem[assignment.problem.id].append(assignment)
    wrong = {id: found for id, each in by_problem.items() if (found := _wrong_structures(each))}
    ranked = sorted(wrong, key=lambda id: ([-count for _, count in wrong[id]] + [0], id))
    shown = [
        ProblemMistakes(
            store.problems[id],
            Tally.of(by_problem[id]),
            [_explain(store.problems[id], attempt, count) for attempt, count in wrong[id]],
        )
        for id in ranked[(page - 1) * PROBLEMS_PER_PAGE : page * PROBLEMS_PER_PAGE]
    ]
    return shown, -(-len(ranked) // PROBLEMS_PER_PAGE)


def _wrong_structures(assignments: Sequence[Assignment]) -> list[tuple[Attempt, int]]:
    """The commonest wrong structures, each with the number of participants who ever gave it."""
    examples: dict[str, Attempt] = {}
    counts: Counter[str] = Counter()
    for assignment in assignments:
        given = {
            constitution_key(each.smiles): each for each in assignment.attempts if each.outcome != "correct"
        }
        examples.update(given)
        counts.update(given.keys())
    return [(examples[structure], count) for structure, count in counts.most_common(MISTAKES_PER_PROBLEM)]


def _explain(problem: Problem, attempt: Attempt, participants: int) -> Mistake:
    from nmrbench.elucidation import refutation

    try:
        found = refutation(attempt.smiles, problem.smiles, h=problem.h, c=problem.c, solvent=problem.solvent)
    except InputError:  # The answer has an element whose shifts cannot be predicted.
        found = None
    peaks = problem.h if found and found.nucleus == "1H" else problem.c
    return Mistake(
        smiles=attempt.smiles,
        formula=formula_of(attempt.smiles),
        participants=participants,
        kind=scorers.error_kind(problem.smiles, attempt.smiles),
        differing_atoms=list(scorers.differing_atoms(problem.smiles, attempt.smiles)[1]),
        refutation=found.text if found else None,
        nucleus=found.nucleus if found else None,
        peak=peaks.index(found.peak) if found and found.peak in peaks else None,
    )
