"""The round loop: fit g and h, then step along both."""

from collections.abc import Sequence
from typing import Literal

import numpy as np

from deepboost.arrays import Floats
from deepboost.two_learner.lowlevel.products import advance
from deepboost.two_learner.regressor import Fitter, Predictor
from deepboost.two_learner.risk import Risk
from deepboost.two_learner.steps import line_search, newton_step
from deepboost.two_learner.trace import Round, TwoLearnerTrace

Order = Literal["first", "second"]
StopReason = Literal["max_iter", "converged", "separated"]
_SEPARATED = 1e-12  # with this share of the excess left, R has almost no digits left to change


def fitting_problem(risk: Risk, order: Order, mass: float) -> tuple[Floats, Floats | None]:
    """The targets for g and h, and row weights that sum to `mass` (None: the sample weights).

    The step absorbs the targets' scale, so it is set to 1 for learners that care, such as neural networks.
    """
    targets, weights = risk.w, risk.weights
    if order == "second":
        w_hat = risk.w_hat
        targets /= np.maximum(w_hat, np.finfo(float).tiny)[:, None]
        weights = weights * w_hat
    shares = weights / weights.sum()
    targets *= 1 / np.sqrt((shares @ targets**2).sum())
    return targets, shares * mass if order == "second" else None


def boost(
    risk: Risk,
    fitters: Sequence[Fitter],
    *,
    mass: float,
    order: Order,
    max_iter: int,
    learning_rate: float,
) -> tuple[list[tuple[Predictor, Predictor]], TwoLearnerTrace, StopReason]:
    """Descend from `risk`, and return each round's g and h, the trace and why it ended."""
    choose_step = line_search if order == "first" else newton_step
    initial = value = risk.value
    floor = risk.floor
    pairs: list[tuple[Predictor, Predictor]] = []
    rounds: list[Round] = []
    reason: StopReason = "max_iter"
    for _ in range(max_iter):
        problem = fitting_problem(risk, order, mass)
        (learner_g, g), (learner_h, h) = (fit(*problem) for fit in fitters)
        excess = risk.excess_along(g, h)
        step = learning_rate * choose_step(excess)
        risk = Risk(advance(risk.f, g, h, step), risk.labels, risk.codewords, risk.weights)
        previous, value = value, risk.value
        if not value < previous:
            reason = "converged"
            break
        pairs.append((learner_g, learner_h))
        rounds.append(Round(excess.origin.gradient, excess.origin.hessian, step, value, risk.error))
        if value - floor < _SEPARATED * (initial - floor):
            reason = "separated"
            break
    return pairs, TwoLearnerTrace(initial, tuple(rounds)), reason
