"""The Rounds page: DeepBoost, one round at a time."""

from deepboost.analysis.cache import cached
from deepboost.analysis.replay import examine, replay_of
from deepboost.analysis.tree_run import TreeRun
from deepboost.player.channels import Each
from deepboost.player.protocol import Controls
from deepboost.player.scene import Scene
from deepboost.player.words import number
from deepboost.views.figures.decision import case_panel, step_panel
from deepboost.views.figures.ensemble import (
    error_panel,
    forest_asset,
    margins_panel,
    tree_panel,
    usage_panel,
    weighted_surface,
)
from deepboost.views.figures.ground import MOST_POINTS
from deepboost.views.figures.narration import sentences
from deepboost.views.hosting.controls import MODEL_CONTROLS, run_controls
from deepboost.views.hosting.page import TreePage
from deepboost.views.rounds.direction import climb_panel, direction_panel
from deepboost.views.sources.subject import Subject


class RoundsPage(TreePage):
    def controls(self, subject: Subject) -> Controls:
        return run_controls(subject, MODEL_CONTROLS)

    def scene(self, subject: Subject) -> Scene:
        return rounds_scene(subject.run)

    def inspect(self, subject: Subject, frame: int, hypothesis: int) -> Scene | None:
        """The case and the step of a tree that the user clicked, in place of the winner's."""
        run = subject.run
        if not (0 <= frame <= run.n_rounds and 0 <= hypothesis < len(run.hypotheses.trees)):
            return None
        d, change = examine(run, int(run.states[frame]), hypothesis)
        name = f"tree {hypothesis}" if hypothesis < len(run.trace.coordinates) else "this candidate"
        sentence = (
            f"In round {max(frame, 1)}, {name} has error ε = {number(d.error[0])} and δF = "
            f"{number(d.gradient[0] * d.mean_weight[0])}; its step would be η = {number(d.taken.size[0])}. "
            "Click it again to go back to the winner."
        )
        return Scene(
            [case_panel(d, change, f"2 Case of {name}"), step_panel(d, f"3 Step of {name}")], sentence=sentence
        )


@cached
def rounds_scene(run: TreeRun) -> Scene:
    replay = replay_of(run, MOST_POINTS)
    panels = [
        weighted_surface(run, replay.weights, replay.margins),
        direction_panel(run, replay),
        case_panel(replay.decisions, replay.change),
        error_panel(run, tab="Error"),
        margins_panel(run, tab="Margins"),
        tree_panel(run, tab="Tree"),
        step_panel(replay.decisions) if run.gamma is None else climb_panel(run, replay),
        usage_panel(run, "4 Family usage"),
    ]
    return Scene(panels, run.n_rounds, Each(sentences(run, replay.decisions)), assets={"forest": forest_asset(run)})
