"""How much the held-out parts of a split resemble its training part."""

import random
import statistics
from collections import Counter
from collections.abc import Sequence
from dataclasses import dataclass

from rdkit import DataStructs

from nmrbench.chem.similarity import fingerprint
from nmrbench.parallel import map_in_processes, worker_count
from nmrbench.problems.model import Problem
from nmrbench.problems.splitting import Split

CLOSE_SIMILARITY = 0.7
MAX_HELD_OUT = 500
MAX_TRAINING = 20_000


@dataclass(frozen=True)
class Similarity:
    """Each held-out molecule's Tanimoto similarity to its nearest training molecule."""

    median: float
    highest: float
    close_share: float
    """The share at `CLOSE_SIMILARITY` or above."""
    held_out_compared: int
    training_compared: int
    lower_bound: bool
    """Whether only a sample of the training part was searched, so that a nearer molecule may exist."""


@dataclass(frozen=True)
class PartReport:
    part: str
    problems: int
    share: float
    scaffolds: int
    acyclic: int
    duplicates: int
    """Problems whose compound is already in the part."""
    shared_scaffolds: int
    """Scaffolds that another part has too."""
    shared_compounds: int
    similarity: Similarity | None


def report_leakage(split: Split, *, exhaustive: bool = False) -> list[PartReport]:
    """Counted from the parts themselves. Large parts are sampled for similarity, unless `exhaustive`."""
    parts = {name: problems for name, problems in split.parts.items() if problems}
    scaffolds = {name: {problem.scaffold for problem in part} - {""} for name, part in parts.items()}
    compounds = {name: {split.compound_of[problem.id] for problem in part} for name, part in parts.items()}
    similarities = _similarities(split, exhaustive)
    return [
        PartReport(
            part=name,
            problems=len(part),
            share=len(part) / len(split.compound_of),
            scaffolds=len(scaffolds[name]),
            acyclic=sum(not problem.scaffold for problem in part),
            duplicates=len(part) - len(compounds[name]),
            shared_scaffolds=_shared(scaffolds, name),
            shared_compounds=_shared(compounds, name),
            similarity=similarities.get(name),
        )
        for name, part in parts.items()
    ]


def _shared(members: dict[str, set[str]], name: str) -> int:
    counts = Counter(member for part in members.values() for member in part & members[name])
    return sum(count > 1 for count in counts.values())


def _similarities(split: Split, exhaustive: bool) -> dict[str, Similarity]:
    def sample(problems: Sequence[Problem], size: int) -> list[str]:
        smiles = sorted(problem.smiles for problem in problems)
        return smiles if exhaustive or len(smiles) <= size else random.Random(0).sample(smiles, size)

    training = sample(split.train, MAX_TRAINING)
    held_out = {
        name: sample(part, MAX_HELD_OUT) for name, part in split.parts.items() if part and name != "train"
    }
    nearest = iter(nearest_similarities([smiles for part in held_out.values() for smiles in part], training))
    found = {}
    for name, part in held_out.items():
        values = [next(nearest) for _ in part]
        found[name] = Similarity(
            median=statistics.median(values),
            highest=max(values),
            close_share=sum(value >= CLOSE_SIMILARITY for value in values) / len(values),
            held_out_compared=len(values),
            training_compared=len(training),
            lower_bound=len(training) < len(split.train),
        )
    return found


def nearest_similarities(queries: Sequence[str], library: Sequence[str]) -> list[float]:
    """For each query, the Tanimoto similarity of its nearest neighbour in the library."""
    shares = worker_count() if len(library) > 5000 else 1
    by_share = map_in_processes(_nearest, [(queries, library[start::shares]) for start in range(shares)])
    return [max(values) for values in zip(*by_share, strict=True)]


def _nearest(job: tuple[Sequence[str], Sequence[str]]) -> list[float]:
    queries, library = (list(map(fingerprint, smiles)) for smiles in job)
    return [max(DataStructs.BulkTanimotoSimilarity(query, library)) for query in queries]
