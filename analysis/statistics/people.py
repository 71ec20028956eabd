"""People against models, by the authors' mixed model."""

import warnings
from collections.abc import Sequence

import pandas as pd

from nmrbench.analysis.statistics.glmm import GlmmResult, GlmmWarning, fit_glmm
from nmrbench.analysis.store import Store, sql_text
from nmrbench.errors import InputError


def odds_ratios(
    store: Store,
    problem_set: str,
    condition: str,
    cohort: str,
    top_quartile: bool = False,
    *,
    others: Sequence[str] | None = None,
) -> GlmmResult:
    """Fit correct ~ solver + difficulty + (1 | problem_id) + (1 | solver_id), against the cohort.

    `others` are the solvers to set against it: by default, every model of that set and condition.
    """
    if others is None:
        models = store.query(
            "SELECT DISTINCT solver FROM runs WHERE problem_set = ? AND condition = ? AND NOT circular "
            "AND solver_kind NOT IN ('human', 'simulated')",
            [problem_set, condition],
        )
        others = list(models["solver"])
    track = {"problem_set": problem_set, "condition": condition, "cohort": cohort}
    rows = store.query(
        sql_text("model_rows"), {**track, "top_quartile": top_quartile, "others": list(others)}
    )
    if not (rows["solver"] == cohort).any():
        raise InputError(f"The mixed model needs participants' own answers, and {cohort!r} has none here.")
    rows["solver"] = pd.Categorical(rows["solver"], [cohort, *sorted(set(others) - {cohort})])
    groups = ["problem_id", *["solver_id"] * (rows["solver_id"].nunique() > 1)]
    # The result carries the warnings, for a report or a command to show in its own way.
    with warnings.catch_warnings(action="ignore", category=GlmmWarning):
        formula = "correct ~ solver + difficulty"
        return fit_glmm(rows, formula, groups, weights="weight", optional_groups=["solver_id"])
