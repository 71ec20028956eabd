"""Problem sets whose peak lists are text from papers."""

import csv
import json
from collections.abc import Iterator

from rdkit import Chem

from nmrbench import downloads
from nmrbench.chem import Nucleus, Peak, read_smiles
from nmrbench.chem.peak_text import parse_peak_lists, solvent_of
from nmrbench.errors import InputError
from nmrbench.problems.model import Problem, ProblemSet
from nmrbench.problems.posing import make_problem

# Misprints that no general rule can mend, and that would each cost a problem its 1H list.
_ERRATA = {"0.1.32H": "1.32H", " Hz), 1, ": " Hz, 1H), "}


def load_exp450() -> ProblemSet:
    """Blocks of reactants, structure, 1H text and 13C text. A block's number, from 1, is its id."""
    lines = [line for line in _text("exp450/data/experiment/test.txt").split("\n") if line.strip()]
    blocks = (lines[start : start + 4] for start in range(0, len(lines), 4))
    problems = (
        _problem(str(number), smiles, h, c, reactants=tuple(map(str.strip, reactants.split(","))))
        for number, (reactants, smiles, h, c) in enumerate(blocks, 1)
    )
    return ProblemSet("exp450", tuple(problems))


def load_molquest() -> ProblemSet:
    problems = (
        _problem(
            entry["uuid"],
            entry["smiles"],
            entry["raw_data"]["1H_NMR"],
            entry["raw_data"]["13C_NMR"],
            name=entry["molecule_name"],
        )
        for entry in json.loads(_text("molquest/data/molecules_final.json"))
    )
    return ProblemSet("molquest", tuple(problems))


def load_nmrarena() -> ProblemSet:
    classes = json.loads(_text("nmrarena/dataset/dataset_selected_clean_105.json"))
    problems = (
        _problem(entry["compound_id"], entry["smiles"], entry["h_nmr"], entry["c_nmr"])
        for entries in classes.values()
        for entry in entries.values()
    )
    return ProblemSet("nmrarena", tuple(problems))


def load_tuning() -> ProblemSet:
    """NMRExtractor's paragraphs that have a structure and a peak list. The id is the row's number, from 1."""
    problems = []
    for number, row in enumerate(tuning_rows(), 1):
        if mol := read_smiles(row["SMILES"]):
            h, c = (_tuning_text(row, nucleus) for nucleus in ("1H", "13C"))
            problems.append(_problem(str(number), mol, h, c, name=row["IUPAC name"]))
    return ProblemSet("tuning", tuple(problem for problem in problems if problem.h or problem.c))


def tuning_rows() -> Iterator[dict[str, str]]:
    """Every row of NMRExtractor's table, as published."""
    with downloads.fetch("nmrextractor/data/train/train_1000.csv").open(encoding="utf-8", newline="") as rows:
        yield from csv.DictReader(rows)


def _tuning_text(row: dict[str, str], nucleus: Nucleus) -> str | None:
    # Where the table has no shifts, the text only discusses a few of them or points to a table.
    return None if row[f"{nucleus} NMR chemical shifts"] == "N/A" else row[f"{nucleus} NMR text"]


def _text(source: str) -> str:
    return downloads.fetch(source).read_text(encoding="utf-8")


def _problem(
    id: str,
    structure: str | Chem.Mol,
    h: str | None,
    c: str | None,
    *,
    name: str | None = None,
    reactants: tuple[str, ...] = (),
) -> Problem:
    solvent = solvent_of(h, c)
    return make_problem(
        id, structure, _peaks(h, "1H"), _peaks(c, "13C"), name=name, solvent=solvent, reactants=reactants
    )


def _peaks(text: str | None, nucleus: Nucleus) -> tuple[Peak, ...]:
    """A list that cannot be read is left out whole, and the audit flags its absence."""
    if not text:
        return ()
    for misprint, meant in _ERRATA.items():
        text = text.replace(misprint, meant)
    try:
        # A second list is the same compound when warm, where the peaks have sharpened.
        return parse_peak_lists(text, nucleus)[-1]
    except InputError:
        return ()
