"""The literature problems whose scaffolds the engine has never met."""

import csv
from collections.abc import Callable
from dataclasses import replace
from pathlib import Path

from nmrbench.problems.auditing import Flag
from nmrbench.problems.model import Problem, ProblemSet

SOURCE_SETS = ("exp450", "molquest", "nmrarena")
ID_LIST = Path(__file__).with_name("scaffold_split_v1.csv")

_UNSOUND = frozenset(
    {
        Flag.MULTIPLE_COMPONENTS,
        Flag.NO_1H,
        Flag.NO_13C,
        Flag.NO_INTEGRALS,
        Flag.WRONG_INTEGRALS,
        Flag.MISSING_13C_PEAKS,
    }
)


def is_sound(problem: Problem) -> bool:
    """One component, both nuclei, integrals that fit the formula, and nearly every distinct carbon."""
    return _UNSOUND.isdisjoint(problem.flags)


def nearest_training_similarity() -> dict[str, float]:
    """For each id, the Tanimoto similarity of the closest molecule in nmrshiftdb2 or the tuning set."""
    with ID_LIST.open(encoding="utf-8", newline="") as rows:
        return {row["id"]: float(row["nearest_training_similarity"]) for row in csv.DictReader(rows)}


def load_scaffold_split(load: Callable[[str], ProblemSet]) -> ProblemSet:
    """An id is the source set and the id there, as in "exp450:17"."""
    sources = {name: load(name).by_id for name in SOURCE_SETS}
    problems = []
    for id in nearest_training_similarity():
        source, _, source_id = id.partition(":")
        problems.append(replace(sources[source][source_id], id=id))
    return ProblemSet("scaffold_split", tuple(problems))
