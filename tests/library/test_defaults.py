"""lam="auto", and calibrated probabilities."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from scipy.special import expit
from sklearn.base import clone
from sklearn.datasets import load_iris
from sklearn.metrics import log_loss
from sklearn.model_selection import StratifiedKFold, cross_val_predict

from deepboost import (
    ArcGVClassifier,
    DeepBoostClassifier,
    DeepBoostGammaClassifier,
    TwoLearnerBoostClassifier,
    margin_bound,
)
from deepboost.engine.binning import bin_features
from deepboost.engine.forest import unpack_bits
from deepboost.engine.lowlevel.sampling import hash_planes
from tests.engine import naive

UNPENALISED = [DeepBoostGammaClassifier(), ArcGVClassifier(), TwoLearnerBoostClassifier(max_iter=30)]


def noisy(seed, n_rows):
    rng = np.random.default_rng(seed)
    X = rng.normal(size=(n_rows, 5))
    return X, rng.random(n_rows) < expit(X[:, 0] + X[:, 1])


@pytest.mark.parametrize("loss", ["exponential", "logistic"])
@pytest.mark.parametrize("seed", range(3))
def test_the_trace_of_an_automatic_lam_is_true(seed, loss):
    X, y = naive.random_problem(seed, m=150, missing=0.1 * (seed % 2))
    model = DeepBoostClassifier(loss=loss, max_iter=40).fit(X, y)
    trace, frame, path = model.trace_, model.trace_.to_frame(), model.trace_.alpha_path()
    votes, complexities = naive.walk(trace.forest, X) * y, naive.tree_price(trace.coordinates["size"], *X.shape)
    lam = np.inf
    for t, record in enumerate(frame.itertuples()):
        weights, mean = naive.distribution(loss, path[t] @ votes)
        lam = min(lam, 1.6 / 150 ** (1 / 3) / np.sqrt(np.log2(5)) * np.sqrt(np.mean((weights * 150 * mean) ** 2)))
        prices, options = lam * complexities + 1e-4, trace.options(t + 1)
        assert (record.lam, record.price) == pytest.approx((lam, prices[record.coordinate]))
        assert record.error == pytest.approx(weights @ (votes[record.coordinate] < 0))
        assert record.objective == pytest.approx(naive.objective(loss, votes, path[t + 1], prices))
        assert options[options.chosen].descent_gradient.item() == pytest.approx(record.descent_gradient)
        assert abs(record.descent_gradient) == pytest.approx(options.descent_gradient.abs().max())
    assert len(frame) == 40
    assert (np.diff(frame.objective) <= 0).all()
    assert model.lam_ == frame.lam.iloc[-1] < frame.lam[0]
    assert_allclose(model.decision_function(X), model.alphas_ @ votes * y, atol=1e-12)
    term = 4 / 0.5 * np.abs(model.alphas_) @ complexities / np.abs(model.alphas_).sum()
    assert margin_bound(model, X, y, rho=0.5).complexity == pytest.approx(term)


def test_a_number_for_lam_keeps_the_usual_depth():
    X, y = noisy(0, 200)
    model = DeepBoostClassifier(0.01).fit(X, y)
    assert (model.lam_, model.trace_.max_depth, "lam" in model.trace_.to_frame()) == (0.01, 4, False)


def test_noisy_labels_get_a_larger_lam_than_clean_ones():
    X, y = noisy(0, 1000)
    assert DeepBoostClassifier().fit(X, y).lam_ > 3 * DeepBoostClassifier().fit(X, X[:, 0] + X[:, 1] > 0).lam_


@pytest.mark.parametrize("n_rows", [4, 10, 40, 1000])
def test_one_flag_is_learned_however_the_rows_are_drawn(n_rows):
    flag = np.arange(n_rows)[:, None] % 2
    assert DeepBoostClassifier().fit(flag, flag[:, 0]).score(flag, flag[:, 0]) == 1


@pytest.mark.parametrize("n_rows", [30, 200, 5000])
def test_a_sharp_boundary_is_found_though_cuts_are_drawn(n_rows):
    x = (np.arange(n_rows) * 200 // n_rows)[:, None]
    assert DeepBoostClassifier().fit(x, x[:, 0] > 160).score(x, x[:, 0] > 160) == 1


def test_the_rows_hashes_are_balanced_and_unrelated():
    grid = np.indices((20, 20, 20)).reshape(3, -1).T.astype(float)
    bits = unpack_bits(hash_planes(bin_features(grid, None, 255, workers=1)), len(grid))
    assert np.abs(bits.mean(axis=1) - 0.5).max() < 0.03
    assert np.abs(np.corrcoef(np.vstack([bits, grid.T])) - np.eye(35)).max() < 0.06


@pytest.mark.parametrize("model", [DeepBoostClassifier(), *UNPENALISED], ids=lambda model: type(model).__name__)
@pytest.mark.parametrize("seed", range(4))
def test_default_probabilities_beat_a_coin_on_noisy_rows(model, seed):
    X, y = noisy(100, 5000)
    assert log_loss(y, clone(model).fit(*noisy(seed, 300)).predict_proba(X)) < 0.68


@pytest.mark.parametrize("model", UNPENALISED, ids=lambda model: type(model).__name__)
class TestCalibration:
    def test_it_changes_only_the_probabilities(self, model):
        X, y = noisy(0, 300)
        calibrated, plain = clone(model).fit(X, y), clone(model).set_params(calibrate=False).fit(X, y)
        scores = plain.decision_function(X) * (1 if isinstance(model, TwoLearnerBoostClassifier) else 2)
        assert_array_equal(calibrated.decision_function(X), plain.decision_function(X))
        assert_allclose(plain.predict_proba(X)[:, 1], expit(scores))
        assert_allclose(calibrated.predict_proba(X)[:, 1], expit(scores / calibrated.calibration_.temperature))

    def test_a_few_sure_mistakes_do_not_make_every_row_unsure(self, model):
        flowers, species = load_iris(return_X_y=True)
        folds = StratifiedKFold(3, shuffle=True, random_state=0)
        chances = cross_val_predict(model, flowers, species, cv=folds, method="predict_proba")
        assert log_loss(species, chances) < 0.4
        assert np.median(chances.max(axis=1)) > 0.85

    def test_copies_of_a_row_are_held_out_together(self, model):
        (X, y), (X_test, y_test) = noisy(0, 300), noisy(100, 5000)
        assert log_loss(y_test, clone(model).fit(X.repeat(3, 0), y.repeat(3)).predict_proba(X_test)) < 0.68

    @pytest.mark.parametrize("chance", [0.8, 1.0])
    def test_rows_that_recur_are_not(self, model, chance):
        flag = np.arange(400)[:, None] % 2
        labels = flag[:, 0] ^ (np.arange(400) >= 400 * chance)
        assert clone(model).fit(flag, labels).predict_proba([[1]])[0, 1] == pytest.approx(chance, abs=0.02)
