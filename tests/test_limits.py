"""One step past a limit that the docs state, the message names that limit."""

import os
from pathlib import Path

import pandas as pd
import pytest
from support.scripted import write_problems

from nmrbench import analysis, elucidation, scorers
from nmrbench.errors import InputError
from nmrbench.names import resolve_name
from nmrbench.scorers.extraction import split_ranked
from nmrbench.tasks.custom import custom

HEADER = "smiles,13C NMR\n"
MANY = ", ".join(f"{10 + step / 2}" for step in range(301))
SEEDS = f'tasks = ["practice"]\nsolvers = [{{ name = "engine", seed = {list(range(10_001))} }}]'
HUMANS = ["add-humans", "in.csv", "--cohort", "a", "--set", "practice"]


@pytest.fixture(autouse=True)
def in_an_empty_folder(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)


@pytest.mark.parametrize(
    ("limit", "words", "content"),
    [
        ("100 heavy", ["solve", "C101H204", "--c", "30"], ""),
        ("250", ["verify", "C" * 251, "--c", "30"], ""),
        ("300", ["solve", "CH4", "--c", MANY], ""),
        ("50", ["solve", "CH4", "--c", "-2", "--effort", "50.1"], ""),
        ("3,000", ["generate", "--count", "3001", "--out", "out.csv"], ""),
        ("300 atoms", ["audit", "in.csv"], f"{HEADER}{'C' * 301},30\n"),
        ("20,000", ["audit", "in.csv"], f'{HEADER}C,"{"30.1, " * 3334}"\n'),
        ("10,000", ["sweep", "in.toml"], SEEDS),
        ("10,000", ["study", "new", "out", "--set", "practice", "--participants", "10001"], ""),
        ("100", ["study", "new", "out", "--set", "practice", "--retries", "100"], ""),
        ("100,000 characters", HUMANS, f"participant,problem,structure\na,1,{'C' * 100_001}\n"),
        ("100,000,000", HUMANS, "problem,structure,count\nsim-1-1,C,100000001\n"),
    ],
    ids=lambda value: value[0] if isinstance(value, list) else value[:12],
)
def test_a_command_refuses_and_writes_nothing(cli, limit, words, content):
    inputs = {Path(word) for word in words if word.startswith("in.")}
    for file in inputs:
        file.write_text(content)
    code, _, errors = cli(*words)
    assert code
    assert limit in errors
    assert set(Path().iterdir()) == inputs


def test_a_table_over_2_gib_is_not_read(cli):
    Path("in.csv").write_text(HEADER)
    os.truncate("in.csv", 2**31 + 1)
    assert "2 GiB" in cli("audit", "in.csv")[2]


def test_a_template_over_1_mb():
    Path("prompt.txt").write_text("{problem}".ljust(1_000_001))
    with pytest.raises(InputError, match=r"1 MB|1,000,000"):
        custom(
            str(write_problems(Path("in.csv"), ["bromide"]).resolve()), prompt=str(Path.cwd() / "prompt.txt")
        )


def test_a_mixed_model_with_too_many_crossed_levels():
    rows = pd.DataFrame({"correct": [0, 1] * 2501, "first": range(5002), "second": [0, *range(5001)]})
    with pytest.raises(InputError, match="5,000"):
        analysis.fit_glmm(rows, "correct ~ 1", groups=["first", "second"])


@pytest.mark.parametrize(
    ("limit", "within", "past"),
    [
        ("500 atoms", "C" * 500, "C" * 501),
        ("60 rings", "C1CC1" * 60, "C1CC1" * 61),
        ("4,000", "ethanol".center(4000, "*"), "ethanol".center(4001, "*")),
    ],
    ids=["atoms", "rings", "characters"],
)
def test_an_answer_past_a_limit_is_unresolved(limit, within, past):
    assert resolve_name(within).status == "resolved"
    assert limit in resolve_name(past).reason


def test_a_ranking_and_a_response_are_cut():
    assert len(split_ranked("\n".join(f"{place}. methane" for place in range(1, 102)))) == 100
    answer = "<answer>ethanol</answer>"
    assert scorers.grade(answer + " And so on." * 4500, "CCO").correct
    assert not scorers.grade(answer + " And so on." * 4600, "CCO").correct


def test_the_largest_molecule_is_predicted():
    assert elucidation.predict_shifts("C" * 250)
