"""The Rounds page: DeepBoost, one round at a time."""

from deepboost.explorer.figures.decision import case_panel, step_panel
from deepboost.explorer.figures.direction import climb_panel, direction_panel
from deepboost.explorer.figures.ensemble import (
    error_panel,
    forest_asset,
    margins_panel,
    tree_panel,
    usage_panel,
    weighted_surface,
)
from deepboost.explorer.memory import remembered
from deepboost.explorer.narration import number, sentences
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Each, Packed, Scene
from deepboost.explorer.replay import examine, replay_of
from deepboost.explorer.runs import Run, run_on
from deepboost.explorer.sources import dataset_of
from deepboost.explorer.viewer import Viewer

MODEL_CONTROLS = ("lam", "beta", "gamma", "algorithm", "loss")


def rounds_view(viewer: Viewer) -> View:
    run = run_on(dataset_of(viewer), viewer.settings)
    return View(rounds_scene(run), MODEL_CONTROLS, lambda frame, hypothesis: inspection(run, frame, hypothesis))


@remembered
def rounds_scene(run: Run) -> Packed:
    replay = replay_of(run)
    panels = [
        weighted_surface(run, replay.weights, replay.margins),
        direction_panel(run, replay),
        case_panel(replay.decisions, replay.change),
        error_panel(run, tab="Error"),
        margins_panel(run, tab="Margins"),
        tree_panel(run, tab="Tree"),
        climb_panel(run, replay) if run.settings.algorithm == "gamma" else step_panel(replay.decisions),
        usage_panel(run, "4 Family usage"),
    ]
    return Scene(
        panels, run.n_rounds, Each(sentences(run, replay.decisions)), assets={"forest": forest_asset(run)}
    ).pack()


def inspection(run: Run, frame: int, hypothesis: int) -> Packed | None:
    """The case and the step of a tree that the user clicked, in place of the winner's."""
    if not (0 <= frame <= run.n_rounds and 0 <= hypothesis < len(run.hypotheses.trees)):
        return None
    d, change = examine(run, int(run.states[frame]), hypothesis)
    name = f"tree {hypothesis}" if hypothesis < len(run.trace.coordinates) else "this candidate"
    sentence = (
        f"In round {max(frame, 1)}, {name} has error ε = {number(d.error[0])} and δF = "
        f"{number(d.gradient[0] * d.mean_weight[0])}; its closed-form step would be η = {number(d.step[0])}. "
        "Click it again to go back to the winner."
    )
    return Scene(
        [case_panel(d, change, f"2 Case of {name}"), step_panel(d, f"3 Step of {name}")], sentence=sentence
    ).pack()
