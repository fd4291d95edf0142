"""The default h: ridge regression on standardised columns."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np
from scipy.linalg import cho_factor, cho_solve

from deepboost.arrays import Floats
from deepboost.inputs import check_positive
from deepboost.two_learner.lowlevel.products import covariances, product
from deepboost.two_learner.regressor import Fit, Fitter, PreparedRegressor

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
        outputs = product(X, self.coefficients)
        if np.isnan(outputs).any():
            outputs = product(np.where(np.isnan(X), self.means, X), self.coefficients)
        return outputs + self.intercept


class _RidgeFitter:
    def __init__(self, X: Floats, weights: Floats, penalty: float) -> None:
        missing, centred = np.isnan(X), np.array(X, order="F")
        centred[missing] = 0.0
        mass = weights @ ~missing
        self.means = weights @ centred / np.where(mass > 0, mass, 1.0)
        np.subtract(centred, self.means, out=centred, where=~missing)
        # Dividing by the range first keeps the squares finite. A constant column's scale is infinite.
        ranges = np.fmax.reduce(X) - np.fmin.reduce(X)
        ranges = np.where(ranges > 0, ranges, np.inf)
        centred /= ranges
        deviations = np.sqrt(weights @ centred**2 / weights.sum())
        deviations = np.where(deviations > 0, deviations, 1.0)
        centred /= deviations
        self.standardised, self.scales = centred, ranges * deviations
        self.weights, self.penalty = weights, penalty

    @cached_property
    def _usual_equations(self) -> "_NormalEquations":
        return _NormalEquations(self.standardised, self.weights, self.penalty)

    def __call__(self, targets: Floats, weights: Floats | None) -> Fit:
        Z = self.standardised
        equations = self._usual_equations if weights is None else _NormalEquations(Z, weights, self.penalty)
        slopes, intercept = equations.solve(targets)
        coefficients, outputs = slopes / self.scales[:, None], product(Z, slopes)
        outputs += intercept
        return Fit(Linear(self.means, coefficients, intercept - self.means @ coefficients), outputs)


class _NormalEquations:
    """Ridge under one set of row weights, through the smaller Gram matrix, which is factored once."""

    def __init__(self, Z: Floats, weights: Floats, penalty: float) -> None:
        self.Z, self.penalty, self.shares = Z, penalty, weights / weights.sum()
        self.centre, self.roots = self.shares @ Z, np.sqrt(self.shares)
        self._factor: tuple[Floats, bool] | None = None

    def solve(self, targets: Floats) -> tuple[Floats, Floats]:
        """The slopes and the intercept."""
        (n_rows, n_columns), mean_target = self.Z.shape, self.shares @ targets
        slopes = (self._by_columns if n_columns <= n_rows else self._by_rows)(targets, mean_target)
        return slopes, mean_target - self.centre @ slopes

    def _by_columns(self, targets: Floats, mean_target: Floats) -> Floats:
        n_columns, means = len(self.centre), np.concatenate([self.centre, mean_target])
        first = n_columns if self._factor else 0  # the columns' own covariances are needed only once
        moments = covariances(self.Z, targets, means, self.roots, first)[:, :n_columns]
        self._factor = self._factor or self._factored(moments[:n_columns])
        return np.asarray(cho_solve(self._factor, moments[n_columns - first :].T, check_finite=False))

    def _by_rows(self, targets: Floats, mean_target: Floats) -> Floats:
        self._factor = self._factor or self._factored(self._design @ self._design.T)
        duals = cho_solve(self._factor, (targets - mean_target) * self.roots[:, None], check_finite=False)
        return np.asarray(self._design.T @ duals)

    @cached_property
    def _design(self) -> Floats:
        return np.asarray((self.Z - self.centre) * self.roots[:, None])

    def _factored(self, gram: Floats) -> tuple[Floats, bool]:
        """Of gram + penalty·I. Only the lower triangle is read."""
        gram.flat[:: len(gram) + 1] += max(self.penalty, _LEAST_PENALTY * gram.trace())
        factor, is_lower = cho_factor(gram, lower=True, check_finite=False)
        return factor, is_lower
