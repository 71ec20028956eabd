import json
from itertools import product

import pytest
from hypothesis import given
from hypothesis import strategies as st

from nmrbench.chem import Peak, tanimoto
from nmrbench.errors import InputError
from nmrbench.problems import Split, load, make_problem, report_leakage, split_by_scaffold, write

RINGS = ["c1ccccc1", "c1ccncc1", "C1CCOC1", "c1ccsc1", "C1CC1"]
SMILES = [
    f"{end}{one}{link}{other}" for end, link, one, other in product(["C", "Cl"], ["C", "OC"], RINGS, RINGS)
]
SAME_COMPOUND = [
    ("O=c1cc(F)cc[nH]1", "Oc1cc(F)ccn1"),
    ("C[C@H](Cl)CCO", "C[C@@H](Cl)CCO"),
    ("CN1CCCCCC1", "C[NH+]1CCCCCC1.[Cl-]"),
    ("CCCCCCCCBr", "BrCCCCCCCC"),
]


def pose(smiles):
    return [make_problem(str(number), text, c=[Peak(50.0)]) for number, text in enumerate(smiles)]


@pytest.fixture(scope="module")
def problems():
    return pose(
        [*(text for pair in SAME_COMPOUND for text in pair), *SMILES, *("C" * n + "I" for n in range(2, 14))]
    )


def part_of(split):
    return {problem.id: name for name, part in split.parts.items() for problem in part}


@given(st.integers())
def test_no_scaffold_or_compound_is_on_two_sides(problems, seed):
    split = split_by_scaffold(problems, validation=0.2, test=0.3, seed=seed)
    parts = part_of(split)
    assert len(parts) == sum(map(len, split.parts.values())) == 120
    assert abs(len(split.validation) - 24) <= 1 and abs(len(split.test) - 36) <= 1
    assert all(parts[str(first)] == parts[str(first + 1)] for first in range(0, 8, 2))
    sides = {(problem.scaffold, parts[problem.id]) for problem in problems if problem.scaffold}
    assert len(sides) == len({scaffold for scaffold, _ in sides})


def test_the_seed_decides_and_the_order_does_not(problems):
    first = part_of(split_by_scaffold(problems, seed=1))
    assert part_of(split_by_scaffold(problems[::-1], seed=1)) == first
    assert part_of(split_by_scaffold(problems, seed=2)) != first


def test_acyclic_molecules_are_dealt_one_by_one():
    split = split_by_scaffold(pose("C" * length + "O" for length in range(1, 21)))
    assert [len(part) for part in split.parts.values()] == [16, 2, 2]


def test_isomers_with_one_skeleton_are_not_duplicates():
    split = split_by_scaffold(pose(["C=CCCCl", "CC=CCCl", "CCC=CCl"]))
    assert [len(part) for part in split.parts.values()] == [1, 1, 1]


def test_too_few_scaffolds_or_bad_shares_are_refused(problems):
    with pytest.raises(InputError, match="needs 3 scaffolds"):
        split_by_scaffold(pose(["Cc1ccsc1", "Clc1ccsc1", "CCCl"]))
    with pytest.raises(InputError, match="shares"):
        split_by_scaffold(problems, validation=10, test=10)


def test_the_report_sees_a_leak():
    one, same, analogue, other = pose(["Cc1ccsc1", "Cc1ccsc1", "CCc1ccsc1", "CCCl"])
    compounds = {problem.id: problem.smiles for problem in (one, same, analogue, other)}
    _, validation, test = report_leakage(Split((one, other), (analogue,), (same,), compounds))
    assert (validation.shared_scaffolds, validation.shared_compounds) == (1, 0)
    assert validation.similarity.highest == tanimoto(one.smiles, analogue.smiles)
    assert (test.shared_compounds, test.similarity.close_share) == (1, 1)


def test_the_command_writes_parts_that_load(problems, tmp_path, cli):
    write(problems, tmp_path / "mine.csv")
    command = ("split", tmp_path / "mine.csv", "--out", tmp_path / "out")
    code, output, _ = cli(*command, "--json")
    report = json.loads(output)
    assert code == 0 and report == json.loads((tmp_path / "out" / "report.json").read_text())
    assert [len(load(tmp_path / "out" / f"{part['part']}.jsonl")) for part in report["parts"]] == [96, 12, 12]
    assert sum(part["duplicates"] for part in report["parts"]) >= len(SAME_COMPOUND)
    assert not any(part["shared_scaffolds"] or part["shared_compounds"] for part in report["parts"])

    assert "nearest training molecule" in cli(*command)[1]
    assert "--overwrite" in cli(*command, "--seed", "5")[2]
    assert cli(*command, "--validation", "0", "--overwrite")[0] == 0
    assert not (tmp_path / "out" / "validation.jsonl").exists()
    assert "also an input" in cli("split", tmp_path / "out" / "train.jsonl", *command[2:], "--overwrite")[2]


def test_targets_with_no_spectra_can_be_split(tmp_path, cli):
    (tmp_path / "targets.csv").write_text("\n".join(["smiles", *SMILES]))
    assert cli("split", tmp_path / "targets.csv", "--out", tmp_path / "out")[0] == 0
    assert len((tmp_path / "out" / "assignment.csv").read_text().splitlines()) == 1 + len(SMILES)
