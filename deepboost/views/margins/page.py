"""The Margins page: the margins themselves, Theorem 1, and why it holds."""

import numpy as np

from deepboost.analysis.cache import cached
from deepboost.analysis.proof import Draw
from deepboost.analysis.theorem import Terms
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.channels import Each
from deepboost.player.protocol import Controls
from deepboost.player.scene import Scene
from deepboost.player.words import text
from deepboost.views.figures.ensemble import error_axis, forest_asset
from deepboost.views.hosting.controls import run_controls
from deepboost.views.hosting.page import TreePage
from deepboost.views.margins import proof, theorem
from deepboost.views.margins.distribution import distribution_panel, histogram_panel, history_panel, picked_panel
from deepboost.views.sources.subject import Subject


class MarginsPage(TreePage):
    stored = ("margins_view",)

    def controls(self, subject: Subject) -> Controls:
        settings = subject.settings
        own = {"margins": ("margin_from", "margin_to"), "bound": ("delta",), "proof": ("draws",)}
        knobs = ("margins_view", "gamma" if settings.algorithm == "gamma" else "lam", "rho")
        return run_controls(subject, (*knobs, *own[settings.margins_view]))

    def scene(self, subject: Subject) -> Scene:
        settings, run = subject.settings, subject.run
        if settings.margins_view == "bound":
            return _bound_scene(run, settings.rho, settings.delta)
        if settings.margins_view == "proof":
            return _proof_scene(run, settings.rho, round(settings.draws))
        picked = sorted((settings.margin_from, settings.margin_to))
        return _margins_scene(run, subject.adaboost, settings.rho, *picked)


@cached
def _margins_scene(run: TreeRun, adaboost: TreeRun, rho: float, low: float, high: float) -> Scene:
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
        ours=Each(run.margin_errors(rho)),
        theirs=Each(adaboost.margin_errors(rho)),
        nodes=Each(run.n_nodes),
        their_nodes=Each(adaboost.n_nodes),
    )
    pairs = ("margins", "adaboost_margins", "history", "adaboost_history", "histogram", "rows")
    last_frame = max(run.n_rounds, adaboost.n_rounds)
    return Scene(
        panels, last_frame, sentence, assets={"forest": forest_asset(run)}, narrow_order=pairs, opening_frame=last_frame
    )


@cached
def _bound_scene(run: TreeRun, rho: float, delta: float) -> Scene:
    terms = Terms(run, rho, delta)
    try:
        terms.mixture.check_rho(rho, terms.m)
    except ValueError as outside:
        return Scene([theorem.over_rho(terms, [""])], run.n_rounds, str(outside), widths=(1, 1))
    panels = [
        theorem.over_rho(terms, [theorem.statement(terms)]),
        theorem.over_rounds(terms),
        theorem.by_family(terms),
        theorem.over_rows(terms),
    ]
    return Scene(
        panels, run.n_rounds, Each(theorem.verdicts(terms)), widths=(1, 1), least_width=380, opening_frame=run.n_rounds
    )


@cached
def _proof_scene(run: TreeRun, rho: float, n: int) -> Scene:
    panels = [proof.noise_panel(run), proof.trade_off_panel(run, n, rho)]
    if not run.norms[-1]:
        return Scene(panels, sentence="The ensemble is empty, so there are no trees to draw. Lower λ or β.")
    draw = Draw(run, n)
    panels += [
        proof.vote_panel(run, draw.f, "f", "f: the whole ensemble", f"{run.n_trees[-1]} trees, after the last round."),
        proof.vote_panel(run, draw.g, "g", f"g: the mean of {n} drawn", f"{np.count_nonzero(draw.g)} different trees."),
        proof.straying_panel(draw, rho),
    ]
    sentence = (
        "The proof stands a simple vote g in for f: n trees drawn at random, each as likely as its weight α. "
        "A dear family then costs only as much as it is drawn."
    )
    return Scene(panels, sentence=sentence, assets={"forest": forest_asset(run)})
