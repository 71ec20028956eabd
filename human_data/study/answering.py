"""The rules for a participant: what counts as an attempt, and what they may be told about it."""

from dataclasses import dataclass
from enum import StrEnum

from nmrbench import scorers
from nmrbench.chem import to_mol
from nmrbench.errors import InputError, NmrbenchError
from nmrbench.human_data.study.model import Assignment, Attempt, Phase, Protocol
from nmrbench.human_data.study.store import StudyStore

MAX_ANSWER_LENGTH = 1000
MAX_ATOMS = 200


class NotAcceptedError(NmrbenchError):
    """A readable answer that the study no longer takes."""


class Verdict(StrEnum):
    """What a participant is told."""

    CORRECT = "correct"
    WRONG_STEREO = "wrong_stereo"
    WRONG_ISOMER = "wrong_isomer"
    WRONG_FORMULA = "wrong_formula"
    RECORDED = "recorded"


@dataclass(frozen=True)
class Standing:
    """An assignment as its participant may see it. Pages learn of grades and keys only through this."""

    assignment: Assignment
    protocol: Protocol
    phase: Phase

    def verdict(self, attempt: Attempt) -> Verdict:
        return Verdict(attempt.outcome) if self.protocol.feedback or self.key else Verdict.RECORDED

    @property
    def solved(self) -> bool:
        """Whether they have been told that they are right."""
        return any(self.verdict(attempt) is Verdict.CORRECT for attempt in self.assignment.attempts)

    @property
    def attempts_left(self) -> int:
        if self.protocol.feedback and self.assignment.solved:
            return 0
        return self.protocol.attempts - len(self.assignment.attempts)

    @property
    def accepts_answers(self) -> bool:
        return self.phase is Phase.OPEN and self.attempts_left > 0

    @property
    def key(self) -> str | None:
        allowed = self.phase is Phase.REVIEW or (self.protocol.reveal and self.attempts_left == 0)
        return self.assignment.problem.smiles if allowed else None


def read_answer(text: str, *, drawn: bool) -> str:
    """The SMILES that an answer stands for. The problem plays no part, so a preview gives nothing away."""
    if not text.strip():
        raise InputError("Draw a structure, or type its name or SMILES.")
    if len(text) > MAX_ANSWER_LENGTH:
        raise InputError(f"An answer can have at most {MAX_ANSWER_LENGTH:,} characters.")
    found = scorers.resolve(text, expect="smiles" if drawn else "name")
    if found.smiles is None:
        if drawn:
            raise InputError("This drawing is not a valid molecule. Check how many bonds each atom has.")
        if found.status is scorers.Status.AMBIGUOUS:
            raise InputError("This could be more than one structure. Add the missing positions, or draw it.")
        raise InputError("This cannot be read as a name or SMILES. Check the spelling, or draw it.")
    if to_mol(found.smiles).GetNumAtoms() > MAX_ATOMS:
        raise InputError(f"A structure can have at most {MAX_ATOMS} atoms besides hydrogen.")
    # A stray click in the editor leaves a methane behind, which would pass for a wrong formula.
    if drawn and "." in found.smiles:
        raise InputError("The drawing has separate pieces. Join them, or erase the ones that do not belong.")
    return found.smiles


def judge(assignment: Assignment, smiles: str) -> Verdict:
    outcome = scorers.grade_answer(smiles, assignment.problem.smiles, expect="smiles").outcome
    try:
        return Verdict(outcome.value)
    except ValueError:
        raise InputError("This structure cannot be graded. Check its atoms and bonds.") from None


def save(
    store: StudyStore, assignment: Assignment, text: str, smiles: str, verdict: Verdict
) -> tuple[Standing, bool]:
    """Keep a judged answer, and say whether it was new. Call this in a transaction.

    The same structure twice in a row is one attempt, so a double click or a resent request does no harm.
    """
    standing = _current(store, assignment)
    attempts = standing.assignment.attempts
    if attempts and attempts[-1].smiles == smiles:
        return standing, False
    if standing.phase is not Phase.OPEN:
        raise NotAcceptedError("The study is closed, so this answer was not recorded.")
    if not standing.accepts_answers:
        raise NotAcceptedError("This problem is finished, so this answer was not recorded.")
    store.add_attempt(standing.assignment, text.strip(), smiles, verdict.value)
    return _current(store, assignment), True


def standings(store: StudyStore, participant: str, position: int | None = None) -> list[Standing]:
    phase = store.phase()
    return [Standing(each, store.study.protocol, phase) for each in store.assignments(participant, position)]


def _current(store: StudyStore, assignment: Assignment) -> Standing:
    for standing in standings(store, assignment.participant, assignment.position):
        return standing
    raise NotAcceptedError("You have withdrawn, so this answer was not recorded.")
