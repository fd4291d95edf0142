"""ρ*, the largest margin that any vote can give all rows at once: a linear programme, solved by column generation.

By duality ρ* is also the least, over row weights D, of the best edge Σ D(i) y_i h(x_i). The programme is solved for a
few hypotheses and rows. Then the stumps whose edge under its D beats its ρ join, and so do the rows that its vote
leaves below ρ, until there is neither.
"""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.optimize import linprog

from deepboost.arrays import Bools, Floats, Ints
from deepboost.engine.training import TrainingSet
from deepboost.estimators import DeepBoostClassifier

_TOLERANCE = 1e-8
_JOINING = 300  # rows, and hypotheses, at a time


@dataclass(frozen=True, eq=False)
class MaxMargin:
    """The best vote, and the proof that none is better. `rho` is 0 if no vote gets every row right."""

    rho: float
    margins: Floats  # of each row under the best vote: none is below `rho`
    weights: Floats  # D, under which no hypothesis has an edge 1 − 2ε above `rho`

    @property
    def support(self) -> Ints:
        """The rows that hold ρ* down: they have weight, and their margin is exactly `rho`."""
        return np.flatnonzero(self.weights)

    @property
    def nbytes(self) -> int:
        return 2 * self.margins.nbytes


def max_margin(X: Any, y: Any, max_bins: int | None = 255) -> MaxMargin:
    """ρ* over all stumps and the constant. X, y and `max_bins` are as for the estimators, with two classes."""
    rows = DeepBoostClassifier(max_bins=max_bins).bin_rows(X, y)
    if len(rows.classes) != 2:
        raise ValueError(f"The largest margin is about two classes, and y has {len(rows.classes)}.")
    return solve(rows.data)


def solve(data: TrainingSet, trees: Bools | None = None) -> MaxMargin:
    """Over all stumps and the constant, and also any `trees`: (trees, rows), true where one is wrong."""
    m = len(data.positive)
    trees = np.zeros((0, m), bool) if trees is None else trees
    mistakes, rows = np.zeros((0, m), bool), np.zeros(0, np.int64)
    best = MaxMargin(-1.0, np.random.default_rng(0).uniform(-3, -2, m), np.full(m, 1 / m))  # any rows can start
    while True:
        joining = np.vstack([_better_stumps(data, best), _better_trees(trees, best)])
        if best.rho == 0 and not len(joining):  # h against −h reaches 0, so no rows need be tried
            return MaxMargin(0.0, np.zeros(m), best.weights)
        low_rows = _highest(-best.margins, above=-best.rho)
        size_before = len(mistakes), len(rows)
        mistakes, rows = _distinct(np.vstack([mistakes, joining])), np.union1d(rows, low_rows)
        if (len(mistakes), len(rows)) == size_before:
            return best
        best = _solve_restricted(mistakes, rows)


def _highest(values: Floats, above: float) -> Ints:
    over = np.flatnonzero(values > above + _TOLERANCE)
    return over[np.argsort(-values[over], kind="stable")[:_JOINING]]


def _distinct(mistakes: Bools) -> Bools:
    return mistakes[list({row.tobytes(): k for k, row in enumerate(np.packbits(mistakes, axis=1))}.values())]


def _better_trees(trees: Bools, best: MaxMargin) -> Bools:
    edges = 1 - 2 * trees[:, best.support] @ best.weights[best.support]
    chosen = _highest(np.abs(edges), above=best.rho)
    return np.asarray(trees[chosen] ^ (edges[chosen, None] < 0))


def _better_stumps(data: TrainingSet, best: MaxMargin) -> Bools:
    """The mistakes of stumps whose edge beats ρ, and is no less than that of the cuts on either side.

    A stump says yes above a bin. Bin 0 has the missing values, which may go either way; the last cut is the constant.
    """
    codes, rows = data.bins.codes[:, : len(data.positive)], best.support
    signed, width = np.where(data.positive, best.weights, -best.weights)[rows], data.bins.cuts.n_bins.max() + 1
    sums = np.array([np.bincount(column[rows], signed, width) for column in codes])
    missing_say_no = signed.sum() - 2 * sums.cumsum(axis=1)
    has_missing = (codes == 0).any(axis=1, keepdims=True)
    edges = np.stack([missing_say_no, np.where(has_missing, missing_say_no + 2 * sums[:, :1], np.nan)])
    sizes = np.pad(np.abs(edges), ((0, 0), (0, 0), (1, 1)), constant_values=-1)
    is_peak = (sizes[..., 1:-1] > sizes[..., :-2]) & (sizes[..., 1:-1] >= sizes[..., 2:])
    chosen = _highest(np.where(is_peak, np.abs(edges), -np.inf).ravel(), above=best.rho)
    missing_say_yes, feature, cut = np.unravel_index(chosen, edges.shape)
    says_yes = np.where(codes[feature] == 0, missing_say_yes[:, None] == 1, codes[feature] > cut[:, None])
    return np.asarray(says_yes ^ data.positive ^ (edges.ravel()[chosen, None] < 0))


def _solve_restricted(mistakes: Bools, rows: Ints) -> MaxMargin:
    """Share out the vote so that the most that is cast against any of `rows`, (1 − ρ)/2, is least."""
    is_last = np.arange(len(mistakes) + 1) == len(mistakes)
    against = np.column_stack([mistakes[:, rows].T, -np.ones(len(rows))])
    bounds = [(0, None)] * len(mistakes) + [(None, None)]  # so that D sums to 1 even where ρ = 1
    found = linprog(
        is_last, against, np.zeros(len(rows)), [~is_last], [1], bounds, method="highs-ds", options={"presolve": False}
    )
    if not found.success:
        raise RuntimeError(f"HiGHS could not solve the linear programme: {found.message}")
    shares, weights = found.x[:-1], np.zeros(mistakes.shape[1])
    weights[rows] = np.where(found.ineqlin.marginals < -1e-12, -found.ineqlin.marginals, 0)
    rho = 1 - 2 * float(found.fun)
    return MaxMargin(0.0 if abs(rho) < _TOLERANCE else rho, 1 - 2 * shares[shares > 0] @ mistakes[shares > 0], weights)
