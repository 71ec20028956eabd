"""Making problems that have one answer."""

from collections.abc import Callable, Iterable, Iterator, Sequence
from dataclasses import dataclass, replace
from functools import partial
from itertools import islice

from rdkit import Chem

from nmrbench import elucidation
from nmrbench.chem import formula_of, to_mol, to_smiles
from nmrbench.chem.identity import constitution_key
from nmrbench.errors import InputError
from nmrbench.parallel import map_in_processes
from nmrbench.problems.generation.molecules import difficulty_of, draw_molecules
from nmrbench.problems.generation.spectra import simulate_spectra
from nmrbench.problems.model import Difficulty, Problem
from nmrbench.problems.posing import make_problem

MAX_PROBLEMS = 3000
# Costs are log odds, so the key must be about seven times likelier than any rival.
_MARGIN = 2.0

Progress = Callable[[Iterable["Problem | Dropped"], str, int], Iterable["Problem | Dropped"]]


@dataclass(frozen=True)
class Dropped:
    smiles: str
    reason: str


@dataclass(frozen=True)
class Generated:
    problems: list[Problem]
    """In rising difficulty."""
    dropped: list[Dropped]


def _quietly(
    outcomes: Iterable[Problem | Dropped], description: str, total: int
) -> Iterable[Problem | Dropped]:
    return outcomes


def generate(
    count: int, seed: int = 0, *, exclude: Iterable[str] = (), progress: Progress = _quietly
) -> Generated:
    """Problems on known compounds, a third at each difficulty. The seed fixes the molecules and the noise."""
    if not 1 <= count <= MAX_PROBLEMS:
        raise InputError(f"The count must be from 1 to {MAX_PROBLEMS:,}.")
    taken = set(map(constitution_key, exclude))
    outcomes: list[Problem | Dropped] = []
    for place, difficulty in enumerate(Difficulty):
        molecules = _unseen(draw_molecules(difficulty, seed), taken)
        wanted = (count + 2 - place) // 3
        while wanted:
            batch = list(islice(molecules, wanted))
            if not batch:
                raise InputError(f"The known compounds give too few {difficulty} problems. Ask for fewer.")
            made = list(progress(_attempts(batch, seed), f"Simulating {difficulty} problems", len(batch)))
            wanted -= sum(isinstance(outcome, Problem) for outcome in made)
            outcomes += made
    return _collected(outcomes, seed)


def generate_from(
    structures: Sequence[str], seed: int = 0, *, exclude: Iterable[str] = (), progress: Progress = _quietly
) -> Generated:
    """A problem for each of the user's molecules that has one answer."""
    taken = set(map(constitution_key, exclude))
    fresh, repeats = [], []
    for smiles in (to_smiles(to_mol(each)) for each in structures):
        if any(_unseen([smiles], taken)):
            fresh.append(smiles)
        else:
            repeats.append(Dropped(smiles, "It is excluded, or repeats an earlier molecule."))
    return _collected([*progress(_attempts(fresh, seed), "Simulating", len(fresh)), *repeats], seed)


def _unseen(molecules: Iterable[str], taken: set[str]) -> Iterator[str]:
    for smiles in molecules:
        if (key := constitution_key(smiles)) not in taken:
            taken.add(key)
            yield smiles


def _attempts(molecules: Sequence[str], seed: int) -> Iterator[Problem | Dropped]:
    elucidation.warm_up()
    return map_in_processes(partial(_attempt, seed=seed), molecules)


def _attempt(smiles: str, seed: int) -> Problem | Dropped:
    mol = to_mol(smiles)
    if len(Chem.GetMolFrags(mol)) > 1:
        return Dropped(smiles, "It is a salt or a mixture.")
    try:
        h, c = simulate_spectra(smiles, seed)
        own = elucidation.verify(smiles, h=h, c=c)
        found = elucidation.solve(formula_of(mol), h=h, c=c, start=(smiles,), seed=seed)
    except InputError as error:
        return Dropped(smiles, str(error))
    key = constitution_key(mol)
    for rival in found:
        if rival.cost < own.cost + _MARGIN and constitution_key(rival.smiles) != key:
            return Dropped(smiles, f"The isomer {rival.smiles} fits about as well.")
    problem = make_problem("", mol, h, c, difficulty=difficulty_of(mol), simulated=True)
    return Dropped(smiles, f"The audit flags it: {', '.join(problem.flags)}.") if problem.flags else problem


def _collected(outcomes: Sequence[Problem | Dropped], seed: int) -> Generated:
    levels = list(Difficulty)
    problems = [outcome for outcome in outcomes if isinstance(outcome, Problem)]
    problems.sort(key=lambda problem: (levels.index(problem.difficulty), len(problem.h) + len(problem.c)))
    return Generated(
        [replace(problem, id=f"sim-{seed}-{number}") for number, problem in enumerate(problems, start=1)],
        [outcome for outcome in outcomes if isinstance(outcome, Dropped)],
    )
