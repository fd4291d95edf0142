"""The default g: a shallow least-squares tree, grown on columns that are binned once for all rounds."""

from dataclasses import dataclass

import numpy as np

from deepboost.arrays import Array, Bools, Floats, Ints
from deepboost.engine.binning import bin_features
from deepboost.engine.lowlevel.codes import check_width
from deepboost.engine.lowlevel.compiler import inner, kernel
from deepboost.engine.lowlevel.simd import LANES, floats, lane_sum, load, store
from deepboost.inputs import check_number
from deepboost.two_learner.regressor import Fitter, PreparedRegressor

MAX_DEPTH = 10  # a tree is stored complete, with 2^depth leaves
_MAX_BINS = 255
_TIE = 1e-10  # gains this close are equal, and the first split wins whatever the rounding
_LIGHTEST = 1e-9  # a side with a smaller share of its node's weight is lost in rounding


class ShallowTree(PreparedRegressor):
    """A multi-output regression tree. Each split sends missing cells to the side that fits them best."""

    def __init__(self, max_depth: int = 3) -> None:
        self.max_depth = max_depth

    def prepare(self, X: Floats, weights: Floats) -> Fitter:
        check_number("max_depth", self.max_depth, 1, MAX_DEPTH, whole=True)
        return _TreeFitter(X, weights, self.max_depth)


@dataclass(frozen=True)
class Tree:
    """Node 1 is the root, and node j has children 2j and 2j + 1. An unsplit node sends every row left."""

    n_features: int
    features: Ints
    thresholds: Floats
    missing_right: Bools
    leaves: Floats  # (2^depth, outputs)

    def predict(self, X: Floats) -> Floats:
        check_width(X.shape[1], self.n_features)
        nodes = np.ones(len(X), dtype=np.int64)
        for _ in range(len(self.leaves).bit_length() - 1):
            _descend(X, nodes, self.features, self.thresholds, self.missing_right)
        return self.leaves.take(nodes - len(self.leaves), axis=0)


class _TreeFitter:
    def __init__(self, X: Floats, weights: Floats, depth: int) -> None:
        self.X, self.weights, self.depth = X, weights, depth
        self.bins = bin_features(X, weights if np.ptp(weights) else None, _MAX_BINS, workers=1)

    def __call__(self, targets: Floats, weights: Floats | None) -> Tree:
        weights = self.weights if weights is None else weights
        # A row's weighted targets, then its weight: all that a split or a leaf needs to add up.
        # Zeros in front fill whole vectors.
        n_rows, n_outputs = targets.shape
        moments = np.zeros((n_rows, -(-(n_outputs + 1) // LANES) * LANES))
        scale = np.abs(targets).max() or 1.0  # or the weights' rounding would drown tiny targets
        moments[:, -1 - n_outputs : -1], moments[:, -1] = targets * (weights / scale)[:, None], weights
        size, codes, cuts = 2**self.depth, self.bins.codes, self.bins.cuts
        columns = self.bins.features
        features, last_left, missing_right = np.zeros(size, np.int64), np.full(size, -1), np.zeros(size, np.bool_)
        nodes = np.ones(n_rows, dtype=np.int64)
        totals = np.zeros((2 * size, moments.shape[1]))
        _add_up(moments, nodes, totals)
        for level in range(self.depth):
            sums, best = np.zeros((1 << level, cuts.n_bins.max() + 2, moments.shape[1])), np.zeros(1 << level)
            _split_level(codes, columns, moments, nodes, totals, sums, best, features, last_left, missing_right)
            thresholds = np.where(last_left > 0, cuts.edges[features, last_left - 1], np.inf)
            _descend(self.X, nodes, features, thresholds, missing_right)
            _add_up(moments, nodes, totals)
        mass = totals[size:, -1:]
        leaves = totals[size:, -1 - n_outputs : -1] / np.where(mass > 0, mass, 1.0) * scale
        return Tree(len(codes), features, thresholds, missing_right, leaves)


@kernel
def _descend(X: Floats, nodes: Ints, features: Ints, thresholds: Floats, missing_right: Bools) -> None:
    """Move every row one level down."""
    for row in range(len(nodes)):
        node = nodes[row]
        value = X[row, features[node]]
        nodes[row] = 2 * node + (missing_right[node] if value != value else value > thresholds[node])


@inner
def _add(sums: Floats, to: int, terms: Floats, start: int, width: int) -> None:
    """Add `width` numbers of `terms` to `sums`, both seen as flat."""
    for k in range(0, width, LANES):
        store(sums, to + k, load(sums, to + k) + load(terms, start + k))


@kernel
def _add_up(moments: Floats, nodes: Ints, totals: Floats) -> None:
    width = moments.shape[1]
    for row in range(len(nodes)):
        _add(totals, nodes[row] * width, moments, row * width, width)


@inner
def _gain(sums: Floats, right: int, missing: int, with_missing: int, totals: Floats, node: int, share: float) -> float:
    """The fall in squared error, times the node's weight. The weight's own lane adds only rounding."""
    squares, width = floats(0.0), totals.shape[1]
    for k in range(0, width, LANES):
        side = load(sums, right + k) + floats(float(with_missing)) * load(sums, missing + k)
        surplus = side - floats(share) * load(totals, node * width + k)
        squares = squares + surplus * surplus
    return float(lane_sum(squares) / (share * (1 - share)))


@kernel
def _split_level(
    codes: Array,
    columns: Array,
    moments: Floats,
    nodes: Ints,
    totals: Floats,
    sums: Floats,
    best: Floats,
    features: Ints,
    last_left: Ints,
    missing_right: Bools,
) -> None:
    """Find the best split of every node in a level.

    `sums` is (nodes, slots, moments), zeroed: a slot for each code, and the last for all that lies right of a cut.
    """
    n_nodes, slots, width = sums.shape  # n_nodes is also the number of the level's first node
    for feature in range(len(codes)):
        for row in range(len(nodes)):
            _add(sums, ((nodes[row] - n_nodes) * slots + codes[feature, row]) * width, moments, row * width, width)
        for i in range(n_nodes):
            node, missing, right = n_nodes + i, i * slots * width, (i * slots + slots - 1) * width
            total, missing_weight, first_right = totals[node, -1], sums[i, 0, -1], 0
            for code in range(columns[feature]["n_bins"], 0, -1):
                if sums[i, code, -1] == 0:
                    continue
                for with_missing in range(2 if missing_weight > 0 else 1):
                    share = (sums[i, -1, -1] + with_missing * missing_weight) / total
                    if not _LIGHTEST < share < 1 - _LIGHTEST:
                        continue
                    gain = _gain(sums, right, missing, with_missing, totals, node, share)
                    if gain > best[i] * (1 + _TIE):
                        best[i], features[node] = gain, feature
                        # Cut midway across bins that hold none of the node's rows.
                        last_left[node] = (code + first_right - 1) // 2 if first_right else -1
                        # With no missing cell to learn from, later ones go the way of the column's median.
                        median_goes_right = columns[feature]["median_bin"] > last_left[node]
                        missing_right[node] = with_missing == 1 if missing_weight > 0 else median_goes_right
                _add(sums, right, sums, missing + code * width, width)
                first_right = code
            for k in range(missing, missing + (columns[feature]["n_bins"] + 1) * width, LANES):
                store(sums, k, floats(0.0))
            for k in range(right, right + width, LANES):
                store(sums, k, floats(0.0))
