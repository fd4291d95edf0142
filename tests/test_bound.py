"""Theorem 1 against the formula, typed out again."""

import math

import numpy as np
import pytest

from deepboost import DeepBoostClassifier, DeepBoostGammaClassifier, margin_bound
from deepboost.data.generators import generate

X, y = generate("moons", 400, 0.3)


def by_hand(model, rho, delta, m):
    sizes, shares = model.trace_.coordinates["size"], np.abs(model.alphas_) / np.abs(model.alphas_).sum()
    if model.families == "trees":
        p, prices = 2**model.trace_.max_depth, [math.sqrt((4 * n + 2) * 2 * math.log(m + 1) / m) for n in sizes]
    else:
        p, prices = 2, [math.sqrt(2 * math.log(4 * m * m if n == 7 else 4 * m) / m) for n in sizes]
    n = math.ceil(4 / rho**2 * math.log(rho**2 * m / math.log(p)))
    confidence = 2 / rho * math.sqrt(math.log(p) / m) + math.sqrt(n * math.log(p) / m + math.log(2 / delta) / (2 * m))
    margins = (2 * y - 1) * model.decision_function(X) / np.abs(model.alphas_).sum()
    return np.mean(margins <= rho), 4 / rho * shares @ prices, confidence


@pytest.mark.parametrize("rho", [0.1, 0.37])
@pytest.mark.parametrize(
    "model",
    [DeepBoostClassifier(lam=0.1), DeepBoostClassifier(families="stumps"), DeepBoostGammaClassifier(max_depth=3)],
)
def test_terms_match_the_formula(model, rho):
    bound = margin_bound(model.fit(X, y), X, y, rho, 0.01)
    assert (bound.margin_error, bound.complexity, bound.confidence) == pytest.approx(by_hand(model, rho, 0.01, 400))
    assert 1 < bound.margin_error + bound.complexity + bound.confidence == bound.total <= bound.classical_total + 1e-12
    assert sum(bound.complexity_by_depth.values()) == pytest.approx(bound.complexity)
    assert (
        sum(by_hand(model, rho, 0.01, bound.rows_for_one)) < 1 <= sum(by_hand(model, rho, 0.01, bound.rows_for_one - 1))
    )


def test_no_number_of_rows_helps_when_no_margin_is_above_rho():
    assert margin_bound(DeepBoostClassifier(0.01, max_depth=4).fit(X, y), X, y, rho=1).rows_for_one is None


@pytest.mark.parametrize(
    ("lam", "arguments", "cause"),
    [(0.1, {"rho": 0.05}, "ρ²m > ln p"), (0.1, {"rho": 0}, "rho"), (0.1, {"delta": 1}, "delta"), (100, {}, "empty")],
)
def test_outside_its_conditions_the_theorem_says_why(lam, arguments, cause):
    with pytest.raises(ValueError, match=cause):
        margin_bound(DeepBoostClassifier(lam=lam).fit(X, y), X, y, **arguments)
