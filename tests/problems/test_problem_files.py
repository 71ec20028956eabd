import json
import re
from dataclasses import replace

import pytest

from nmrbench.chem import Peak
from nmrbench.errors import InputError
from nmrbench.problems import Difficulty, load, make_problem, write
from nmrbench.problems.nmrgym import read_predictions, write_predictions

H = (Peak(3.75, 2, "t", (5.5,)), Peak(3.4, 3, "s"))
C = (Peak(72.5), Peak(58.9), Peak(42.7))
ROW = {
    "id": "a",
    "smiles": "ClCCOC",
    "1H NMR": "3.40 (s, 3H), 3.75 (t, J = 5.5 Hz, 2H)",
    "13C": "72.5, 58.9, 42.7",
}


def load_rows(tmp_path, *rows, name="mine.jsonl"):
    (tmp_path / name).write_text("\n".join(map(json.dumps, rows)))
    return load(tmp_path / name)


def test_a_file_is_a_private_audited_set(tmp_path):
    problems = load_rows(tmp_path, ROW)
    assert (problems.name, problems.private, problems.simulated) == ("mine", True, False)
    problem = problems.by_id["a"]
    assert (problem.smiles, problem.formula, problem.h, problem.c) == ("COCCCl", "C3H7ClO", H, C)
    assert (problem.difficulty, problem.flags) == ("easy", ("wrong_integrals",))


@pytest.mark.parametrize(
    "changes",
    [
        {"smiles": None, "name": "1-chloro-2-methoxyethane"},
        {"smiles": None, "structure": "InChI=1S/C3H7ClO/c1-5-3-2-4/h2-3H2,1H3"},
        {"13C": [42.7, 58.9, 72.4999999]},
        {"13C": "[42.7 58.9 72.5]", "formula": "C₃H₇OCl"},
        {"1H NMR": ["3.75 (t, J = 5.5 Hz, 2H)", "3.40 (s, 3H)"]},
        {"1H NMR": [{"ppm": 3.75, "nH": 2, "mult": "triplet", "J": 5.5}, {"ppm": 3.4, "nH": 3, "mult": "s"}]},
        {
            "1H NMR": str(
                [{"shift": 3.75, "H": 2, "class": "t", "J": "5.5"}, {"shift": 3.4, "H": 3, "class": "s"}]
            )
        },
    ],
)
def test_other_ways_to_give_the_same_problem(tmp_path, changes):
    [problem] = load_rows(tmp_path, ROW | changes)
    assert (problem.smiles, problem.h, problem.c) == ("COCCCl", H, C)


def test_one_shift_for_each_proton_gives_integrals(tmp_path):
    [problem] = load_rows(tmp_path, ROW | {"1H NMR": [3.4, 3.4, 3.4, 3.6, 3.6, 3.7, 3.7]})
    assert (problem.h, problem.flags) == ((Peak(3.7, 2), Peak(3.6, 2), Peak(3.4, 3)), ())


@pytest.mark.parametrize(
    ("changes", "cause"),
    [
        ({"id": "a"}, "also on line 1"),
        ({"id": None}, "no id"),
        ({"smiles": "C1CC("}, "'C1CC('"),
        ({"smiles": None, "name": "xylene"}, "ambiguous"),
        ({"smiles": "*CC"}, "wildcard"),
        ({"smiles": "C" * 400}, "more than 300 atoms"),
        ({"formula": "C3H8O"}, "the structure is C3H7ClO"),
        ({"1H NMR": ROW["13C"]}, "between -40 and 25"),
        ({"13C": [{"carbons": 2}]}, "needs a shift"),
        ({"13C": [[72.5, 1]]}, "numbers, texts or objects"),
        ({"1H NMR": None, "13C": []}, "no peaks"),
        ({"difficulty": "tricky"}, "easy, moderate or hard"),
    ],
)
def test_a_bad_row_refuses_the_file_with_its_line(tmp_path, changes, cause):
    with pytest.raises(InputError, match=f"line 2: .*{re.escape(cause)}"):
        load_rows(tmp_path, ROW, ROW | {"id": "b"} | changes)


@pytest.mark.parametrize(
    ("row", "cause"),
    [
        (ROW | {"nmrbench_format": 2}, "newer nmrbench"),
        ({"id": 1, "smiles": "CCl"}, "column of peaks"),
        ({"id": 1, "h": "3.0"}, "smiles, name or structure"),
        ({"smiles": "CCl", "h": "3.0", "Measured 13C": "25.6"}, "name it 13C NMR"),
    ],
)
def test_a_bad_file_is_refused(tmp_path, row, cause):
    with pytest.raises(InputError, match=cause):
        load_rows(tmp_path, row)


