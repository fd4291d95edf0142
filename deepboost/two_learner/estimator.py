"""Two-learner boosting as a scikit-learn classifier."""

from collections.abc import Iterator
from typing import Any, NamedTuple, Self

import numpy as np
import pandas as pd
from numpy.typing import ArrayLike
from scipy.special import softmax
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils import (
    _safe_indexing,
    assert_all_finite,
    check_consistent_length,
    check_random_state,
    column_or_1d,
    get_tags,
)
from sklearn.utils.multiclass import check_classification_targets
from sklearn.utils.validation import _check_sample_weight, check_is_fitted, validate_data

from deepboost.arrays import Array, Floats, Ints
from deepboost.inputs import check_choice, check_number, check_positive
from deepboost.two_learner.blas import one_blas_thread
from deepboost.two_learner.boosting import Order, advance, boost
from deepboost.two_learner.codewords import margins_of, simplex_codewords
from deepboost.two_learner.learners import prepare, resolve_learners
from deepboost.two_learner.regressor import FLOAT_TABLE
from deepboost.two_learner.risk import Risk, RiskPlane
from deepboost.two_learner.views import resolve_views, select


class Stage(NamedTuple):
    """One round on given rows: f after the step, and the two learners' outputs. Each is (rows, M − 1)."""

    f: Floats
    g: Floats
    h: Floats


