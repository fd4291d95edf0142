import pickle
import tracemalloc

import numpy as np
import pandas as pd
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn import config_context
from sklearn.compose import make_column_transformer
from sklearn.datasets import make_blobs
from sklearn.linear_model import LogisticRegression, Ridge
from sklearn.model_selection import train_test_split
from sklearn.multioutput import MultiOutputRegressor
from sklearn.neighbors import KNeighborsRegressor
from sklearn.neural_network import MLPRegressor
from sklearn.pipeline import make_pipeline
from sklearn.preprocessing import OneHotEncoder, StandardScaler
from sklearn.svm import SVR
from sklearn.tree import DecisionTreeRegressor, ExtraTreeRegressor
from sklearn.utils.estimator_checks import parametrize_with_checks

from deepboost import TwoLearnerBoostClassifier as Boost
from deepboost.locations import SAMPLE_DATA

both_orders = pytest.mark.parametrize("order", ["first", "second"])


def blobs(n_classes=3, n_rows=150, spread=3.0):
    return make_blobs(n_rows, centers=n_classes, cluster_std=spread, random_state=1)


@parametrize_with_checks([Boost(), Boost(order="second")])
def test_scikit_learn_conventions(estimator, check):
    check(estimator)


@both_orders
def test_digits_need_both_views(order):
    X = pd.read_csv(SAMPLE_DATA / "digits-two-views.csv.xz")
    y = X.pop("digit")
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=1400, stratify=y, random_state=0)
    both, *alone = (
        1 - Boost((X.columns[:6], X.columns[6:]), learners, order).fit(X_train, y_train).score(X_test, y_test)
        for learners in (None, (None, "drop"), ("drop", None))
    )
    assert both <= 0.04
    assert both < min(alone)


@both_orders
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("seed", range(20))
def test_the_risk_falls_and_stays_finite_on_awkward_data(order, seed):
    rng = np.random.default_rng(seed)
    n_rows = rng.integers(6, 80)
    X = rng.standard_cauchy((n_rows, 3)).round(seed % 3) * 10.0 ** rng.integers(-200, 200, 3)
    X[rng.random(X.shape) < [0, 0.3, seed % 2]] = np.nan
    y = np.arange(n_rows) % rng.integers(2, 6)
    model = Boost(order=order, max_iter=150).fit(X, y, 10 ** rng.uniform(-4, 4, n_rows))
    assert model.n_iter_ > 0
    assert (np.diff([model.trace_.initial_risk, *model.trace_.to_frame().risk]) < 0).all()
    assert_allclose(model.predict_proba(X).sum(axis=1), 1)


@both_orders
def test_the_trace_planes_and_stages_describe_the_same_fit(order):
    X, y = blobs()
    weights = np.arange(len(y)) % 3
    model = Boost(order=order, max_iter=8, learning_rate=0.5, calibrate=False).fit(X, y, weights)
    frame = model.trace_.to_frame()
    assert list(frame) == ["round", "risk", "epsilon", "delta", "train_error"]
    assert list(frame["round"]) == list(range(1, 9))
    planes, stages = list(model.staged_planes(X, y, weights)), list(model.staged_outputs(X))
    for plane, stage, record in zip(planes, stages, model.trace_.rounds, strict=True):
        scores = stage.f @ model.codewords_.T
        assert_allclose(record.risk, weights @ np.exp((scores - scores[np.arange(len(y)), y, None]) / 2).sum(1))
        assert_allclose(record.train_error, np.average(scores.argmax(1) != y, weights=weights))
        assert_allclose(plane.at(plane.step), record.risk)
        assert_allclose(plane.quadratic().gradient, record.gradient)
        assert_allclose(plane.quadratic().hessian, record.hessian)
        whole = plane.minimum() if order == "first" else -np.linalg.solve(record.hessian, record.gradient)
        assert_allclose(record.step, 0.5 * whole)
    shorter = Boost(order=order, max_iter=3, learning_rate=0.5, calibrate=False).fit(X, y, weights)
    for method in ("predict", "predict_proba", "decision_function"):
        assert_allclose(list(getattr(model, f"staged_{method}")(X))[2], getattr(shorter, method)(X))


@both_orders
def test_with_nothing_to_learn_the_probabilities_are_the_class_shares(order):
    X = np.ones((10, 2))
    model = Boost(order=order, calibrate=False).fit(X, list("aaaaabbbcc"))
    assert model.stop_reason_ == "converged"
    assert_allclose(model.predict_proba(X[:1]), [[0.5, 0.3, 0.2]], atol=1e-4)
    empty = Boost(order=order).fit(X, list("abcde") * 2)
    assert empty.n_iter_ == len(empty.trace_.to_frame()) == 0
    assert_allclose(empty.predict_proba(X), 0.2)


@both_orders
def test_separable_rows_stop_the_fit(order):
    X, y = blobs(spread=0.1)
    model = Boost(order=order, max_iter=1000).fit(X, y)
    assert model.stop_reason_ == "separated"
    assert (model.margins(X, y) > 0).all()


