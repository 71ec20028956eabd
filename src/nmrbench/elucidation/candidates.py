"""From the graphs that a search found to ranked, verified structures."""

from collections import Counter
from collections.abc import Iterable, Sequence
from dataclasses import dataclass

import numpy as np

from nmrbench.chem import read_smiles
from nmrbench.chem.identity import constitution_key
from nmrbench.elucidation import ranking
from nmrbench.elucidation.graphs import formula_counts, graph_to_smiles
from nmrbench.elucidation.kernels.compiled import Floats
from nmrbench.elucidation.kernels.graph import Graph
from nmrbench.elucidation.targets import Spectra, make_target
from nmrbench.elucidation.verification import Verification, verification_of

# Enough of the best to hold nearly all of the probability.
_WEIGHED = 30


@dataclass(frozen=True)
class Candidate:
    smiles: str
    cost: float
    """Lower is better."""
    confidence: float
    """The chance that this is the true structure."""
    sources: tuple[str, ...]
    """How it was first found: "de novo", "recombination", "edit", "library" or "given"."""
    verification: Verification


@dataclass(frozen=True)
class Proposal:
    graph: Graph
    source: str
    smiles: str | None = None
    """As the user spelled it, which keeps its stereochemistry and atom order."""


def terms_of_proposals(proposals: Sequence[Proposal], spectra: Spectra) -> Floats:
    """Each is scored against the integrals as its own formula reads them."""
    by_formula: dict[frozenset[tuple[str, int]], list[int]] = {}
    for index, proposal in enumerate(proposals):
        by_formula.setdefault(frozenset(formula_counts(proposal.graph).items()), []).append(index)
    parts = [
        ranking.terms_of(
            [proposals[index].graph for index in indexes],
            make_target(spectra, Counter(dict(formula)), "accurate"),
            spectra,
        )
        for formula, indexes in by_formula.items()
    ]
    return np.vstack(parts)[np.argsort(np.concatenate(list(by_formula.values())))]


def best_proposals(proposals: Sequence[Proposal], spectra: Spectra, most: int) -> list[Proposal]:
    costs = ranking.costs(terms_of_proposals(proposals, spectra)) if proposals else np.zeros(0)
    return [proposals[index] for index in costs.argsort(kind="stable")[:most]]


def chance_found(proposals: Sequence[Proposal], spectra: Spectra) -> float:
    """That a search with a formula, whose best structures these are, has met the true one."""
    if not proposals:
        return 0.0
    terms = terms_of_proposals(proposals, spectra)
    best = int(ranking.costs(terms).argmin())
    return ranking.chance_found(ranking.doubts(terms[best], len(proposals[best].graph), spectra, True))


def best_candidates(
    found: Iterable[Proposal], spectra: Spectra, top: int, formula_known: bool = True
) -> list[Candidate]:
    """The best `top`, with forms that count as one structure merged."""
    proposals = list(found)
    if not proposals:
        return []
    terms = terms_of_proposals(proposals, spectra)
    costs = ranking.costs(terms)
    distinct: dict[str, tuple[int, str]] = {}
    for index in np.argsort(costs, kind="stable").tolist():
        smiles = proposals[index].smiles or graph_to_smiles(proposals[index].graph)
        if smiles and (mol := read_smiles(smiles)):
            distinct.setdefault(constitution_key(mol), (index, smiles))
        if len(distinct) >= max(top, _WEIGHED):
            break
    if not distinct:
        return []
    indexes = [index for index, _ in distinct.values()]
    signs = ranking.doubts(terms[indexes[0]], len(proposals[indexes[0]].graph), spectra, formula_known)
    confidences = ranking.confidences(costs[indexes], signs).tolist()
    candidates = []
    for (index, smiles), confidence in zip(list(distinct.values())[:top], confidences, strict=False):
        checked = verification_of(smiles, spectra)
        candidates.append(
            Candidate(smiles, checked.cost, round(confidence, 4), (proposals[index].source,), checked)
        )
    return candidates
