"""Growing a least-squares tree a level at a time. Node 1 is the root, and node j has children 2j and 2j + 1.

A row's *moments* are its weighted targets, then zeros to fill whole quads, and last its weight: all that a split or a
leaf needs to add up.
"""

from typing import Any

from deepboost.arrays import Array, Bools, Floats, Ints
from deepboost.engine.lowlevel.compiler import inner
from deepboost.two_learner.lowlevel.vectors import QUAD, add_quad, kernel

FEATURES_AT_ONCE = 2  # they share each load of a row's moments, and their histograms still fit in the cache
_TIE = 1e-10  # gains this close are equal, and the first split wins whatever the rounding
_LIGHTEST = 1e-9  # a side with a smaller share of its node's weight is lost in rounding


@kernel
def fill_moments(targets: Floats, weights: Floats, scale: float, moments: Floats) -> None:
    for row in range(len(weights)):
        moments[row, -1], factor = weights[row], weights[row] / scale
        for k in range(len(targets)):
            moments[row, k] = targets[k, row] * factor


@kernel
def descend(columns: Floats, nodes: Array, features: Array, thresholds: Floats, missing_right: Bools) -> None:
    """Move every row one level down."""
    for row in range(len(nodes)):
        node = nodes[row]
        value = columns[features[node], row]
        nodes[row] = 2 * node + ((value > thresholds[node]) | ((value != value) & missing_right[node]))


@inner
def _add(sums: Floats, to: int, terms: Floats, start: int) -> None:
    """sums[to] += terms[start]"""
    width = terms.shape[1]
    for k in range(0, width, QUAD):
        add_quad(sums, to * width + k, terms, start * width + k)


@kernel
def add_up(moments: Floats, nodes: Array, totals: Floats) -> None:
    for row in range(len(nodes)):
        _add(totals, nodes[row], moments, row)


@inner
def _fill_histograms(codes: Array, first: int, moments: Floats, nodes: Array, histograms: Floats) -> None:
    """`histograms` is (features from `first` on, the level's nodes, slots, moments)."""
    _, n_nodes, slots, width = histograms.shape  # n_nodes is also the number of the level's first node
    last = len(codes) - 1
    for k in range(0, width, QUAD):
        for row in range(len(nodes)):
            node = nodes[row] - n_nodes
            for j in range(FEATURES_AT_ONCE):
                slot = (j * n_nodes + node) * slots + codes[min(first + j, last)][row]
                add_quad(histograms, slot * width + k, moments, row * width + k)


@kernel
def split_level(
    codes: Array,
    columns: Array,
    moments: Floats,
    nodes: Array,
    totals: Floats,
    histograms: Floats,
    gains: Floats,
    features: Array,
    last_left: Ints,
    missing_right: Bools,
) -> None:
    """Find the best split of every node in a level. `histograms` and the nodes' `totals` come zeroed."""
    n_nodes = histograms.shape[1]
    for first in range(0, len(codes), FEATURES_AT_ONCE):
        _fill_histograms(codes, first, moments, nodes, histograms)
        for feature in range(first, min(first + FEATURES_AT_ONCE, len(codes))):
            for node in range(n_nodes, 2 * n_nodes):
                histogram = histograms[feature - first, node - n_nodes]
                if feature == 0:
                    for code in range(columns[0]["n_bins"] + 1):
                        _add(totals, node, histogram, code)
                split = _scan(histogram, columns[feature], totals[node], gains[node])
                if split[0] > gains[node]:
                    features[node] = feature
                    gains[node], last_left[node], missing_right[node] = split
                _clear(histogram, columns[feature]["n_bins"])


@inner
def _clear(histogram: Floats, n_bins: int) -> None:
    width = histogram.shape[1]
    for k in range((n_bins + 1) * width):
        histogram.flat[k] = 0.0
    for k in range(width):
        histogram[-1, k] = 0.0


@inner
def _gain(histogram: Floats, with_missing: int, total: Floats, share: float) -> float:
    """The fall in squared error, times the node's weight."""
    squares = 0.0
    for k in range(len(total) - 1):
        surplus = histogram[-1, k] + with_missing * histogram[0, k] - share * total[k]
        squares += surplus * surplus
    return squares / (share * (1 - share))


@inner
def _scan(histogram: Floats, column: Any, total: Floats, best: float) -> tuple[float, int, bool]:
    """The best cut of one feature, if it beats `best`: its gain, its last code on the left, and where missing cells go.

    `histogram` has a slot for each code, and the last for all that lies right of a cut.
    """
    missing_weight, first_right, last_left, missing_right = histogram[0, -1], 0, -1, False
    for code in range(column["n_bins"], 0, -1):
        if histogram[code, -1] == 0:
            continue
        for with_missing in range(2 if missing_weight > 0 else 1):
            share = (histogram[-1, -1] + with_missing * missing_weight) / total[-1]
            if not _LIGHTEST < share < 1 - _LIGHTEST:
                continue
            gain = _gain(histogram, with_missing, total, share)
            if gain > best * (1 + _TIE):
                # Cut midway across bins that hold none of the node's rows.
                best, last_left = gain, (code + first_right - 1) // 2 if first_right else -1
                # With no missing cell to learn from, later ones go the way of the column's median.
                missing_right = with_missing == 1 if missing_weight > 0 else column["median_bin"] > last_left
        _add(histogram, len(histogram) - 1, histogram, code)
        first_right = code
    return best, last_left, missing_right
