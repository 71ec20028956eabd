"""A made-up cohort, for tests and for planning a study's size. It says nothing of real people."""

from collections.abc import Sequence
from dataclasses import dataclass
from itertools import islice

import numpy as np
import pandas as pd

from nmrbench.errors import InputError
from nmrbench.human_data.isomers import homologue, near_isomers
from nmrbench.human_data.study.assignment import choose_pool, deal
from nmrbench.human_data.study.model import MAX_PARTICIPANTS, Protocol
from nmrbench.problems import Difficulty, Problem, ProblemSet

_LEVEL_LOG_ODDS = {Difficulty.EASY: 0.0, Difficulty.MODERATE: -1.0, Difficulty.HARD: -2.0}


@dataclass(frozen=True)
class CohortModel:
    """The truth behind a simulated cohort, in log-odds. The defaults are round numbers, not estimates."""

    participants: int = 140
    ability: float = 1.0
    """Of an average participant on an average easy problem. Moderate ones take off 1, and hard ones 2."""
    participant_sd: float = 1.0
    problem_sd: float = 1.0
    wrong_formula: float = 0.2
    """The share of wrong answers that also have the wrong formula."""
    retry: float = 0.3
    """The chance of trying again after a wrong answer."""

    def __post_init__(self) -> None:
        if not 1 <= self.participants <= 10 * MAX_PARTICIPANTS:
            raise InputError(f"A simulated cohort has 1 to {10 * MAX_PARTICIPANTS:,} participants.")
        if (
            min(self.participant_sd, self.problem_sd) < 0
            or not 0 <= self.wrong_formula <= 1
            or not 0 <= self.retry <= 1
        ):
            raise InputError("Standard deviations cannot be negative, and chances lie between 0 and 1.")


def simulate_verdicts(
    problems: ProblemSet, model: CohortModel, protocol: Protocol, *, seed: int = 0, problem_seed: int = 0
) -> pd.DataFrame:
    """First attempts without structures: `participant`, `problem`, `difficulty`, `chance` and `correct`.

    Cohorts with one `problem_seed` find the same problems hard.
    """
    hardness = np.random.default_rng([1, problem_seed]).normal(0, model.problem_sd, len(problems))
    ease = {
        each.id: _LEVEL_LOG_ODDS[each.difficulty] - hard
        for each, hard in zip(problems, hardness, strict=True)
    }
    hands = islice(deal(choose_pool(problems, protocol), protocol), model.participants)
    rows = pd.DataFrame(
        [(person, each.id, str(each.difficulty)) for person, hand in enumerate(hands) for each, _ in hand],
        columns=["participant", "problem", "difficulty"],
    )
    random = np.random.default_rng([2, seed])
    abilities = random.normal(model.ability, model.participant_sd, model.participants)
    rows["chance"] = 1 / (1 + np.exp(-abilities[rows["participant"]] - rows["problem"].map(ease)))
    rows["correct"] = random.random(len(rows)) < rows["chance"]
    return rows


def simulate_cohort(
    problems: ProblemSet, model: CohortModel | None = None, protocol: Protocol | None = None, *, seed: int = 0
) -> pd.DataFrame:
    """Submissions as `add-humans` reads them, each marked `simulated`."""
    model = model or CohortModel()
    verdicts = simulate_verdicts(problems, model, protocol or Protocol(optional=0), seed=seed)
    random = np.random.default_rng([3, seed])
    rows = []
    for person, id, _, chance, correct in verdicts.itertuples(index=False):
        problem = problems.by_id[id]
        for attempt in range(1, 6):
            structure = problem.smiles if correct else _mistake(problem, model, random)
            rows.append((f"simulated-{seed}-{person + 1}", id, structure, attempt, True))
            if correct or random.random() >= model.retry:
                break
            correct = random.random() < chance
    return pd.DataFrame(rows, columns=["participant", "problem", "structure", "attempt", "simulated"])


def _mistake(problem: Problem, model: CohortModel, random: np.random.Generator) -> str:
    """A few wrong isomers are common, and the rest are ever rarer."""
    isomers: Sequence[str] = near_isomers(problem.smiles)
    if not isomers or random.random() < model.wrong_formula:
        return homologue(problem.smiles)
    return isomers[(random.geometric(0.35) - 1) % len(isomers)]
