import threading

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal
from sklearn.datasets import make_classification

from deepboost import TwoLearnerBoostClassifier
from deepboost.engine.lowlevel import team
from deepboost.two_learner.lowlevel import parts


@pytest.mark.parametrize("order", ["first", "second"])
def test_a_fit_in_parts_is_the_same_on_any_number_of_threads(order, monkeypatch):
    X, y = make_classification(4603, 11, n_informative=6, n_classes=5, random_state=0)
    X[::7, 3] = np.nan

    def fit(cores):
        monkeypatch.setattr(team, "_cores", lambda: cores)
        return TwoLearnerBoostClassifier(order=order, max_iter=8, calibrate=False).fit(X, y).embed(X)

    whole = fit(1)
    monkeypatch.setattr(parts, "_STEPS_A_PART", 1)
    alone = fit(1)
    assert_allclose(alone, whole, atol=1e-10)
    for cores in (2, 3, 8):
        assert_array_equal(fit(cores), alone)


def test_a_helpers_error_reaches_the_caller(monkeypatch):
    monkeypatch.setattr(team, "_cores", lambda: 2)
    caller, has_begun = threading.get_ident(), threading.Event()

    def task(start, stop):
        if threading.get_ident() != caller:
            has_begun.set()
            raise MemoryError
        has_begun.wait(10)

    with pytest.raises(MemoryError):
        parts.in_parts(task, 2, 10**9)


def test_the_caller_does_it_all_when_no_helper_comes(monkeypatch):
    """As after a fork, which leaves the helpers behind."""
    monkeypatch.setattr(team, "_cores", lambda: 4)
    released = threading.Event()
    for _ in range(parts._MOST_PARTS):
        parts._HELPERS.submit(released.wait, 10)
    found = parts.in_parts(lambda *span: (*span, threading.get_ident()), 10, 10**9, least=2)
    released.set()
    assert found == [(*span, threading.get_ident()) for span in [(0, 2), (2, 5), (5, 7), (7, 10)]]
