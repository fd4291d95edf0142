"""The work done on every row, every round: weights D(i), the loss, and each hypothesis's error.

A row's *odds* are e^(1 − y f(x) − shift). A step only multiplies them, which spares an exponential a row.
Both losses' Φ′ follow from them, and the shift keeps them in range however small S becomes.
Sums are taken block by block, so that they do not depend on how many threads share the blocks.
"""

import math
from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Floats
from deepboost.engine.compiler import inner, kernel
from deepboost.engine.simd import (
    BITS,
    LANES,
    SIGNS,
    WORD,
    byte,
    floats,
    lane,
    lane_sum,
    lanes_above,
    load,
    multiply_add,
    store,
    truncate,
)
from deepboost.engine.step import LONGEST_STEP, POSITIVE, ZERO, step_case

SEARCH_UNITS = 2.0**30  # the tree search sees integer weights that add up to this
WEIGHT, LOSS, WRONG, SIGNED = range(4)  # the columns of Rows.sums
_PRODUCT_ROWS = 512


class Rows(NamedTuple):
    """Per-row arrays, padded to whole words with rows of sample weight 0."""

    labels: Bits  # set where y = +1
    sample_weights: Floats  # at most 1
    uniform: bool  # every real row has sample weight 1
    margins: Floats  # y f(x)
    odds: Floats
    weights: Floats  # proportional to D(i)
    search_weights: Array  # int32, proportional to y D(i)
    block: int  # rows in a block
    sums: Floats  # (blocks, 8)


@inner
def reset_odds(rows: Rows, n_rows: int, logistic: bool, start: int, stop: int) -> float:
    """Work the odds of some rows out afresh from their margins, and return the shift."""
    shift = -np.inf
    for i in range(n_rows):
        shift = max(shift, 1 - rows.margins[i])
    if logistic:
        shift = min(shift, 0.0)
    for i in range(start, stop):
        rows.odds[i] = math.exp(min(max(1 - rows.margins[i] - shift, -500.0), 300.0))
    return shift


@inner
def logistic_loss(
    odds: Floats,
    sample_weights: Floats,
    uniform: bool,
    mistakes: Bits,
    right: float,
    wrong: float,
    start: int,
    stop: int,
) -> float:
    """Σ ln(1 + odds · k) by sample weight, where k is `wrong` on the mistakes and `right` elsewhere."""
    total = 0.0
    for first in range(start, stop, _PRODUCT_ROWS):
        last = min(first + _PRODUCT_ROWS, stop)
        part = np.nan
        if uniform:
            # One logarithm for many rows: keep p = Π(1 + z) − 1, which stays precise when each z is tiny.
            p = floats(0.0)
            for i in range(first, last, LANES):
                bits = load(BITS, byte(mistakes, i >> 3) * LANES)
                factor = multiply_add(bits, floats(wrong), (floats(1.0) - bits) * floats(right))
                z = load(odds, i) * load(sample_weights, i) * factor
                p = p * (z + floats(1.0)) + z
            part = 0.0
            for k in range(LANES):
                part += math.log1p(lane(p, k))
        if not part < np.inf:
            part = 0.0
            for i in range(first, last):
                factor = wrong if byte(mistakes, i >> 3) >> (i & 7) & 1 else right
                part += sample_weights[i] * math.log1p(odds[i] * factor)
        total += part
    return total


@inner
def take_step(rows: Rows, mistakes: Bits, step: float, logistic: bool, scale: float, block: int) -> None:
    """Move one block's margins, odds and weights by `step` along a hypothesis. `scale` is e^shift."""
    start, stop = block * rows.block, min((block + 1) * rows.block, len(rows.odds))
    grow, shrink, one = floats(math.exp(step)), floats(math.exp(-step)), floats(1.0)
    weight = wrong = floats(0.0)
    for i in range(start, stop, LANES):
        missed = load(BITS, byte(mistakes, i >> 3) * LANES)
        margins = multiply_add(one - missed - missed, floats(step), load(rows.margins, i))
        odds = load(rows.odds, i) * multiply_add(missed, grow, (one - missed) * shrink)
        sample_weights = load(rows.sample_weights, i)
        weights = sample_weights * (odds / (one + odds * floats(scale)) if logistic else odds)
        store(rows.margins, i, margins)
        store(rows.odds, i, odds)
        store(rows.weights, i, weights)
        weight = weight + weights
        labels = byte(rows.labels, i >> 3)
        predicted = lanes_above(margins * load(SIGNS, labels * LANES), floats(0.0))
        wrong = multiply_add(load(BITS, (predicted ^ labels) * LANES), sample_weights, wrong)
    sums = rows.sums[block]
    sums[WEIGHT], sums[WRONG] = lane_sum(weight), lane_sum(wrong)
    if logistic:
        sums[LOSS] = logistic_loss(rows.odds, rows.sample_weights, rows.uniform, mistakes, scale, scale, start, stop)
    else:
        sums[LOSS] = sums[WEIGHT] * scale


