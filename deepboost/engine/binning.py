"""Turn each feature into small integer codes: 0 for a missing value, then 1, 2, … in order of value."""

from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Floats, Ints
from deepboost.engine.compiler import kernel
from deepboost.engine.simd import WORD
from deepboost.engine.team import run_together, share

EDGE_SAMPLE_ROWS = 100_000  # more rows than this barely move 255 quantiles
_CELLS_PER_BATCH = 1 << 17

FEATURE = np.dtype(
    [
        ("n_bins", np.int64),
        ("median_bin", np.int64),
        ("commonest_bin", np.int64),
        ("commonest_share", np.float64),
    ]
)


class Bins(NamedTuple):
    codes: Array  # (features, rows padded to whole words)
    edges: Floats  # (features, a power of two): code c holds the values in (edges[c − 2], edges[c − 1]]
    features: Array  # of FEATURE; n_bins does not count the missing bin
    n_rows: int


def flatten(X: Array) -> tuple[Array, int, int]:
    """X as one run of memory and its two strides, so that one compiled kernel reads any layout."""
    if not X.flags.f_contiguous:
        X = np.ascontiguousarray(X)
    flat = X.ravel(order="K").view()
    flat.flags.writeable = False
    return flat, X.strides[0] // X.itemsize, X.strides[1] // X.itemsize


def require_finite(finite: bool) -> None:
    """Kernels look for infinities as they read X, which spares a pass over it."""
    if not finite:
        raise ValueError("Input X contains infinity. Use NaN for a missing value.")


def bin_features(X: Array, sample_weights: Floats | None, max_bins: int | None, workers: int) -> Bins:
    n_rows, n_features = X.shape
    sample: slice | Ints = slice(None)
    if max_bins is not None and n_rows > EDGE_SAMPLE_ROWS:
        sample = np.sort(np.random.default_rng(0).choice(n_rows, EDGE_SAMPLE_ROWS, replace=False, shuffle=False))
    n_sampled = n_rows if isinstance(sample, slice) else len(sample)
    most_bins = min(max_bins or n_rows, n_sampled)
    edges = np.full((n_features, 1 << most_bins.bit_length()), np.inf)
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
    n_words = -(-n_rows // WORD)
    codes = np.zeros((n_features, n_words * WORD), np.uint8 if features["n_bins"].max() < 256 else np.uint32)
    flat = flatten(X)
    finite = run_together(
        workers,
        lambda worker: _assign_codes(*flat, n_rows, edges, features, *share(n_words, worker, workers), codes),
    )
    require_finite(all(finite))
    return Bins(codes, edges, features, n_rows)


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


@kernel
def _assign_codes(
    flat: Array,
    row_stride: int,
    column_stride: int,
    n_rows: int,
    edges: Floats,
    features: Array,
    first_word: int,
    last_word: int,
    codes: Array,
) -> bool:
    """Binary searches without branches, four rows abreast. Return whether no value was infinite."""
    infinite = False
    for word in range(first_word, last_word):
        last = min((word + 1) * WORD, n_rows) - 1
        for f in range(len(features)):
            own, out, top = edges[f], codes[f], 1
            while top * 2 < features[f]["n_bins"]:
                top *= 2
            for i in range(word * WORD, last + 1, 4):
                at = f * column_stride
                a = flat[np.uint64(at + i * row_stride)]
                b = flat[np.uint64(at + min(i + 1, last) * row_stride)]
                c = flat[np.uint64(at + min(i + 2, last) * row_stride)]
                d = flat[np.uint64(at + min(i + 3, last) * row_stride)]
                infinite |= (abs(a) == np.inf) | (abs(b) == np.inf) | (abs(c) == np.inf) | (abs(d) == np.inf)
                below_a = below_b = below_c = below_d = -1
                jump = top
                while jump:
                    below_a += jump * (own[np.uint64(below_a + jump)] < a)
                    below_b += jump * (own[np.uint64(below_b + jump)] < b)
                    below_c += jump * (own[np.uint64(below_c + jump)] < c)
                    below_d += jump * (own[np.uint64(below_d + jump)] < d)
                    jump >>= 1
                out[i], out[i + 1] = (below_a + 2) * (a == a), (below_b + 2) * (b == b)
                out[i + 2], out[i + 3] = (below_c + 2) * (c == c), (below_d + 2) * (d == d)
    return not infinite
