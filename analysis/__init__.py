"""The DuckDB store of attempts, its views and statistics.

Each name is imported on first use, so that a query loads neither Inspect, RDKit nor SciPy.
"""

import importlib
from typing import TYPE_CHECKING

if TYPE_CHECKING:
    from nmrbench.analysis.importing.cohorts import CohortOptions as CohortOptions
    from nmrbench.analysis.importing.cohorts import add_humans as add_humans
    from nmrbench.analysis.importing.cohorts import add_simulated as add_simulated
    from nmrbench.analysis.importing.paths import add as add
    from nmrbench.analysis.importing.predictions import AddOptions as AddOptions
    from nmrbench.analysis.importing.recorded import RECORDED_SETS as RECORDED_SETS
    from nmrbench.analysis.importing.recorded import add_recorded as add_recorded
    from nmrbench.analysis.importing.records import ImportReport as ImportReport
    from nmrbench.analysis.importing.regrading import regrade as regrade
    from nmrbench.analysis.statistics.accuracies import accuracy as accuracy
    from nmrbench.analysis.statistics.agreement import Correlation as Correlation
    from nmrbench.analysis.statistics.agreement import Overlap as Overlap
    from nmrbench.analysis.statistics.agreement import difficulty_correlation as difficulty_correlation
    from nmrbench.analysis.statistics.agreement import error_overlap as error_overlap
    from nmrbench.analysis.statistics.comparisons import compare as compare
    from nmrbench.analysis.statistics.comparisons import leaderboard as leaderboard
    from nmrbench.analysis.statistics.glmm import GlmmResult as GlmmResult
    from nmrbench.analysis.statistics.glmm import GlmmWarning as GlmmWarning
    from nmrbench.analysis.statistics.glmm import fit_glmm as fit_glmm
    from nmrbench.analysis.statistics.people import odds_ratios as odds_ratios
    from nmrbench.analysis.statistics.planning import plan_study as plan_study
    from nmrbench.analysis.store import Store as Store
    from nmrbench.analysis.store import StoreError as StoreError
else:
    _NAMES = {
        "importing.cohorts": ("CohortOptions", "add_humans", "add_simulated"),
        "importing.paths": ("add",),
        "importing.predictions": ("AddOptions",),
        "importing.recorded": ("RECORDED_SETS", "add_recorded"),
        "importing.records": ("ImportReport",),
        "importing.regrading": ("regrade",),
        "statistics.accuracies": ("accuracy",),
        "statistics.agreement": ("Correlation", "Overlap", "difficulty_correlation", "error_overlap"),
        "statistics.comparisons": ("compare", "leaderboard"),
        "statistics.glmm": ("GlmmResult", "GlmmWarning", "fit_glmm"),
        "statistics.people": ("odds_ratios",),
        "statistics.planning": ("plan_study",),
        "store": ("Store", "StoreError"),
    }
    _HOMES = {name: module for module, names in _NAMES.items() for name in names}
    __all__ = sorted(_HOMES)

    def __getattr__(name):
        if name not in _HOMES:
            raise AttributeError(f"module {__name__!r} has no attribute {name!r}")
        return getattr(importlib.import_module(f"{__name__}.{_HOMES[name]}"), name)
