"""A first picture of the run, beside an uploaded table."""

from typing import cast

from deepboost.data.limits import quoted
from deepboost.explorer.figures.ensemble import (
    error_panel,
    forest_asset,
    surface_mark,
    surface_panel,
    tree_panel,
)
from deepboost.explorer.figures.ground import ground_of
from deepboost.explorer.memory import remembered
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Packed, Scene
from deepboost.explorer.runs import Run, run_on
from deepboost.explorer.settings import SPECS
from deepboost.explorer.sources import dataset_of, judged_name, judged_rows
from deepboost.explorer.specs import Choice
from deepboost.explorer.viewer import Viewer


def first_look_view(viewer: Viewer) -> View:
    """Without controls: the player reruns alone, and would leave the predictions beside it stale."""
    title = cast(Choice, SPECS["data"]).options[viewer.settings.data]
    return View(_scene(run_on(dataset_of(viewer), viewer.settings), title))


@remembered
def _scene(run: Run, title: str) -> Packed:
    ground = ground_of(run.data)
    marks = [surface_mark(run, ground), *ground.points(run.data, radius=3)]
    panels = [
        surface_panel(run, ground, marks, "Colour is the model's vote, f."),
        error_panel(run, tab="Error", with_objective=False),
        tree_panel(run, tab="Tree"),
    ]
    sentence = f"In use: {title}. {_baseline(run) if run.n_rounds else 'The model is empty: Rounds says why.'}"
    return Scene(panels, run.n_rounds, sentence, columns=1, assets={"forest": forest_asset(run)}).pack()


def _baseline(run: Run) -> str:
    """With a rare class, a low error can mean that nothing was learned."""
    X, y = judged_rows(run.data)
    commoner = int(run.data.y.mean() > 0.5)
    told = f"Always answering {quoted(run.data.classes[commoner])} would err {(y != commoner).mean():.1%}."
    return told + f" On the {judged_name(run.data)} rows, the final model does just that." * bool(
        (run.model.predict(X) == commoner).all()
    )
