"""Fit the ranking weights, the confidence and the error bars to the tuning problems.

Searches are saved as they finish, so a stopped run goes on.
Delete `work/searches` after a change to the search.
"""

import argparse
import pickle
import zlib
from dataclasses import dataclass
from functools import partial

import corpus
import numpy as np
import tuning
from scipy.optimize import minimize
from scipy.special import expit, logsumexp
from train_accurate import CARBON, CARBON_NOISE, PROTON, PROTON_NOISE, measurements

from nmrbench.chem import read_smiles
from nmrbench.chem.identity import constitution_key
from nmrbench.elucidation import Library, model, ranking, solving, warm_up
from nmrbench.elucidation.candidates import Proposal, terms_of_proposals
from nmrbench.elucidation.graphs import graph_to_smiles
from nmrbench.elucidation.kernels.features import features_of
from nmrbench.elucidation.kernels.network import C_SCALE, C_SHIFT, H_SCALE, H_SHIFT, predict
from nmrbench.elucidation.kernels.scoring import FIRST_PRIOR_TERM, HETEROATOMS, TERMS
from nmrbench.elucidation.targets import SEARCH_WEIGHTS, Spectra
from nmrbench.errors import InputError
from nmrbench.files import atomic_path
from nmrbench.parallel import map_in_processes
from nmrbench.problems import Problem
from nmrbench.tasks.conditions import Condition

# The tuning set's structures were derived from names, and some do not belong to their spectra.
WRONG_KEY_CHANCE = 0.004
TRUE_STRUCTURES_ACCEPTED = 0.98
CONDITIONS = {
    "all": Condition(),
    "1H": Condition(spectra="1H"),
    "no formula": Condition(formula=False),
    "1H alone": Condition(spectra="1H", formula=False),
}


@dataclass(frozen=True)
class Case:
    problem: Problem
    spectra: Spectra
    formula_known: bool
    proposals: list[Proposal]
    right: np.ndarray
    """Which of the proposals are the key."""


@dataclass(frozen=True)
class Pool:
    case: Case
    terms: np.ndarray
    """The proposals' rows, then the key's."""


def search(effort: float, job: tuple[Problem, str]) -> Case | None:
    problem, condition = job
    saved = corpus.WORK / "searches" / f"{zlib.crc32(problem.id.encode())}-{condition}-{effort}.pickle"
    if not saved.exists():
        evidence = CONDITIONS[condition].evidence(problem)
        spectra, formula = Spectra(**evidence.spectra), evidence.formula
        try:
            solving.given(problem.smiles)
            # One pass, since the chance of having found the key decides whether more are run.
            proposals = solving.proposals_for(formula, spectra, effort, 0, Library.from_smiles(()), [], (1,))
        except InputError:
            return None
        key = constitution_key(problem.smiles)
        mols = (read_smiles(graph_to_smiles(proposal.graph) or "") for proposal in proposals)
        right = np.array([mol is not None and constitution_key(mol) == key for mol in mols])
        with atomic_path(saved) as scratch:
            scratch.write_bytes(pickle.dumps((spectra, formula is not None, proposals, right)))
    return Case(problem, *pickle.loads(saved.read_bytes()))


def pool_of(case: Case) -> Pool:
    return Pool(case, terms_of_proposals([*case.proposals, solving.given(case.problem.smiles)], case.spectra))


def fit_ranking(contests: list[np.ndarray], start: np.ndarray, fixed: np.ndarray) -> np.ndarray:
    """Weights under which the key is likeliest. A contest holds its rivals' terms less the key's."""

    def loss(weights: np.ndarray) -> tuple[float, np.ndarray]:
        total, gradient = 8 * ((weights - start) ** 2).sum(), 16 * (weights - start)
        for rivals in contests:
            logits = np.append(-rivals @ weights, 0)
            shares = np.exp(logits - logsumexp(logits))
            total -= np.log(shares[-1] + WRONG_KEY_CHANCE)
            gradient -= shares[-1] / (shares[-1] + WRONG_KEY_CHANCE) * (shares[:-1] @ rivals)
        return total, gradient

    bounds = [(value, value) if held else (0, None) for value, held in zip(start, fixed, strict=True)]
    bounds[HETEROATOMS] = (None, None)
    return minimize(loss, start, jac=True, bounds=bounds, method="L-BFGS-B").x


def ranking_weights(pools: list[Pool]) -> np.ndarray:
    contests = [(pool.terms[:-1][~pool.case.right] - pool.terms[-1]).astype(float) for pool in pools]
    # The prior does not depend on the network, so it is counted once.
    spectral = np.arange(TERMS) < FIRST_PRIOR_TERM
    start = np.concatenate([SEARCH_WEIGHTS * np.where(spectral, 0.4, 0.6), SEARCH_WEIGHTS * spectral * 0.2])
    fixed = np.concatenate([np.arange(TERMS) > HETEROATOMS, ~spectral])
    start[HETEROATOMS] = 0
    return fit_ranking(contests, start * ~fixed, fixed)


