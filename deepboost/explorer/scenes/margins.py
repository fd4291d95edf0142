"""The Margins page: the margins themselves, Theorem 1, and why it holds."""

import numpy as np

from deepboost.explorer.figures import proof, theorem
from deepboost.explorer.figures.ensemble import error_axis, forest_asset
from deepboost.explorer.figures.margins import (
    distribution_panel,
    histogram_panel,
    history_panel,
    margin_errors,
    picked_panel,
)
from deepboost.explorer.memory import remembered
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Each, Packed, Scene, text
from deepboost.explorer.runs import Run, run_on
from deepboost.explorer.sources import dataset_of
from deepboost.explorer.viewer import Viewer


def margins_view(viewer: Viewer) -> View:
    settings, data = viewer.settings, dataset_of(viewer)
    run = run_on(data, settings)
    knobs = ("margins_view", "gamma" if settings.algorithm == "gamma" else "lam", "rho")
    if settings.margins_view == "bound":
        return View(_bound_scene(run, settings.rho, settings.delta), (*knobs, "delta"))
    if settings.margins_view == "proof":
        return View(_proof_scene(run, settings.rho, round(settings.draws)), (*knobs, "draws"))
    adaboost = run_on(data, settings.changed(lam=0.0, beta=0.0, loss="exponential"))
    picked = sorted((settings.margin_from, settings.margin_to))
    return View(_margins_scene(run, adaboost, settings.rho, *picked), (*knobs, "margin_from", "margin_to"))


@remembered
def _margins_scene(run: Run, adaboost: Run, rho: float, low: float, high: float) -> Packed:
    axis = error_axis(run.train_errors, run.test_errors, adaboost.train_errors, adaboost.test_errors)
    panels = [
        distribution_panel(run, "margins", "this run", rho),
        distribution_panel(adaboost, "adaboost_margins", "AdaBoost", rho),
        picked_panel(run, low, high),
        history_panel(run, "history", "this run", axis),
        history_panel(adaboost, "adaboost_history", "AdaBoost", axis),
        histogram_panel(run, low, high),
    ]
    sentence = text(
        "{ours:%} of this run's training rows have a margin of at most ρ, with {nodes:d} nodes in use. "
        "For AdaBoost it is {theirs:%}, with {their_nodes:d} nodes.",
        ours=Each(margin_errors(run, rho)),
        theirs=Each(margin_errors(adaboost, rho)),
        nodes=Each(run.n_nodes),
        their_nodes=Each(adaboost.n_nodes),
    )
    pairs = ("margins", "adaboost_margins", "history", "adaboost_history", "histogram", "rows")
    last_frame = max(run.n_rounds, adaboost.n_rounds)
    return Scene(panels, last_frame, sentence, assets={"forest": forest_asset(run)}, narrow_order=pairs).pack()


@remembered
def _bound_scene(run: Run, rho: float, delta: float) -> Packed:
    terms = theorem.Terms(run, rho, delta)
    try:
        terms.mixture.check_rho(rho, terms.m)
    except ValueError as outside:
        return Scene([theorem.over_rho(terms, [""])], run.n_rounds, str(outside), columns=2).pack()
    panels = [
        theorem.over_rho(terms, [theorem.statement(terms)]),
        theorem.over_rounds(terms),
        theorem.by_family(terms),
        theorem.over_rows(terms),
    ]
    return Scene(panels, run.n_rounds, Each(theorem.verdicts(terms)), columns=2, least_width=380).pack()


@remembered
def _proof_scene(run: Run, rho: float, n: int) -> Packed:
    panels = [proof.noise_panel(run), proof.trade_off_panel(run, n, rho)]
    if not run.norms[-1]:
        return Scene(panels, sentence="The ensemble is empty, so there are no trees to draw. Lower λ or β.").pack()
    draw = proof.Draw(run, n)
    panels += [
        proof.vote_panel(run, draw.f, "f", "f: the whole ensemble", f"{run.n_trees[-1]} trees, after the last round."),
        proof.vote_panel(run, draw.g, "g", f"g: the mean of {n} drawn", f"{np.count_nonzero(draw.g)} different trees."),
        proof.straying_panel(draw, rho),
    ]
    sentence = (
        "The proof stands a simple vote g in for f: n trees drawn at random, each as likely as its weight α. "
        "A dear family then costs only as much as it is drawn."
    )
    return Scene(panels, sentence=sentence, assets={"forest": forest_asset(run)}).pack()
