"""Choose the scaffold split's problems, and write the list of ids that the package ships.

    python training/select_scaffold_split.py FOLDER [--check]

FOLDER holds the nmrshiftdb2 tables that the engine is trained on. A list that has been released is never
rewritten: a new rule gets a new version of the file.
"""

import argparse
import statistics
import sys
from collections import Counter
from pathlib import Path

import pyarrow.parquet as pq

from nmrbench.chem import constitution_key, read_smiles, scaffold_of
from nmrbench.problems import Problem, load
from nmrbench.problems.leakage import nearest_similarities
from nmrbench.problems.literature import tuning_rows
from nmrbench.problems.scaffold_split import ID_LIST, SOURCE_SETS, is_sound, nearest_training_similarity
from nmrbench.tables import write_csv


def training_molecules(folder: Path) -> list[str]:
    """Every component of every structure in nmrshiftdb2 and in the tuning set's source."""
    smiles = {row["SMILES"] for row in tuning_rows()}
    for table in ("nmrshiftdb2_assigned", "nmrshiftdb2_spectra"):
        smiles.update(pq.read_table(folder / f"{table}.parquet", columns=["smiles"])["smiles"].to_pylist())
    parts = {part for text in smiles if text for part in text.split(".")}
    return sorted(filter(read_smiles, parts))


def select(training: list[str]) -> dict[str, Problem]:
    known = set(map(scaffold_of, training))
    chosen = {}
    print(f"{len(training):,} training molecules have {len(known):,} scaffolds.")
    print(f"{'set':10} {'problems':>8} {'new scaffold':>12} {'and sound':>9}")
    for name in SOURCE_SETS:
        new = [problem for problem in load(name) if problem.scaffold not in known]
        sound = list(filter(is_sound, new))
        print(f"{name:10} {len(load(name)):8} {len(new):12} {len(sound):9}")
        chosen.update({f"{name}:{problem.id}": problem for problem in sound})
    return chosen


def describe(chosen: dict[str, Problem], similarities: list[float]) -> None:
    problems = chosen.values()
    print(
        f"{len(chosen)} problems, {len({constitution_key(problem.smiles) for problem in problems})} ", end=""
    )
    print(f"constitutions, {len({problem.scaffold for problem in problems})} scaffolds")
    print("Tiers:", dict(Counter(str(problem.difficulty) for problem in problems)))
    print("Flags:", dict(Counter(flag for problem in problems for flag in problem.flags)))
    quartiles = ", ".join(f"{value:.2f}" for value in statistics.quantiles(similarities))
    print(f"Nearest training similarity: quartiles {quartiles}; highest {max(similarities):.2f}")
    print("By tenths:", sorted(Counter(min(int(value * 10), 9) / 10 for value in similarities).items()))


def main() -> None:
    parser = argparse.ArgumentParser(description="Choose the scaffold split's problems.")
    parser.add_argument("folder", type=Path, help="the folder of nmrshiftdb2 tables")
    parser.add_argument(
        "--check", action="store_true", help="compare with the shipped list, and write nothing"
    )
    arguments = parser.parse_args()
    training = training_molecules(arguments.folder)
    chosen = select(training)
    similarities = nearest_similarities([problem.smiles for problem in chosen.values()], training)
    describe(chosen, similarities)
    rows = {id: round(similarity, 3) for id, similarity in zip(chosen, similarities, strict=True)}
    if not arguments.check:
        write_csv(ID_LIST, ("id", "nearest_training_similarity"), rows.items())
    elif rows != nearest_training_similarity():
        sys.exit(f"The rule no longer gives {ID_LIST.name}.")


if __name__ == "__main__":
    main()
