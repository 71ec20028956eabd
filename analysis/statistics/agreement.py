"""Whether two solvers find the same problems hard, and whether they make the same mistakes."""

from dataclasses import dataclass

import numpy as np
import pandas as pd
from numpy.typing import NDArray
from scipy import stats

from nmrbench.analysis.statistics.accuracies import problem_shares
from nmrbench.analysis.statistics.contenders import one_pairing
from nmrbench.analysis.statistics.intervals import Floats
from nmrbench.analysis.store import Store, sql_text
from nmrbench.human_data.isomers import near_isomers

_DRAWS = 1999
_NAN = float("nan")


@dataclass(frozen=True)
class Correlation:
    """Spearman's correlation of accuracies on shared problems. NaN if either solver's never varies."""

    spearman: float
    low: float
    high: float
    problems: int


@dataclass(frozen=True)
class Overlap:
    """How alike two solvers' wrong structures are, where both gave one with the right formula."""

    overlap: float
    """The share of probability that the two distributions have in common, averaged over problems."""
    problems: int
    chance: float
    """The overlap to expect if each chose blindly among their answers and the key's other near isomers."""
    p_above_chance: float
    same_source: float
    """The overlap to expect from this many answers if both drew on one distribution."""
    p_differ: float


def difficulty_correlation(
    store: Store,
    a: str,
    b: str,
    *,
    problem_set: str | None = None,
    condition: str | None = None,
    seed: int = 0,
) -> Correlation:
    """The interval is a bootstrap over clusters of problems."""
    sides = one_pairing(store, a, b, problem_set, condition)
    left, right = (problem_shares(store, ["problem_set"], side.where) for side in sides)
    both = left.merge(right, on=["problem_id", "cluster"])
    if len(both) < 3 or min(both["share_x"].nunique(), both["share_y"].nunique()) < 2:
        return Correlation(_NAN, _NAN, _NAN, len(both))
    clusters, names = pd.factorize(both["cluster"])
    drawn = np.random.default_rng(seed).multinomial(len(names), np.full(len(names), 1 / len(names)), _DRAWS)
    weights = drawn[:, clusters].astype(float)
    x, y = (_centred_ranks(both[column].to_numpy(), weights) for column in ("share_x", "share_y"))
    scale = np.sqrt((weights * x * x).sum(axis=1) * (weights * y * y).sum(axis=1))
    resampled = (weights * x * y).sum(axis=1)[scale > 0] / scale[scale > 0]
    low, high = np.quantile(resampled, [0.025, 0.975]) if len(names) > 2 else (-1, 1)
    spearman = stats.spearmanr(both["share_x"], both["share_y"]).statistic
    return Correlation(float(spearman), float(low), float(high), len(both))


def _centred_ranks(values: Floats, weights: Floats) -> Floats:
    """Each value's mid-rank less the mean rank, in every resample that a row of `weights` describes."""
    order = np.argsort(values)
    below = np.pad(weights[:, order].cumsum(axis=1), ((0, 0), (1, 0)))
    first, last = (np.searchsorted(values[order], values, side) for side in ("left", "right"))
    return np.asarray((below[:, first] + below[:, last] - below[:, -1:]) / 2)


def error_overlap(
    store: Store,
    a: str,
    b: str,
    *,
    problem_set: str | None = None,
    condition: str | None = None,
    seed: int = 0,
) -> Overlap:
    """The overlap against two permutations in each problem: of the structures, and of who gave them."""
    left, right = one_pairing(store, a, b, problem_set, condition)
    counts = store.query(
        sql_text("shared_mistakes").format(a=left.column, b=right.column),
        [left.name, left.condition, right.name, right.condition, left.problem_set],
    )
    random = np.random.default_rng(seed)
    observed, blind, mixed, problems = 0.0, np.zeros(_DRAWS), np.zeros(_DRAWS), 0
    for (_, key), problem in counts.groupby(["problem_id", "key"]):
        x, y = problem["a"].to_numpy(), problem["b"].to_numpy()
        problems += 1
        observed += float(_common(x, y))
        # Shuffling only the structures that these two gave would force them to overlap.
        unused = (0, max(len(near_isomers(str(key))) - len(x), 0))
        shuffled = random.permuted(np.tile(np.pad(y, unused), (_DRAWS, 1)), axis=1)
        blind += _common(np.pad(x, unused), shuffled)
        dealt = random.multivariate_hypergeometric(x + y, x.sum(), _DRAWS)
        mixed += _common(dealt, x + y - dealt)
    if not problems:
        return Overlap(_NAN, 0, _NAN, _NAN, _NAN, _NAN)
    return Overlap(
        overlap=observed / problems,
        problems=problems,
        chance=float(blind.mean()) / problems,
        p_above_chance=(1 + int((blind >= observed - 1e-9).sum())) / (1 + _DRAWS),
        same_source=float(mixed.mean()) / problems,
        p_differ=(1 + int((mixed <= observed + 1e-9).sum())) / (1 + _DRAWS),
    )


def _common(x: NDArray[np.int64], y: NDArray[np.int64]) -> Floats:
    return np.asarray(np.minimum(x / x.sum(-1, keepdims=True), y / y.sum(-1, keepdims=True)).sum(-1))
