"""Seeded tables shaped like the study: people answer a few problems each, and model settings answer all."""

import numpy as np
import pandas as pd

FORMULA = "correct ~ solver_type + difficulty"
GROUPS = ["problem_id", "solver_id"]


def study_table(rows, seed, *, problems=112, problem_sd=2.0, solver_sd=1.2, settings=30):
    # RandomState's stream is frozen, so the figures recorded from lme4 stay valid.
    random = np.random.RandomState(seed)
    people = (rows - settings * problems) // 11
    solver = np.r_[np.repeat(np.arange(settings), problems), np.repeat(settings + np.arange(people), 11)]
    problem = np.concatenate(
        [np.tile(np.arange(problems), settings), *(random.choice(problems, 11, False) for _ in range(people))]
    )
    kind = np.where(solver >= settings, 0, 1 + solver % 2)
    level = problem % 3
    log_odds = (
        np.array([0.5, 0.3, 3.5])[kind]
        + np.array([0.0, -3.0, -2.0])[level]
        + random.normal(0, problem_sd, problems)[problem]
        + random.normal(0, solver_sd, settings + people)[solver]
    )
    return pd.DataFrame(
        {
            "correct": (random.logistic(size=len(solver)) < log_odds).astype(int),
            "solver_type": np.array(["a_student", "b_chat", "c_reasoner"])[kind],
            "difficulty": np.array(["easy", "hard", "moderate"])[level],
            "problem_id": problem,
            "solver_id": solver,
        }
    )


SMALL_TABLES = {
    "study": lambda: study_table(5000, 1),
    "alike solvers": lambda: study_table(4000, 2, solver_sd=0.0),
    "small class": lambda: study_table(400, 3, problems=24, settings=6, problem_sd=1.0),
}
