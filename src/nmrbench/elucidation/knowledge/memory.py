"""A memory of confirmed cases, recalled by the likeness of their spectra."""

import hashlib
import json
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

import numpy as np
from pydantic import BaseModel

from nmrbench.chem import Peak, formula_of, to_mol, to_smiles
from nmrbench.errors import InputError
from nmrbench.files import atomic_path

MEMORY_FORMAT = 1

# In ppm: about how far a remote change of structure moves a signal.
_H_WIDTH = 0.2
_C_WIDTH = 2.5


class ConfirmedCase(BaseModel):
    """Spectra whose structure a chemist has vouched for."""

    format: int = MEMORY_FORMAT
    smiles: str
    formula: str
    h: tuple[Peak, ...] = ()
    c: tuple[Peak, ...] = ()
    name: str | None = None


@dataclass(frozen=True)
class Recollection:
    case: ConfirmedCase
    similarity: float
    """From 0 to 1, over the spectra that the query has."""


class CaseMemory:
    """With a folder, each case is a file there, so a lab can share it without locks. Else it is transient."""

    def __init__(self, folder: Path | None = None) -> None:
        self._folder = folder.expanduser() if folder else None
        if self._folder and self._folder.is_file():
            raise InputError(f"{folder} is a file, and a memory is a folder.")
        files = sorted(self._folder.glob("case-*.json")) if self._folder else []
        self._cases = {file.name: _read_case(file) for file in files}

    def __len__(self) -> int:
        return len(self._cases)

    def remember(
        self, smiles: str, h: Sequence[Peak] = (), c: Sequence[Peak] = (), name: str | None = None
    ) -> ConfirmedCase:
        """Keep a case. Confirming the same spectra again corrects their structure."""
        if not h and not c:
            raise InputError("A case needs a 1H or a 13C spectrum.")
        mol = to_mol(smiles)
        case = ConfirmedCase(
            smiles=to_smiles(mol), formula=formula_of(mol), h=tuple(h), c=tuple(c), name=name
        )
        spectra = case.model_dump_json(include={"h", "c"})
        file_name = f"case-{hashlib.sha256(spectra.encode()).hexdigest()[:16]}.json"
        if self._folder:
            with atomic_path(self._folder / file_name) as scratch:
                scratch.write_text(case.model_dump_json(indent=1), encoding="utf-8")
        self._cases[file_name] = case
        return case

    def recall(self, h: Sequence[Peak] = (), c: Sequence[Peak] = (), *, limit: int = 5) -> list[Recollection]:
        """The cases with the most similar spectra, the closest first."""
        given = max(bool(h) + bool(c), 1)
        found = [
            Recollection(case, (_likeness(h, case.h, _H_WIDTH) + _likeness(c, case.c, _C_WIDTH)) / given)
            for case in self._cases.values()
        ]
        found.sort(key=lambda recollection: -recollection.similarity)
        return [recollection for recollection in found[:limit] if recollection.similarity > 0.01]


def _read_case(file: Path) -> ConfirmedCase:
    try:
        record = json.loads(file.read_bytes())
        if record["format"] <= MEMORY_FORMAT:
            return ConfirmedCase.model_validate(record)
    except (ValueError, KeyError, TypeError) as error:
        raise InputError(f"{file} is not a case. Mend or remove it.") from error
    raise InputError(f"{file} was written by a newer nmrbench. Upgrade to read it.")


def _likeness(first: Sequence[Peak], second: Sequence[Peak], width: float) -> float:
    """The cosine between two spectra whose lines are broadened into Gaussians."""
    if not first or not second:
        return 0.0
    own = _overlap(first, first, width) * _overlap(second, second, width)
    return float(_overlap(first, second, width) / np.sqrt(own))


def _overlap(first: Sequence[Peak], second: Sequence[Peak], width: float) -> float:
    gaps = np.subtract.outer([peak.shift for peak in first], [peak.shift for peak in second])
    weights = np.outer([peak.protons or 1 for peak in first], [peak.protons or 1 for peak in second])
    return float((weights * np.exp(-0.5 * (gaps / width) ** 2)).sum())
