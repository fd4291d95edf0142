"""The Rounds page: boosting, one round at a time."""

from collections.abc import Callable, Collection, Sequence
from contextlib import suppress
from dataclasses import replace

from deepboost.analysis.cache import cached
from deepboost.analysis.problem import REFUSALS
from deepboost.analysis.replay import examine, replay_of
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.channels import Either
from deepboost.player.protocol import Button, Control, Controls, Move
from deepboost.player.scene import AnyPanel, Scene, restyled
from deepboost.player.words import number, shortened
from deepboost.views.figures.ensemble import error_panel, margins_panel, usage_panel
from deepboost.views.figures.ground import MOST_POINTS, Ground, axes_of, ground_of, is_plane
from deepboost.views.figures.surface import DrawnRows, forest_asset, weighted_surface
from deepboost.views.figures.tree import tree_panel
from deepboost.views.hosting.controls import MODEL_CONTROLS, is_hidden, offered, run_controls
from deepboost.views.hosting.page import TreePage
from deepboost.views.rounds.decision import stride_panel, worth_panel
from deepboost.views.rounds.direction import climb_panel, direction_panel
from deepboost.views.rounds.lecture import error_strip, losses_panel, objective_panel, weights_panel
from deepboost.views.rounds.telling import round_sentence, stages
from deepboost.views.rounds.vote import story_panels, sum_panel
from deepboost.views.settings.table import SPECS, Settings
from deepboost.views.sources.subject import Subject

# Each view's panels in the order of their cells, with the columns and rows that each takes.
_LAYOUTS = {
    "round": {
        "surface": (1, 2),
        "direction": (1, 1),
        "case": (1, 1),
        "step": (1, 1),
        "families": (1, 1),
        "sum": (2, 1),
        "error": (1, 1),
    },
    "errors": {
        "surface": (1, 2),
        "error": (1, 1),
        "objective": (1, 1),
        "margins": (1, 1),
        "losses": (1, 1),
        "sum": (3, 1),
    },
    "tree": {"surface": (1, 2), "tree": (1, 2), "weights": (1, 2), "sum": (3, 1)},
}
_UNDER_THE_STORY = {"round": ("direction", "step"), "errors": ("error", "margins"), "tree": ("tree", "weights")}
_BY_HAND = {"lam": "0", "beta": "0", "loss": "exponential", "max_depth": "1", "max_iter": "3", "round": "1"}
_TO_LAB = Button("Step lab →", Move(page="step_lab", changes={"lab": "run"}), "Open this round in the Step lab")


class RoundsPage(TreePage):
    stored = ("rounds_view",)

    def opened(self, subject: Subject, linked: Collection[str]) -> Settings:
        """A table opens on its most used features, and keeps them while the model changes."""
        settings = super().opened(subject, linked)
        if settings.across is None or settings.up is None:
            with suppress(*REFUSALS):
                subject = replace(subject, settings=settings)
                if not is_plane(subject.data) and subject.run.n_rounds:
                    across, up = axes_of(subject.run, settings.across, settings.up)
                    return replace(settings, across=across, up=up)
        return settings

    def controls(self, subject: Subject) -> Controls:
        settings = subject.settings
        tools: list[Control | Button] = [] if settings.show else [*offered(settings, ["rounds_view"])]
        if "pages" not in settings.hide and not settings.show:
            tools.append(_TO_LAB)
        may_work = not settings.show and not any(is_hidden(name, settings) for name in _BY_HAND)
        if settings.data == "ten" and may_work and (settings.lam or settings.max_depth > 1):
            by_hand = Move(changes=_BY_HAND | {"rounds_view": "tree"})
            tools.append(Button("Work it by hand", by_hand, "AdaBoost with three stumps", primary=True))
        return replace(run_controls(subject, MODEL_CONTROLS), tools=[*tools, *axis_menus(subject)])

    def scene(self, subject: Subject) -> Scene:
        settings, run = subject.settings, subject.run
        return rounds_scene(run, ground_of(run, settings.across, settings.up), settings.rounds_view, settings.show)

    def inspect(self, subject: Subject, frame: int, hypothesis: int) -> Scene | None:
        """The case and the step of a tree that the user clicked, in place of the winner's."""
        run = subject.run
        if not (0 <= frame <= run.n_rounds and 0 <= hypothesis < len(run.hypotheses.trees)):
            return None
        d, change = examine(run, int(run.states[frame]), hypothesis)
        name = f"tree {hypothesis}" if hypothesis < len(run.trace.coordinates) else "this new tree"
        opening, step = f"In round {max(frame, 1)}, {name}", number(d.taken.size[0])
        back = "Click it again to go back to the chosen one."
        plain = f"{opening} is right on {1 - d.error[0]:.1%} of the weight, and its say would change by {step}. {back}"
        gradient = number(d.gradient[0] * d.mean_weight[0])
        maths = f"{opening} has ε = {number(d.error[0])} and δF = {gradient}; its step would be η = {step}. {back}"
        panels = [
            worth_panel(d, change, f"2 Is {name} worth its price?"),
            stride_panel(d, change, f"3 The step of {name}"),
        ]
        return Scene(panels, sentence=Either(plain, maths))


def axis_menus(subject: Subject) -> list[Control]:
    try:
        if is_plane(subject.data):
            return []
        axes = axes_of(subject.run, subject.settings.across, subject.settings.up)
    except REFUSALS:
        return []
    features = [(k, shortened(name, 28)) for k, name in enumerate(subject.data.encoder.get_feature_names_out())]
    return [
        Control("menu", name, SPECS[name].label, feature, features, meaning=SPECS[name].label)
        for name, feature in zip(("across", "up"), axes, strict=True)
    ]


@cached
def rounds_scene(run: TreeRun, ground: Ground, view: str, show: Sequence[str]) -> Scene:
    """Only the panels of the view are made, or those that `show` names."""
    replay = replay_of(run, MOST_POINTS)
    d, drawn = replay.decisions, DrawnRows.of(run, replay)
    story = story_panels(run, replay, drawn)
    makers: dict[str, Callable[[], AnyPanel]] = {
        "surface": lambda: weighted_surface(run, drawn, ground, pickable=True),
        "direction": lambda: direction_panel(run, replay),
        "case": lambda: worth_panel(d, replay.change) if run.gamma is None else climb_panel(run, replay, run.gamma),
        "step": lambda: stride_panel(d, replay.change),
        "families": lambda: usage_panel(run, "4 How deep are the trees?"),
        "sum": lambda: sum_panel(run, ground, drawn),
        "error": lambda: error_strip(run) if view == "round" and not show else error_panel(run),
        "objective": lambda: objective_panel(run),
        "margins": lambda: margins_panel(run),
        "losses": lambda: losses_panel(run, replay),
        "tree": lambda: tree_panel(run),
        "weights": lambda: weights_panel(run, replay),
    }
    panels = [makers[key]() for key in show if key in makers]
    if not panels:
        panels = [restyled(makers[key](), span=span, row_span=rows) for key, (span, rows) in _LAYOUTS[view].items()]
    covers = [replace(panel, covers=key) for panel, key in zip(story, _UNDER_THE_STORY[view], strict=True)]
    return Scene(
        [*panels, *covers],
        run.n_rounds,
        round_sentence(run, d),
        widths=(1.45, 1, 1),
        heights=(1, 1, 0.42),
        assets={"forest": forest_asset(run)},
        narrow_order=("surface", "sum"),
        stages=stages(run, d) if run.n_rounds else (),
        has_maths=True,
        n_points=len(replay.rows),
    )
