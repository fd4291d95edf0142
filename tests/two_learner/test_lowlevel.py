"""The vector code against NumPy, on shapes that fill no whole vector, quad or block."""

import numpy as np
import pytest
from numpy.testing import assert_allclose, assert_array_equal

from deepboost.two_learner.codewords import leads, mix_of_differences, simplex_codewords
from deepboost.two_learner.lowlevel.products import covariances, product
from deepboost.two_learner.risk import Risk
from deepboost.two_learner.steps import Excess

shapes = pytest.mark.parametrize("shape", [(1, 1, 1), (7, 3, 2), (8, 4, 4), (281, 5, 9), (1203, 18, 3)])


@shapes
@pytest.mark.parametrize("order", ["C", "F"])
def test_the_products_are_numpys(shape, order):
    (n_rows, n_columns, n_outputs), rng = shape, np.random.default_rng(0)
    X, Y = (np.array(rng.normal(3, size=(n_rows, width)), order=order) for width in (n_columns, n_outputs))
    matrix, shares = rng.normal(size=(n_columns, n_outputs)), rng.dirichlet(np.ones(n_rows))
    assert_allclose(product(X, matrix), X @ matrix, atol=1e-12)
    both = np.hstack([X, Y])
    expected = np.tril(np.cov(both.T, aweights=shares, bias=True))
    for first in (0, n_columns):
        found = covariances(X, Y, shares @ both, np.sqrt(shares), first)
        assert_allclose(np.tril(found, first), expected[first:], atol=1e-12)


@shapes
def test_leads_and_mixes_run_over_the_rivals_in_order(shape):
    (n_rows, n_rivals, _), rng = shape, np.random.default_rng(0)
    codewords, labels = simplex_codewords(n_rivals + 1), rng.integers(n_rivals + 1, size=n_rows)
    differences = np.array([codewords[label] - np.delete(codewords, label, axis=0) for label in labels])
    v = rng.normal(size=(n_rows, n_rivals))
    assert_allclose(leads(v, labels, codewords), np.einsum("id,ikd->ik", v, differences), atol=1e-12)
    assert_allclose(mix_of_differences(v, labels, codewords), np.einsum("ik,ikd->id", v, differences), atol=1e-12)


def test_a_tie_goes_to_the_earlier_class_as_in_predict():
    rng = np.random.default_rng(0)
    scores, labels, weights = rng.integers(2, size=(203, 4)), rng.integers(4, size=203), rng.random(203)
    risk = Risk(scores.astype(float), labels, np.eye(4), weights)
    assert_allclose(risk.error, np.average(scores.argmax(axis=1) != labels, weights=weights))


def test_the_exponential_is_right_to_the_last_digits_and_never_overflows():
    one = np.ones((1, 1))
    excess = Excess(0 * one, one, 0 * one, one[0])
    exponents = np.concatenate([np.linspace(-500, 500, 2001), np.random.default_rng(0).normal(size=500)])
    assert_allclose([excess.at(np.array([x, 0])).value for x in exponents], np.exp(exponents), rtol=1e-15)
    assert_array_equal(excess.at(np.array([1e300, 0])).value, excess.at(np.array([500, 0])).value)
    assert np.isnan(excess.at(np.array([np.nan, 0])).value)


def test_shapes_that_do_not_match_are_refused_before_a_kernel_reads_past_them():
    risk = Risk(np.zeros((9, 2)), np.arange(9) % 3, simplex_codewords(3), np.ones(9))
    for shape in [(8, 2), (9, 1)]:
        with pytest.raises(ValueError, match="Got"):
            risk.excess_along(np.zeros(shape), np.zeros((9, 2)))
