"""The default h: ridge regression on standardised columns."""

from dataclasses import dataclass
from functools import cached_property, partial

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from deepboost.arrays import Floats
from deepboost.inputs import check_positive
from deepboost.two_learner.regressor import Fitter, PreparedRegressor

_LEAST_PENALTY = 1e-13  # as a share of the total variance: any less is lost in rounding


class ScaledRidge(PreparedRegressor):
    """Ridge regression on standardised columns. A missing cell counts as its column's mean.

    It minimises the *mean* squared error plus `penalty` times the squared coefficients, so that it stays
    a weak learner however many rows there are.
    """

    def __init__(self, penalty: float = 1.0) -> None:
        self.penalty = penalty

    def prepare(self, X: Floats, weights: Floats) -> Fitter:
        check_positive("penalty", self.penalty)
        return _RidgeFitter(X, weights, self.penalty)


@dataclass(frozen=True)
class Linear:
    means: Floats
    coefficients: Floats  # (columns, outputs)
    intercept: Floats

    def predict(self, X: Floats) -> Floats:
        outputs = X @ self.coefficients
        if np.isnan(outputs).any():
            outputs = np.where(np.isnan(X), self.means, X) @ self.coefficients
        return outputs + self.intercept


class _RidgeFitter:
    def __init__(self, X: Floats, weights: Floats, penalty: float) -> None:
        present = ~np.isnan(X)
        mass = weights @ present
        self.means = weights @ np.where(present, X, 0.0) / np.where(mass > 0, mass, 1.0)
        centred = np.where(present, X - self.means, 0.0)
        # Dividing by the range first keeps the squares finite. A constant column's scale is infinite.
        ranges = np.fmax.reduce(X) - np.fmin.reduce(X)
        ranges = np.where(ranges > 0, ranges, np.inf)
        deviations = np.sqrt(weights @ (centred / ranges) ** 2 / weights.sum())
        self.scales = ranges * np.where(deviations > 0, deviations, 1.0)
        self.standardised = centred / self.scales
        self.weights, self.penalty, self._scratch = weights, penalty, centred

    @cached_property
    def _projection(self) -> Floats:
        """The map from targets to coefficients, for as long as the weights stay the same."""
        roots = np.sqrt(self.weights / self.weights.sum())[:, None]
        return np.asarray(_ridge_solve(self.standardised * roots, None, self.penalty) * roots.T)

    def __call__(self, targets: Floats, weights: Floats | None) -> Linear:
        shares = self.weights if weights is None else weights
        shares = shares / shares.sum()
        centre, mean_target = shares @ self.standardised, shares @ targets
        if weights is None:
            slopes = self._projection @ (targets - mean_target)
        else:
            roots = np.sqrt(shares)[:, None]
            design = np.subtract(self.standardised, centre, out=self._scratch)
            design *= roots
            slopes = _ridge_solve(design, (targets - mean_target) * roots, self.penalty)
        coefficients = slopes / self.scales[:, None]
        return Linear(self.means, coefficients, mean_target - centre @ slopes - self.means @ coefficients)


def _ridge_solve(design: Floats, targets: Floats | None, penalty: float) -> Floats:
    """(ZᵀZ + penalty·I)⁻¹Zᵀ times the targets (None: the identity), through the smaller Gram matrix."""
    n_rows, n_columns = design.shape
    gram = design.T @ design if n_columns <= n_rows else design @ design.T
    gram.flat[:: len(gram) + 1] += max(penalty, _LEAST_PENALTY * gram.trace())
    solve = partial(cho_solve, cho_factor(gram.T, overwrite_a=True, check_finite=False), check_finite=False)
    if n_columns <= n_rows:
        return np.asarray(solve(design.T if targets is None else design.T @ targets))
    return np.asarray(design.T @ solve(np.eye(n_rows) if targets is None else targets))