@inner
def round_weights(rows: Rows, total: float, block: int) -> None:
    """Round y D(i) to integers: their sums are exact in any order, and scan eight at a time."""
    units, signed = floats(SEARCH_UNITS / total), truncate(floats(0.0))
    for i in range(block * rows.block, min((block + 1) * rows.block, len(rows.odds)), LANES):
        signs = load(SIGNS, byte(rows.labels, i >> 3) * LANES)
        rounded = truncate((load(rows.weights, i) * units + floats(0.5)) * signs)
        store(rows.search_weights, i, rounded)
        signed = signed + rounded
    rows.sums[block, SIGNED] = lane_sum(signed)


@kernel
def weigh_mistakes(weights: Floats, mistakes: Bits, start: int, stop: int, out: Floats) -> None:
    """out[j] = the weight of those rows in start:stop that hypothesis j gets wrong; four at a time."""
    stride, last = mistakes.shape[1] * (WORD // LANES), len(out) - 1
    for j in range(0, len(out), 4):
        j1, j2, j3 = min(j + 1, last), min(j + 2, last), min(j + 3, last)
        sum0 = sum1 = sum2 = sum3 = floats(0.0)
        for eighth in range(start >> 3, stop >> 3):
            these = load(weights, eighth * LANES)
            sum0 = multiply_add(load(BITS, byte(mistakes, j * stride + eighth) * LANES), these, sum0)
            sum1 = multiply_add(load(BITS, byte(mistakes, j1 * stride + eighth) * LANES), these, sum1)
            sum2 = multiply_add(load(BITS, byte(mistakes, j2 * stride + eighth) * LANES), these, sum2)
            sum3 = multiply_add(load(BITS, byte(mistakes, j3 * stride + eighth) * LANES), these, sum3)
        out[j], out[j1], out[j2], out[j3] = lane_sum(sum0), lane_sum(sum1), lane_sum(sum2), lane_sum(sum3)


@kernel
def logistic_losses_along(
    odds: Floats, sample_weights: Floats, uniform: bool, mistakes: Bits, steps: Floats, out: Floats
) -> None:
    """The summed logistic loss, in nats, after each of `steps` along one hypothesis."""
    for k in range(len(steps)):
        wrong = math.exp(steps[k])
        out[k] = logistic_loss(odds, sample_weights, uniform, mistakes, 1 / wrong, wrong, 0, len(odds))


@kernel
def logistic_line_search(
    odds: Floats,
    sample_weights: Floats,
    mistakes: Bits,
    scale: float,
    total: float,
    alpha: float,
    toll: float,
) -> tuple[int, float]:
    """The case, and the η that minimises F itself: Newton's method, kept inside a bracket."""
    case, step, low, high = ZERO, -alpha, -LONGEST_STEP, LONGEST_STEP
    for attempt in range(100):
        bounded = min(max(step, -300.0), 300.0)
        grow, shrink, one = floats(math.exp(bounded)), floats(math.exp(-bounded)), floats(1.0)
        pulls = bends = floats(0.0)
        for i in range(0, len(odds), LANES):
            missed = load(BITS, byte(mistakes, i >> 3) * LANES)
            moved = load(odds, i) * multiply_add(missed, grow, (one - missed) * shrink)
            damping = one / (one + moved * floats(scale))
            weights = load(sample_weights, i) * moved * damping
            pulls = multiply_add(one - missed - missed, weights, pulls)
            bends = bends + weights * damping
        pull, bend = lane_sum(pulls) / total, lane_sum(bends) / total
        if attempt == 0:  # the pull at the kink, η = −α, settles the case
            case = step_case(pull, toll)
            if case == ZERO:
                break
            step = 0.0
            continue
        excess = pull - toll if case == POSITIVE else pull + toll
        if excess > 0:
            low = step
        else:
            high = step
        newton = step + excess / bend
        if abs(newton - step) < 1e-9:
            return case, newton
        step = newton if low < newton < high else (low + high) / 2
        if high - low < 1e-12:
            break
    return case, step
