"""The default g: a shallow least-squares tree, grown on columns that are sorted once for all rounds."""

from dataclasses import dataclass
from numbers import Integral

import numpy as np
from numba import njit
from sklearn.utils import check_scalar

from deepboost.arrays import Bools, Floats, Ints
from deepboost.two_learner.regressor import Fitter, PreparedRegressor

MAX_DEPTH = 10  # a tree is stored complete, with 2^depth leaves
_TIE = 1e-10  # gains this close are equal, and the first split wins whatever the rounding
_LIGHTEST = 1e-9  # a side with a smaller share of its node's weight is lost in rounding


class ShallowTree(PreparedRegressor):
    """A multi-output regression tree. Each split sends missing cells to the side that fits them best."""

    def __init__(self, max_depth: int = 3) -> None:
        self.max_depth = max_depth

    def prepare(self, X: Floats, weights: Floats) -> Fitter:
        check_scalar(self.max_depth, "max_depth", Integral, min_val=1, max_val=MAX_DEPTH)
        return _TreeFitter(X, weights, self.max_depth)


@dataclass(frozen=True)
class Tree:
    """Node 1 is the root, and node j has children 2j and 2j + 1. An unsplit node sends every row left."""

    features: Ints
    thresholds: Floats
    missing_right: Bools
    leaves: Floats  # (2^depth, outputs)

    def predict(self, X: Floats) -> Floats:
        nodes = np.ones(len(X), dtype=np.int64)
        for _ in range(len(self.leaves).bit_length() - 1):
            _descend(X, nodes, self.features, self.thresholds, self.missing_right)
        return self.leaves.take(nodes - len(self.leaves), axis=0)


class _TreeFitter:
    def __init__(self, X: Floats, weights: Floats, depth: int) -> None:
        self.X, self.weights, self.depth = X, weights, depth
        self.order = np.ascontiguousarray(np.argsort(X.T, axis=1))  # missing cells come last
        self.sorted = np.ascontiguousarray(np.take_along_axis(X.T, self.order, axis=1))

    def __call__(self, targets: Floats, weights: Floats | None) -> Tree:
        weights = self.weights if weights is None else weights
        # A row's weighted targets, then its weight: all that a split or a leaf needs to add up.
        moments = np.empty((len(targets), targets.shape[1] + 1))
        moments[:, :-1], moments[:, -1] = targets * weights[:, None], weights
        size = 2**self.depth
        splits = np.zeros(size, dtype=np.int64), np.full(size, np.inf), np.zeros(size, dtype=np.bool_)
        nodes = np.ones(len(targets), dtype=np.int64)
        totals = np.zeros((2 * size, moments.shape[1]))
        _add_up(moments, nodes, totals)
        for level in range(self.depth):
            sums, scalars = np.zeros((2, 2 << level, moments.shape[1])), np.zeros((2, 2 << level))
            _split_level(self.sorted, self.order, moments, nodes, totals, sums, scalars, *splits)
            _descend(self.X, nodes, *splits)
            _add_up(moments, nodes, totals)
        mass = totals[size:, -1:]
        return Tree(*splits, totals[size:, :-1] / np.where(mass > 0, mass, 1.0))


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _descend(X: Floats, nodes: Ints, features: Ints, thresholds: Floats, missing_right: Bools) -> None:
    """Move every row one level down."""
    for row in range(len(nodes)):
        node = nodes[row]
        value = X[row, features[node]]
        nodes[row] = 2 * node + (missing_right[node] if value != value else value > thresholds[node])


@njit(nogil=True, cache=True)  # type: ignore[untyped-decorator]
def _add_up(moments: Floats, nodes: Ints, totals: Floats) -> None:
    for row in range(len(nodes)):
        for k in range(moments.shape[1]):
            totals[nodes[row], k] += moments[row, k]


@njit(nogil=True, cache=True, error_model="numpy")  # type: ignore[untyped-decorator]
def _split_level(
    values: Floats,
    order: Ints,
    moments: Floats,
    nodes: Ints,
    totals: Floats,
    sums: Floats,
    scalars: Floats,
    features: Ints,
    thresholds: Floats,
    missing_right: Bools,
) -> None:
    """Find the best split of every node in a level, with one pass down each sorted column.

    `sums` and `scalars` are zeroed scratch space: allocating here would double the time to compile.
    """
    right, missing, best, previous = sums[0], sums[1], scalars[0], scalars[1]
    mass = moments.shape[1] - 1
    for feature in range(len(values)):
        for node in range(len(best)):
            for k in range(mass + 1):
                right[node, k] = missing[node, k] = 0.0
        for rank in range(len(nodes) - 1, -1, -1):
            row, value = order[feature, rank], values[feature, rank]
            node = nodes[row]
            if value != value:
                for k in range(mass + 1):
                    missing[node, k] += moments[row, k]
                continue
            total, first = totals[node, mass], right[node, mass] == 0
            if first or value < previous[node]:
                for with_missing in range(2 if missing[node, mass] > 0 else 1):
                    weight = right[node, mass] + with_missing * missing[node, mass]
                    if not _LIGHTEST * total < weight < (1 - _LIGHTEST) * total:
                        continue
                    # The fall in squared error, times the node's weight.
                    gain, share = 0.0, weight / total
                    for k in range(mass):
                        surplus = right[node, k] + with_missing * missing[node, k] - share * totals[node, k]
                        gain += surplus * surplus
                    gain /= share * (1 - share)
                    if gain > best[node] * (1 + _TIE):
                        middle = np.inf if first else value / 2 + previous[node] / 2
                        best[node], features[node] = gain, feature
                        # Halfway between adjacent floats can round up to the larger one.
                        thresholds[node] = middle if first or middle < previous[node] else value
                        # With no missing cell to learn from, later ones follow the heavier side.
                        missing_right[node] = with_missing == 1 if missing[node, mass] > 0 else share > 0.5 + _TIE
            for k in range(mass + 1):
                right[node, k] += moments[row, k]
            previous[node] = value
