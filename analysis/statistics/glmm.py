"""Logistic regression with crossed random intercepts, as lme4's `glmer` fits it."""

import re
import warnings
from collections.abc import Callable, Sequence
from dataclasses import dataclass

import numpy as np
import pandas as pd
import patsy
from scipy import linalg, optimize, special
from threadpoolctl import threadpool_limits

from nmrbench.analysis.statistics.laplace import Floats, Laplace, Levels
from nmrbench.errors import InputError

MAX_CROSSED_LEVELS = 5000
"""The most levels in all grouping factors but the largest. Time grows with their cube."""

_RANDOM_TERM = re.compile(r"\+\s*\(\s*1\s*\|\s*([^()|]+?)\s*\)")
_Z_95 = float(special.ndtri(0.975))


class GlmmWarning(UserWarning):
    """A fit whose estimates should not be reported as they stand."""


@dataclass(frozen=True)
class GlmmResult:
    """A fitted model, with statsmodels' names."""

    params: "pd.Series[float]"
    """Fixed effects in log-odds. NaN for a term that the data separate, which has no finite estimate."""
    bse: "pd.Series[float]"
    llf: float
    variances: "pd.Series[float]"
    """Of each grouping factor's intercepts."""
    nobs: int
    converged: bool
    separated: bool
    warnings: tuple[str, ...]

    @property
    def pvalues(self) -> "pd.Series[float]":
        """Two-sided Wald tests."""
        return pd.Series(2 * special.ndtr(-np.abs(self.params / self.bse)), self.params.index)

    @property
    def aic(self) -> float:
        return 2 * (len(self.params) + len(self.variances) - self.llf)

    def conf_int(self) -> pd.DataFrame:
        """95% Wald intervals in log-odds."""
        return pd.DataFrame({0: self.params - _Z_95 * self.bse, 1: self.params + _Z_95 * self.bse})

    @property
    def odds_ratios(self) -> pd.DataFrame:
        """Each term's `odds_ratio`, with `low`, `high` and `p_value`."""
        bounds = self.conf_int()
        log_odds = pd.DataFrame({"odds_ratio": self.params, "low": bounds[0], "high": bounds[1]})
        return log_odds.apply(np.exp).assign(p_value=self.pvalues).rename_axis("term")


def fit_glmm(
    frame: pd.DataFrame,
    formula: str,
    groups: Sequence[str] = (),
    *,
    weights: str | None = None,
    optional_groups: Sequence[str] = (),
) -> GlmmResult:
    """Fit `formula`, such as "correct ~ solver + difficulty", by the Laplace approximation.

    Each of `groups`, or each "+ (1 | group)" in the formula, gets random intercepts. `weights` names a column
    that counts how often each row occurred. Rows with a missing value are left out, except that a row with no
    level in one of `optional_groups` simply has no intercept from it.
    """
    groups = list(
        dict.fromkeys([*([groups] if isinstance(groups, str) else groups), *_RANDOM_TERM.findall(formula)])
    )
    outcome, tilde, terms = (part.strip() for part in _RANDOM_TERM.sub("", formula).partition("~"))
    if not tilde or not groups:
        raise InputError('Give a formula such as "correct ~ solver", and at least one grouping column.')
    needed = [outcome, *groups, *([weights] if weights else [])]
    if absent := [name for name in needed if name not in frame]:
        raise InputError(f"The table has no column {absent[0]!r}.")
    used = [name for name in frame if re.search(rf"(?<!\w){re.escape(str(name))}(?!\w)", terms)]
    rows = frame[list(dict.fromkeys([*needed, *used]))]
    rows = rows.dropna(subset=[name for name in rows if name not in optional_groups])
    if weights:
        if not pd.api.types.is_numeric_dtype(rows[weights]) or (rows[weights] < 0).any():
            raise InputError(f"The weights in {weights!r} must be counts.")
        rows = rows[rows[weights] > 0]
    if rows.empty or not rows[outcome].isin([0, 1, False, True]).all():
        raise InputError(f"The outcome {outcome!r} must be 0 or 1, in at least one complete row.")
    counts = rows[weights].to_numpy(float) if weights else np.ones(len(rows))
    # The matrices are small, and threads would slow them and change the order of their sums.
    with threadpool_limits(1):
        result = _fit(
            _design(rows[used], terms), rows[outcome].to_numpy(float), counts, _levels(rows[groups])
        )
    for message in result.warnings:
        warnings.warn(message, GlmmWarning, stacklevel=2)
    return result


def _design(rows: pd.DataFrame, terms: str) -> pd.DataFrame:
    # patsy reads categories at once, and other text one cell at a time.
    columns = {
        name: column.to_numpy(bool if pd.api.types.is_bool_dtype(column) else float)
        if pd.api.types.is_numeric_dtype(column)
        else column.astype("category").cat.remove_unused_categories().array
        for name, column in rows.items()
    }
    try:
        data = pd.DataFrame(columns, index=range(len(rows)))
        names = patsy.EvalEnvironment([{"np": np}])
        design: pd.DataFrame = patsy.dmatrix(terms, data, names, "raise", "dataframe")
    except patsy.PatsyError as error:
        raise InputError(f"Cannot read the formula: {error.message}.") from None
    if not np.isfinite(design.to_numpy()).all():
        raise InputError("A predictor has an infinite value.")
    return design


