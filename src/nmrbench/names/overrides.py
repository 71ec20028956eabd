"""A reviewer's rulings on answers that the rules cannot settle."""

import hashlib
from dataclasses import dataclass
from pathlib import Path

from nmrbench.errors import InputError
from nmrbench.names.identifiers import from_smiles
from nmrbench.names.markup import plain_text
from nmrbench.names.reading import MAX_ANSWER_LENGTH
from nmrbench.names.resolution import Resolution, Route, Status

_COLUMNS = {"answer": ("answer", "name", "text"), "ruling": ("ruling", "smiles", "structure")}
_RULINGS = {str(status): status for status in (Status.AMBIGUOUS, Status.UNRESOLVED, Status.NO_ANSWER)}


@dataclass(frozen=True)
class Overrides:
    rulings: dict[str, Resolution]

    @classmethod
    def read(cls, path: Path) -> "Overrides":
        """A table with `answer` and `ruling`: SMILES or a status. A row with no ruling is still open."""
        from nmrbench.tables import read_table

        table = read_table(path, _COLUMNS, required=("answer", "ruling"))
        rulings: dict[str, Resolution] = {}
        for line, answer, text in zip(
            table.lines, table.column("answer"), table.column("ruling"), strict=True
        ):
            if answer and text:
                ruling = _ruling(text, f"{path}, line {line}")
                if rulings.setdefault(_spelling(answer), ruling) != ruling:
                    raise InputError(f"{path}, line {line}: {answer!r} already has another ruling.")
        return cls(rulings)

    @property
    def digest(self) -> str:
        """Equal for files that make the same rulings."""
        rows = sorted(
            (answer, ruling.smiles or str(ruling.status)) for answer, ruling in self.rulings.items()
        )
        return hashlib.sha256(repr(rows).encode()).hexdigest()[:12]

    def get(self, answer: str) -> Resolution | None:
        return self.rulings.get(_spelling(answer)) if len(answer) <= MAX_ANSWER_LENGTH else None


def _ruling(text: str, place: str) -> Resolution:
    if status := _RULINGS.get(text.lower().replace(" ", "_")):
        return Resolution(status, route=Route.OVERRIDE, reason="A reviewer ruled so.")
    ruling = from_smiles(text, Route.OVERRIDE)
    if not ruling.resolved:
        raise InputError(f"{place}: {text[:80]!r} is neither valid SMILES nor one of {', '.join(_RULINGS)}.")
    return ruling


def _spelling(answer: str) -> str:
    """The leading quote is what keeps a spreadsheet from running a cell as a formula."""
    return " ".join(plain_text(answer.strip().removeprefix("'")).split())
