"""Checks on what users pass to the estimators, with messages that name the cause."""

import math
from collections.abc import Collection
from numbers import Integral, Real
from typing import Any

import numpy as np
from sklearn.utils.multiclass import check_classification_targets

from deepboost.arrays import Array, Bools, Floats


def check_number(name: str, value: Any, low: float, high: float = math.inf, whole: bool = False) -> None:
    fits = isinstance(value, Integral if whole else Real) and not isinstance(value, bool)
    if not (fits and low <= value <= high and math.isfinite(value)):
        span = f"of at least {low:g}" if high == math.inf else f"from {low:g} to {high:g}"
        raise ValueError(f"{name} must be a {'whole' if whole else 'finite'} number {span}, not {value!r}.")


def check_positive(name: str, value: Any, high: float = math.inf) -> None:
    check_number(name, value, 0, high)
    if value == 0:
        raise ValueError(f"{name} must be above 0.")


def check_choice(name: str, value: Any, choices: Collection[str]) -> None:
    if not (isinstance(value, str) and value in choices):
        raise ValueError(f"{name} must be {' or '.join(map(repr, choices))}, not {value!r}.")


def check_sample_weights(sample_weight: Any, n_rows: int) -> Floats | None:
    if sample_weight is None:
        return None
    weights = np.array(sample_weight, np.float64)
    if weights.ndim == 0:
        weights = np.full(n_rows, weights)
    if weights.shape != (n_rows,):
        raise ValueError(f"sample_weight has shape {weights.shape}, but there are {n_rows} rows.")
    if not np.isfinite(weights.sum()):
        raise ValueError("sample_weight contains NaN or infinity.")
    if (weights < 0).any():
        raise ValueError("sample_weight contains negative values. Weights count as repeats of a row.")
    if not weights.any():
        raise ValueError("sample_weight is zero for every row.")
    return weights


def two_classes(y: Array) -> tuple[Array, Bools]:
    """The two classes in order, and which rows have the second."""
    if y.dtype.kind in "biu":  # no sorting: on a small table it would cost as much as the fit
        low, high = y.min(), y.max()
        positive = y == high
        if low != high and (positive | (y == low)).all():
            return np.array([low, high]), positive
    check_classification_targets(y)
    classes = np.unique(y)
    if len(classes) == 1:
        raise ValueError(f"y has only one class, {classes.tolist()[0]!r}. DeepBoost needs two.")
    if len(classes) > 2:
        raise ValueError(
            f"Only binary classification is supported, but y has {len(classes)} classes. "
            "Wrap the model in sklearn.multiclass.OneVsRestClassifier."
        )
    return classes, y == classes[1]
