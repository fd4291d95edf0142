"""The default g: a shallow least-squares tree, grown on columns that are binned once for all rounds."""

import math
from dataclasses import dataclass

import numpy as np

from deepboost.arrays import Array, Floats
from deepboost.engine.binning import bin_features
from deepboost.engine.lowlevel.codes import check_width
from deepboost.inputs import check_number
from deepboost.two_learner.lowlevel.parts import in_parts
from deepboost.two_learner.lowlevel.splitting import (
    EXTRA_SLOTS,
    FEATURES_AT_ONCE,
    SPLIT,
    add_up,
    choose_splits,
    descend,
    fill_moments,
    find_splits,
)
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
    splits: Array  # of SPLIT, by node
    leaves: Floats  # (2^depth, outputs)

    def predict(self, X: Floats) -> Floats:
        check_width(X.shape[1], self.n_features)
        columns, nodes = by_column(X), np.ones(len(X), np.uint16)
        for _ in range(len(self.leaves).bit_length() - 1):
            descend(columns, nodes, self.splits)
        return self.outputs_at(nodes)

    def outputs_at(self, nodes: Array) -> Floats:
        return self.leaves.T.take(nodes - len(self.leaves), axis=1).T


class _TreeFitter:
    def __init__(self, X: Floats, weights: Floats, depth: int) -> None:
        self.columns, self.weights, self.depth = by_column(X), weights, depth
        self.bins = bin_features(X, weights if np.ptp(weights) else None, _MAX_BINS, workers=1)
        self.edges = np.ascontiguousarray(self.bins.cuts.edges)
        self.slots = int(self.bins.cuts.n_bins.max()) + EXTRA_SLOTS

    def __call__(self, targets: Floats, weights: Floats | None) -> Fit:
        n_rows, n_outputs = targets.shape
        width, size = rounded_up(n_outputs + 1, QUAD), 2**self.depth
        scale = max(targets.max(), -targets.min()) or 1.0  # or the weights' rounding would drown tiny targets
        moments = aligned_zeros(n_rows, width)
        fill_moments(by_column(targets), self.weights if weights is None else weights, scale, moments)
        splits, nodes, totals = np.zeros(size, SPLIT), np.ones(n_rows, np.uint16), np.zeros((2 * size, width))
        for level in range(self.depth):
            choose_splits(self._splits_by_feature(moments, nodes, 1 << level), self.edges, splits[1 << level :])
            descend(self.columns, nodes, splits)
        add_up(moments, nodes, totals)
        mass = totals[size:, -1:]
        leaves = totals[size:, :n_outputs] / np.where(mass > 0, mass, 1.0) * scale
        tree = Tree(len(self.columns), splits, leaves)
        return Fit(tree, tree.outputs_at(nodes))

    def _splits_by_feature(self, moments: Floats, nodes: Array, n_nodes: int) -> Array:
        splits = np.zeros((len(self.columns), n_nodes), SPLIT)

        def search(start: int, stop: int) -> None:
            histograms = aligned_zeros(n_nodes, FEATURES_AT_ONCE, self.slots, moments.shape[1])
            filled = np.empty(self.slots, np.uint16)
            find_splits(self.bins.codes, self.bins.features, moments, nodes, histograms, filled, splits, start, stop)

        in_parts(search, math.ceil(len(splits) / FEATURES_AT_ONCE), len(splits) * moments.size // 2)
        return splits
