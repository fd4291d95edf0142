"""DeepBoost, DeepBoost-γ and arc-gv as scikit-learn classifiers."""

from collections.abc import Callable, Iterator
from typing import Any, NamedTuple, Self

import numpy as np
from numpy.typing import ArrayLike
from sklearn.base import BaseEstimator, ClassifierMixin
from sklearn.utils.validation import check_consistent_length, check_is_fitted, column_or_1d, validate_data

from deepboost.arrays import Array, Bools, Floats
from deepboost.engine.forest import MAX_DEPTH, Forest
from deepboost.engine.lowlevel.team import claim_workers
from deepboost.engine.lowlevel.workspace import useful_workers
from deepboost.engine.records import RULES, Rules
from deepboost.engine.training import TrainingSet, boost, largest_tree, prepare
from deepboost.inputs import check_choice, check_number, check_sample_weights, two_classes
from deepboost.theory.losses import LOSSES, probabilities
from deepboost.theory.margins import normalise
from deepboost.theory.prices import complexity
from deepboost.trace import Trace, running_sums

FAMILIES = ("trees", "stumps")
STEPS = ("closed_form", "line_search")
_FLOATS = (np.float64, np.float32)


class BinnedRows(NamedTuple):
    """Training rows, checked and binned once for any number of fits."""

    data: TrainingSet
    classes: Array
    kept: Bools | None

    @property
    def nbytes(self) -> int:
        return self.data.bins.codes.nbytes + self.data.bins.cuts.levels.nbytes + self.data.layout.slots.nbytes


class Rule(NamedTuple):
    name: str
    lam: float = 0.0
    beta: float = 0.0
    gamma: float = 0.0


def _is_plain(X: Any) -> bool:
    """Whether X needs no conversion. scikit-learn's checks would take longer than a small prediction does."""
    return type(X) is np.ndarray and X.ndim == 2 and X.dtype in _FLOATS and X.size > 0


