"""Reading, auditing and splitting a problem file, beside a plain pandas and RDKit script.

    python benchmarks/problem_sets.py [PROBLEMS...]

The files are made up: molecules joined from fragments, with random peak lists of about the right length, as
journal text with assignments. The plain script only reads the file, picks numbers out of the lists with one
regular expression and groups by scaffold. It checks nothing and writes no report.
"""

import csv
import random
import subprocess
import sys
import tempfile
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

import psutil

NMRBENCH = Path(sys.executable).with_name("nmrbench")
PLAIN_ROWS = 50_000
PLAIN_SCRIPT = r"""
import re, sys
import pandas as pd
from rdkit import Chem
from rdkit.Chem.rdMolDescriptors import CalcMolFormula
from rdkit.Chem.Scaffolds.MurckoScaffold import MurckoScaffoldSmiles

frame = pd.read_csv(sys.argv[1])
def describe(smiles):
    mol = Chem.MolFromSmiles(smiles)
    return Chem.MolToSmiles(mol), CalcMolFormula(mol), Chem.MolToInchiKey(mol), MurckoScaffoldSmiles(mol=mol)
frame[["smiles", "formula", "inchikey", "scaffold"]] = list(map(describe, frame.smiles))
for column in ("h_nmr", "c_nmr"):
    frame[column] = frame[column].map(lambda text: [float(x) for x in re.findall(r"\d+\.\d+", text)])
scaffolds = frame.scaffold.drop_duplicates().sample(frac=1, random_state=0)
part = frame.scaffold.map({scaffold: index % 10 for index, scaffold in enumerate(scaffolds)}).clip(upper=2)
for number, rows in frame.groupby(part):
    rows.to_json(f"{sys.argv[2]}/{number}.jsonl", orient="records", lines=True)
"""

ENDS = [
    "C",
    "CC",
    "CO",
    "CCOC(=O)",
    "FC(F)(F)",
    "Cl",
    "Br",
    "N#C",
    "CC(C)(C)",
    "CN(C)",
    "OC",
    "CC(=O)N",
    "CS",
]
RINGS = [
    *("c1ccc(cc1)", "c1cccc(c1)", "c1ccc(nc1)", "c1cnc(nc1)", "c1ccc(s1)", "c1ccc(o1)", "C1CCN(CC1)"),
    *("C1CCC(CC1)", "c1cc2ccc(cc2[nH]1)", "c1ccc2cc(ccc2c1)", "C1CC(C1)", "c1nc(cs1)", "c1cc(F)c(cc1)"),
    *("C1CCC(O1)", "c1nnc(o1)", "c1cc(C)c(cc1)"),
]
LINKS = ["", "C", "CC", "O", "C(=O)N", "NC(=O)", "CO", "S(=O)(=O)N", "C=C", "C(=O)", "[C@H](C)", "CN"]
TAILS = ["C", "CC", "OC", "C(=O)OC", "Cl", "C#N", "C(C)C", "CCO", "C(N)=O", "F"]


def made_up_row(number: int, chance: random.Random) -> tuple[int, str, str, str]:
    rings = [chance.choice(RINGS) for _ in range(chance.choice((1, 2, 3, 3, 3)))]
    core = "".join(ring + chance.choice(LINKS) for ring in rings[:-1]) + rings[-1]
    signals = []
    for shift in sorted((chance.uniform(0.8, 8.8) for _ in range(4 + 2 * len(rings))), reverse=True):
        pattern, protons = chance.choice(("s", "d", "d", "t", "dd", "m", "m")), chance.choice((1, 1, 2, 2, 3))
        couplings = ", ".join(f"{chance.uniform(1, 12):.1f}" for _ in pattern)
        label = chance.choice(("", "", "", ", ArH", ", CH2"))
        if pattern == "m":
            signals.append(f"{shift + chance.uniform(0.03, 0.2):.2f}–{shift:.2f} (m, {protons}H{label})")
        elif pattern == "s":
            signals.append(f"{shift:.2f} (s, {protons}H{label})")
        else:
            signals.append(f"{shift:.2f} ({pattern}, J = {couplings} Hz, {protons}H{label})")
    carbons = sorted((chance.uniform(12, 175) for _ in range(4 + 5 * len(rings))), reverse=True)
    decimals = chance.choice((1, 1, 2))
    return (
        number,
        chance.choice(ENDS) + core + chance.choice(TAILS),
        f"1H NMR (400 MHz, CDCl3) δ {', '.join(signals)}.",
        f"13C NMR (101 MHz, CDCl3) δ {', '.join(f'{shift:.{decimals}f}' for shift in carbons)}.",
    )


def write_problems(path: Path, count: int) -> None:
    chance = random.Random(0)
    with path.open("w", encoding="utf-8", newline="") as file:
        writer = csv.writer(file)
        writer.writerow(("id", "smiles", "h_nmr", "c_nmr"))
        writer.writerows(made_up_row(number, chance) for number in range(count))


class Cost(NamedTuple):
    seconds: float
    cpu_seconds: float
    gigabytes: float


def measure(*command: str | Path) -> Cost:
    """The process and its workers together. CPU time shows the work done even on a busy machine."""
    start, peak, cpu = time.perf_counter(), 0, {}
    process = psutil.Popen(command, stdout=subprocess.DEVNULL)
    while process.poll() is None:
        with suppress(psutil.NoSuchProcess):
            family = (process, *process.children())
            peak = max(peak, sum(one.memory_info().rss for one in family))
            cpu.update({one.pid: sum(one.cpu_times()[:2]) for one in family})
        time.sleep(0.1)
    if process.returncode:
        sys.exit(f"{command[:3]} failed")
    return Cost(time.perf_counter() - start, sum(cpu.values()), peak / 1e9)


def main() -> None:
    print(f"{'problems':>9} {'':14} {'seconds':>8} {'CPU s':>8} {'GB':>5}")
    for count in map(int, sys.argv[1:] or ("2500", "250000")):
        with tempfile.TemporaryDirectory() as folder:
            file, sample = Path(folder) / "problems.csv", min(count, PLAIN_ROWS)
            write_problems(file, count)
            ours = measure(NMRBENCH, "split", file, "--out", f"{folder}/split")
            write_problems(file, sample)
            plain = measure(sys.executable, "-c", PLAIN_SCRIPT, file, folder)
        scale = count / sample
        memory = f"{plain.gigabytes:5.2f}" if scale == 1 else f"(scaled up from {sample:,})"
        print(f"{count:9,} nmrbench split {ours.seconds:8.1f} {ours.cpu_seconds:8.1f} {ours.gigabytes:5.2f}")
        seconds, cpu_seconds = plain.seconds * scale, plain.cpu_seconds * scale
        print(f"{count:9,} plain script   {seconds:8.1f} {cpu_seconds:8.1f} {memory}")


if __name__ == "__main__":
    main()
