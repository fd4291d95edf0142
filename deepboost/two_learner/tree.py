"""The default g: a shallow least-squares tree, grown on columns that are binned once for all rounds."""

from dataclasses import dataclass

import numpy as np

from deepboost.arrays import Array, Bools, Floats
from deepboost.engine.binning import bin_features
from deepboost.engine.lowlevel.codes import check_width
from deepboost.inputs import check_number
from deepboost.two_learner.lowlevel.splitting import FEATURES_AT_ONCE, add_up, descend, fill_moments, split_level
from deepboost.two_learner.lowlevel.vectors import QUAD, aligned_zeros, by_column, rounded_up
from deepboost.two_learner.regressor import Fit, Fitter, PreparedRegressor

MAX_DEPTH = 10  # a tree is stored complete, with 2^depth leaves
_MAX_BINS = 255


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
    features: Array
    thresholds: Floats
    missing_right: Bools
    leaves: Floats  # (2^depth, outputs)

    def predict(self, X: Floats) -> Floats:
        check_width(X.shape[1], self.n_features)
        columns, nodes = by_column(X), np.ones(len(X), np.uint16)
        for _ in range(len(self.leaves).bit_length() - 1):
            descend(columns, nodes, self.features, self.thresholds, self.missing_right)
        return self.outputs_at(nodes)

    def outputs_at(self, nodes: Array) -> Floats:
        return self.leaves.T.take(nodes - len(self.leaves), axis=1).T


class _TreeFitter:
    def __init__(self, X: Floats, weights: Floats, depth: int) -> None:
        self.columns, self.weights, self.depth = by_column(X), weights, depth
        self.bins = bin_features(X, weights if np.ptp(weights) else None, _MAX_BINS, workers=1)
        self.slots = int(self.bins.cuts.n_bins.max()) + 2

    def __call__(self, targets: Floats, weights: Floats | None) -> Fit:
        n_rows, n_outputs = targets.shape
        width, size = rounded_up(n_outputs + 1, QUAD), 2**self.depth
        scale = max(targets.max(), -targets.min()) or 1.0  # or the squares could overflow or vanish
        moments = aligned_zeros(n_rows, width)
        fill_moments(by_column(targets), self.weights if weights is None else weights, scale, moments)
        features, last_left, missing_right = np.zeros(size, np.uint32), np.full(size, -1), np.zeros(size, np.bool_)
        nodes, totals, gains = np.ones(n_rows, np.uint16), aligned_zeros(2 * size, width), np.zeros(size)
        codes, columns, edges = self.bins.codes, self.bins.features, self.bins.cuts.edges
        for level in range(self.depth):
            histograms = aligned_zeros(FEATURES_AT_ONCE, 1 << level, self.slots, width)
            split_level(codes, columns, moments, nodes, totals, histograms, gains, features, last_left, missing_right)
            thresholds = np.where(last_left > 0, edges[features, last_left - 1], np.inf)
            descend(self.columns, nodes, features, thresholds, missing_right)
        add_up(moments, nodes, totals)
        mass = totals[size:, -1:]
        leaves = totals[size:, :n_outputs] / np.where(mass > 0, mass, 1.0) * scale
        tree = Tree(len(codes), features, thresholds, missing_right, leaves)
        return Fit(tree, tree.outputs_at(nodes))
