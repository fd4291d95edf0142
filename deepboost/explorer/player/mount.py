"""The player as a Streamlit component: scenes and controls go out, requests come back."""

import time
from collections.abc import Callable, Sequence
from contextlib import nullcontext
from dataclasses import dataclass, field, replace
from functools import cache
from typing import Any

import streamlit as st

from deepboost.data.limits import TableError
from deepboost.explorer.player.bundle import SCRIPT, STYLE, message
from deepboost.explorer.player.scene import Packed, Scene
from deepboost.explorer.runs import ON_PROGRESS
from deepboost.explorer.settings import SPECS, Settings, parse
from deepboost.explorer.specs import Choice, Number
from deepboost.explorer.viewer import Problem, Viewer, viewer

_MOUNT = """
export default ({ parentElement, data, setStateValue }) => {
  (parentElement.player ??= new Player(parentElement)).receive(data, (request) => setStateValue("request", request));
};
"""
# st.query_params would add an entry to the browser's history for every move of a slider.
_ADDRESS = """
export default ({ data: { query, time } }) => {
  if (time < window.deepboostLink?.time) return;
  clearTimeout(window.deepboostLink?.timer);
  window.deepboostLink = { time, timer: setTimeout(() => history.replaceState(history.state, "", `?${query}`), 120) };
};
"""
_THEME = """
export default ({ parentElement, setTriggerValue }) => {
  const colour = getComputedStyle(parentElement).getPropertyValue("--st-text-color");
  if ((parentElement.colour ?? colour) !== colour) setTriggerValue("theme", colour);
  parentElement.colour = colour;
};
"""


@dataclass(frozen=True)
class View:
    scene: Packed
    controls: Sequence[str] = ()  # names of settings
    inspect: Callable[[int, int], Packed | None] | None = None  # (frame, hypothesis) → panels to lay over the scene
    spotlight: Sequence[str] = ()  # the keys of a panel to enlarge, and of those to put beside it
    all_live: bool = False  # every control matters, whatever the algorithm


@dataclass
class Exchange:
    """What the viewer's player last asked for, and was last shown."""

    answers: str | None = None
    has_scene: str | None = None
    inspected: tuple[int, int] | None = None
    note: str = ""
    events: list[dict[str, Any]] = field(default_factory=list)
    view: View | None = None


def exchange_of(me: Viewer) -> Exchange:
    found: Exchange = me.own.setdefault("player", Exchange())
    return found


@cache
def _components() -> tuple[Any, Any, Any]:
    return (
        st.components.v2.component("player", css=STYLE, js=SCRIPT + _MOUNT, isolate_styles=False),
        st.components.v2.component("address", js=_ADDRESS),
        st.components.v2.component("theme", js=_THEME, isolate_styles=False),
    )


def write_link(key: str) -> None:
    """Put the settings in the address bar."""
    with st.container(key=f"unseen_address_{key}"):
        _components()[1](key=f"link_{key}", data={"query": viewer().settings.to_query(), "time": time.time()})


def follow_theme() -> None:
    """Run the page again when the theme changes, for charts whose colours Python picks."""
    with st.container(key="unseen_theme"):
        _components()[2](key="theme", on_theme_change=lambda: None)


@st.fragment
def play(build: Callable[[Viewer], View], on_event: Callable[[Viewer, dict[str, Any]], None] | None = None) -> None:
    """Show a page's player. `build` runs again, alone, whenever the user touches one of the player's controls."""
    me, slot = viewer(), st.container(key="progress").empty()
    exchange = exchange_of(me)
    while exchange.events and on_event:
        on_event(me, exchange.events.pop(0))
    ON_PROGRESS.set(lambda share: slot.progress(min(share, 1.0), "Training…"))
    try:
        # A player that is already on the page shows that it is waiting by itself.
        with nullcontext() if exchange.view else slot.spinner("Getting ready…"):
            view = build(me)
    except (Problem, TableError) as problem:
        view = View(Scene([], sentence=str(problem)).pack())
    slot.empty()
    if not exchange.view or exchange.view.scene.id != view.scene.id:
        exchange.inspected = None
    data = message(
        view.scene,
        me.settings,
        [_describe(name, me.settings, view.all_live) for name in view.controls if name not in me.settings.hide],
        with_scene=exchange.has_scene != view.scene.id,
        overlay=view.inspect(*exchange.inspected) if view.inspect and exchange.inspected else None,
        answers=exchange.answers,
        inspected=exchange.inspected,
        note=exchange.note,
        fixed=me.settings.describe(_hidden(view, me.settings), view.all_live),
        seek=me.seeks,
        spotlight=view.spotlight,
    )
    _components()[0](key="player", data=data, on_request_change=_take_request)
    exchange.view, exchange.has_scene = view, None
    write_link("player")


def _hidden(view: View, settings: Settings) -> list[str]:
    """What a presenter's link hides the control of. The class still sees its value."""
    hidden = {*settings.hide, "max_depth"} if "model" in settings.hide and "lam" in view.controls else settings.hide
    return [name for name in ("data", "max_depth", *view.controls) if name in hidden]


def _take_request() -> None:
    me, request = viewer(), st.session_state["player"].get("request")
    exchange = exchange_of(me)
    if not request or request["id"] == exchange.answers:
        return
    pointed = {name: _within(name, value) for name, value in request["pointed"].items()}
    changes, complaints = parse(request["changes"] | pointed)
    if request["seek"] == me.seeks:
        me.settings = replace(me.settings, **parse({"round": request["round"]})[0])
    me.change(**changes)
    exchange.answers, exchange.has_scene = request["id"], request.get("have")
    exchange.note = " ".join(f"{complaint}." for complaint in complaints)
    exchange.events = list(request["events"])
    if "inspect" in request:
        exchange.inspected = request["inspect"] and (int(request["inspect"][0]), int(request["inspect"][1]))
    elif exchange.inspected and exchange.inspected[0] != request["round"]:
        exchange.inspected = None


def _within(name: str, value: float) -> float:
    spec = SPECS[name]
    return min(spec.stops, key=lambda stop: abs(stop - value)) if isinstance(spec, Number) else value


def _describe(name: str, settings: Settings, live: bool) -> dict[str, Any]:
    spec = SPECS[name]
    control = {
        "name": name,
        "label": spec.label,
        "symbol": spec.symbol,
        "help": spec.help,
        "value": getattr(settings, name),
    }
    idle = not live and any(getattr(settings, other) != value for other, value in spec.implies.items())
    if isinstance(spec, Number):
        control |= {
            "stops": spec.stops,
            "meaning": spec.label.partition(", ")[2] + (": drag to use" if idle else ""),
        }
    elif isinstance(spec, Choice):
        control["options"] = list(spec.options.items())
    return control | {"idle": idle}