class BaseDeepBoost(ClassifierMixin, BaseEstimator):  # type: ignore[misc]
    """What the algorithms share: everything but the rule for a round's direction and step."""

    loss: str
    families: str
    max_depth: int
    max_iter: int
    tol: float
    step: str
    max_bins: int | None
    n_jobs: int | None
    n_features_in_: int

    def _rule(self) -> Rule:
        """The estimator's own parameters, checked."""
        raise NotImplementedError

    def _check_parameters(self) -> None:
        self._rule()
        check_choice("loss", self.loss, LOSSES)
        check_choice("families", self.families, FAMILIES)
        check_choice("step", self.step, STEPS)
        check_number("max_depth", self.max_depth, 1, MAX_DEPTH, whole=True)
        check_number("max_iter", self.max_iter, 1, whole=True)
        check_number("tol", self.tol, 0)
        if self.max_bins is not None:
            check_number("max_bins", self.max_bins, 2, whole=True)
        if self.n_jobs is not None and self.n_jobs != -1:
            check_number("n_jobs", self.n_jobs, -1024, whole=True)
            if self.n_jobs == 0:
                raise ValueError("n_jobs must not be 0. None uses the cores that the work can use.")

    def fit(self, X: ArrayLike, y: ArrayLike, sample_weight: ArrayLike | None = None) -> Self:
        """Run up to `max_iter` rounds. NaN is a missing value; weights count as repeats of a row."""
        return self.fit_binned(self.bin_rows(X, y, sample_weight))

    def bin_rows(self, X: Any, y: Any, sample_weight: ArrayLike | None = None) -> BinnedRows:
        """The first half of `fit`. Models that differ in anything but `max_bins` can share the result."""
        self._check_parameters()
        if _is_plain(X) and type(y) is np.ndarray and y.shape == X.shape[:1] and y.dtype.kind in "biu":
            self.__dict__.pop("feature_names_in_", None)
        else:
            X, y = validate_data(self, X, y, dtype=_FLOATS, ensure_all_finite=False)
        classes, positive = two_classes(y)
        weights, kept = check_sample_weights(sample_weight, len(y)), None
        if weights is not None and not weights.all():
            kept = weights > 0
            X, positive, weights = X[kept], positive[kept], weights[kept]
            if positive.all() or not positive.any():
                raise ValueError("sample_weight leaves only one class with any weight. DeepBoost needs two.")
        max_bins = None if self.max_bins is None else int(self.max_bins)
        with claim_workers(self.n_jobs, useful_workers(*X.shape)) as workers:
            return BinnedRows(prepare(X, positive, weights, max_bins, workers), classes, kept)

    def fit_binned(self, rows: BinnedRows, on_progress: Callable[[int], object] | None = None) -> Self:
        """The second half of `fit`. `on_progress` is told the number of rounds done, now and then."""
        self._check_parameters()
        data, (name, lam, beta, gamma), stumps = rows.data, self._rule(), self.families == "stumps"
        n_rows, n_features, weights = data.bins.n_rows, len(data.bins.codes), data.sample_weights
        m = float(n_rows if weights is None else max(n_rows, weights.sum()))
        depth = int(min(self.max_depth, 2, n_features) if stumps else self.max_depth)
        prices = complexity(self.families, np.arange(largest_tree(depth, n_rows) + 1), m, n_features)
        rules = Rules(RULES.index(name), lam, beta, gamma, self.step == "line_search", float(self.tol), prices)
        with claim_workers(self.n_jobs, useful_workers(n_rows, n_features, depth)) as workers:
            history = boost(
                data, rules, self.loss == "logistic", depth, stumps, int(self.max_iter), workers, on_progress
            )

        self.classes_, self.n_features_in_ = rows.classes, n_features
        self.trace_ = Trace(
            history,
            name,
            name if name == "arc_gv" else self.step,
            self.loss,
            self.families,
            depth,
            lam,
            beta,
            gamma,
            m,
            data.bins.cuts,
            data.bins.codes,
            data.positive,
            weights,
            rows.kept,
        )
        self.n_iter_, self.stop_reason_ = self.trace_.n_rounds, self.trace_.stop_reason
        self.alphas_: Floats = history.coordinates["alpha"].copy()
        active = self.alphas_ != 0
        self.n_nodes_ = int(history.coordinates["size"][active].sum())
        self._active: tuple[Forest, Floats] = self.trace_.forest.select(active).with_own_cuts(), self.alphas_[active]
        return self

    def _checked(self, X: Any) -> Array:
        if "trace_" not in self.__dict__:
            check_is_fitted(self, "trace_")
        if _is_plain(X) and X.shape[1] == self.n_features_in_ and "feature_names_in_" not in self.__dict__:
            return np.asarray(X)
        return np.asarray(validate_data(self, X, reset=False, dtype=_FLOATS, ensure_all_finite=False))

    def decision_function(self, X: ArrayLike) -> Floats:
        """f(x) = Σ α_j h_j(x): above 0 for `classes_[1]`."""
        X = self._checked(X)
        forest, alphas = self._active
        return forest.scores(X, alphas, self.n_jobs)

    def predict(self, X: ArrayLike) -> Array:
        return self._classes(self.decision_function(X))

    def predict_proba(self, X: ArrayLike) -> Floats:
        """Probabilities by the loss's own link. An empty ensemble gives ½."""
        scores = self.decision_function(X)
        return probabilities(self.trace_.loss, scores)

    def staged_decision_function(self, X: ArrayLike) -> Iterator[Floats]:
        """f(x) after each round."""
        X = self._checked(X)
        steps = self.trace_.steps
        stretches = running_sums(self.trace_.forest.votes(X), steps["coordinate"], steps["step"], len(X))
        next(stretches)
        for stretch in stretches:
            yield from stretch.copy()

    def staged_predict(self, X: ArrayLike) -> Iterator[Array]:
        return map(self._classes, self.staged_decision_function(X))

    def staged_predict_proba(self, X: ArrayLike) -> Iterator[Floats]:
        return (probabilities(self.trace_.loss, scores) for scores in self.staged_decision_function(X))

    def margins(self, X: ArrayLike, y: ArrayLike) -> Floats:
        """y f(x) / ‖α‖₁, from −1 to 1; 0 for an empty ensemble."""
        scores, labels = self.decision_function(X), column_or_1d(y)
        check_consistent_length(scores, labels)
        positive = labels == self.classes_[1]
        strangers = labels[~positive & (labels != self.classes_[0])]
        if len(strangers):
            raise ValueError(f"y has the label {strangers[:1].tolist()[0]!r}, but the classes are {self.classes_}.")
        return normalise(np.where(positive, scores, -scores), float(np.abs(self.alphas_).sum()))

    @property
    def feature_importances_(self) -> Floats:
        """Shares of ‖α‖₁: each tree's |α| goes to its questions, by the weighted error that each removed."""
        check_is_fitted(self, "trace_")
        forest, alphas = self._active
        credit = np.zeros(self.n_features_in_)
        for (root, length, depth), alpha in zip(forest.trees, alphas, strict=True):
            nodes = forest.nodes[root : root + length]
            asks = nodes[(nodes["feature"] >= 0) & (nodes["depth"] < depth)]
            if len(asks):
                sure = np.abs(nodes["total"].astype(float))
                gains = sure[asks["left"]] + sure[asks["left"] + 1] - np.abs(asks["total"])
                if gains[0] < 1e-6 * gains.sum():  # a look-ahead's first question gains only through the others
                    gains[0] = gains.sum()
                np.add.at(credit, asks["feature"], abs(alpha) * gains / gains.sum())
        return credit / credit.sum() if credit.any() else credit

    def _classes(self, scores: Floats) -> Array:
        return self.classes_[(scores > 0).astype(np.intp)]

    def __sklearn_tags__(self) -> Any:
        tags = super().__sklearn_tags__()
        tags.classifier_tags.multi_class = False
        tags.input_tags.allow_nan = True
        return tags


