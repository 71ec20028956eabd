"""Problem sets, their audit, splits and generation."""

from nmrbench.problems.auditing import Finding, Flag, audit
from nmrbench.problems.catalogue import SET_NAMES, load
from nmrbench.problems.leakage import report_leakage
from nmrbench.problems.model import Difficulty, Problem, ProblemSet
from nmrbench.problems.nmr_challenge import hnmr_numbering
from nmrbench.problems.posing import make_problem
from nmrbench.problems.splitting import Split, split_by_scaffold
from nmrbench.problems.writing import write

__all__ = [
    "SET_NAMES",
    "Difficulty",
    "Finding",
    "Flag",
    "Problem",
    "ProblemSet",
    "Split",
    "audit",
    "hnmr_numbering",
    "load",
    "make_problem",
    "report_leakage",
    "split_by_scaffold",
    "write",
]
