"""Count the splitting patterns that the tuning set reports for each environment of a proton."""

import numpy as np

from nmrbench import problems
from nmrbench.chem import parse_formula, to_mol
from nmrbench.elucidation import patterns
from nmrbench.elucidation.graphs import to_graph
from nmrbench.elucidation.kernels.scoring import score_graph
from nmrbench.elucidation.kernels.signals import ENVIRONMENTS, EXCHANGEABLE, KINDS, NEIGHBOUR_COUNTS
from nmrbench.elucidation.model import WEIGHTS
from nmrbench.elucidation.targets import Spectra, make_target
from nmrbench.errors import InputError

PATTERNS = len(patterns.PROTON_PATTERNS)
# Misassigned and misreported peaks keep any pattern from being ruled out.
STRAY_SHARE = 0.04


def count() -> np.ndarray:
    counts = np.zeros((ENVIRONMENTS, PATTERNS))
    for problem in problems.load("tuning"):
        try:
            graph = to_graph(to_mol(problem.smiles))
            target = make_target(
                Spectra(problem.h, problem.c, solvent=problem.solvent),
                parse_formula(problem.formula),
                "accurate",
            )
        except InputError:
            continue
        match = score_graph(target, graph).protons
        for row, column in zip(*np.nonzero(match.flow[:, :-1]), strict=True):
            peak = problem.h[column]
            if abs(match.signals.shift[row] - peak.shift) < 0.3 + 2 * match.signals.scale[row]:
                pattern = patterns.PROTON_PATTERNS.index(patterns.proton_pattern(peak))
                counts[match.signals.environment[row], pattern] += (
                    match.flow[row, column] / match.signals.nuclei[row]
                )
    return counts.reshape(KINDS, NEIGHBOUR_COUNTS, 2, PATTERNS)


def _shrunk(counts: np.ndarray, towards: np.ndarray, strength: float) -> np.ndarray:
    return (counts + strength * towards) / (counts.sum(-1, keepdims=True) + strength)


def costs_from(counts: np.ndarray) -> np.ndarray:
    """Minus the log of how much likelier each pattern is in an environment than overall."""
    overall = _shrunk(counts.sum((0, 1, 2)), np.full(PATTERNS, 1 / PATTERNS), 100)
    by_neighbours = _shrunk(counts[:EXCHANGEABLE].sum((0, 2)), overall, 5)
    by_kind = _shrunk(counts.sum(2), by_neighbours, 6)
    closed = _shrunk(counts, by_kind[:, :, None], 10)
    # A branched or sp2 carbon at an open site may bring a coupled proton.
    more = np.minimum(np.arange(NEIGHBOUR_COUNTS)[:, None] + np.arange(2), NEIGHBOUR_COUNTS - 1)
    opened = np.einsum("knawp,a->knwp", closed[:, more], [0.65, 0.35])
    likelihood = np.concatenate([closed, opened]).reshape(-1, PATTERNS)
    costs = -np.log((1 - STRAY_SHARE) * likelihood / overall + STRAY_SHARE)
    costs[:, patterns.PROTON_PATTERNS.index("unknown")] = 0
    return costs.astype(np.float32)


if __name__ == "__main__":
    costs = np.zeros((2 * ENVIRONMENTS, PATTERNS), np.float32)
    # The assignments and the costs improve each other.
    for _ in range(3):
        np.save(WEIGHTS / "patterns.npy", costs)
        patterns.proton_costs.cache_clear()
        costs = costs_from(count())
    np.save(WEIGHTS / "patterns.npy", costs)
