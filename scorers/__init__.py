"""From a response to an answer, a structure and an outcome.

What needs RDKit is imported on first use, since every `inspect` command loads this package.
"""

import importlib
from typing import TYPE_CHECKING

from nmrbench.names import Resolution, Resolver, Route, Status
from nmrbench.names import resolve_name as resolve
from nmrbench.scorers.outcomes import GRADER_VERSION, ErrorKind, Outcome

if TYPE_CHECKING:
    from nmrbench.chem.differences import differing_atoms
    from nmrbench.scorers.extraction import extract_answer
    from nmrbench.scorers.grades import Grade
    from nmrbench.scorers.grading import grade, grade_answer, grade_many, grade_ranked
    from nmrbench.scorers.mistakes import error_kind

_HOMES = {
    "Grade": "scorers.grades",
    "differing_atoms": "chem.differences",
    "error_kind": "scorers.mistakes",
    "extract_answer": "scorers.extraction",
    "grade": "scorers.grading",
    "grade_answer": "scorers.grading",
    "grade_many": "scorers.grading",
    "grade_ranked": "scorers.grading",
}

__all__ = [
    "GRADER_VERSION",
    "ErrorKind",
    "Grade",
    "Outcome",
    "Resolution",
    "Resolver",
    "Route",
    "Status",
    "differing_atoms",
    "error_kind",
    "extract_answer",
    "grade",
    "grade_answer",
    "grade_many",
    "grade_ranked",
    "resolve",
]

if not TYPE_CHECKING:

    def __getattr__(name: str) -> object:
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        globals()[name] = getattr(importlib.import_module(f"nmrbench.{_HOMES[name]}"), name)
        return globals()[name]