class TwoLearnerBoostClassifier(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """Multiclass boosting in which each round fits two learners, g and h, and sets f ← f + εg + δh.

    Parameters
    ----------
    views : pair, default=None
        The columns for g and for h: positions, names, a slice or a mask. None is every column.
    learners : pair, default=None
        Multi-output regressors for g and h. None is a `ShallowTree` for g and a `ScaledRidge` for h;
        "drop" leaves a learner out. One that takes no `sample_weight` is fitted to a weighted resample.
    order : {"first", "second"}, default="first"
        A joint line search for (ε, δ), or one Newton step.
    max_iter : int, default=60
        The most rounds.
    learning_rate : float in (0, 1], default=1.0
        Multiplies each step.
    random_state : int, RandomState or None, default=None
        Seeds resampling, and learners that have no seed. The default learners use no randomness.

    Attributes
    ----------
    classes_, codewords_ : the labels, and their vertices of the simplex
    views_, learners_ : the two parameters, resolved
    predictors_ : each round's fitted g and h
    trace_ : TwoLearnerTrace
    n_iter_ : the number of rounds that took a step
    stop_reason_ : "max_iter", "converged" (no step lowers R) or "separated" (R has reached its floor)
    """

    def __init__(
        self,
        views: Any = None,
        learners: Any = None,
        order: Order = "first",
        max_iter: int = 60,
        learning_rate: float = 1.0,
        random_state: int | np.random.RandomState | None = None,
    ) -> None:
        self.views = views
        self.learners = learners
        self.order = order
        self.max_iter = max_iter
        self.learning_rate = learning_rate
        self.random_state = random_state

    @one_blas_thread()
    def fit(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Boost from f = 0. Sample weights count as repeats."""
        check_choice("order", self.order, ("first", "second"))
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_positive("learning_rate", self.learning_rate, 1)
        self.learners_ = resolve_learners(self.learners)
        table = self._table(X, reset=True)
        targets = column_or_1d(y, warn=True)
        assert_all_finite(targets, input_name="y")
        check_classification_targets(targets)
        self.classes_ = np.unique(targets)
        table, labels, weights = self._weighted_rows(table, targets, sample_weight)
        if np.ptp(labels) == 0:
            raise ValueError("Boosting needs at least two classes, but the rows with weight hold one class.")
        self.codewords_ = simplex_codewords(len(self.classes_))
        self.views_ = resolve_views(self.views, self.n_features_in_, getattr(self, "feature_names_in_", None))
        views, random = self._select(table), check_random_state(self.random_state)
        # Weights that sum to 1 must not let a learner's penalty swamp its data.
        repeats = weights / min(1.0, weights.mean())
        fitters = [prepare(one, view, repeats, random) for one, view in zip(self.learners_, views, strict=True)]
        self.predictors_, self.trace_, self.stop_reason_ = boost(
            Risk(self._zeros(len(labels)), labels, self.codewords_, weights),
            fitters,
            views,
            mass=float(repeats.sum()),
            order=self.order,
            max_iter=self.max_iter,
            learning_rate=self.learning_rate,
        )
        self.n_iter_ = len(self.predictors_)
        return self

    def embed(self, X: Any) -> Floats:
        """f(x) in the space of the codewords, shape (rows, M − 1)."""
        table = self._table(X)
        f = self._zeros(len(table))
        for stage in self._replay(table):
            f = stage.f
        return f

    def classify(self, vectors: Floats) -> Array:
        """The class of the nearest codeword to each of `vectors`, which may be values of f, g or h."""
        return np.asarray(self.classes_.take(self._scores(vectors).argmax(axis=1)))

    def predict(self, X: Any) -> Array:
        return self.classify(self.embed(X))

    def predict_proba(self, X: Any) -> Floats:
        """The softmax of ⟨f(x), y^k⟩: the probabilities for which f(x) minimises the expected loss."""
        return self._probabilities(self.embed(X))

    def decision_function(self, X: Any) -> Floats:
        """⟨f(x), y^k⟩ for each class; for two classes, the log-odds of the second."""
        return self._decisions(self.embed(X))

    def margins(self, X: Any, y: ArrayLike) -> Floats:
        """½(⟨f(x), y⟩ − the largest ⟨f(x), y^k⟩ of another class): negative on a mistake."""
        f = self.embed(X)
        return margins_of(f, self._labels(f, y), self.codewords_)

    def staged_outputs(self, X: Any) -> Iterator[Stage]:
        """f, g and h on the rows of X, round by round."""
        return self._replay(self._table(X))

    def staged_predict(self, X: Any) -> Iterator[Array]:
        return (self.classify(stage.f) for stage in self.staged_outputs(X))

    def staged_predict_proba(self, X: Any) -> Iterator[Floats]:
        return (self._probabilities(stage.f) for stage in self.staged_outputs(X))

    def staged_decision_function(self, X: Any) -> Iterator[Floats]:
        return (self._decisions(stage.f) for stage in self.staged_outputs(X))

    def staged_planes(self, X: Any, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Iterator[RiskPlane]:
        """Each round's risk over (ε, δ), on the rows with weight. The training rows give what the fit saw."""
        table, labels, weights = self._weighted_rows(self._table(X), y, sample_weight)
        f = self._zeros(len(labels))
        for stage, record in zip(self._replay(table), self.trace_.rounds, strict=True):
            yield RiskPlane(Risk(f, labels, self.codewords_, weights), stage.g, stage.h, record.step)
            f = stage.f

    def _table(self, X: Any, reset: bool = False) -> Any:
        """A frame is checked view by view, since a column that no built-in learner sees may hold anything."""
        if not reset:
            check_is_fitted(self)
        return validate_data(self, X, reset=reset, skip_check_array=isinstance(X, pd.DataFrame), **FLOAT_TABLE)

    def _labels(self, table: Any, y: ArrayLike) -> Ints:
        targets = column_or_1d(y)
        check_consistent_length(table, targets)
        labels = pd.Index(self.classes_).get_indexer(pd.Index(targets))
        if (labels < 0).any():
            raise ValueError(f"y has labels that were not seen in fit: {pd.unique(targets[labels < 0])[:5]}.")
        return np.asarray(labels, dtype=np.int64)

    def _weighted_rows(self, table: Any, y: ArrayLike, sample_weight: Any) -> tuple[Any, Ints, Floats]:
        labels = self._labels(table, y)
        weights = _check_sample_weight(sample_weight, labels, dtype=np.float64, ensure_non_negative=True)
        kept = weights > 0
        return table if kept.all() else _safe_indexing(table, kept), labels[kept], weights[kept]

    def _select(self, table: Any) -> list[Any]:
        return [select(table, view, learner) for view, learner in zip(self.views_, self.learners_, strict=True)]

    def _replay(self, table: Any) -> Iterator[Stage]:
        view_g, view_h = self._select(table)
        f = self._zeros(len(table))
        for (learner_g, learner_h), record in zip(self.predictors_, self.trace_.rounds, strict=True):
            with one_blas_thread():
                g, h = learner_g.predict(view_g), learner_h.predict(view_h)
            f = advance(f, g, h, record.step)
            yield Stage(f, g, h)

    def _zeros(self, n_rows: int) -> Floats:
        return np.zeros((n_rows, self.codewords_.shape[1]))

    def _scores(self, f: Floats) -> Floats:
        return f @ self.codewords_.T

    def _probabilities(self, f: Floats) -> Floats:
        return np.asarray(softmax(self._scores(f), axis=1))

    def _decisions(self, f: Floats) -> Floats:
        scores = self._scores(f)
        return scores[:, 1] - scores[:, 0] if len(self.classes_) == 2 else scores

    def __sklearn_is_fitted__(self) -> bool:
        return hasattr(self, "trace_")

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        given = self.learners if isinstance(self.learners, tuple | list) else ()
        regressors = [learner for learner in given if isinstance(learner, BaseEstimator)]
        tags.input_tags.allow_nan = all(get_tags(learner).input_tags.allow_nan for learner in regressors)
        return tags
