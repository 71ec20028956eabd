"""Shift prediction, verification and structure search, with no LLM."""

from nmrbench.elucidation.candidates import Candidate
from nmrbench.elucidation.library import Library
from nmrbench.elucidation.prediction import AtomShift, predict_shifts
from nmrbench.elucidation.refuting import Refutation, refutation
from nmrbench.elucidation.revising import Review, edit, optimise, review
from nmrbench.elucidation.solving import rank, retrieve, solve
from nmrbench.elucidation.verification import MissingSignal, PeakMatch, Verification, verify

ENGINE_VERSION = "2"
"""Raised whenever a change of code or weights can change an answer."""

__all__ = [
    "ENGINE_VERSION",
    "AtomShift",
    "Candidate",
    "Library",
    "MissingSignal",
    "PeakMatch",
    "Refutation",
    "Review",
    "Verification",
    "edit",
    "optimise",
    "predict_shifts",
    "rank",
    "refutation",
    "retrieve",
    "review",
    "solve",
    "verify",
    "warm_up",
]


def warm_up() -> None:
    """Compile the kernels, or load them from the cache, so that workers do not each compile them."""
    solve("C3H6O", c="72.8, 23.1", effort=0.01, library=Library.from_smiles(()))
    predict_shifts("CO")
