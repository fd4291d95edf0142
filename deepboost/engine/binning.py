"""Choose where each feature can be cut, and turn the training rows into small integer codes."""

import numpy as np

from deepboost.arrays import Array, Bools, Floats, Ints, Matrix
from deepboost.engine.lowlevel.codes import FEATURE, Bins, contiguous, index_edges, read_only
from deepboost.engine.lowlevel.compiler import kernel
from deepboost.engine.lowlevel.team import run_together, share

EDGE_SAMPLE_ROWS = 100_000  # more rows than this barely move 255 quantiles
_CELLS_PER_BATCH = 1 << 17
_ROWS_AT_ONCE = 256


def bin_features(X: Matrix, sample_weights: Floats | None, max_bins: int | None, workers: int) -> Bins:
    (n_rows, n_features), X = X.shape, contiguous(X)
    is_sampled = max_bins is not None and n_rows > EDGE_SAMPLE_ROWS and isinstance(X, np.ndarray)
    most_bins = min(max_bins or n_rows, n_rows)
    edges, features = np.full((n_features, most_bins), np.inf), np.zeros(n_features, FEATURE)
    sample, weights = _sample(n_rows, sample_weights) if is_sampled else (slice(None), sample_weights)
    _choose_edges(X, sample, weights, edges, features, workers)
    bins = _assign_codes(X, edges, features, workers)
    if is_sampled and len(crowded := _crowded_features(X, bins, most_bins)):
        for feature in crowded:
            one = slice(feature, feature + 1)
            edges[one], features[one] = np.inf, np.zeros(1, FEATURE)
            _choose_edges(X[:, one], slice(None), sample_weights, edges[one], features[one], workers=1)
        bins = _assign_codes(X, edges, features, workers)
    return bins


def _sample(n_rows: int, sample_weights: Floats | None) -> tuple[Ints, Floats | None]:
    """Rows to find the edges from, and their weights. One row is drawn from each equal share of the weight."""
    random = np.random.default_rng(0)
    if sample_weights is None:
        return np.sort(random.choice(n_rows, EDGE_SAMPLE_ROWS, replace=False, shuffle=False)), None
    running = np.cumsum(sample_weights)
    marks = (np.arange(EDGE_SAMPLE_ROWS) + random.random(EDGE_SAMPLE_ROWS)) / EDGE_SAMPLE_ROWS * running[-1]
    rows, counts = np.unique(running.searchsorted(marks), return_counts=True)
    return rows, counts.astype(float)


def _choose_edges(
    X: Matrix, sample: slice | Ints, weights: Floats | None, edges: Floats, features: Array, workers: int
) -> None:
    n_sampled = X.shape[0] if isinstance(sample, slice) else len(sample)
    batch, is_dense = max(8, _CELLS_PER_BATCH // n_sampled), isinstance(X, np.ndarray)
    by_column = X if is_dense else X.tocsc()

    def find_edges(worker: int) -> None:
        start, stop = share(X.shape[1], worker, workers)
        for first in range(start, stop, batch):
            columns = slice(first, min(first + batch, stop))
            part = by_column[sample, columns] if is_dense else by_column[:, columns].toarray()
            values = np.array(part.T, np.float64, order="C")
            if weights is None:
                values.sort()
                ordered_weights = np.ones((1, n_sampled))
            else:
                order = values.argsort()
                values, ordered_weights = np.take_along_axis(values, order, 1), weights[order]
            _find_edges(values, ordered_weights, edges.shape[1], edges[columns], features[columns])

    run_together(workers, find_edges)


def _assign_codes(X: Matrix, edges: Floats, features: Array, workers: int) -> Bins:
    cuts, n_rows = index_edges(edges, features["n_bins"].copy()), X.shape[0]
    codes = cuts.new_codes(n_rows)

    def assign(worker: int) -> None:
        start, stop = share(n_rows, worker, workers)
        cuts.assign(X, start, stop, codes, start)

    run_together(workers, assign)
    return Bins(codes, cuts, features, n_rows)


def _crowded_features(X: Array, bins: Bins, most_bins: int) -> Ints:
    """Those with bins to spare and yet two values in one bin: the sample missed a rare value, as of a flag."""
    roomy = np.flatnonzero(bins.cuts.n_bins < most_bins)
    crowded = np.zeros(len(roomy), bool)
    if len(roomy):
        first_values = np.full((len(roomy), bins.cuts.n_bins[roomy].max() + 1), np.nan)
        _find_crowded(read_only(X), bins.codes, roomy, first_values, crowded)
    return roomy[crowded]


@kernel
def _find_crowded(X: Array, codes: Array, roomy: Ints, first_values: Floats, crowded: Bools) -> None:
    for first in range(0, len(X), _ROWS_AT_ONCE):
        for k in range(len(roomy)):
            f, seen = roomy[k], first_values[k]
            for i in range(first, min(first + _ROWS_AT_ONCE, len(X))):
                code = codes[f, i]
                if X[i, f] != seen[code] and code:
                    crowded[k] |= seen[code] == seen[code]
                    seen[code] = X[i, f]


@kernel
def _find_edges(ordered: Floats, weights: Floats, max_bins: int, edges: Floats, features: Array) -> None:
    """Cut between all distinct values if they are few enough, or else into bins of about equal weight."""
    for f in range(len(ordered)):
        values, weight, feature = ordered[f], weights[f % len(weights)], features[f]
        present, distinct, total, missing = 0, 0, 0.0, 0.0
        for i in range(len(values)):
            if values[i] == values[i]:
                present += 1
                distinct += i == 0 or values[i] != values[i - 1]
                total += weight[i]
            else:
                missing += weight[i]
        code, filled, left, most = 1, 0.0, total, missing
        feature["median_bin"] = 1
        for i in range(present):
            filled += weight[i]
            is_last = i == present - 1
            if not is_last and values[i] == values[i + 1]:
                continue
            distinct -= 1
            spare = max_bins - code
            if is_last or (spare > 0 and (distinct <= spare or filled * (spare + 1) >= left * (1 - 1e-9))):
                if left > total * (0.5 + 1e-9):
                    feature["median_bin"] = code
                if filled > most:
                    most, feature["commonest_bin"] = filled, code
                if not is_last:
                    middle = values[i] / 2 + values[i + 1] / 2
                    edges[f, code - 1] = middle if values[i] <= middle < values[i + 1] else values[i]
                    code, filled, left = code + 1, 0.0, left - filled
        feature["n_bins"], feature["commonest_share"] = code, most / (total + missing)