def _levels(groups: pd.DataFrame) -> dict[str, Levels]:
    levels = {str(name): pd.factorize(column)[0] for name, column in groups.items()}
    for name, level in levels.items():
        if level.max() < 1:
            raise InputError(f"The grouping column {name!r} needs at least two levels.")
    levels = dict(sorted(levels.items(), key=lambda item: -item[1].max()))
    if sum(level.max() + 1 for level in list(levels.values())[1:]) > MAX_CROSSED_LEVELS:
        raise InputError(f"Grouping columns but the largest may have {MAX_CROSSED_LEVELS:,} levels in all.")
    return levels


def _fit(design: pd.DataFrame, y: Floats, counts: Floats, levels: dict[str, Levels]) -> GlmmResult:
    # An orthogonal design makes the fit indifferent to the predictors' units.
    x, triangle = np.linalg.qr(design.to_numpy())
    aliased = np.abs(np.diag(triangle)) <= 1e-9 * np.linalg.norm(triangle, axis=0)[: len(triangle)]
    if aliased.any() or len(y) < design.shape[1]:
        raise InputError(f"The term {design.columns[aliased.argmax()]} is a combination of the others.")
    x, to_terms = x * np.sqrt(len(y)), linalg.inv(triangle) * np.sqrt(len(y))
    start, runaway = _plain_logistic(x, y, counts)
    # Separated rows are fitted perfectly in the limit, so the rest decide all that can be estimated.
    kept = ~runaway
    spread, directions = np.linalg.eigh(x[kept].T @ x[kept] / len(y))
    known, unknown = directions[:, spread > 1e-11], directions[:, spread <= 1e-11]
    lost = np.linalg.norm(to_terms @ unknown, axis=1) > 1e-6 * np.linalg.norm(to_terms, axis=1)
    k = len(levels)
    estimate, covariance, llf, converged = np.zeros(k), np.zeros((k, k)), 0.0, False
    if kept.any():
        model = Laplace(x[kept] @ known, y[kept], counts[kept], [level[kept] for level in levels.values()])
        estimate, covariance, llf, converged = _maximise(model, np.r_[np.ones(k), known.T @ start])
    to_terms = to_terms @ known
    errors = np.sqrt(np.abs(np.diag(to_terms @ covariance[k:, k:] @ to_terms.T)))
    messages = []
    if runaway.any():
        messages.append(
            f"The data are separated: the predictors fix {int(counts[runaway].sum())} outcomes, "
            f"so there is no finite estimate of {', '.join(design.columns[lost])}."
        )
    if kept.any() and not converged:
        messages.append("The fit did not converge: the data do not pin down every effect and variance.")
    elif np.abs(estimate[:k]).max() > 10:
        converged = False
        messages.append("The fit did not converge: the groups' outcomes are nearly all right or all wrong.")
    return GlmmResult(
        params=pd.Series(to_terms @ estimate[k:], design.columns).mask(lost),
        bse=pd.Series(errors, design.columns).mask(lost),
        llf=llf,
        variances=pd.Series(estimate[:k] ** 2, list(levels)),
        nobs=int(counts.sum()),
        converged=converged and not runaway.any(),
        separated=bool(runaway.any()),
        warnings=tuple(messages),
    )


def _plain_logistic(x: Floats, y: Floats, counts: Floats) -> tuple[Floats, "np.typing.NDArray[np.bool_]"]:
    """Starting values, and the separated rows: those whose log-odds grow at every Newton step."""
    beta = np.zeros(x.shape[1])
    for _ in range(22):
        mean = special.expit(x @ beta)
        information = (x.T * (counts * mean * (1 - mean))) @ x
        step = np.linalg.lstsq(information, x.T @ (counts * (y - mean)), rcond=1e-15)[0]
        beta += step
        if np.abs(step).max() < 1e-6:
            break
    return beta, (x @ step) * (2 * y - 1) > 0.01


def _maximise(model: Laplace, start: Floats) -> tuple[Floats, Floats, float, bool]:
    """The estimate, its covariance, the log-likelihood, and whether this is a maximum."""
    k = len(model.index)

    def loss(point: Floats) -> tuple[float, Floats]:
        value, gradient = model.evaluate(point[:k], point[k:])
        return -value, -gradient

    point = start
    for _ in range(4):
        # Searching in units of the curvature makes one tolerance right for a table of any size.
        curvature, axes = np.linalg.eigh(_hessian(loss, point))
        point = _search(loss, point, axes / np.sqrt(np.maximum(np.abs(curvature), 1.0)))
        value, gradient = loss(point)
        hessian = _hessian(loss, point)
        covariance = np.asarray(np.linalg.pinv(hessian, hermitian=True), float)
        curvature, axes = np.linalg.eigh(hessian)
        if curvature[0] > 0 and gradient @ covariance @ gradient < 1e-5:
            return point, covariance, -value, True
        if curvature[0] <= 0:
            # A variance of zero is always a stationary point, and may be a saddle.
            point = point + 0.1 * axes[:, 0]
    return point, covariance, -loss(point)[0], False


Loss = Callable[[Floats], tuple[float, Floats]]


def _search(loss: Loss, origin: Floats, units: Floats) -> Floats:
    def scaled(offset: Floats) -> tuple[float, Floats]:
        value, gradient = loss(origin + units @ offset)
        return value, gradient @ units

    options = {"gtol": 1e-5, "maxiter": 200}
    found = optimize.minimize(scaled, np.zeros(len(origin)), jac=True, method="BFGS", options=options)
    return np.asarray(origin + units @ found.x)


def _hessian(loss: Loss, point: Floats, step: float = 1e-4) -> Floats:
    gradient = loss(point)[1]
    rows = np.array([(loss(point + move)[1] - gradient) / step for move in step * np.eye(len(point))])
    return np.asarray((rows + rows.T) / 2)
