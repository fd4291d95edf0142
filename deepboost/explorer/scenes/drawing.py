"""The plane to draw on, and the newest point's weight under both losses."""

from dataclasses import replace
from typing import Any

import numpy as np

from deepboost.arrays import Floats
from deepboost.explorer.figures.ensemble import forest_asset, rounds_axis, weighted_surface
from deepboost.explorer.figures.ground import Ground
from deepboost.explorer.memory import remembered
from deepboost.explorer.narration import number, sentences
from deepboost.explorer.own_data.drawing import EDGE, MOST_IN_LINK, Drawing
from deepboost.explorer.own_data.easel import on_easel
from deepboost.explorer.player.mount import View
from deepboost.explorer.player.scene import Axis, Each, Gesture, Packed, Panel, Pick, Scene, mark, text
from deepboost.explorer.replay import replay_of
from deepboost.explorer.runs import Run, run_on
from deepboost.explorer.sources import PLANE_COLUMNS, drawn_table, split
from deepboost.explorer.viewer import Viewer

_X, _Y = (Axis(name, (-EDGE, EDGE)) for name in PLANE_COLUMNS)
_LOSS_COLOURS = {"exponential": "test", "logistic": "positive"}
_LEAST_WIDTH = 380  # a narrower plane is hard to draw on, so the panels stack
_WEIGHT = "weight D(i) ÷ the average"


def drawing_view(viewer: Viewer) -> View:
    (drawing, lost), settings = on_easel(viewer), viewer.settings
    controls = ("tool", *(["gamma"] if settings.algorithm == "gamma" else ["lam", "beta"]), "loss")
    if len(set(drawing.y)) < 2:
        return View(_invitation(drawing, lost), controls)
    data = split(drawn_table(drawing), settings)
    runs = [run_on(data, replace(settings, loss=loss)) for loss in _LOSS_COLOURS]
    return View(_scene(settings.loss, *runs), controls)


def _drawable(panel: Panel) -> Panel:
    return replace(panel, square=True, gesture=Gesture("stroke"))


def _weight_panel(marks: list[dict[str, Any]], last: int, top: float, captions: list[Any]) -> Panel:
    return Panel(
        "weight",
        "The newest point's weight",
        [mark("rule", y=1, color="muted", dash=True, text="the average point", side=-1), *marks],
        rounds_axis(last),
        Axis(_WEIGHT, (0, top)),
        captions=captions,
        help="D(i) is the share of attention that a point gets as a round begins. The newest point is the one last "
        "painted or flipped. While the ensemble gets it wrong, the exponential loss multiplies its weight without "
        "limit; the logistic loss levels off, and it then gains only as the other points fade. "
        "Each curve is a run of its own.",
    )


@remembered
def _invitation(drawing: Drawing, lost: str) -> Packed:
    if len(drawing):
        here, other = "●▲" if drawing.y[0] == 0 else "▲●"
        sentence = f"Every point is a {here}. Choose Paint {other} and add the other class: boosting needs two."
        x, y = drawing.X.T.copy()
        marks = [mark("points", x=x, y=y, color=Pick(["class0", "class1"], drawing.y), shape=drawing.y, radius=4)]
    else:
        sentence = lost or "Paint points of both classes, or start from a shape. The model refits at once."
        marks = [mark("label", x=0, y=0, text="Click or drag here to paint", color="muted", bold=True)]
    # With a legend, a caption and a round, as a fitted scene has, so that the plane does not move under the pointer.
    marks += [mark("points", show=False, color=f"class{k}", shape=k, legend=name) for k, name in enumerate("AB")]
    hint = "A click paints one point, and a drag a row of them."
    plane = Panel("surface", "Your drawing", marks, _X, _Y, captions=[hint], help=hint)
    waiting = mark("label", x=30, y=6, text="Appears once there are two classes", color="muted")
    return Scene(
        [_drawable(plane), _weight_panel([waiting], 60, 12, [])], 0, sentence, columns=2, least_width=_LEAST_WIDTH
    ).pack()


def weights_and_margins(run: Run) -> tuple[Floats, Floats]:
    """Each (states, points). Unlike `replay_of`, for every point: one that was hidden could not be erased."""
    stretches = list(run.trace.replay(run.mistakes))
    return np.vstack([each.weights for each in stretches]), np.vstack([each.margins for each in stretches])


@remembered
def _scene(loss: str, *runs: Run) -> Packed:
    by_loss = dict(zip(_LOSS_COLOURS, runs, strict=True))
    replays = {name: weights_and_margins(run) for name, run in by_loss.items()}
    shown, X = by_loss[loss], runs[0].data.X
    curves = {name: replays[name][0][run.states, -1] * len(X) for name, run in by_loss.items()}

    surface = weighted_surface(shown, *replays[loss], Ground(np.arange(len(X)), X, _X, _Y, None, ""))
    newest = mark("points", x=X[-1, 0], y=X[-1, 1], hollow=True, color="accent", radius=15, legend="newest")
    surface = replace(surface, title=f"Decision surface, {loss} loss", marks=[*surface.marks, newest])
    lines = [
        mark("line", x=by_loss[name].frames, y=curves[name], color=colour, legend=f"{name} loss", grows=True, width=3)
        for name, colour in _LOSS_COLOURS.items()
    ]
    now = text(
        "Now {exponential} × the average (exponential), {logistic} × (logistic).",
        **{name: Each(curve) for name, curve in curves.items()},
    )
    last, peaks = max(run.n_rounds for run in runs), [float(curve.max()) for curve in curves.values()]
    panels = [_drawable(surface), _weight_panel(lines, last, 1.1 * max(2, *peaks), [now])]
    return Scene(
        panels,
        last,
        _sentence(shown, peaks),
        columns=2,
        least_width=_LEAST_WIDTH,
        assets={"forest": forest_asset(shown)},
    ).pack()


def _sentence(run: Run, peaks: list[float]) -> str:
    count = len(run.data.y)
    if not run.n_rounds:
        story = sentences(run, replay_of(run).decisions)[0]
    elif max(peaks) < 2:
        story = "The newest is an easy one. Drop an outlier deep in the other colour, and watch its weight."
    else:
        story = (
            "The newest peaks at {} times the average weight under the exponential loss, "
            "and {} times under the logistic."
        ).format(*map(number, peaks))
    too_many = f" Over {MOST_IN_LINK:,} points do not fit in a link: download the CSV to keep them."
    return f"{count:,} points. {story}" + too_many * (count > MOST_IN_LINK)
