"""What a site may show. Every page, figure and table asks here."""

from dataclasses import dataclass

import pandas as pd

from nmrbench.errors import InputError
from nmrbench.reports.folders import SiteKind

DEFAULT_MIN_GROUP = 10
NMR_CHALLENGE = "nmr_challenge"


@dataclass(frozen=True)
class Disclosure:
    public: bool
    min_group: int = 0
    """The fewest people that any number about people may rest on."""
    responses: bool = True
    """Whether models' texts and agents' evidence are shown, where the keys are."""
    revealed: frozenset[str] = frozenset()
    """The user's own sets whose problems and keys are public."""

    def __post_init__(self) -> None:
        if NMR_CHALLENGE in self.revealed:
            raise InputError("NMR-Challenge's keys cannot be published: its authors keep them from crawlers.")

    @property
    def kind(self) -> SiteKind:
        return "public site" if self.public else "private report"

    @property
    def hidden_entries(self) -> str:
        """A test on the view `entries`. Website counts name nobody, so their answers per problem stand in."""
        people = "CASE WHEN participants > 0 THEN participants ELSE attempts / problems END"
        return f"simulated OR (solver_kind = 'human' AND {people} < {self.min_group:d})"

    def shows_structures(self, problem_set: str, *, private: bool) -> bool:
        private = private or problem_set == NMR_CHALLENGE
        return not (self.public and private) or problem_set in self.revealed

    def shows_problems(self, problem_set: str, *, private: bool) -> bool:
        """NMR-Challenge's numbers and spectra are public. A user's own ids and spectra may not be."""
        return problem_set == NMR_CHALLENGE or self.shows_structures(problem_set, private=private)

    def large_enough(self, frame: pd.DataFrame, people: str) -> pd.DataFrame:
        """The rows about models, and those whose column `people` counts enough of them."""
        return frame[(frame["solver_kind"] != "human") | (frame[people] >= self.min_group)]


PRIVATE = Disclosure(public=False)
