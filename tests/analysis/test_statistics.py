import json

import numpy as np
import pandas as pd
import pytest
import statsmodels.api as sm
from hypothesis import given
from hypothesis import strategies as st
from support.stores import STRUCTURES, isomer, key, many_problems

from nmrbench import analysis
from nmrbench.analysis.importing.records import Attempt, Form, Origin, Posed, Run, SolverKind, no_progress
from nmrbench.analysis.importing.writer import writing
from nmrbench.analysis.statistics.intervals import PersonTerm, paired_difference, proportion
from nmrbench.errors import InputError
from nmrbench.human_data.simulation import CohortModel, simulate_cohort
from nmrbench.human_data.study import Protocol

PROTOCOL = Protocol(easy=5, moderate=0, hard=5, optional=0)


def fill(db, problems, **verdicts):
    with writing(db, no_progress) as writer:
        for solver, marks in verdicts.items():
            run = Run(solver, "1H", solver, SolverKind.LLM, Origin.IMPORTED, "made up")
            attempts = [
                Attempt(f"q{n}", Form.RIGHT if right else Form.WRONG) for n, right in enumerate(marks)
            ]
            writer.replace(run, Posed.whole(problems), attempts)


def test_the_standard_error_is_the_cluster_robust_one(bench):
    marks = np.random.default_rng(0).random(60) < np.repeat(np.linspace(0, 1, 12), 5)
    fill(bench.db, many_problems(60, series=5), model=marks)
    fit = sm.OLS(marks * 1.0, np.ones(60)).fit(cov_type="cluster", cov_kwds={"groups": np.arange(60) // 5})
    with bench.open() as store:
        assert analysis.accuracy(store)["se"][0] == pytest.approx(fit.bse[0])


def test_intervals_cover_the_truth_with_unequal_clusters():
    random = np.random.default_rng(1)
    clusters = np.repeat(np.arange(60), [25, 15, 10, *[4] * 17, *[1] * 40])
    single, paired = [], []
    for _ in range(1500):
        chance = random.beta(2, 2, 60)[clusters]
        a, b = random.binomial(5, chance) / 5, random.binomial(5, 0.6 * chance) / 5
        found, gap = proportion(a, clusters, 5 * len(a), PersonTerm()), paired_difference(a - b, clusters)
        single.append(found.low <= 0.5 <= found.high)
        paired.append(gap.low <= 0.2 <= gap.high)
    assert 0.93 <= np.mean(single) <= 0.97 and 0.93 <= np.mean(paired) <= 0.97


@given(st.lists(st.tuples(st.integers(0, 4), st.integers(0, 4), st.integers(0, 5)), min_size=1, max_size=30))
def test_intervals_hold_their_estimate_and_tests_are_symmetric(rows):
    a, b, clusters = np.array(rows).T
    clusters = pd.factorize(clusters)[0]
    found = proportion(a / 4, clusters, 4 * len(a), PersonTerm())
    assert 0 <= found.low <= found.value <= found.high <= 1 and found.low < found.high
    ahead, behind = paired_difference((a - b) / 4, clusters), paired_difference((b - a) / 4, clusters)
    assert (ahead.p_value, ahead.low) == pytest.approx((behind.p_value, -behind.high))
    assert ahead.p_value >= 2.0 ** (1 - len(rows))


def test_people_who_differ_widen_the_interval(bench):
    for cohort, is_right in {"alike": lambda n, place: (n + place) % 2, "apart": lambda n, _: n % 2}.items():
        rows = [(n, id, is_right(n, place)) for n in range(8) for place, id in enumerate(STRUCTURES)]
        bench.humans(rows, "solver_id,problem_id,correct", cohort=cohort)
    with bench.open() as store:
        alike, apart = analysis.accuracy(store).itertuples()
    assert alike.accuracy == apart.accuracy == 0.5
    assert alike.se == 0 and apart.se == pytest.approx(np.sqrt(0.25 / 7 * 3 / 4))


def test_rank_ranges_show_ties_and_an_incomplete_run_is_not_ranked(bench, cli):
    n = np.arange(80)
    fill(bench.db, many_problems(80), top=n < 70, near=n >= 12, weak=n < 20, partial=[True] * 30)
    with bench.open() as store:
        board = analysis.leaderboard(store)
    assert list(board["entry"]) == ["top", "near", "weak", "partial"]
    assert board[["rank", "rank_low", "rank_high"]][:3].to_numpy().tolist() == [
        [1, 1, 2],
        [2, 1, 2],
        [3, 3, 3],
    ]
    assert board["unranked_because"][3] == "incomplete" and pd.isna(board["rank"][3])
    rows = json.loads(cli("compare", "partial", "WEAK", "top", "--db", bench.db, "--json")[1])
    assert [(row["problems"], row["difference"]) for row in rows] == [(30, 1 / 3), (30, 0), (80, -0.625)]
    assert [row["p_adjusted"] / row["p_value"] for row in rows] == pytest.approx([2, 1, 3])
    _, first, _ = cli("compare", "weak", "top", "near", "--against-first", "--db", bench.db)[1].splitlines()
    assert "-62.5 (" in first


def test_conditions_are_compared_only_when_named(bench):
    bench.predictions("model", [(id, key(id)) for id in STRUCTURES], "with.jsonl")
    bench.predictions("model", [(id, isomer(id)) for id in STRUCTURES], "without.jsonl", condition="1H")
    bench.predictions("other", [(id, key(id)) for id in STRUCTURES], condition="13C")
    with bench.open() as store:
        assert list(analysis.compare(store, ["model@1H+13C+formula", "model@1H"])["difference"]) == [1]
        with pytest.raises(InputError, match="different information"):
            analysis.compare(store, ["model", "other"])
        with pytest.raises(InputError, match=r"The store has: .*other"):
            analysis.compare(store, ["model", "nobody"])


def test_counts_are_compared_with_right_formula_answers_only(bench):
    bench.humans(
        [(id, each(id), 5) for id in STRUCTURES for each in (key, isomer)], "problem,structure,count"
    )
    bench.predictions("model", [(id, each) for id in STRUCTURES for each in (key(id), "CCCl")])
    with bench.open() as store:
        (row,) = analysis.compare(store, ["model", "class"]).itertuples()
    assert (row.accuracy_a, row.accuracy_b) == (1, 0.5) and "right-formula" in row.note


def test_overlap_tells_shared_mistakes_from_different_ones(bench):
    for solver, which in {"one": 1, "twin": 1, "other": 2}.items():
        bench.predictions(solver, [(id, isomer(id, which)) for id in STRUCTURES] * 4)
    with bench.open() as store:
        same, different = (analysis.error_overlap(store, "one", name) for name in ("twin", "other"))
    assert (same.overlap, same.problems, same.p_differ) == (1, 4, 1) and same.p_above_chance < 0.01
    assert (different.overlap, different.p_above_chance) == (0, 1) and different.p_differ < 0.01


def test_a_planted_effect_is_recovered_from_the_store(bench, cli):
    problems = many_problems(40)
    for seed, (cohort, ability) in enumerate({"control": 0.5, "taught": 1.5}.items()):
        rows = simulate_cohort(problems, CohortModel(300, ability), PROTOCOL, seed=seed)
        analysis.add_simulated(bench.db, rows, problems, cohort)
    fit = json.loads(cli("compare", "control", "taught", "--odds", "--db", bench.db, "--json")[1])
    effect = next(term for term in fit["terms"] if term["term"] == "solver[T.taught]")
    assert abs(effect["estimate"] - 1) < 3 * effect["se"] and effect["se"] < 0.15
    assert fit["simulated"] and fit["converged"] and fit["nobs"] == 6000


def test_the_split_half_removes_the_top_quartiles_luck(bench):
    problems = many_problems(40)
    equals = CohortModel(600, participant_sd=0, problem_sd=0)
    analysis.add_simulated(bench.db, simulate_cohort(problems, equals, PROTOCOL), problems)
    means = dict(bench.rows("SELECT subset, mean FROM student_means WHERE difficulty = 'all'"))
    assert means["top_quartile"] > means["all"] + 0.1
    assert means["split_half"] == pytest.approx(means["all"], abs=0.025)


def test_power_rises_with_the_number_of_participants():
    problems = many_problems(30)
    small, large = (
        analysis.plan_study(problems, CohortModel(size), 0.8, PROTOCOL, studies=20) for size in (8, 100)
    )
    assert small.power < 0.6 and large.power > 0.9 and large.mean_half_width < small.mean_half_width
    assert large.mean_estimate == pytest.approx(0.8, abs=0.12)


def test_simulate_marks_its_cohort_and_replaces_it(bench, cli):
    command = ("study", "simulate", "--set", "practice", "--db", bench.db, "--participants")
    assert cli(*command, 9)[0] == cli(*command, 5, "--seed", 1)[0] == 0
    assert bench.rows("SELECT solver_kind, participants, attempts FROM entries") == [("simulated", 5, 55)]
