"""Where rows go on the screen: the plane itself for two features, and a labelled projection for any other number."""

from dataclasses import dataclass
from typing import Any

import numpy as np
from scipy.spatial import KDTree
from sklearn.utils.extmath import randomized_svd

from deepboost.arrays import Array, Floats, Ints
from deepboost.explorer.memory import remembered
from deepboost.explorer.palette import CLASSES
from deepboost.explorer.player.scene import Axis, Pick, mark
from deepboost.explorer.sources import Dataset

MOST_POINTS = 600
_COLUMNS, _ROWS = 220, 160


@dataclass(frozen=True)
class Ground:
    rows: Ints  # the training rows that are drawn
    places: Floats  # (rows, 2)
    x: Axis
    y: Axis
    nearest: Array | None  # in a projection, each pixel's nearest drawn row, or −1 far from all
    note: str  # what the picture is, and whether it is a sample

    @property
    def nbytes(self) -> int:
        return self.places.nbytes + 2 * _COLUMNS * _ROWS

    def points(self, data: Dataset, **channels: Any) -> list[dict[str, Any]]:
        """The drawn rows by class, and a legend."""
        labels, (x, y) = data.y[self.rows], self.places.T.astype(np.float32)
        colours = [CLASSES[k % len(CLASSES)] for k in range(len(data.classes))]
        legend = [
            mark(
                "points",
                show=False,
                color=colours[k],
                shape=k,
                legend=name if len(name) < 25 else name[:23] + "…",
            )
            for k, name in enumerate(data.classes[: len(CLASSES)])
        ]
        return [mark("points", x=x, y=y, color=Pick(colours, labels), shape=labels, **channels), *legend]


def padded_range(values: Floats, share: float = 0.06) -> tuple[float, float]:
    low, high = float(np.nanmin(values)), float(np.nanmax(values))
    pad = (high - low) * share or 1.0
    return low - pad, high + pad


@remembered
def ground_of(data: Dataset) -> Ground:
    n_rows, n_features = data.X.shape
    rows = np.sort(np.random.default_rng(0).permutation(n_rows)[:MOST_POINTS])
    sample = f"{len(rows)} of {n_rows:,} rows drawn" if len(rows) < n_rows else ""
    X = data.X[rows]
    if n_features == 2 and not np.isnan(X).any():
        x, y = (Axis(name, padded_range(X[:, k])) for k, name in enumerate(data.encoder.get_feature_names_out()))
        return Ground(rows, X, x, y, None, sample)

    places, shares = _principal_components(X, standardise=data.image_shape is None)
    x, y = (Axis(f"component {k + 1}, {shares[k]:.0%} of variance", padded_range(places[:, k])) for k in range(2))
    if not shares[1]:
        y = Axis("spread out at random", y.range)
    pixels = (places - [x.range[0], y.range[1]]) / [np.ptp(x.range), -np.ptp(y.range)] * [_COLUMNS, _ROWS]
    centres = np.indices((_ROWS, _COLUMNS))[::-1].reshape(2, -1).T + 0.5
    distances, nearest = KDTree(pixels).query(centres, distance_upper_bound=12)
    nearest = np.where(np.isfinite(distances), nearest, -1).astype(np.int16).reshape(_ROWS, _COLUMNS)
    return Ground(rows, places, x, y, nearest, sample)


def _principal_components(X: Floats, standardise: bool) -> tuple[Floats, Floats]:
    present = ~np.isnan(X)
    X = np.where(present, X, 0)
    X = X / np.maximum(np.abs(X).max(axis=0), 1e-300)  # squares of huge values would overflow
    centred = np.where(present, X - X.sum(axis=0) / np.maximum(present.sum(axis=0), 1), 0)
    if standardise:
        centred /= np.maximum(centred.std(axis=0), 1e-12)
    places, shares = np.random.default_rng(0).uniform(-1, 1, (len(X), 2)), np.zeros(2)
    left, strengths, _ = randomized_svd(centred, 2, random_state=0)
    for k in np.flatnonzero(strengths > 1e-6):
        places[:, k], shares[k] = left[:, k] * strengths[k], strengths[k] ** 2 / np.square(centred).sum()
    return places, shares
