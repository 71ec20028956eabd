import numpy as np
import pandas as pd
import pytest
from support.glmm_tables import FORMULA, GROUPS, SMALL_TABLES, study_table

from nmrbench.analysis import GlmmWarning, fit_glmm
from nmrbench.analysis.statistics.laplace import Laplace
from nmrbench.errors import InputError

# From benchmarks/glmm.R with lme4 1.1-31: the log-likelihood, the estimates and their standard errors.
LME4 = {
    "study": (
        -2165.5251,
        [0.1988, -0.4123, 2.8851, -2.0228, -1.6602],
        [0.3285, 0.3280, 0.3333, 0.4424, 0.4412],
    ),
    "alike solvers": (
        -1704.4255,
        [0.7707, -0.1806, 2.8402, -3.0232, -2.3921],
        [0.2990, 0.1283, 0.1454, 0.4055, 0.4020],
    ),
    "small class": (
        -204.2518,
        [0.5587, -0.5161, 2.5951, -2.1677, -1.9721],
        [0.4217, 0.8982, 0.9322, 0.4570, 0.4552],
    ),
}


@pytest.fixture
def table():
    return SMALL_TABLES["small class"]()


@pytest.mark.parametrize("name", LME4)
def test_it_matches_lme4(name):
    llf, estimates, errors = LME4[name]
    fit = fit_glmm(SMALL_TABLES[name](), FORMULA, groups=GROUPS)
    assert fit.converged and not fit.separated
    assert fit.llf == pytest.approx(llf, abs=0.01)
    assert fit.params.to_numpy() == pytest.approx(estimates, abs=0.01)
    assert fit.bse.to_numpy() == pytest.approx(errors, rel=0.03)
    assert fit.odds_ratios.loc["difficulty[T.hard]", "odds_ratio"] == pytest.approx(
        np.exp(estimates[3]), rel=0.01
    )


@pytest.mark.parametrize("sizes", [(30,), (30, 7), (300, 200), (30, 7, 4)])
def test_the_gradient_is_the_likelihoods(sizes):
    random = np.random.default_rng(0)
    levels = [random.integers(-1, size, 400) for size in sizes]
    model = Laplace(
        random.normal(size=(400, 2)), random.integers(0, 2, 400), random.integers(1, 4, 400), levels
    )
    point, k = random.uniform(0.5, 1.5, len(sizes) + 2), len(sizes)

    def at(point):
        return model.evaluate(point[:k], point[k:])

    numeric = [(at(point + step)[0] - at(point - step)[0]) / 2e-4 for step in 1e-4 * np.eye(len(point))]
    assert at(point)[1] == pytest.approx(numeric, abs=1e-3)


def test_weights_order_units_and_spelling_change_nothing(table):
    table["size"] = table["problem_id"] % 7
    expected = fit_glmm(table.loc[table.index.repeat(2)], "correct ~ size", GROUPS)
    other = table.sample(frac=1, random_state=0).assign(
        n=2, size=table["size"] * 1e6, correct=table["correct"] > 0
    )
    fit = fit_glmm(other, "correct ~ size + (1 | solver_id) + (1|problem_id)", weights="n")
    assert (fit.llf, fit.nobs) == pytest.approx((expected.llf, expected.nobs))
    assert fit.params["size"] * 1e6 == pytest.approx(expected.params["size"], abs=1e-4)
    assert fit.bse["size"] * 1e6 == pytest.approx(expected.bse["size"], rel=1e-3)


def test_separation_is_reported_and_spares_the_other_terms():
    table = study_table(900, 4, problems=24, settings=6)
    perfect = table["solver_type"] == "c_reasoner"
    table.loc[perfect, "correct"] = 1
    with pytest.warns(GlmmWarning, match="separated.*c_reasoner"):
        fit = fit_glmm(table, FORMULA, GROUPS)
    assert fit.separated and not fit.converged and np.isnan(fit.params["solver_type[T.c_reasoner]"])
    rest = fit_glmm(table[~perfect], FORMULA, GROUPS)
    assert fit.params.dropna().to_numpy() == pytest.approx(rest.params.to_numpy(), abs=1e-3)


def test_outcomes_that_never_vary_are_separated(table):
    with pytest.warns(GlmmWarning, match="separated"):
        assert fit_glmm(table.assign(correct=1), FORMULA, GROUPS).params.isna().all()


def test_a_variance_without_bound_is_not_called_converged(table):
    with pytest.warns(GlmmWarning, match="did not converge"):
        assert not fit_glmm(table.assign(correct=table["solver_id"] % 3 > 0), "correct ~ 1", GROUPS).converged


@pytest.mark.parametrize(
    ("formula", "groups", "cause"),
    [
        ("correct ~ nothing", GROUPS, "nothing"),
        ("correct ~ difficulty", ["nobody"], "no column 'nobody'"),
        ("problem_id ~ difficulty", GROUPS, "0 or 1"),
        ("correct ~ problem_id + I(2 * problem_id)", GROUPS, "combination"),
        ("correct ~ difficulty", [], "grouping column"),
    ],
)
def test_bad_models_are_refused(table, formula, groups, cause):
    with pytest.raises(InputError, match=cause):
        fit_glmm(table, formula, groups)


def test_a_class_that_gets_nothing_right_leaves_no_participant_to_fit():
    people = [("class", f"p{person}", problem, 0) for person in range(3) for problem in range(8)]
    model = [
        ("model", None, problem, int(turn < problem % 4 + 1)) for problem in range(8) for turn in range(5)
    ]
    rows = pd.DataFrame(people + model, columns=["solver", "participant", "problem", "correct"])
    with pytest.warns(GlmmWarning):
        fit = fit_glmm(rows, "correct ~ solver", ["problem", "participant"], optional_groups=["participant"])
    assert fit.separated
    assert fit.params.isna().all()
