"""The final cost of a structure, from both networks, and how sure the engine is of its ranking."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from nmrbench.elucidation import batches, model
from nmrbench.elucidation.graphs import formula_counts
from nmrbench.elucidation.integrals import ratio_misfit
from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.elucidation.kernels.matching import MATCH_TERMS, SHIFT
from nmrbench.elucidation.kernels.scoring import FIRST_PRIOR_TERM, TERMS, Target, terms_of_each
from nmrbench.elucidation.targets import Spectra


def terms_of(graphs: Sequence[Graph], target: Target, spectra: Spectra) -> Floats:
    """A row for each graph, all of one formula: the accurate network's terms, then the fast one's."""
    batch, halves = batches.batch_of(graphs), []
    for name in ("accurate", "fast"):
        terms = terms_of_each(target._replace(network=model.network(name, spectra.solvent)), batch)
        # With every gain counted as forgone, costs compare across readings of the integrals.
        for column, spectrum in ((SHIFT, target.carbons), (MATCH_TERMS + SHIFT, target.protons)):
            terms[:, column] += spectrum.gain @ spectrum.capacity
        halves.append(terms)
    if spectra.relative_integrals:
        halves[0][:, MATCH_TERMS + SHIFT] += ratio_misfit(spectra.h, formula_counts(graphs[0]))
    return np.hstack(halves)


def costs(terms: Floats) -> NDArray[np.float64]:
    return np.asarray(terms @ model.calibration().ranking)


def misfit(terms: Floats, spectra: Spectra) -> float:
    """The spectral part of one structure's cost, for each peak."""
    spectral = np.arange(2 * TERMS) % TERMS < FIRST_PRIOR_TERM
    return float(costs(terms * spectral)) / (len(spectra.h) + len(spectra.c))


def doubts(best: Floats, atoms: int, spectra: Spectra, formula_known: bool) -> list[float]:
    """The signs, in a search's best structure, that the true one was missed."""
    peaks, fit = len(spectra.h) + len(spectra.c), misfit(best, spectra)
    strangeness = (float(costs(best)) - fit * peaks) / atoms
    one_nucleus = not (spectra.h and spectra.c)
    return [
        1.0,
        fit,
        strangeness,
        atoms / 10,
        fit * atoms / 10,
        not formula_known,
        one_nucleus,
        one_nucleus and not formula_known,
    ]


def chance_found(signs: list[float]) -> float:
    return float((1 + np.tanh(np.dot(model.calibration().found, signs) / 2)) / 2)


def confidences(ranked_costs: NDArray[np.float64], signs: list[float]) -> NDArray[np.float64]:
    """The chance that each is the true structure."""
    odds = np.exp(ranked_costs.min() - ranked_costs)
    chances: NDArray[np.float64] = odds / odds.sum() * chance_found(signs)
    return chances
