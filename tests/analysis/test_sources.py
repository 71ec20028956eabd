"""Predictions, studies and the recorded answers."""

import csv
import json
import shutil

import pytest
from rdkit.Chem import MolToInchi
from support.stores import STRUCTURES, Bench, isomer, key, write_rows
from support.studies import small_study

from nmrbench import downloads, problems
from nmrbench.analysis import AddOptions, add, add_recorded
from nmrbench.analysis.importing import recorded
from nmrbench.chem import to_mol
from nmrbench.errors import InputError
from nmrbench.human_data.study.store import StudyStore

RIGHT = [(id, key(id)) for id in STRUCTURES]


def test_predictions_count_once_however_they_are_added_again(bench):
    bench.predictions(None, RIGHT, "system.jsonl")
    shutil.copy(bench.folder / "system.jsonl", bench.folder / "copy.jsonl")
    add(bench.db, [bench.folder / "copy.jsonl"], AddOptions(bench.problems))
    assert bench.rows("SELECT attempts, complete FROM entries") == [(4, True)]
    bench.predictions("named", RIGHT, "copy.jsonl")
    bench.predictions("named", [("p1", isomer("p1"), None, key("p1")), ("p2",)], "copy.jsonl")
    assert bench.rows("SELECT solver, outcome, rank FROM attempts ORDER BY problem_id") == [
        ("named", "wrong_isomer", 3),
        ("named", "no_answer", None),
    ]
    assert bench.rows("SELECT unranked_because FROM entries") == [("incomplete",)]


def test_one_bad_file_stops_the_whole_import(bench):
    bench.predictions("kept", RIGHT)
    good = write_rows(bench.folder / "good.csv", "id,smiles", RIGHT[:2])
    bad = write_rows(bench.folder / "bad.csv", "id,smiles", [*RIGHT, ("p7", "CC")])
    with pytest.raises(InputError, match="line 6: four has no problem 'p7'"):
        add(bench.db, [good, bad], AddOptions(bench.problems))
    with pytest.raises(InputError, match="--set"):
        add(bench.db, [good])
    assert bench.rows("SELECT solver FROM entries") == [("kept",)]


def test_an_edited_problem_file_is_another_set(bench):
    bench.predictions("before", RIGHT)
    write_rows(bench.folder / "four.csv", "id,smiles,1H", [("p1", isomer("p1"), "1.2 (m, 3H)")])
    bench.predictions("after", RIGHT[:1])
    found = bench.rows(
        "SELECT solver, problem_set LIKE 'four@%', correct FROM attempts WHERE problem_id = 'p1' ORDER BY 1"
    )
    assert found == [("after", True, False), ("before", False, True)]


def test_a_study_is_replaced_so_that_a_withdrawal_reaches_the_store(bench):
    folder = bench.folder / "study"
    small_study(folder, name="spring")
    with StudyStore(folder, writable=True) as study:
        first, second, _ = study.assignments()
        for assignment, smiles in ((first, "CCOC(C)=O"), (second, "CCC(=O)OC")):
            study.add_attempt(assignment, smiles, smiles, "")
        for _ in range(2):
            (run,) = add(bench.db, [folder]).runs
            assert (run.entry, run.solver_kind, run.participants, run.n_correct) == ("spring", "human", 2, 1)
        study.erase(second.participant)
        add(bench.db, [folder])
        assert bench.rows("SELECT text FROM answers") == [("CCOC(C)=O",)]
        study.erase(first.participant)
    add(bench.db, [folder])
    assert bench.rows("FROM attempts") == []


def test_the_papers_files_give_their_numbering_and_settings(published_data, bench):
    keys = problems.load("nmr_challenge").by_id
    rows = [
        (
            number,
            keys[id].formula,
            f"Thinking.\n### Start answer ###{MolToInchi(to_mol(keys[id].smiles))}### End answer ###",
        )
        for number, id in problems.hnmr_numbering().items()
        if id in keys
    ]
    (folder := bench.folder / "BENCHMARK" / "NO_FORMULA").mkdir(parents=True)
    for level, part in {"EASY": rows[:50], "HARD": rows[50:]}.items():
        write_rows(folder / f"{level}-results-T0.5-cot-some-model.csv", "Id,Formula,Prediction", part)
    (run,) = add(bench.db, [bench.folder / "BENCHMARK"]).runs
    assert (run.entry, run.condition) == ("some-model (prompt=cot, temperature=0.5)", "1H")
    assert (run.n_correct, run.complete) == (112, True)


def test_the_engines_shipped_answers_are_recorded(published_data, bench, monkeypatch):
    monkeypatch.setattr(recorded, "ENGINE_ANSWERS", bench.folder)
    (bench.folder / "exp450.jsonl").write_text(json.dumps({"id": "1", "candidates": ["CC"]}))
    add_recorded(bench.db, ["exp450", "scaffold_split"])
    assert bench.rows("SELECT problem_set, entry, solver_kind, library, origin, condition FROM entries") == [
        ("exp450", "nmrbench/engine", "algorithm", "masked", "recorded", "1H+13C+formula")
    ]


@pytest.fixture(scope="module")
def published(published_data, tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("recorded"))
    with pytest.MonkeyPatch.context() as patch:
        patch.setattr(recorded, "ENGINE_ANSWERS", bench.folder)
        bench.report = add_recorded(bench.db)
        add_recorded(bench.db, ["nmr_challenge"])
    return bench


def test_the_authors_verdicts_on_nmr_challenge(published):
    verdicts = "FROM published_verdicts WHERE problem_set = 'nmr_challenge'"
    assert published.rows(f"SELECT published_correct, attempts {verdicts}") == [
        *[(809, 2240), (592, 1060), (48, 480), (169, 700)],
        *[(1424, 1680), (755, 795), (247, 360), (422, 525)],
    ]
    assert published.rows(f"SELECT always_right, never_right {verdicts} AND difficulty = 'all'") == [
        (17, 34),
        (68, 5),
    ]
    assert published.rows("SELECT sum(weight) FROM attempts WHERE graded_by = 'source'") == [(809 + 1424,)]


def test_the_authors_counts_on_molquest(published):
    expected = {}
    for mode, suffix in {"baseline": "", "agent": " agent"}.items():
        with downloads.fetch(f"molquest/results/{mode}/model_comparison.csv").open() as file:
            expected |= {row["Model"] + suffix: int(row["Accuracy (Count)"]) for row in csv.DictReader(file)}
    verdicts = "FROM published_verdicts WHERE problem_set = 'molquest' AND difficulty = 'all'"
    assert dict(published.rows(f"SELECT solver, published_correct {verdicts}")) == expected
    assert published.rows(f"SELECT count(*), min(attempts), max(attempts) {verdicts}") == [(32, 530, 530)]
    assert published.rows(
        "SELECT sum(correct::INT - published_correct::INT) FROM grade_disagreements "
        "WHERE problem_set = 'molquest'"
    ) == published.rows(f"SELECT sum(our_correct - published_correct) {verdicts}")


def test_strays_are_listed_and_nmrarena_keeps_its_empty_answers(published):
    keyless, strays = published.report.left_out
    assert "33, 52, 76" in keyless and strays.count(" agent") == 8
    assert published.rows(
        "SELECT count(DISTINCT solver), count(*), count(cost), "
        "count(*) FILTER (candidates = 0 AND solver_kind = 'llm') "
        "FROM attempts WHERE problem_set = 'nmrarena'"
    ) == [(10, 1050, 630, 93)]
