"""One plain sentence for each round of a trace."""

import numpy as np

from deepboost.analysis.decisions import Decisions
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.words import number
from deepboost.views.figures.families import family_name

_ENDINGS = {
    "converged": " After it, nothing can lower F, so the run has converged.",
    "perfect_fit": " It makes no mistake, so the run stops here.",
}


def _apart(first: float, second: float) -> tuple[str, str]:
    """Two numbers with enough digits to differ."""
    digits = next((n for n in range(3, 12) if number(first, n) != number(second, n)), 3)
    return number(first, digits), number(second, digits)


def sentences(run: TreeRun, d: Decisions) -> list[str]:
    if not run.n_rounds:
        return [_why_empty(run, d)]
    steps, pulls = run.trace.steps, d.pull
    told = ["No tree yet: f = 0. The panels look ahead to round 1. Press play, or space."]
    columns = (steps[name].tolist() for name in ("coordinate", "n_known", "alpha", "error"))
    depths = run.trace.coordinates["depth"].tolist()
    for t, (k, n_known, after, error) in enumerate(zip(*columns, strict=True), 1):
        before, tree = float(d.alpha[t]), f"tree {k} ({family_name(run.trace.families, depths[k])})"
        if run.gamma is not None:
            why = _gamma_reason(abs(0.5 - error), run.gamma, depths[k])
        elif run.trace.rule == "arc_gv":
            why = f"it errs on {error:.1%} of the weight, the furthest from chance of all on offer"
        else:
            why = _price_reason(float(pulls[t] * np.sign(before or after)), float(d.price[t]), error, after == 0)
        told.append(f"Round {t} {_action(tree, k == n_known, before, after)}: {why}.")
    told[-1] += _ENDINGS.get(run.trace.stop_reason, "")
    return told


def _action(tree: str, is_new: bool, before: float, after: float) -> str:
    if before == 0:
        return f"{'adds' if is_new else 'brings back'} {tree} with α = {number(after)}"
    if after == 0:
        return f"drops {tree}"
    verb = "reverses" if before * after < 0 else "grows" if abs(after) > abs(before) else "shrinks"
    return "{} {} from α = {} to {}".format(verb, tree, *_apart(before, after))


def _price_reason(pull: float, price: float, error: float, dropped: bool) -> str:
    """`pull` is how fast the loss falls as |α| grows."""
    if price == 0:
        return f"it errs on {error:.1%} of the weight, the furthest from chance of all on offer, and trees are free"
    pulled, priced = _apart(pull, price)
    if pull > price:
        return f"its pull on the loss, {pulled}, beats its price, {priced}, by more than any other tree's"
    reason = f"its pull on the loss, {pulled}, is less than its price, {priced}"
    return reason + ", and would still be less at α = 0" * dropped


def _gamma_reason(edge: float, gamma: float, depth: int) -> str:
    found, demanded = _apart(edge, gamma)
    if edge <= gamma:
        return f"no family has an edge above γ = {demanded}, and this tree's, {found}, is the best of all"
    return f"its edge, {found}, is above γ = {demanded}" + (
        ", and no simpler family's is" if depth > 1 else ", so no deeper tree is needed"
    )


def _why_empty(run: TreeRun, d: Decisions) -> str:
    pull, price = abs(float(d.pull[0])), float(d.price[0])
    if pull < 1e-8:
        return "The model is empty: no tree does better than chance on these rows, so every probability is ½."
    return (
        "The model is empty: no tree is worth its price. The nearest to it pulls with {} and costs {}, "
        "so every probability is ½. Lower λ or β."
    ).format(*_apart(pull, price))
