"""Working out a structure from its spectra."""

from collections import Counter
from collections.abc import Iterable

import numpy as np

from nmrbench.chem import format_formula, parse_formula, to_mol
from nmrbench.elucidation import batches, ranking
from nmrbench.elucidation.archive import Archive
from nmrbench.elucidation.candidates import (
    Candidate,
    Proposal,
    best_candidates,
    best_proposals,
    chance_found,
    terms_of_proposals,
)
from nmrbench.elucidation.formula_search import likely_size, open_targets
from nmrbench.elucidation.graphs import element_code, formula_counts, to_graph
from nmrbench.elucidation.kernels.graph import VALENCE
from nmrbench.elucidation.kernels.scoring import terms_of_each
from nmrbench.elucidation.library import Library
from nmrbench.elucidation.search import search
from nmrbench.elucidation.targets import Peaks, Spectra, make_target
from nmrbench.errors import InputError

MAX_SEARCH_ATOMS = 100
MAX_EFFORT = 50
_FORMULAS_TRIED = 3
_MOST_ISOMERS = 1000
# Most problems yield to the first pass. The longer one runs only where the truth may have been missed.
_PASSES, _SURELY_FOUND = (1, 3), 0.87
# These keep the mean time on literature problems under ten seconds. More effort lifts both budgets.
_MOST_ATOMS_FOR_TWO_PASSES, _MOST_WORK_WITHOUT_FORMULA = 40, 28_000
_SAMPLED, _POLISHED = 40, 3


def solve(
    formula: str | None,
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
    effort: float = 1.0,
    seed: int = 0,
    top: int = 10,
    library: Library | None = None,
    start: Iterable[str] = (),
) -> list[Candidate]:
    """The structures that best explain the spectra, best first. The same arguments give the same result.

    `formula` may be None, and one spectrum may be left out. Without `solvent`, it is read from the text's
    heading. `effort` scales the work. The search also starts from the SMILES in `start` and from the isomers
    in `library`, which is the default one unless given.
    """
    spectra = Spectra.read(h, c, relative_integrals, solvent)
    library = Library.default() if library is None else library
    found = proposals_for(formula, spectra, effort, seed, library, [given(smiles) for smiles in start])
    return best_candidates(found, spectra, top, formula_known=formula is not None)


def rank(
    structures: Iterable[str],
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
) -> list[Candidate]:
    """The given SMILES in the order of their fit, each distinct structure once."""
    proposals = [given(smiles) for smiles in structures]
    return best_candidates(proposals, Spectra.read(h, c, relative_integrals, solvent), len(proposals))


def retrieve(
    library: Library,
    formula: str,
    h: Peaks = None,
    c: Peaks = None,
    *,
    relative_integrals: bool = False,
    solvent: str | None = None,
    top: int = 10,
) -> list[Candidate]:
    """The library's compounds of this formula that fit the spectra best."""
    spectra = Spectra.read(h, c, relative_integrals, solvent)
    return best_candidates(_isomers(library, searchable(formula), spectra), spectra, top)


def given(smiles: str, source: str = "given") -> Proposal:
    return Proposal(to_graph(to_mol(smiles)), source, smiles)


def searchable(formula: str) -> Counter[str]:
    """The formula's counts, if the search can build such a molecule."""
    counts = parse_formula(formula)
    valences = [int(VALENCE[element_code(symbol)]) for symbol in counts.elements() if symbol != "H"]
    if not counts["C"]:
        raise InputError(f"The formula {formula} has no carbon.")
    if len(valences) > MAX_SEARCH_ATOMS:
        raise InputError(
            f"The search takes up to {MAX_SEARCH_ATOMS} heavy atoms, and {formula} has {len(valences)}."
        )
    spare = 2 + sum(valences) - 2 * len(valences) - counts["H"]
    if spare % 2 or spare + 4 * counts["S"] + 2 * counts["P"] < 0:
        raise InputError(
            f"No neutral molecule has the formula {formula}. The search does not build ions or salts."
        )
    return counts


def budget_for(atoms: int, effort: float) -> int:
    """How many graphs the first pass of a search may score."""
    if not 0 < effort <= MAX_EFFORT:
        raise InputError(f"The effort must be above 0 and at most {MAX_EFFORT}, not {effort}.")
    return int(effort * min(max(5 * atoms**2.8, 4000), 55_000)) + 100