def test_an_unknown_name_lists_the_sets():
    with pytest.raises(InputError, match="nmr_challenge, exp450"):
        load("nmr-chalenge")


def test_a_file_cannot_pass_for_a_built_in_set(tmp_path):
    assert load_rows(tmp_path, ROW, name="exp450.jsonl").name == "custom_exp450"


def test_the_version_follows_the_content(tmp_path):
    version = load_rows(tmp_path, ROW).version
    assert load_rows(tmp_path, dict(reversed(ROW.items())), name="other.jsonl").version == version
    assert load_rows(tmp_path, ROW | {"13C": "72.6, 58.9, 42.7"}).version != version


@pytest.mark.parametrize("ending", ["jsonl", "csv", "xlsx", "parquet"])
def test_what_is_written_is_read_back(tmp_path, ending):
    h = (Peak(-0.05, 9, "s"), Peak(3.75, 2, "m", span=(3.7, 3.8), broad=True))
    c = (Peak(72.5, multiplicity="d", couplings=(20.5,), carbons=2),)
    extras = {
        "name": "=1+1",
        "solvent": "CDCl3",
        "reactants": ["[Cl-].[Na+]", "C/C=C\\C"],
        "cluster": "series",
    }
    problems = [
        make_problem("-x", "C[C@H](F)C1CC1", h, c, difficulty=Difficulty.HARD, simulated=True, **extras),
        make_problem("007", "COCCCl", H),
    ]
    write(problems, tmp_path / f"set.{ending}")
    read = load(tmp_path / f"set.{ending}")
    assert list(read) == problems
    assert read.simulated


def test_json_lines_keep_measured_details(tmp_path):
    problem = make_problem("1", "COCCCl", [replace(H[0], span=(3.7, 3.78), integral=2.04)])
    write([problem], tmp_path / "set.jsonl")
    assert list(load(tmp_path / "set.jsonl")) == [problem]


def test_a_long_file_keeps_each_key_with_its_row(tmp_path):
    rows = [{"smiles": "C" * (1 + number % 7) + "Cl", "c": [number % 7]} for number in range(6500)]
    problems = load_rows(tmp_path, *rows)
    assert [problem.id for problem in problems] == [str(number) for number in range(1, 6501)]
    assert all(problem.smiles == "C" * (1 + int(problem.c[0].shift)) + "Cl" for problem in problems)


def test_export_writes_targets(tmp_path, cli):
    load_rows(tmp_path, ROW)
    assert cli("export", tmp_path / "mine.jsonl", "--out", tmp_path / "targets.jsonl")[0] == 0
    assert json.loads((tmp_path / "targets.jsonl").read_text()) == {"id": "a", "smiles": "COCCCl"}
    assert "also an input" in cli("export", tmp_path / "mine.jsonl", "--out", tmp_path / "mine.jsonl")[2]


def test_export_writes_a_logs_predictions(tmp_path, cli):
    from inspect_ai import eval
    from inspect_ai.model import ModelOutput, ModelUsage, get_model

    from nmrbench.tasks.custom import custom

    load_rows(tmp_path, ROW)
    output = ModelOutput.from_content("mockllm/model", "<answer>\n1. OCCCCl\n2. C1((\n3. ClCCOC\n</answer>")
    output.usage = ModelUsage()
    model = get_model("mockllm/model", custom_outputs=[output])
    task = custom(file=str(tmp_path / "mine.jsonl"), answer="smiles")
    [log] = eval(task, model=model, log_dir=str(tmp_path), display="none")
    assert cli("export", log.location, "--out", tmp_path / "out.jsonl")[0] == 0
    assert read_predictions(tmp_path / "out.jsonl") == {"a": ["OCCCCl", "", "COCCCl"]}


def test_predictions_keep_their_ranks_and_refuse_a_repeated_id(tmp_path):
    path = tmp_path / "predictions.jsonl"
    write_predictions({"1": ["CCl", "", "[Na+]"], "2": []}, path)
    assert read_predictions(path) == {"1": ["CCl", "", "[Na+]"], "2": []}
    path.write_text(path.read_text() + '{"id": 1, "candidates": ["C"]}')
    with pytest.raises(InputError, match="line 3"):
        read_predictions(path)
