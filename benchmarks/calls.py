"""Each feature as a Python program calls it: `python calls.py NAME`, in a folder that `made_up` filled."""

import csv
import sys
from pathlib import Path

DB = "nmrbench.duckdb"


def rows(file: str) -> list[dict[str, str]]:
    with Path(file).open(encoding="utf-8", newline="") as text:
        return list(csv.DictReader(text))


def grade() -> None:
    from nmrbench import scorers

    pairs = [(row["answer"], row["key"]) for row in rows("answers.csv")]
    assert sum(each.correct for each in scorers.grade_many(pairs, details=False)) > 0.9 * len(pairs)


def parse_peaks() -> None:
    from nmrbench.chem import parse_peaks

    assert all(
        parse_peaks(row["h_nmr"], "1H") and parse_peaks(row["c_nmr"], "13C") for row in rows("problems.csv")
    )


def split() -> None:
    from nmrbench import problems

    for name, part in problems.split_by_scaffold(problems.load("problems.csv")).parts.items():
        problems.write(part, Path(f"{name}.jsonl"))


def predict() -> None:
    from nmrbench.elucidation import predict_shifts

    assert all(map(predict_shifts, Path("compounds.smi").read_text().split()))


def library() -> None:
    from nmrbench.elucidation import Library

    assert len(Library.from_file("compounds.smi"))


def solve() -> None:
    from nmrbench import elucidation, problems

    assert all(elucidation.solve(each.formula, each.h, each.c) for each in problems.load("problems.csv"))


def verify() -> None:
    from nmrbench import elucidation, problems

    assert sum(
        elucidation.review(each.smiles, each.h, each.c).accepted for each in problems.load("problems.csv")
    )


def generate() -> None:
    from nmrbench.problems.generation import generate

    assert generate(len(rows("problems.csv")), seed=12).problems


def evaluate() -> None:
    import inspect_ai

    (log,) = inspect_ai.eval("nmrbench/custom", task_args={"file": "problems.csv"}, display="none")
    assert log.status == "success"


def add() -> None:
    from nmrbench import analysis

    assert analysis.add(DB, "logs").runs


def add_humans() -> None:
    from nmrbench import analysis

    assert analysis.add_humans(DB, "submissions.csv", "made-up").runs


def view() -> None:
    from nmrbench import analysis

    with analysis.Store.open(DB) as store:
        assert len(store.query("FROM top_mistakes"))


def compare() -> None:
    from nmrbench import analysis

    with analysis.Store.open(DB) as store:
        assert len(analysis.compare(store, ["made-up", "o1"]))


def regrade() -> None:
    from nmrbench import analysis

    assert not analysis.regrade(DB)


def glmm() -> None:
    import pandas as pd

    from nmrbench.analysis import fit_glmm

    formula = "correct ~ solver_type + difficulty"
    assert fit_glmm(pd.read_csv("rows.csv"), formula, ["problem_id", "solver_id"]).converged


def report() -> None:
    from nmrbench import reports

    assert reports.report(DB, "report").pages


if __name__ == "__main__":
    globals()[sys.argv[1]]()
