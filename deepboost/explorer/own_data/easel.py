"""Changes to the viewer's drawing, and their undoing."""

from collections import deque
from typing import Any

import numpy as np

from deepboost.explorer.own_data.drawing import BRUSH, EDGE, Drawing, drawing_of
from deepboost.explorer.player.mount import exchange_of
from deepboost.explorer.viewer import Problem, Viewer

_UNDO_STEPS = 100


def on_easel(viewer: Viewer) -> tuple[Drawing, str]:
    """The drawing; or an empty plane, and why the link's drawing is not there."""
    try:
        return drawing_of(viewer), ""
    except Problem as problem:
        return Drawing(), str(problem)


def put(viewer: Viewer, drawing: Drawing) -> None:
    _history(viewer).append(on_easel(viewer)[0])
    _show(viewer, drawing)


def undo(viewer: Viewer) -> None:
    if history := _history(viewer):
        _show(viewer, history.pop())
    else:
        exchange_of(viewer).note = "There is nothing to undo."


def use_tool(viewer: Viewer, path: Any, reach: float = BRUSH) -> None:
    places = np.array(path, np.float64).reshape(-1, 2)
    if not len(places) or not np.isfinite(places).all():
        return
    try:
        put(viewer, on_easel(viewer)[0].after(viewer.settings.tool, places, reach))
    except Problem as problem:
        exchange_of(viewer).note = str(problem)


def take_stroke(viewer: Viewer, event: dict[str, Any]) -> None:
    """A pointer outside the plane is reported on its edge, and does nothing there."""
    use_tool(viewer, [place for place in event["stroke"] if max(map(abs, place)) < EDGE - 1e-6])


def _history(viewer: Viewer) -> deque[Drawing]:
    history: deque[Drawing] = viewer.own.setdefault("undo", deque(maxlen=_UNDO_STEPS))
    return history


def _show(viewer: Viewer, drawing: Drawing) -> None:
    """At the last round, where the change to the model shows."""
    viewer.own["drawing"], exchange_of(viewer).note = drawing, ""
    viewer.change(data="drawn", points=drawing.setting, round=viewer.settings.max_iter)
