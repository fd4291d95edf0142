"""Passes over each row's *rivals*: the M − 1 classes other than its own, in order.

Rival k is class k if that comes before the row's label, and otherwise class k + 1.
"""

from deepboost.arrays import Floats, Ints
from deepboost.engine.lowlevel.simd import LANES, floats, lane_sum
from deepboost.two_learner.lowlevel.vectors import clipped_exp, kernel, plus_product, read, where_above, write

_LARGEST_EXPONENT = 500.0  # so that a trial step far too long is merely rejected


@kernel
def scores_to_leads(scores: Floats, labels: Ints) -> None:
    """Overwrite the first M − 1 of a row's scores with its own class's lead over each rival."""
    for i in range(0, len(labels), LANES):
        label, own = read(labels, i), read(scores[0], i)
        for k in range(len(scores) - 1):
            own = where_above(label, floats(k), read(scores[k + 1], i), own)
        for k in range(len(scores) - 1):
            write(scores[k], i, own - where_above(label, floats(k), read(scores[k], i), read(scores[k + 1], i)))


@kernel
def spread_over_classes(amounts: Floats, labels: Ints, out: Floats) -> None:
    """Take its amount from each rival, and give them all to the row's own class."""
    for i in range(0, len(labels), LANES):
        label, total, previous = read(labels, i), floats(0.0), floats(0.0)
        for k in range(len(amounts)):
            total = total + read(amounts[k], i)
        for k in range(len(out)):
            taken = 0.0 - read(amounts[min(k, len(amounts) - 1)], i)
            write(out[k], i, where_above(label, floats(k), taken, where_above(floats(k), label, previous, total)))
            previous = taken


@kernel
def weight_of_mistakes(log_terms: Floats, labels: Ints, weights: Floats) -> float:
    """A rival with a positive log term beats the row's own class. At 0, the earlier class wins, as in `argmax`."""
    total = zero = floats(0.0)
    for i in range(0, len(labels), LANES):
        label, weight, lost = read(labels, i), read(weights, i), zero
        for k in range(len(log_terms)):
            log_term = read(log_terms[k], i)
            if_tied = where_above(label, floats(k), weight, lost)
            lost = where_above(log_term, zero, weight, where_above(zero, log_term, lost, if_tied))
        total = total + lost
    return float(lane_sum(total))


@kernel
def excess_and_derivatives(
    log_terms: Floats,
    slopes_g: Floats,
    slopes_h: Floats,
    weights: Floats,
    epsilon: float,
    delta: float,
    start: int,
    stop: int,
) -> tuple[float, float, float, float, float, float]:
    """Σ weight · exp(log_term + ε slope_g + δ slope_h), then its derivatives by ε, δ, εε, εδ and δδ, on some rows."""
    value = g = h = gg = gh = hh = floats(0.0)
    for k in range(len(log_terms)):
        for i in range(start, stop, LANES):
            slope_g, slope_h = read(slopes_g[k], i), read(slopes_h[k], i)
            exponent = read(log_terms[k], i) + (epsilon * slope_g + delta * slope_h)
            term = read(weights[:stop], i) * clipped_exp(exponent, _LARGEST_EXPONENT)
            along_g, along_h = term * slope_g, term * slope_h
            value, g, h = value + term, g + along_g, h + along_h
            gg, gh = plus_product(gg, along_g, slope_g), plus_product(gh, along_g, slope_h)
            hh = plus_product(hh, along_h, slope_h)
    return lane_sum(value), lane_sum(g), lane_sum(h), lane_sum(gg), lane_sum(gh), lane_sum(hh)
