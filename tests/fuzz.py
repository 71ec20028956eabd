"""Mutate real inputs of the parsers that we wrote: `python tests/fuzz.py [peaks|answers|formulas] [SECONDS]`.

A find is an exception other than InputError, a call that takes over 3 s, or a result that changes when it is
written and read again. Memory is capped at 2 GB. The seeds come from the published data.
"""

import csv
import random
import resource
import sys
import time
import traceback
from pathlib import Path

from nmrbench import problems, scorers
from nmrbench.chem import format_formula, format_peaks, parse_formula, parse_peaks, read_smiles
from nmrbench.errors import InputError
from nmrbench.problems.literature import tuning_rows

PIECES = [
    *"()[]{}<>,;:.-–−~=+*^_$\\/|#@%&'\"` \n\t\0′²₂½٣１\u200b\u202e\ud800\U0001d7d7ıßİ",
    *("J = ", " Hz", "H", "dd", " and ", " or ", " to ", "δ", "1H NMR", "13C NMR", "ppm", "br", "×", "each"),
    *("nan", "inf", "1e999", "9" * 30, "0", "00", "-0.0", "CH2", "Ph", "(CH2)9", "InChI=1S/", "M  END", "p-"),
    *(
        "<answer>",
        "</answer>",
        "<think>",
        "</think>",
        "\\boxed{",
        "\\text{",
        "```",
        "**",
        "&#x",
        "1. ",
        "<sub>",
    ),
    *(
        '{"answer": ',
        "Final answer:",
        "### Start answer ###",
        "null",
        "[H]",
        "[2H]",
        "*",
        "%99",
        "[C+9]",
        "->",
    ),
]
WRAPPERS = ["{}", "<answer>{}</answer>", "So it is **{}**.", '{{"smiles": ["{}", "CCO"]}}', "\\boxed{{{}}}"]


def mutated(seeds, chance):
    text = chance.choice(seeds)
    for _ in range(chance.choice((1, 1, 2, 3, 6))):
        start = chance.randint(0, len(text))
        end = min(len(text), start + chance.choice((0, 0, 1, 1, 2, 5, 30)))
        other = chance.choice(seeds)
        cut = chance.randint(0, len(other))
        new = chance.choice(
            ["", chance.choice(PIECES), chance.choice(PIECES), other[cut : cut + 12], text[start:end]]
        )
        repeats = chance.choice((2, 9, 60, 400, 3000)) if chance.random() < 0.06 else 1
        text = text[:start] + new * repeats + text[end:]
    return text[:200_000]


def peaks():
    def check(text):
        nucleus = "13C" if "13C" in text[:30] else "1H"
        read = parse_peaks(text, nucleus)
        written = format_peaks(read, nucleus)
        if 0 < len(written) < 20_000:
            try:
                assert len(parse_peaks(written, nucleus)) == len(read), written[:300]
            except InputError as error:
                raise AssertionError("cannot read its own text") from error

    return check, [row[f"{nucleus} NMR text"] for row in tuning_rows() for nucleus in ("1H", "13C")]


def answers():
    def check(text):
        try:
            grade = scorers.grade(text, "CCOC(=O)c1ccccc1").with_details()
        except InputError as error:
            raise AssertionError("an answer must never stop the grading") from error
        assert grade.smiles is None or read_smiles(grade.smiles)

    with (Path(__file__).parent / "names" / "spellings.tsv").open(encoding="utf-8") as file:
        texts = [cell for row in csv.reader(file, delimiter="\t", quoting=csv.QUOTE_NONE) for cell in row[:2]]
    return check, [wrapper.format(text) for text in texts for wrapper in WRAPPERS]


def formulas():
    def check(text):
        reading = scorers.resolve(text)
        assert reading.smiles is None or read_smiles(reading.smiles)
        counts = parse_formula(text)
        assert max(counts.values()) > 9999 or parse_formula(format_formula(counts)) == counts

    condensed = [
        "CH3CH(OH)CO2Et",
        "p-MeOC6H4CHO",
        "Et3N",
        "(CH3)3CCH2Br",
        "CH2=CHC≡N",
        "HO2C(CH2)4CO2H",
        "Ph2CO",
    ]
    return check, [problem.formula for problem in problems.load("tuning")] + condensed * 200


def main(name, seconds="180"):
    check, seeds = globals()[name]()
    resource.setrlimit(resource.RLIMIT_DATA, (2 << 30, 2 << 30))
    chance, finds, count, stop = random.Random(), {}, 0, time.process_time() + float(seconds)
    while time.process_time() < stop:
        text, started, count = mutated(seeds, chance), time.monotonic(), count + 1
        try:
            check(text)
        except InputError:
            pass
        except Exception as error:
            place = traceback.extract_tb(error.__traceback__)[-1]
            finds.setdefault(f"{type(error).__name__} at {place.filename}:{place.lineno}", []).append(text)
        if time.monotonic() - started > 3:
            finds.setdefault("slow", []).append(text)
    for kind, texts in finds.items():
        print(
            f"{len(texts)} of {kind}", *(ascii(text)[:300] for text in sorted(texts, key=len)[:6]), sep="\n  "
        )
    print(f"{name}: {count:,} inputs, {len(finds)} kinds of find")
    sys.exit(bool(finds))


if __name__ == "__main__":
    main(*sys.argv[1:])