class DeepBoostClassifier(BaseDeepBoost):
    """Boosting that charges each tree Λ = lam · r + beta for its weight, where r grows with the tree's size.

    Parameters
    ----------
    lam : weight of a hypothesis's complexity r in its price. `lam=0, beta=0` is AdaBoost.
    beta : the price that every hypothesis pays, an L1 penalty.
    loss : "logistic" or "exponential".
    families : "trees", or "stumps" for H1 and H2 stumps (H1 alone if `max_depth=1`).
    max_depth : the deepest tree, from 1 to 30.
    max_iter : the most rounds.
    tol : stop when no |δF| m/(2S) is above this. 0 runs every round that can descend.
    step : "closed_form" minimises the bound J; "line_search" minimises F itself.
    max_bins : the most distinct values kept of a feature; None keeps all.
    n_jobs : the most threads; None takes the cores that the work can use. Results do not depend on it.

    Attributes
    ----------
    alphas_ : the weight of each coordinate; 0 for one that was dropped.
    n_nodes_ : the nodes of all trees in use, leaves counted.
    n_iter_ : the rounds run.
    stop_reason_ : "max_iter", "converged", "perfect_fit", or "no_descent" for an empty ensemble.
    trace_ : the record of every round.
    """

    def __init__(
        self,
        lam: float = 0.01,
        beta: float = 1e-4,
        loss: str = "logistic",
        families: str = "trees",
        max_depth: int = 4,
        max_iter: int = 200,
        tol: float = 1e-9,
        step: str = "closed_form",
        max_bins: int | None = 255,
        n_jobs: int | None = None,
    ) -> None:
        self.lam, self.beta, self.loss, self.families, self.max_depth = lam, beta, loss, families, max_depth
        self.max_iter, self.tol, self.step, self.max_bins, self.n_jobs = max_iter, tol, step, max_bins, n_jobs

    def _rule(self) -> Rule:
        check_number("lam", self.lam, 0)
        check_number("beta", self.beta, 0)
        return Rule("deepboost", float(self.lam), float(self.beta))


class DeepBoostGammaClassifier(BaseDeepBoost):
    """Boosting that takes, each round, the simplest family whose best hypothesis has an edge ½ − ε above `gamma`.

    There is no penalty. The other parameters, and the attributes, are those of `DeepBoostClassifier`.
    """

    def __init__(
        self,
        gamma: float = 0.1,
        loss: str = "exponential",
        families: str = "trees",
        max_depth: int = 4,
        max_iter: int = 200,
        tol: float = 1e-9,
        step: str = "closed_form",
        max_bins: int | None = 255,
        n_jobs: int | None = None,
    ) -> None:
        self.gamma, self.loss, self.families, self.max_depth, self.max_iter = (
            gamma,
            loss,
            families,
            max_depth,
            max_iter,
        )
        self.tol, self.step, self.max_bins, self.n_jobs = tol, step, max_bins, n_jobs

    def _rule(self) -> Rule:
        check_number("gamma", self.gamma, 0, 0.5)
        return Rule("gamma", gamma=float(self.gamma))


class ArcGVClassifier(BaseDeepBoost):
    """Breiman's arc-gv: AdaBoost with each step shortened by the least margin so far, so as to raise that margin.

    The loss is exponential, and there is no penalty. Parameters and attributes are those of `DeepBoostClassifier`.
    """

    loss, step = "exponential", "closed_form"

    def __init__(
        self,
        families: str = "trees",
        max_depth: int = 4,
        max_iter: int = 200,
        tol: float = 1e-9,
        max_bins: int | None = 255,
        n_jobs: int | None = None,
    ) -> None:
        self.families, self.max_depth, self.max_iter = families, max_depth, max_iter
        self.tol, self.max_bins, self.n_jobs = tol, max_bins, n_jobs

    def _rule(self) -> Rule:
        return Rule("arc_gv")
