"""Inputs for the timings, each written into a folder. Nothing in nmrbench was tuned to them."""

import csv
import random
from pathlib import Path

import numpy as np
import pandas as pd

from nmrbench import problems, scorers
from nmrbench.chem import read_smiles
from nmrbench.human_data.isomers import near_isomers
from nmrbench.problems.generation import generate

_DISTINCT_STRUCTURES = 20_000
ENDS = ["C", "CC", "CO", "CCOC(=O)", "FC(F)(F)", "Cl", "Br", "N#C", "CC(C)(C)", "CN(C)", "OC", "CC(=O)N"]
RINGS = [
    *("c1ccc(cc1)", "c1cccc(c1)", "c1ccc(nc1)", "c1cnc(nc1)", "c1ccc(s1)", "c1ccc(o1)", "C1CCN(CC1)"),
    *("C1CCC(CC1)", "c1cc2ccc(cc2[nH]1)", "c1ccc2cc(ccc2c1)", "C1CC(C1)", "c1nc(cs1)", "c1cc(F)c(cc1)"),
    *("C1CCC(O1)", "c1nnc(o1)", "c1cc(C)c(cc1)"),
]
LINKS = ["", "C", "CC", "O", "C(=O)N", "NC(=O)", "CO", "S(=O)(=O)N", "C=C", "C(=O)", "[C@H](C)", "CN"]
TAILS = ["C", "CC", "OC", "C(=O)OC", "Cl", "C#N", "C(C)C", "CCO", "C(N)=O", "F"]


def _molecule(chance: random.Random) -> tuple[str, list[str]]:
    rings = [chance.choice(RINGS) for _ in range(chance.choice((1, 2, 3, 3, 3)))]
    core = "".join(ring + chance.choice(LINKS) for ring in rings[:-1]) + rings[-1]
    return chance.choice(ENDS) + core + chance.choice(TAILS), rings


def _problem(number: int, chance: random.Random) -> tuple[int, str, str, str]:
    smiles, rings = _molecule(chance)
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
        smiles,
        f"1H NMR (400 MHz, CDCl3) δ {', '.join(signals)}.",
        f"13C NMR (101 MHz, CDCl3) δ {', '.join(f'{shift:.{decimals}f}' for shift in carbons)}.",
    )


def problem_file(folder: Path, count: int) -> None:
    """Molecules joined from fragments, with random peak lists in journal text."""
    chance = random.Random(1)
    with (folder / "problems.csv").open("w", encoding="utf-8", newline="") as file:
        rows = (_problem(number, chance) for number in range(count))
        csv.writer(file).writerows([("id", "smiles", "h_nmr", "c_nmr"), *rows])


def smiles_file(folder: Path, count: int) -> None:
    chance = random.Random(2)
    (folder / "compounds.smi").write_text("".join(f"{_molecule(chance)[0]}\n" for _ in range(count)))


def spectra(folder: Path, count: int) -> None:
    """Simulated problems, which have an answer to find."""
    problems.write(generate(count, seed=11).problems, folder / "problems.csv")


def names(folder: Path, count: int) -> None:
    """PubChem's systematic names, from the `chemicals` package, each with its own structure as the key."""
    from chemicals.identifiers import get_pubchem_db

    scorers.resolve("aspirin")  # Builds the index of synonyms, which happens once after installing.
    named = sorted({entry.iupac_name: entry.smiles for entry in get_pubchem_db() if entry.iupac_name}.items())
    drawn = random.Random(1).sample(named, int(count * 1.5) + 5)
    pairs = [(name, smiles) for name, smiles in drawn if "." not in smiles and read_smiles(smiles)]
    pd.DataFrame(pairs[:count], columns=["answer", "key"]).to_csv(folder / "answers.csv", index=False)


def _isomers(key: str, count: int, taken: set[str]) -> list[str]:
    """Isomers of the key, of its isomers, and so on."""
    found, queue = [], [key]
    while queue and len(found) < count:
        new = [each for each in near_isomers(queue.pop(0)) if each not in taken]
        taken.update(new)
        found += new
        queue += new
    return found[:count]


def submissions(folder: Path, rows: int) -> None:
    """Made-up answers to NMR-Challenge, 11 for each person, half of them right."""
    posed = problems.load("nmr_challenge")
    taken = {problem.smiles for problem in posed}
    wrong: list[tuple[str, str]] = []
    for place, problem in enumerate(sorted(posed, key=lambda problem: len(problem.smiles))):
        share = (min(_DISTINCT_STRUCTURES, rows) - len(posed) - len(wrong)) // (len(posed) - place)
        wrong += [(problem.id, each) for each in _isomers(problem.smiles, share, taken)]
    random.Random(0).shuffle(wrong)
    pairs = pd.DataFrame([(each.id, each.smiles) for each in posed] + wrong, columns=["problem", "structure"])
    chance = np.random.default_rng(0)
    drawn = chance.integers(np.where(chance.random(rows) < 0.5, len(posed), len(pairs)))
    table = pairs.iloc[drawn].reset_index(drop=True)
    table.insert(0, "participant", "user" + (table.index // 11).astype(str) + "@example.org")
    table["time"] = pd.Timestamp("2026-01-01") + pd.to_timedelta(table.index, unit="s")
    table.to_csv(folder / "submissions.csv", index=False)
    pairs[: len(posed)].to_csv(folder / "keys.csv", index=False)