def found_weights(pools: list[Pool]) -> np.ndarray:
    """Fitted so that the best candidate's confidence is its chance of being right."""
    signs, shares, right = [], [], []
    for pool in pools:
        costs, case = ranking.costs(pool.terms[:-1]), pool.case
        best = costs.argmin()
        signs.append(
            ranking.doubts(
                pool.terms[best], len(case.proposals[best].graph), case.spectra, case.formula_known
            )
        )
        shares.append(np.exp(-costs[best] - logsumexp(-costs)))
        right.append(case.right[best])

    def loss(weights: np.ndarray) -> float:
        chances = np.clip(expit(np.array(signs, float) @ weights) * shares, 1e-4, 1 - 1e-4)
        return -np.log(np.where(right, chances, 1 - chances)).sum() + 0.1 * weights[1:] @ weights[1:]

    return minimize(loss, np.zeros(len(signs[0]))).x


def error_bars() -> tuple[float, float]:
    """The multiples of the error scales that hold 68% of the depositors' shifts of held-out molecules."""
    ratios, measured = {CARBON: [], PROTON: []}, measurements()
    for molecule in corpus.measured():
        if molecule.held_out and (rows := measured.get(molecule.smiles)) is not None:
            predicted = predict(model.network("accurate"), molecule.graph, features_of(molecule.graph))
            predicted, seen = predicted[rows[:, 0].astype(int)], rows[:, 1:]
            for column, noise, shift, scale in (
                (CARBON, CARBON_NOISE, C_SHIFT, C_SCALE),
                (PROTON, PROTON_NOISE, H_SHIFT, H_SCALE),
            ):
                ratios[column] += list(
                    (abs(predicted[:, shift] - seen[:, column]) / predicted[:, scale])[seen[:, noise] == 1]
                )
    return float(np.quantile(ratios[CARBON], 0.683)), float(np.quantile(ratios[PROTON], 0.683))


def update(**fields: object) -> None:
    rounded = {name: np.round(value, 4).tolist() for name, value in fields.items()}
    updated = model.calibration().model_copy(update=rounded)
    (model.WEIGHTS / "calibration.json").write_text(updated.model_dump_json() + "\n")
    model.calibration.cache_clear()


def report(name: str, pools: list[Pool]) -> None:
    costs = [ranking.costs(pool.terms) for pool in pools]
    solved = np.array([pool.case.right[cost[:-1].argmin()] for pool, cost in zip(pools, costs, strict=True)])
    missed = np.array([cost[-1] < cost[:-1].min() for cost in costs]) & ~solved
    print(
        f"{name}: {len(pools)} problems, {solved.mean():.1%} solved, {missed.mean():.1%} missed by the search"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--effort", type=float, default=0.8)
    parser.add_argument(
        "--problems", type=int, default=400, help="how many of the literature tuning problems"
    )
    arguments = parser.parse_args()
    literature, small = tuning.literature(), tuning.small()
    groups = {
        "literature": [(problem, "all") for problem in literature[: arguments.problems]],
        "literature, no formula": [
            (problem, "no formula") for problem in literature[: arguments.problems // 10]
        ],
        "small": [(problem, "all") for problem in small[:60]],
        "small, 1H": [(problem, "1H") for problem in small[60:]],
        "small, 1H alone": [(problem, "1H alone") for problem in small[60:120]],
    }
    warm_up()
    pools = {}
    for name, jobs in groups.items():
        cases = map_in_processes(partial(search, arguments.effort), jobs)
        pools[name] = [pool_of(case) for case in cases if case and case.proposals]
        print(f"searched {name}", flush=True)
    everything = [pool for group in pools.values() for pool in group]
    update(ranking=ranking_weights(everything))
    # Only a key that the engine finds by itself is surely the structure behind its spectra.
    sound = [pool for pool in pools["literature"] if pool.case.right[ranking.costs(pool.terms[:-1]).argmin()]]
    misfits = [ranking.misfit(pool.terms[-1], pool.case.spectra) for pool in sound]
    carbon_sigma, proton_sigma = error_bars()
    update(
        found=found_weights(everything),
        misfit_limit=np.quantile(misfits, TRUE_STRUCTURES_ACCEPTED),
        carbon_sigma=carbon_sigma,
        proton_sigma=proton_sigma,
    )
    for name, group in pools.items():
        report(name, group)


if __name__ == "__main__":
    main()
