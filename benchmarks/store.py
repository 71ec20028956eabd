"""`add-humans` beside a row-by-row pandas and RDKit script, and then the time of each view.

python benchmarks/store.py [ROWS ...]

The submissions are made up: 20,000 distinct structures for NMR-Challenge, 11 for each person.
"""

import random
import resource
import subprocess
import sys
import tempfile
import time
from pathlib import Path

import numpy as np
import pandas as pd
import psutil
from rdkit import Chem, DataStructs
from rdkit.Chem import rdFingerprintGenerator, rdMolDescriptors

from nmrbench import problems
from nmrbench.analysis import Store, leaderboard
from nmrbench.analysis.store import view_descriptions
from nmrbench.human_data.isomers import near_isomers

STRUCTURES = 20_000
BASELINE_ROWS = 10_000


def wrong_structures(key: str, count: int, taken: set[str]) -> list[str]:
    """Isomers of the key, of its isomers, and so on."""
    found, queue = [], [key]
    while queue and len(found) < count:
        new = [each for each in near_isomers(queue.pop(0)) if each not in taken]
        taken.update(new)
        found += new
        queue += new
    return found[:count]


def submissions(rows: int) -> pd.DataFrame:
    posed = problems.load("nmr_challenge")
    taken = {problem.smiles for problem in posed}
    wrong: list[tuple[str, str]] = []
    for place, problem in enumerate(sorted(posed, key=lambda problem: len(problem.smiles))):
        share = (STRUCTURES - len(posed) - len(wrong)) // (len(posed) - place)
        wrong += [(problem.id, each) for each in wrong_structures(problem.smiles, share, taken)]
    random.Random(0).shuffle(wrong)
    pairs = pd.DataFrame([(each.id, each.smiles) for each in posed] + wrong, columns=["problem", "structure"])
    chance = np.random.default_rng(0)
    drawn = chance.integers(np.where(chance.random(rows) < 0.5, len(posed), len(pairs)))
    table = pairs.iloc[drawn].reset_index(drop=True)
    table.insert(0, "participant", "user" + (table.index // 11).astype(str) + "@example.org")
    table["time"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(table.index, unit="s")
    return table


def row_by_row(file: Path, rows: int) -> float:
    """CPU seconds a row, for less than we do: it reads no names, classifies no errors and stores nothing."""
    keys = {problem.id: problem.smiles for problem in problems.load("nmr_challenge")}
    morgan = rdFingerprintGenerator.GetMorganGenerator(radius=2)

    def grade(row: pd.Series) -> tuple[bool, bool, float]:
        mols = [Chem.MolFromSmiles(row["structure"]), Chem.MolFromSmiles(keys[row["problem"]])]
        return (
            len(set(map(Chem.MolToInchiKey, mols))) == 1,
            len(set(map(rdMolDescriptors.CalcMolFormula, mols))) == 1,
            DataStructs.TanimotoSimilarity(*map(morgan.GetFingerprint, mols)),
        )

    start = time.process_time()
    pd.read_csv(file, nrows=rows, dtype=str).apply(grade, axis=1)
    return (time.process_time() - start) / rows


def children_cpu() -> float:
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])


def run_measured(*arguments: object) -> tuple[float, float, float]:
    """Seconds, CPU seconds, and the peak memory in GB of the command with its workers."""
    start, cpu, peak = time.perf_counter(), children_cpu(), 0
    program = [sys.executable, "-c", "from nmrbench.cli import main; main()", *map(str, arguments)]
    command = psutil.Popen(program, stdout=subprocess.DEVNULL)
    while command.poll() is None:
        try:
            peak = max(peak, sum(each.memory_info().rss for each in [command, *command.children(True)]))
        except psutil.NoSuchProcess:
            continue
        time.sleep(0.2)
    if command.returncode:
        raise SystemExit("The import failed.")
    return time.perf_counter() - start, children_cpu() - cpu, peak / 1e9


def view_seconds(db: Path) -> dict[str, float]:
    seconds = {}
    with Store.open(db) as store:
        for view in view_descriptions():
            start = time.perf_counter()
            store.connection.table(view).to_arrow_table()
            seconds[view] = time.perf_counter() - start
        start = time.perf_counter()
        leaderboard(store)
        seconds["leaderboard()"] = time.perf_counter() - start
    return seconds


if __name__ == "__main__":
    for size in map(int, sys.argv[1:] or ["50000", "1000000"]):
        with tempfile.TemporaryDirectory() as folder:
            file, db = Path(folder, "submissions.csv"), Path(folder, "store.duckdb")
            table = submissions(size)
            table.to_csv(file, index=False)
            print(f"{size:,} rows, {table['structure'].nunique():,} structures")
            del table
            baseline = size * row_by_row(file, min(size, BASELINE_ROWS))
            seconds, cpu, memory = run_measured(
                "add-humans", file, "--cohort", "made-up", "--set", "nmr_challenge", "--db", db
            )
            print(f"  add-humans   {seconds:8.1f} s  ({cpu:.1f} s of CPU)  {memory:.2f} GB")
            print(
                f"  row by row   {baseline:8.1f} s  (from {BASELINE_ROWS:,}) {baseline / seconds:.1f} times"
            )
            for view, seconds in sorted(view_seconds(db).items(), key=lambda item: -item[1])[:6]:
                print(f"  {view:20} {seconds:.2f} s")
