"""How often 95% intervals hold the truth, in simulated studies that go through the store's own queries.

python benchmarks/interval_coverage.py [STUDIES]
"""

import sys
import tempfile
from pathlib import Path

import numpy as np
import pandas as pd
from scipy.special import expit

from nmrbench import problems
from nmrbench.analysis import Store, plan_study
from nmrbench.analysis.importing.records import Attempt, Form, Origin, Posed, Run, SolverKind, no_progress
from nmrbench.analysis.importing.writer import writing
from nmrbench.analysis.statistics.accuracies import accuracy, person_term, problem_shares
from nmrbench.analysis.statistics.intervals import paired_difference
from nmrbench.human_data.simulation import CohortModel

STUDIES = int(sys.argv[1]) if len(sys.argv) > 1 else 2000
random = np.random.default_rng(0)


def true_accuracy(centre: float, sd: float) -> float:
    nodes, weights = np.polynomial.hermite_e.hermegauss(60)
    return float(weights @ expit(centre + sd * nodes) / weights.sum())


def fill(db: Path, name: str, kind: SolverKind, rows: pd.DataFrame) -> None:
    """Each simulated study is an entry of its own, written in bulk beside one ordinary run."""
    posed = problems.load(name)
    verdicts = [Attempt(each.id, form) for each in posed for form in (Form.RIGHT, Form.WRONG)]
    with writing(db, no_progress) as writer:
        writer.replace(Run("", "1H", "", kind, Origin.IMPORTED, "simulated"), Posed.whole(posed), verdicts)
    with Store.transaction(db) as store:
        store.connection.register("rows", rows)
        store.execute(
            """INSERT INTO runs SELECT runs.* REPLACE (study + 2 AS run_id, study::VARCHAR AS entry)
            FROM runs, (SELECT DISTINCT study FROM rows);
            INSERT INTO submissions BY NAME
            SELECT study + 2 AS run_id, problem_key, answer_id, participant, 1 AS attempt, 1 AS weight
            FROM rows JOIN answers ON problem_key = problem + 1 AND correct = (form = 'right');
            DELETE FROM runs WHERE run_id = 1"""
        )


def measure(label: str, name: str, centres: tuple[float, float], people: int, each: int) -> None:
    """Two solvers on new problems each time. With no people, a model answers each problem `each` times."""
    clusters = pd.factorize(np.array([problem.cluster for problem in problems.load(name)]))[0]
    size, tables = len(clusters), []
    for study in range(STUDIES):
        hardness = random.normal(0, 1.2, size)[clusters] + random.normal(0, 1, size)
        for side, centre in enumerate(centres):
            if people:
                problem = np.argsort(random.random((people, size)))[:, :each].ravel()
                ability = np.repeat(random.normal(0, 1, people), each)
            else:
                problem = np.repeat(np.arange(size), each)
                ability = (random.normal(0, 0.7, size)[clusters] + random.normal(0, 0.51**0.5, size))[problem]
            correct = random.logistic(size=len(problem)) < centre + hardness[problem] + ability
            person = np.arange(len(problem)) // each if people else None
            columns = {"problem": problem, "correct": correct, "participant": person}
            tables.append(pd.DataFrame({"study": 2 * study + side, **columns}))
    with tempfile.TemporaryDirectory() as folder:
        db = Path(folder, "store.duckdb")
        fill(db, name, SolverKind.SIMULATED if people else SolverKind.LLM, pd.concat(tables))
        with Store.open(db) as store:
            found, shares = accuracy(store, ["entry"]), problem_shares(store, ["entry"], {})
    truths = np.array([true_accuracy(centre, np.sqrt(1.2**2 + 2)) for centre in centres])
    truth = truths[found["entry"].astype(int) % 2]
    naive = 1.96 * np.sqrt(found["accuracy"] * (1 - found["accuracy"]) / found["attempts"])
    by_entry, paired = dict(list(shares.groupby("entry"))), []
    for study in range(STUDIES):
        a, b = (by_entry[str(2 * study + side)] for side in (0, 1))
        both = a.merge(b, on=["problem_id", "cluster"])
        differences = (both["share_x"] - both["share_y"]).to_numpy()
        gap = paired_difference(
            differences, pd.factorize(both["cluster"])[0], [person_term(a), person_term(b)]
        )
        paired.append(gap.low <= truths[0] - truths[1] <= gap.high)
    unclustered = abs(found["accuracy"] - truth) <= naive
    covered = (found["low"] <= truth) & (truth <= found["high"])
    print(f"{label:42} {covered.mean():8.1%} {np.mean(paired):10.1%} {unclustered.mean():11.1%}")


print(f"{STUDIES} studies each{'':26} accuracy difference unclustered")
measure("models, 112 problems, 1 epoch", "nmr_challenge", (0.5, -0.5), 0, 1)
measure("models, 112 problems, 10 epochs", "nmr_challenge", (3.0, 0.0), 0, 10)
measure("models, MolQuest's 530 and their scaffolds", "molquest", (0.5, -1.0), 0, 1)
measure("140 people, 11 problems each", "nmr_challenge", (1.0, 0.0), 140, 11)
measure("25 people, 11 problems each", "nmr_challenge", (1.0, 0.0), 25, 11)
measure("12 people, 60 problems each", "nmr_challenge", (1.0, 0.0), 12, 60)
plan = plan_study(problems.load("nmr_challenge"), CohortModel(70), 0.7, studies=STUDIES // 2)
print(f"Planted effect {plan.effect}: estimate {plan.mean_estimate:.3f}, coverage {plan.coverage:.1%}")
