import csv
import json

import pytest


def test_one_answer_with_a_key(cli):
    code, output, _ = cli("resolve", "2-bromophenol", "--key", "Oc1ccc(Br)cc1", "--json")
    result = json.loads(output)
    assert code == 0
    assert (result["smiles"], result["route"], result["error_kind"]) == (
        "Oc1ccccc1Br",
        "opsin",
        "ring_position",
    )


def test_a_text_file_keeps_the_commas_in_names(cli, tmp_path):
    (tmp_path / "names.txt").write_text("1,3-dichloropropane\r\n\r\ncresol\r\n", encoding="utf-8-sig")
    rows = json.loads(cli("resolve", tmp_path / "names.txt", "--json")[1])
    assert [(row["status"], row["smiles"]) for row in rows] == [("resolved", "ClCCCCl"), ("ambiguous", None)]


def test_a_table_of_responses_is_graded_against_its_keys(cli, tmp_path):
    (tmp_path / "in.csv").write_text("Response;Key\nThe compound is propanal.;CCC=O\n<think>propanal;CCC=O\n")
    assert cli("resolve", tmp_path / "in.csv", "--extract", "--out", tmp_path / "out.csv")[0] == 0
    rows = list(csv.DictReader((tmp_path / "out.csv").open()))
    assert [row["outcome"] for row in rows] == ["correct", "truncated"]


def test_a_reviewer_settles_answers(cli, tmp_path):
    answers, review = tmp_path / "answers.txt", tmp_path / "review.csv"
    answers.write_text("propanal\n=zorbitol\ncresol\ncresol\n")
    cli("resolve", answers, "--review", review)
    rows = list(csv.DictReader(review.open()))
    assert [(row["answer"], row["count"]) for row in rows] == [("cresol", "2"), ("'=zorbitol", "1")]

    review.write_text(
        review.read_text().replace("zorbitol,,", "zorbitol,OCCCO,").replace("cresol,,", "cresol,no answer,")
    )
    settled = json.loads(cli("resolve", answers, "--overrides", review, "--json")[1])
    assert [(row["status"], row["route"]) for row in settled[:3]] == [
        ("resolved", "opsin"),
        ("resolved", "override"),
        ("no_answer", "override"),
    ]
    code, _, errors = cli("resolve", answers, "--review", review)
    assert (code, "may hold rulings" in errors, "OCCCO" in review.read_text()) == (1, True, True)


@pytest.mark.parametrize(
    ("rulings", "message"),
    [
        ("answer,ruling\nzorbitol,C1CC\n", "line 2: 'C1CC' is neither valid SMILES"),
        ("answer,ruling\nzorbitol,CCO\nzorbitol,COC\n", "line 3: 'zorbitol' already has another ruling"),
    ],
)
def test_bad_rulings_are_named(cli, tmp_path, rulings, message):
    (tmp_path / "rulings.csv").write_text(rulings)
    code, _, errors = cli("resolve", "propanal", "--overrides", tmp_path / "rulings.csv")
    assert (code, message in errors) == (1, True)


def test_a_missing_file_is_not_taken_for_a_name(cli):
    code, _, errors = cli("resolve", "no-such-answers.csv")
    assert (code, "is not a file" in errors) == (1, True)
