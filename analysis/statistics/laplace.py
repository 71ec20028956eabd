"""The Laplace likelihood of a logistic model with crossed random intercepts, and its exact gradient.

The model is lme4's: eta = X beta + sum over k of theta[k] * u[k][level], with standard normal u. Levels of
one grouping factor never share a row, so the largest factor's block of the Hessian in u is diagonal, and only
the Schur complement of the others is factorised.
"""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray
from scipy import linalg, sparse, special

Floats = NDArray[np.float64]
Levels = NDArray[np.intp]

_CHUNK_CELLS = 4_000_000


class Laplace:
    """`levels` holds each row's level in each factor, the largest factor first. Level -1 has no intercept."""

    def __init__(self, x: Floats, y: Floats, weights: Floats, levels: Sequence[Levels]) -> None:
        self.x, self.y, self.weights = x, y, weights
        # Once separated rows are dropped, a factor may have no level left. It keeps an idle one.
        sizes = [max(int(level.max()), 0) + 1 for level in levels]
        starts = np.cumsum([0, *sizes])
        self.size, self.first, self.rest = sum(sizes), sizes[0], sum(sizes[1:])
        self.present = np.array([level >= 0 for level in levels], dtype=float)
        self.index = np.array([np.maximum(level, 0) + starts[k] for k, level in enumerate(levels)])
        self.others = self.index[1:] - self.first
        # The block that crosses the first factor with the others keeps one sparsity pattern throughout.
        cells, self.cell_of = np.unique(
            (self.index[0] * self.rest + self.others).ravel(), return_inverse=True
        )
        self.cell_row, self.cell_column = np.divmod(cells, max(self.rest, 1))
        self.row_starts = np.searchsorted(self.cell_row, np.arange(self.first + 1))
        self.modes = np.zeros(self.size)

    def evaluate(self, theta: Floats, beta: Floats) -> tuple[float, Floats]:
        """The log-likelihood, and its gradient in theta and then beta."""
        scale = theta[:, None] * self.present
        penalised, mean, hessian = self._find_modes(scale, self.x @ beta)
        residual = self.weights * (self.y - mean)
        variance = self.weights * mean * (1 - mean)
        # The determinant depends on the parameters directly, through the weights, and through the modes.
        inverse_rows = hessian.inverse_times_rows(scale)
        tilt = 0.5 * variance * (1 - 2 * mean) * (scale * inverse_rows).sum(axis=0)
        shift = hessian.solve(self._gather(scale * tilt))[self.index]
        score = residual - tilt + variance * (scale * shift).sum(axis=0)
        by_theta = self.present * (
            score * self.modes[self.index] - residual * shift - variance * inverse_rows
        )
        return penalised - 0.5 * hessian.log_determinant, np.r_[by_theta.sum(axis=1), score @ self.x]

    def _gather(self, values: Floats) -> Floats:
        return np.bincount(self.index.ravel(), values.ravel(), self.size).astype(float, copy=False)

    def _penalised(self, scale: Floats, fixed: Floats, modes: Floats) -> tuple[float, Floats]:
        eta = fixed + (scale * modes[self.index]).sum(axis=0)
        softplus = np.maximum(eta, 0) + np.log1p(np.exp(-np.abs(eta)))
        return float(self.weights @ (self.y * eta - softplus) - 0.5 * modes @ modes), special.expit(eta)

    def _find_modes(self, scale: Floats, fixed: Floats) -> tuple[float, Floats, "_Hessian"]:
        """Newton's method from the last modes. The problem is concave, so halving the step always works."""
        value, mean = self._penalised(scale, fixed, self.modes)
        for _ in range(200):
            hessian = _Hessian(self, scale, self.weights * mean * (1 - mean))
            step = hessian.solve(self._gather(scale * (self.weights * (self.y - mean))) - self.modes)
            if np.abs(step).max() < 1e-8:
                break
            for _ in range(60):
                new_value, mean = self._penalised(scale, fixed, self.modes + step)
                if new_value >= value - 1e-11 * (1 + abs(value)):
                    break
                step /= 2
            self.modes, value = self.modes + step, new_value
        return value, mean, hessian


class _Hessian:
    """The penalised Hessian in the random effects, [[D, B], [B', E]], factorised around its diagonal D."""

    def __init__(self, model: Laplace, scale: Floats, variance: Floats) -> None:
        self.model = model
        first, rest, others = model.first, model.rest, model.others
        weighted = scale * variance
        self.diagonal = 1 + np.bincount(model.index[0], weighted[0] * scale[0], first)
        cross = np.bincount(model.cell_of, (weighted[0] * scale[1:]).ravel(), len(model.cell_row))
        self.ratios = cross / self.diagonal[model.cell_row]
        self.ratio = sparse.csr_array((self.ratios, model.cell_column, model.row_starts), (first, rest))
        if len(cross) > 0.04 * first * rest:
            self.ratio = self.ratio.toarray()
        schur = np.eye(rest) - self.ratio.T @ (self.ratio * self.diagonal[:, None])
        pairs = others[:, None] * rest + others[None]
        schur += np.bincount(pairs.ravel(), (weighted[1:, None] * scale[None, 1:]).ravel(), rest**2).reshape(
            rest, rest
        )
        self.cholesky = linalg.cho_factor(schur, check_finite=False)
        self.log_determinant = float(
            np.log(self.diagonal).sum() + 2 * np.log(np.diag(self.cholesky[0])).sum()
        )

    def solve(self, vector: Floats) -> Floats:
        head, tail = vector[: self.model.first], vector[self.model.first :]
        tail = linalg.cho_solve(self.cholesky, tail - self.ratio.T @ head, check_finite=False)
        return np.concatenate([head / self.diagonal - self.ratio @ tail, tail])

    def inverse_times_rows(self, scale: Floats) -> Floats:
        """The inverse times each row of the random-effects design, at that row's own levels."""
        model = self.model
        tail = np.ascontiguousarray(linalg.cho_solve(self.cholesky, np.eye(model.rest), check_finite=False))
        cross = np.empty(len(model.cell_row))
        chunk = _CHUNK_CELLS // max(model.rest, 1)
        for start in range(0, model.first, chunk):
            stop = min(start + chunk, model.first)
            cells = slice(model.row_starts[start], model.row_starts[stop])
            block = self.ratio[start:stop] @ tail
            cross[cells] = -block[model.cell_row[cells] - start, model.cell_column[cells]]
        head = 1 / self.diagonal - np.bincount(model.cell_row, cross * self.ratios, model.first)
        cross_rows = cross[model.cell_of].reshape(model.others.shape)
        tail_rows = tail[model.others[:, None], model.others[None]]
        return np.vstack(
            [
                head[model.index[0]] * scale[0] + (cross_rows * scale[1:]).sum(axis=0),
                cross_rows * scale[0] + (tail_rows * scale[None, 1:]).sum(axis=1),
            ]
        )
