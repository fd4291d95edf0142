"""Why a run has no tree."""

from deepboost.analysis.decisions import Decisions
from deepboost.player.words import number


def why_empty(d: Decisions) -> str:
    """`d` is about the tree that came nearest to its price."""
    pull, price = abs(float(d.pull[0])), float(d.price[0])
    if pull < 1e-8:
        return "The model is empty: no tree does better than chance on these rows, so every probability is ½."
    digits = next((n for n in range(3, 12) if number(pull, n) != number(price, n)), 3)
    return (
        f"The model is empty: no tree is worth its price. The nearest to it pulls with {number(pull, digits)} and "
        f"costs {number(price, digits)}, so every probability is ½. Lower λ or β."
    )
