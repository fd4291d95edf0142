"""Choose where each feature can be cut, and turn the training rows into small integer codes."""

import numpy as np

from deepboost.arrays import Array, Floats, Ints
from deepboost.engine.lowlevel.codes import FEATURE, Bins, contiguous, index_edges
from deepboost.engine.lowlevel.compiler import kernel
from deepboost.engine.lowlevel.team import run_together, share

EDGE_SAMPLE_ROWS = 100_000  # more rows than this barely move 255 quantiles
_CELLS_PER_BATCH = 1 << 17


def bin_features(X: Array, sample_weights: Floats | None, max_bins: int | None, workers: int) -> Bins:
    n_rows, n_features = X.shape
    sample: slice | Ints = slice(None)
    if max_bins is not None and n_rows > EDGE_SAMPLE_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(n_rows, EDGE_SAMPLE_ROWS, replace=False, shuffle=False))
    n_sampled = n_rows if isinstance(sample, slice) else len(sample)
    most_bins = min(max_bins or n_rows, n_sampled)
    edges = np.full((n_features, most_bins), np.inf)
    features = np.zeros(n_features, FEATURE)
    batch = max(8, _CELLS_PER_BATCH // n_sampled)

    def find_edges(worker: int) -> None:
        start, stop = share(n_features, worker, workers)
        for first in range(start, stop, batch):
            columns = slice(first, min(first + batch, stop))
            values = np.array(X[sample, columns].T, np.float64, order="C")
            if sample_weights is None:
                values.sort()
                weights = np.ones((1, n_sampled))
            else:
                order = values.argsort()
                values, weights = np.take_along_axis(values, order, 1), sample_weights[sample][order]
            _find_edges(values, weights, most_bins, edges[columns], features[columns])

    run_together(workers, find_edges)
    X, cuts = contiguous(X), index_edges(edges, features["n_bins"].copy())
    codes = cuts.new_codes(n_rows)

    def assign(worker: int) -> None:
        start, stop = share(n_rows, worker, workers)
        cuts.assign(X, start, stop, codes, start)

    run_together(workers, assign)
    return Bins(codes, cuts, features, n_rows)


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
