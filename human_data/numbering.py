"""From a problem's id as a file spells it to the set's own. NMR-Challenge has two numberings."""

from enum import StrEnum

import numpy as np

from nmrbench.chem import formula_of, parse_formula
from nmrbench.errors import InputError
from nmrbench.human_data.cells import plain_number
from nmrbench.names import resolve_name
from nmrbench.problems import ProblemSet, hnmr_numbering
from nmrbench.tables import Table


class Numbering(StrEnum):
    """Named for the authors' two copies of the problems. 47 numbers mean a different molecule in each."""

    HUMAN_COMPARISON = "human_comparison"
    HNMR = "hnmr"


class ProblemIds:
    def __init__(self, problem_set: ProblemSet, numbering: Numbering | None = None) -> None:
        self.problem_set = problem_set
        self.numbering, self.chosen = None, numbering is not None
        self._ids = {id: id for id in problem_set.by_id}
        if problem_set.name == "nmr_challenge":
            self.numbering = Numbering(numbering or Numbering.HUMAN_COMPARISON)
            ours = hnmr_numbering()
            self._ids = ours if self.numbering is Numbering.HNMR else {id: id for id in ours.values()}
        elif numbering:
            raise InputError("--numbering is only for nmr_challenge.")
        self._loose: dict[str, str | None] = {}
        for spelling, id in self._ids.items():
            self._loose[_loosen(spelling)] = None if _loosen(spelling) in self._loose else id

    @property
    def note(self) -> str:
        return f"NMR-Challenge's problems were read in the {self.numbering} numbering."

    def readings(self) -> list["ProblemIds"]:
        """This reading of the ids, and then any other."""
        others = [other for other in Numbering if self.numbering and other is not self.numbering]
        return [self, *(ProblemIds(self.problem_set, other) for other in others)]

    def get(self, text: str | None) -> str | None:
        """The id of a problem that has a key, or None."""
        id = self._find(text)
        return id if id in self.problem_set.by_id else None

    def is_keyless(self, text: str | None) -> bool:
        """Whether this is one of the problems that were published without their keys."""
        return self._find(text) is not None and self.get(text) is None

    def require(self, text: str | None, formula: str | None = None) -> str:
        """The id for a row, which must also have the problem's formula if it gives one."""
        if text is None:
            raise InputError("no problem is given")
        if (id := self.get(text)) is None:
            numbering = f" in the {self.numbering} numbering" if self.numbering else ""
            raise InputError(f"{self.problem_set.name} has no problem {text[:40]!r}{numbering}")
        expected = self.problem_set.by_id[id].formula
        try:
            differs = formula and parse_formula(formula) != parse_formula(expected)
        except InputError:
            # The column only checks the id, and holds "None" where no formula was given.
            differs = False
        if differs:
            raise InputError(f"problem {text} is {expected}, not {formula}")
        return id

    def _find(self, text: str | None) -> str | None:
        return None if text is None else self._ids.get(text) or self._loose.get(_loosen(text))


def _loosen(id: str) -> str:
    return plain_number(id).casefold().removeprefix("problem").lstrip(" #0")


def check_numbering(table: Table, ids: ProblemIds) -> None:
    """Refuse a table whose formulas or difficulties fit the other numbering, unless the user named one."""
    if ids.chosen or len(readings := ids.readings()) == 1:
        return
    sample = table.data.take(np.arange(0, len(table), len(table) // 300 + 1)).to_pylist()
    fits = [0, 0]
    for row in sample:
        smiles = resolve_name(row.get("structure") or "", "smiles").smiles
        formula = smiles and formula_of(smiles)
        level = (row.get("difficulty") or "").lower().replace("medium", "moderate")
        for place, reading in enumerate(readings):
            if problem := ids.problem_set.by_id.get(reading.get(row["problem"]) or ""):
                fits[place] += problem.formula == formula if formula else problem.difficulty == level
    if fits[1] > 1.5 * fits[0] + 1:
        raise InputError(
            f"its problem numbers fit NMR-Challenge's {readings[1].numbering} numbering "
            f"({fits[1]} of {len(sample)} rows checked) better than {ids.numbering} ({fits[0]}). "
            "Say which it uses with --numbering."
        )
