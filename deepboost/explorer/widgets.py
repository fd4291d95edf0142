"""Streamlit widgets made from the table of settings, and the sidebar that most pages share."""

from collections.abc import Callable, Mapping, Sequence
from typing import Any

import streamlit as st

from deepboost.data.generators import GENERATORS
from deepboost.data.limits import TableError
from deepboost.data.samples import SAMPLES
from deepboost.explorer.compare.pins import pin_button
from deepboost.explorer.settings import SPECS
from deepboost.explorer.sources import table_of
from deepboost.explorer.specs import Choice, Number
from deepboost.explorer.take_away import offer_take_away
from deepboost.explorer.viewer import Problem, viewer


def bound(name: str, value: Any = None, convert: Callable[[Any], Any] = lambda value: value) -> dict[str, Any]:
    """Arguments that make any widget show a setting (or `value`) and change it."""
    key, spec = f"widget_{name}", SPECS[name]
    st.session_state[key] = getattr(viewer().settings, name) if value is None else value
    return {
        "label": spec.label,
        "help": spec.help or None,
        "key": key,
        "on_change": lambda: viewer().change(**{name: convert(st.session_state[key])}),
    }


def widget(name: str) -> None:
    """A list, a slider or a number box, as suits the setting."""
    spec = SPECS[name]
    if isinstance(spec, Choice):
        st.selectbox(options=list(spec.options), format_func=spec.options.__getitem__, **bound(name))
    elif isinstance(spec, Number):
        kind = int if spec.step >= 1 else float
        make: Callable[..., Any] = st.number_input if spec.high > 1000 * spec.step or spec.high >= 1000 else st.slider
        value = kind(getattr(viewer().settings, name))
        make(
            min_value=kind(spec.low),
            max_value=kind(spec.high),
            step=kind(spec.step),
            **bound(name, value, lambda v: round(v, 6)),
        )


def pick_several(name: str, options: Mapping[int, str], chosen: Sequence[int]) -> None:
    """A setting that holds positions, shown by their names."""
    st.multiselect(
        options=list(options),
        format_func=options.__getitem__,
        **bound(name, list(chosen), lambda picked: tuple(sorted(picked))),
    )


def show_problem(problem: Exception) -> None:
    """As plain text, because it may quote the user's words."""
    with st.container(border=True, key="problem"):
        st.text(str(problem))


def data_widgets(sides: bool = True) -> None:
    me, settings = viewer(), viewer().settings
    if "before_lessons" in me.own:
        st.button("Undo the lesson's settings", on_click=me.leave_lessons, icon=":material/undo:", type="tertiary")
    if "data" in settings.hide:
        return
    widget("data")
    if settings.data in GENERATORS:
        widget("noise")
        widget("flipped")
    elif settings.data != "drawn":
        if sides:
            _side_widgets()
        widget("test_share")
    if settings.data != "drawn":
        names = ("size", "seed") if settings.data in GENERATORS else ("seed",)
        for column, name in zip(st.columns(len(names)), names, strict=True):
            with column:
                widget(name)
    if settings.data in SAMPLES:
        st.caption(f"Data: {SAMPLES[settings.data].credit}.")


def _side_widgets() -> None:
    me = viewer()
    try:
        table = table_of(me)
    except (Problem, TableError):
        return  # the page itself says what is wrong
    names = dict(enumerate(table.classes))
    if len(names) <= 2:
        return
    try:
        these, those = ([k for k in names if names[k] in side] for side in table.sides(me.settings))
    except Problem:
        these, those = ([k for k in names if k in side] for side in (me.settings.side_a, me.settings.side_b))
    pick_several("side_a", names, these)
    pick_several(
        "side_b",
        {k: name for k, name in names.items() if k not in these},
        [k for k in those if k not in these],
    )


def model_widgets() -> None:
    settings = viewer().settings
    if "model" not in settings.hide:
        widget("families")
        if settings.families == "trees" or settings.max_depth == 1:
            widget("max_depth")
        widget("max_iter")
        widget("step")


def sidebar(note: str = "") -> None:
    with st.sidebar:
        if note:
            st.caption(note)
        data_widgets()
        model_widgets()
        if "take_away" not in viewer().settings.hide:
            pin_button()
        offer_take_away()
