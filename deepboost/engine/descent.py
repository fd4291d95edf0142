"""The direction: eq. 11 of the paper, and which coordinate a round takes."""

from deepboost.arrays import Array, Floats
from deepboost.engine.compiler import inner, kernel

ROUNDING = 1e-13  # slopes this close, on the scale of 2ε − 1, are equal


@kernel
def one_sided_slopes(loss_slope: float, alpha: float, price: float) -> tuple[float, float]:
    """F′₋ and F′₊ along a coordinate. `loss_slope` is g = (2ε − 1) S/m, and `price` is Λ."""
    left = loss_slope + price if alpha > 0 else loss_slope - price
    right = loss_slope - price if alpha < 0 else loss_slope + price
    return left, right


@kernel
def descent_gradient(loss_slope: float, alpha: float, price: float) -> float:
    """δF, eq. 11: the point between F′₋ and F′₊ that is nearest to 0."""
    left, right = one_sided_slopes(loss_slope, alpha, price)
    if right < 0:
        return right
    if left > 0:
        return left
    return 0.0


@kernel
def descent_gradients(loss_slopes: Floats, alphas: Floats, prices: Floats, out: Floats) -> None:
    for j in range(len(out)):
        out[j] = descent_gradient(loss_slopes[j], alphas[j], prices[j])


@inner
def steepest(options: Array, family: int) -> int:
    """The option of largest |δF| in one family, or in all if `family` is 0; −1 if none descends.

    Ties go to the cheaper hypothesis, then to the earlier one.
    """
    top = 0.0
    for option in options:
        if family == 0 or family == option["family"]:
            top = max(top, option["steepness"])
    best = -1
    for j in range(len(options)):
        option = options[j]
        tied = (family == 0 or family == option["family"]) and option["steepness"] > max(top - ROUNDING, ROUNDING)
        if tied and (best < 0 or option["complexity"] < options[best]["complexity"]):
            best = j
    return best


@inner
def climb(options: Array, gamma: float, n_families: int) -> int:
    """DeepBoost-γ: the best of the first family whose edge is above γ, or else the best of all."""
    for rung in range(1, n_families + 2):
        family = rung % (n_families + 1)
        best = steepest(options, family)
        if family == 0 or (best >= 0 and abs(0.5 - options[best]["error"]) > gamma + ROUNDING):
            return best
    return -1