def test_margins_are_half_the_lead_over_the_best_rival():
    X, y = blobs(4)
    model = Boost(max_iter=3).fit(X, y)
    expected = [(s[k] - np.delete(s, k).max()) / 2 for s, k in zip(model.decision_function(X), y, strict=True)]
    assert_allclose(model.margins(X, y), expected)
    with pytest.raises(ValueError, match="not seen"):
        model.margins(X, y + 1)


def test_a_learner_sees_only_its_view_and_a_dropped_one_takes_no_step():
    X, y = blobs()
    model = Boost(([1], [0]), (None, "drop"), max_iter=5).fit(X, y)
    twin = Boost(learners=(DecisionTreeRegressor(max_depth=3), "drop"), max_iter=5).fit(X[:, 1:], y)
    assert_allclose(model.embed(X), twin.embed(X[:, 1:]))
    assert (model.trace_.to_frame().delta == 0).all()


@both_orders
@pytest.mark.parametrize("n_classes", [2, 3])
@pytest.mark.filterwarnings("ignore::sklearn.exceptions.ConvergenceWarning")
@pytest.mark.parametrize(
    "learner",
    [
        make_pipeline(StandardScaler(), KNeighborsRegressor()),
        make_pipeline(StandardScaler(), MLPRegressor(hidden_layer_sizes=(8,), solver="lbfgs", max_iter=20)),
        MultiOutputRegressor(SVR()),
        MultiOutputRegressor(KNeighborsRegressor()),
        ExtraTreeRegressor(max_depth=4),
    ],
)
def test_users_learners_learn_repeatably_and_pickle(order, n_classes, learner):
    X, y = blobs(n_classes, spread=1.0)
    first, second = (Boost(None, ("drop", learner), order, 4, random_state=0).fit(X, y) for _ in range(2))
    assert first.score(X, y) > 0.9
    assert_array_equal(pickle.loads(pickle.dumps(first)).embed(X), second.embed(X))


@pytest.mark.parametrize("routing", [False, True])
def test_weights_reach_the_end_of_a_nested_pipeline(routing):
    X, y = blobs()
    with config_context(enable_metadata_routing=routing):
        bare, nested = (
            Boost(None, (None, learner), "second", 4).fit(X, y).embed(X)
            for learner in (Ridge(), make_pipeline(make_pipeline(Ridge())))
        )
    assert_allclose(bare, nested)


@pytest.mark.filterwarnings("error")
def test_a_frame_with_named_views_text_and_missing_cells():
    X = pd.read_csv(SAMPLE_DATA / "penguins.csv").convert_dtypes()
    y = X.pop("species")
    encoded = make_pipeline(make_column_transformer((OneHotEncoder(), ["island"])), Ridge())
    views = (["bill_length_mm", "flipper_length_mm"], ["island", "year"])
    model = Boost(views, (None, encoded), max_iter=10).fit(X, y)
    assert (model.predict(X) == y).mean() > 0.97
    with pytest.raises(ValueError, match="feature names"):
        model.predict(X[X.columns[::-1]])
    assert Boost(max_iter=10).fit(X, y).score(X, y) > 0.97


@both_orders
@pytest.mark.parametrize("seed", range(8))
def test_a_missing_cell_unseen_in_training_counts_as_a_usual_one(order, seed):
    x = np.random.default_rng(seed).random((1000, 1))
    assert Boost(order=order, calibrate=False).fit(x, x[:, 0] > 0.8).predict_proba([[np.nan]])[0, 1] < 0.01


@both_orders
@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("weight", [1e-300, 1e-20, 1e25, 1e300])
def test_equal_weights_of_any_size_are_no_weights(order, weight):
    X, y = blobs()
    plain, weighted = (Boost(order=order, max_iter=10).fit(X, y, weights) for weights in (None, weight))
    assert_allclose(weighted.embed(X), plain.embed(X), atol=1e-4)


@pytest.mark.parametrize(
    ("parameters", "message"),
    [
        ({"views": ([0], [2])}, "2 columns"),
        ({"views": ([0], [0.5])}, "does not fit"),
        ({"views": (["a"], ["z"])}, "'z'"),
        ({"views": ([0], [])}, "at least one column"),
        ({"views": ([0], [False, False])}, "at least one column"),
        ({"views": ([0],)}, "pair"),
        ({"learners": ("drop", "drop")}, "Only one"),
        ({"learners": (None, LogisticRegression())}, "regressor"),
        ({"order": "third"}, "order"),
        ({"learning_rate": 0}, "learning_rate"),
    ],
)
def test_bad_parameters_are_explained(parameters, message):
    X, y = blobs()
    with pytest.raises(ValueError, match=message):
        Boost(**parameters).fit(pd.DataFrame(X, columns=["a", "b"]), y)


def test_memory_has_no_rows_by_classes_squared_and_the_model_no_rows():
    n_rows, n_classes = 1000, 100
    X, y = blobs(n_classes, n_rows)
    model = Boost(order="second", max_iter=2).fit(X, y)
    tracemalloc.start()
    model.fit(X, y)
    peak = tracemalloc.get_traced_memory()[1]
    tracemalloc.stop()
    assert peak < 8 * n_rows * n_classes**2 / 3
    small, large = (len(pickle.dumps(Boost(max_iter=3).fit(*blobs(n_rows=n)))) for n in (300, 3000))
    assert large < 1.1 * small
