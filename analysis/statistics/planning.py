"""How many participants a study needs, by simulating it."""

import warnings
from dataclasses import dataclass, replace

import numpy as np
import pandas as pd

from nmrbench.analysis.importing.records import Progress, no_progress
from nmrbench.analysis.statistics.glmm import GlmmWarning, fit_glmm
from nmrbench.human_data.simulation import CohortModel, simulate_verdicts
from nmrbench.human_data.study.model import Protocol
from nmrbench.problems import ProblemSet


@dataclass(frozen=True)
class Plan:
    """What the mixed model finds in simulated studies of two cohorts that differ by `effect` log-odds."""

    participants: int
    """In each cohort."""
    effect: float
    studies: int
    power: float
    """The share of studies in which the difference is significant at 5%."""
    mean_estimate: float
    mean_half_width: float
    coverage: float
    """The share of studies whose 95% interval holds the true effect."""
    failed: int
    """Fits that did not converge. They count as not significant, and are left out of the other figures."""


def plan_study(
    problems: ProblemSet,
    model: CohortModel,
    effect: float,
    protocol: Protocol | None = None,
    *,
    studies: int = 200,
    seed: int = 0,
    progress: Progress = no_progress,
) -> Plan:
    protocol = protocol or Protocol(optional=0)
    arms = [model, replace(model, ability=model.ability + effect)]
    results = []
    for study in progress(range(seed * studies, (seed + 1) * studies), "Simulating"):
        rows = pd.concat(
            simulate_verdicts(problems, arm, protocol, seed=2 * study + side, problem_seed=study).assign(
                arm=side
            )
            for side, arm in enumerate(arms)
        )
        rows["participant"] = 2 * rows["participant"] + rows["arm"]
        with warnings.catch_warnings(action="ignore", category=GlmmWarning):
            fit = fit_glmm(rows, "correct ~ arm + difficulty", ["problem", "participant"])
        if fit.converged:
            results.append((fit.params["arm"], *fit.conf_int().loc["arm"]))
    estimate, low, high = np.array(results or [(np.nan,) * 3]).T
    return Plan(
        participants=model.participants,
        effect=effect,
        studies=studies,
        power=int(((low > 0) | (high < 0)).sum()) / studies,
        mean_estimate=float(estimate.mean()),
        mean_half_width=float((high - low).mean() / 2),
        coverage=float(((low <= effect) & (effect <= high)).mean()),
        failed=studies - len(results),
    )
