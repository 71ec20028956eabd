"""The record of one graded attempt."""

from dataclasses import dataclass
from enum import StrEnum
from functools import cached_property

from nmrbench.chem.identity import Structure
from nmrbench.chem.similarity import tanimoto
from nmrbench.names import Route, Status
from nmrbench.scorers import mistakes
from nmrbench.scorers.comparison import comparable
from nmrbench.scorers.outcomes import ErrorKind, Outcome

_SAME_FORMULA = (Outcome.CORRECT, Outcome.WRONG_STEREO, Outcome.WRONG_ISOMER)
_COSTLY_DETAILS = ("correct_strict", "error_kind", "similarity", "structure_key")
_REPORTED = (
    *("outcome", "correct", "status", "smiles", "route", "reason", "rank"),
    *("correct_stereo_free", "formula_match", *_COSTLY_DETAILS),
)


@dataclass(frozen=True)
class Grade:
    """The verdict on an answer. For a ranked list, all but `rank` and `candidates` describe its first entry.

    The details that cost time are worked out when first read.
    """

    outcome: Outcome
    key_smiles: str
    answer: str | None = None
    """The text that was graded."""
    status: Status = Status.NO_ANSWER
    smiles: str | None = None
    route: Route | None = None
    reason: str = ""
    """Why the answer has no structure."""
    rank: int | None = None
    """The place of the first correct candidate, counted from 1."""
    candidates: tuple[str, ...] = ()
    """The text of each answer given, best first."""

    @property
    def correct(self) -> bool:
        return self.outcome is Outcome.CORRECT

    @property
    def correct_stereo_free(self) -> bool:
        return self.outcome in (Outcome.CORRECT, Outcome.WRONG_STEREO)

    @property
    def formula_match(self) -> bool:
        return self.outcome in _SAME_FORMULA

    @cached_property
    def correct_strict(self) -> bool:
        """Whether it states exactly the key's stereochemistry, down to the enantiomer."""
        if not self.correct or self.smiles is None:
            return False
        key, answer = comparable(self.key_smiles, self.smiles)
        return key.stereoisomer == answer.stereoisomer

    @cached_property
    def error_kind(self) -> ErrorKind | None:
        """None if the answer is correct or has no structure."""
        return (
            None if self.correct or self.smiles is None else mistakes.error_kind(self.key_smiles, self.smiles)
        )

    @cached_property
    def similarity(self) -> float | None:
        """Tanimoto similarity to the key. None if the answer has no structure."""
        if self.smiles is None:
            return None
        key, answer = comparable(self.key_smiles, self.smiles)
        return tanimoto(key.mol, answer.mol)

    @cached_property
    def structure_key(self) -> str | None:
        """Equal for answers of the same constitution."""
        return None if self.smiles is None else Structure.of_smiles(self.smiles).constitution

    def with_details(self) -> "Grade":
        """Work out every detail now, as a worker should before it hands the grade back."""
        for detail in _COSTLY_DETAILS:
            getattr(self, detail)
        return self

    def as_dict(self) -> dict[str, object]:
        """The verdict and its details as plain JSON values, without the key."""
        values = {name: getattr(self, name) for name in _REPORTED}
        plain = {name: str(value) if isinstance(value, StrEnum) else value for name, value in values.items()}
        return {**plain, "candidates": list(self.candidates)}

    def explain(self) -> str:
        """The verdict in a few lines, for a reader."""
        lines = [f"Outcome: {self.outcome}" + (f" ({self.error_kind})" if self.error_kind else "")]
        if self.smiles is not None:
            for role, smiles in ((f"Answer, read by {self.route}", self.smiles), ("Key", self.key_smiles)):
                lines.append(f"{role}: `{smiles}` ({Structure.of_smiles(smiles).formula})")
            lines.append(f"Tanimoto similarity: {self.similarity:.2f}")
        if self.reason:
            lines.append(self.reason)
        if len(self.candidates) > 1:
            place = f"Number {self.rank}" if self.rank else "None"
            lines.append(f"{place} of the {len(self.candidates)} candidates is correct.")
        return "\n\n".join(lines)