def proposals_for(
    formula: str | None,
    spectra: Spectra,
    effort: float,
    seed: int,
    library: Library,
    starts: list[Proposal],
    passes: tuple[int, ...] = _PASSES,
) -> list[Proposal]:
    if formula is not None:
        return _search(searchable(formula), spectra, effort, seed, library, starts, passes)
    effort *= min(1, effort * _MOST_WORK_WITHOUT_FORMULA / budget_for(likely_size(spectra), effort))
    found = _search_any_formula(spectra, effort, seed, starts)
    likely = dict.fromkeys(frozenset(formula_counts(each.graph).items()) for each in found[:10])
    for counts in (Counter(dict(each)) for each in list(likely)[:_FORMULAS_TRIED]):
        if counts["C"] and spectra.c:
            found += _search(counts, spectra, effort / _FORMULAS_TRIED, seed, library, found, (1,))
        else:
            # Protons alone leave the formula so open that a search within one seldom gains.
            found += _isomers(library, counts, spectra)
    return starts + found


def _search_any_formula(spectra: Spectra, effort: float, seed: int, starts: list[Proposal]) -> list[Proposal]:
    found, targets = list[Proposal](), open_targets(spectra)
    shares = 1 / np.arange(1, len(targets) + 1)
    budgets = 1.5 * budget_for(likely_size(spectra), effort) * shares / shares.sum()
    for (target, most_atoms), budget in zip(targets, budgets.astype(int).tolist(), strict=True):
        archive = Archive(target, budget, seed, most_atoms)
        archive.add(batches.batch_of([proposal.graph for proposal in starts]), "given")
        search(archive)
        # With protons alone nearly each has its own formula, which makes ranking them the slow step.
        found += best_found(archive)[: None if spectra.c else 10 + int(budget**0.5)]
    return best_proposals(found, spectra, 2 * _SAMPLED if spectra.c else _SAMPLED)


def best_found(archive: Archive) -> list[Proposal]:
    """What is worth the accurate network's time."""
    best = archive.best(60 + int(archive.budget**0.5))
    best[30:] = [found for found in best[30:] if found.cost < best[0].cost + 22]
    return [Proposal(found.graph, found.source) for found in best]


def _search(
    formula: Counter[str],
    spectra: Spectra,
    effort: float,
    seed: int,
    library: Library,
    starts: list[Proposal],
    passes: tuple[int, ...],
) -> list[Proposal]:
    atoms = formula.total() - formula["H"]
    budget = budget_for(atoms, effort)
    passes = passes if atoms <= _MOST_ATOMS_FOR_TWO_PASSES else passes[:1]
    archive = Archive(make_target(spectra, formula, "fast"), sum(passes) * budget, seed, atoms)
    starts = [proposal for proposal in starts if formula_counts(proposal.graph) == formula]
    archive.add(batches.batch_of([proposal.graph for proposal in starts]), "given")
    archive.add(
        batches.batch_of([proposal.graph for proposal in _isomers(library, formula, spectra)]), "library"
    )
    for factor in passes:
        archive.budget = factor * budget
        search(archive)
        _polish(archive, spectra)
        if factor == passes[-1] or chance_found(best_found(archive)[:_SAMPLED], spectra) > _SURELY_FOUND:
            break
    return starts + best_found(archive)


def _polish(archive: Archive, spectra: Spectra) -> None:
    """Edit the accurate network's favourites, which the fast one may have passed over."""
    if best := archive.best(2 * _SAMPLED):
        costs = ranking.costs(terms_of_proposals([Proposal(each.graph, "") for each in best], spectra))
        for index in costs.argsort(kind="stable")[:_POLISHED]:
            archive.edit(best[index], np.ones(len(best[index].graph), bool))


def _isomers(library: Library, formula: Counter[str], spectra: Spectra) -> list[Proposal]:
    """Of a large library's, those that the fast network likes best."""
    isomers = []
    for smiles in library.with_formula(format_formula(formula)):
        try:
            isomers.append(given(smiles, "library"))
        except InputError:
            continue  # A deuterated compound has the formula but cannot be scored.
    target = make_target(spectra, formula, "fast")
    costs = terms_of_each(target, batches.batch_of([each.graph for each in isomers])) @ target.weights
    return [isomers[index] for index in sorted(costs.argsort(kind="stable")[:_MOST_ISOMERS])]
