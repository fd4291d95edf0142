"""Deal rows into folds, bin each fold's training rows once, and score a fit on them."""

import copy
import math
from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from typing import Any, NamedTuple

import numpy as np
import pandas as pd
from sklearn.base import clone
from sklearn.model_selection import ParameterGrid, StratifiedKFold
from sklearn.utils import _safe_indexing
from sklearn.utils.validation import check_array, check_consistent_length, column_or_1d

from deepboost.arrays import Array, Bools, Floats, Ints
from deepboost.estimators import BaseDeepBoost, BinnedRows
from deepboost.inputs import check_number, two_classes
from deepboost.theory.margins import normalise

MARGIN_QUANTILE = 0.1
Setting = dict[str, Any]
Choices = Mapping[str, Sequence[Any] | Array]


class Rows(NamedTuple):
    """X is a matrix, or whatever the transformer takes if there is one."""

    X: Any
    positive: Bools
    transformer: Any

    def take(self, which: Bools) -> "Rows":
        return Rows(_safe_indexing(self.X, which), self.positive[which], self.transformer)


@dataclass(frozen=True, eq=False)
class Fold:
    X: Array  # every row, encoded
    positive: Bools
    training: Bools
    held_out: Sequence[Bools]
    binned: dict[int | None, BinnedRows]  # by max_bins

    def __sizeof__(self) -> int:
        """Dask sends an argument once, not with each task, if it looks large."""
        return self.X.nbytes


class Scores(NamedTuple):
    errors: tuple[float, ...]  # on each held-out part
    trees: int
    nodes: int
    tree_size: float  # NaN for an empty ensemble, as is the depth
    tree_depth: float
    margin: float
    usage: Floats  # shares of ‖α‖₁ by depth


def check_rows(X: Any, y: Any, transformer: Any, n_folds: int, nested: bool = False) -> Rows:
    check_number("folds", n_folds, 2, whole=True)
    labels = column_or_1d(y)
    check_consistent_length(X, labels)
    if not len(labels):
        raise ValueError("There are no rows to study.")
    if (missing := pd.isna(labels)).any():
        raise ValueError(f"y has no label in row {missing.argmax() + 1}. Leave out the rows that have none.")
    if (n_classes := len(pd.unique(labels))) > 2:
        raise ValueError(f"A study needs two classes, but y has {n_classes}. Take one against the rest.")
    classes, positive = two_classes(labels)
    counts, needed = np.bincount(positive), n_folds + 2 * nested
    if counts.min() < needed:
        raise ValueError(
            f"{n_folds} {'nested ' * nested}folds need at least {needed} rows of each class, "
            f"but {classes.tolist()[counts.argmin()]!r} has only {counts.min()}."
        )
    return Rows(_matrix(X) if transformer is None else X, positive, transformer)


def _matrix(X: Any) -> Array:
    try:
        return np.asarray(check_array(X, dtype=(np.float64, np.float32), ensure_all_finite="allow-nan"))
    except (TypeError, ValueError) as error:
        raise ValueError(
            f"X is not a dense table of numbers: {error} For text and dates, pass transformer=TableEncoder()."
        ) from error


def deal(rows: Rows, n_folds: int, seed: int) -> Ints:
    """Each row's fold. The classes keep their shares in every fold."""
    check_number("seed", seed, 0, 2**32 - 1, whole=True)
    dealer = StratifiedKFold(n_folds, shuffle=True, random_state=seed)
    numbers = np.empty(len(rows.positive), np.int64)
    for number, (_, held_out) in enumerate(dealer.split(numbers, rows.positive)):
        numbers[held_out] = number
    return numbers


def expand(model: BaseDeepBoost, grid: Choices) -> list[Setting]:
    """Every combination of the grid's values."""
    if not isinstance(model, BaseDeepBoost):
        raise TypeError(f"model must be a DeepBoostClassifier or a DeepBoostGammaClassifier, not {model!r}.")
    return [{name: setting[name] for name in grid} for setting in ParameterGrid(dict(grid))]


def configure(model: BaseDeepBoost, setting: Setting) -> BaseDeepBoost:
    """A checked copy with this setting, on one thread: studies run whole fits side by side."""
    configured: BaseDeepBoost = clone(model).set_params(**setting | {"n_jobs": 1})
    configured._check_parameters()
    return configured


def make_fold(rows: Rows, held_out: Sequence[Bools], models: Sequence[BaseDeepBoost]) -> Fold:
    """The transformer and the bins see only the rows that are not held out."""
    X, training = rows.X, ~np.logical_or.reduce(held_out)
    if rows.transformer is not None:
        seen, transformer = rows.take(training), clone(rows.transformer)
        # Not just fit and transform: a target encoder treats its training rows differently.
        encoded = _matrix(transformer.fit_transform(seen.X, seen.positive))
        X = np.empty((len(training), encoded.shape[1]))
        X[training], X[~training] = encoded, _matrix(transformer.transform(rows.take(~training).X))
    binners = {model.max_bins: model for model in models}
    binned = {
        max_bins: copy.copy(model).bin_rows(X[training], rows.positive[training]) for max_bins, model in binners.items()
    }
    return Fold(X, rows.positive, training, held_out, binned)


def score(model: BaseDeepBoost, fold: Fold) -> Scores:
    fitted = copy.copy(model).fit_binned(fold.binned[model.max_bins])
    f, sizes = fitted.decision_function(fold.X), np.abs(fitted.alphas_)
    wrong, norm = (f > 0) != fold.positive, float(sizes.sum())
    margins = normalise(np.where(fold.positive, f, -f)[fold.training], norm)
    depths, trees = fitted.trace_.coordinates["depth"], int(np.count_nonzero(sizes))
    return Scores(
        errors=tuple(float(wrong[part].mean()) for part in fold.held_out),
        trees=trees,
        nodes=fitted.n_nodes_,
        tree_size=fitted.n_nodes_ / trees if trees else math.nan,
        tree_depth=float(depths[sizes > 0].mean()) if trees else math.nan,
        margin=float(np.quantile(margins, MARGIN_QUANTILE)),
        usage=np.bincount(depths, sizes, model.max_depth + 1) / (norm or 1.0),
    )
