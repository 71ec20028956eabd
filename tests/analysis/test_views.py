"""Each view against figures worked out by hand."""

import numpy as np
import pytest
from scipy import stats
from support.stores import STRUCTURES, WRONG_FORMULA, Bench, isomer, key

from nmrbench.analysis import accuracy, difficulty_correlation, leaderboard

IDS = list(STRUCTURES)
# For each problem: right (+), the first or second isomer (1, 2), or the wrong formula (f).
CLASS = {"a": "+++1", "b": "+++f", "c": "+++2", "d": "+1+1", "e": "+111", "f": "12ff"}
MODEL = ["+2f1", "+2f2", "++12"]


def answers(marks):
    spell = {"+": key, "1": isomer, "2": lambda id: isomer(id, 2), "f": lambda _: WRONG_FORMULA}
    return [(id, spell[mark](id)) for id, mark in zip(IDS, marks, strict=True)]


@pytest.fixture(scope="module")
def filled(tmp_path_factory):
    bench = Bench(tmp_path_factory.mktemp("views"))
    first = [(person, *answer) for person, marks in CLASS.items() for answer in answers(marks)]
    bench.humans([*first, ("f", "p1", isomer("p1", 2)), ("f", "p1", key("p1")), ("e", "p2", key("p2"))])
    for run, (marks, prompt) in enumerate(zip(MODEL, ["base", "base", "cot"], strict=True)):
        bench.predictions("model", answers(marks), f"{run}.jsonl", prompt=prompt, temperature=0.5)
    bench.predictions("ranker", [(id, isomer(id), key(id)) for id in IDS], condition="1H")
    return bench


def test_the_top_quartile_includes_ties(filled):
    assert filled.rows("SELECT n_correct, top_quartile FROM participant_scores ORDER BY ALL") == [
        (0, False),
        (1, False),
        (2, False),
        *[(3, True)] * 3,
    ]


def test_outcome_shares_count_first_attempts(filled):
    found = filled.rows(
        "SELECT attempts, correct, wrong, wrong_formula FROM student_outcomes WHERE difficulty = 'all'"
    )
    assert found == [(24, 12 / 24, 9 / 24, 3 / 24), (12, 9 / 12, 2 / 12, 1 / 12)]


def test_means_across_participants(filled):
    easy = [1, 1, 1, 0.5, 0.5, 0]
    (found,) = filled.rows(
        "SELECT mean, sem, low FROM student_means WHERE subset = 'all' AND difficulty = 'easy'"
    )
    low, _ = stats.t.interval(0.95, 5, np.mean(easy), stats.sem(easy))
    assert found == pytest.approx((np.mean(easy), stats.sem(easy), low), abs=1e-3)


def test_retries_stand_apart(filled):
    found = filled.rows("SELECT attempt, attempts, accuracy, solved_by_then FROM retries")
    assert found == [(1, 24, 0.5, 12 / 24), (2, 2, 0.5, 13 / 24), (3, 1, 1, 14 / 24)]


def test_mistakes_are_ranked_among_right_formula_answers(filled):
    assert filled.rows(
        "SELECT n, rank, isomer_rank FROM wrong_answers WHERE solver = 'class' AND problem_id = 'p4'"
    ) == [(3, 1, 1), (2, 2, None), (1, 3, 2)]
    assert filled.rows(
        "SELECT problem_id, category FROM mistake_ranks WHERE solver = 'model' ORDER BY 1"
    ) == [
        ("p2", "rank_2"),
        ("p3", "wrong_formula"),
        ("p4", "rank_2"),
    ]


def test_mistakes_that_no_person_made(bench):
    bench.humans([("a", "p1", isomer("p1")), ("a", "p2", key("p2"))])
    bench.predictions("model", [("p1", isomer("p1", 2)), ("p2", "C(C)(C)(C)(C)C"), ("p3", isomer("p3"))])
    assert bench.rows("SELECT category, problems FROM mistake_rank_counts") == [
        ("invalid", 1),
        ("never_submitted", 1),
    ]


def test_error_kinds_with_and_without_wrong_formulas(filled):
    assert filled.rows(
        "SELECT n, share, share_right_formula FROM error_kinds "
        "WHERE solver = 'model' AND error_kind = 'ring_position'"
    ) == [(2, 2 / 8, 2 / 6)]


def test_human_success_where_a_model_always_or_never_succeeds(filled):
    found = filled.rows(
        "SELECT problems, mean, mean_right_formula FROM human_success "
        "WHERE solver = 'model' ORDER BY model_solves"
    )
    assert np.array(found) == pytest.approx(np.array([(1, 5 / 6, 5 / 6), (2, 2 / 6, 2 / 5), (1, 0.5, 0.5)]))


def test_accuracy_by_each_factor(filled):
    assert filled.rows(
        "SELECT setting, value, accuracy FROM accuracy_by_setting WHERE difficulty = 'all'"
    ) == [
        ("prompt", "base", 0.25),
        ("prompt", "cot", 0.5),
        ("temperature", "0.5", pytest.approx(1 / 3)),
    ]
    assert filled.rows("SELECT accuracy FROM accuracy_by_difficulty WHERE solver = 'class'") == [
        pytest.approx((8 / 12,)),
        pytest.approx((4 / 12,)),
    ]
    assert filled.rows(
        "SELECT spectra, formula_given FROM accuracy_by_condition WHERE solver = 'ranker'"
    ) == [("1H", False)]
    with filled.open() as store:
        by_size = accuracy(store, ["solver", "size", "effort"], {"solver": "class"})
        by_person = accuracy(store, ["participant"], {"solver_kind": "human"})
    assert by_size[["size", "accuracy", "participants"]].to_numpy().tolist() == [[5, 0.5, 6]]
    assert sorted(by_person["accuracy"]) == [0, 0.25, 0.5, 0.75, 0.75, 0.75]


def test_the_view_and_the_function_agree_with_scipy_on_spearman(filled):
    expected = stats.spearmanr([5, 3, 4, 0], [3, 1, 0, 0]).statistic
    assert filled.rows("SELECT spearman FROM difficulty_correlations WHERE solver_b = 'model'") == [
        pytest.approx((expected,))
    ]
    with filled.open() as store:
        assert difficulty_correlation(store, "class", "model").spearman == pytest.approx(expected)


def test_the_leaderboard_has_top_k_and_outcomes_that_add_up(filled):
    with filled.open() as store:
        board = leaderboard(store).set_index("entry")
        assert list(leaderboard(store.without("solver <> 'ranker'"))["entry"]) == ["ranker"]
        assert leaderboard(store.without("true")).empty
    assert board.loc["ranker", ["accuracy", "top_5", "rank"]].tolist() == [0, 1, 1]
    assert np.isnan(board.loc["class", "top_5"])
    assert board[["accuracy", "wrong_isomer", "wrong_formula"]].sum(axis=1).tolist() == pytest.approx([1] * 4)
