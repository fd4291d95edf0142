"""The step: eqs. 14, 16 and 17 of the paper. Throughout, `toll` is c = Λm/S, the price per unit of weight."""

import math

from deepboost.engine.lowlevel.compiler import kernel

CASES = ("zero", "positive", "negative")
ZERO, POSITIVE, NEGATIVE = range(3)

# AdaBoost's step at ε = 1e-16. It keeps the step finite at ε = 0; J is convex, so a shortened step still descends.
LONGEST_STEP = 0.5 * math.log(1e16)


@kernel
def pull_at_zero(error: float, alpha: float) -> float:
    """z = (1 − ε) e^α − ε e^−α: how hard the loss would pull on the coordinate if its α were 0."""
    growth = math.exp(min(max(alpha, -700.0), 700.0))
    return (1 - error) * growth - error / growth


@kernel
def step_case(pull: float, toll: float) -> int:
    if pull > toll:
        return POSITIVE
    if pull < -toll:
        return NEGATIVE
    return ZERO


@kernel
def log_root(error: float, toll: float) -> float:
    """ln of the positive root of P(x) = εx² + cx − (1 − ε), in a form that does not cancel as ε → 0."""
    denominator = toll + math.sqrt(toll * toll + 4 * error * (1 - error))
    if denominator == 0:
        return LONGEST_STEP if error < 0.5 else -LONGEST_STEP
    return min(max(math.log(2 * (1 - error) / denominator), -LONGEST_STEP), LONGEST_STEP)


@kernel
def closed_form_step(error: float, alpha: float, toll: float) -> tuple[int, float]:
    """The case, and the η that minimises J(η) ∝ (1 − ε) e^−η + ε e^η + c |α + η|."""
    case = step_case(pull_at_zero(error, alpha), toll)
    if case == POSITIVE:
        return case, log_root(error, toll)
    if case == NEGATIVE:
        # The root of εx² − cx − (1 − ε) is one over P's root for −h, whose error is 1 − ε.
        return case, -log_root(1 - error, toll)
    return case, -alpha


@kernel
def arc_gv_step(error: float, alpha: float, least_margin: float) -> tuple[int, float]:
    """Breiman's step, atanh(1 − 2ε) − atanh(max(ρ, 0)) kept within [0, 1], and the side of 0 on which it leaves α.

    A hypothesis with ε > ½ stands for its negation, so it moves the other way.
    """
    length = min(max(abs(log_root(error, 0.0)) - math.atanh(min(max(least_margin, 0.0), 1.0)), 0.0), 1.0)
    step = length if error < 0.5 else -length
    return step_case(alpha + step, 0.0), step
