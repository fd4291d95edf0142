"""The Data page's draw view: the plane, and the buttons around it."""

import math
from typing import cast

import streamlit as st

from deepboost.data.generators import GENERATORS
from deepboost.data.writing import csv_bytes
from deepboost.explorer.own_data.drawing import EDGE, Drawing
from deepboost.explorer.own_data.easel import on_easel, put, take_stroke, undo, use_tool
from deepboost.explorer.player.mount import play
from deepboost.explorer.scenes.drawing import drawing_view
from deepboost.explorer.settings import SPECS
from deepboost.explorer.sources import plane_frame
from deepboost.explorer.specs import Choice
from deepboost.explorer.take_away import offer_take_away
from deepboost.explorer.viewer import Viewer
from deepboost.explorer.widgets import model_widgets, widget


def drawing_buttons(me: Viewer) -> None:
    titles = cast(Choice, SPECS["data"]).options
    if "data" not in me.settings.hide:
        st.markdown("Start from", width="content")
        for name in GENERATORS:
            st.button(titles[name], on_click=lambda name=name: put(me, Drawing.generated(name)))
    st.button("Undo", icon=":material/undo:", on_click=undo, args=(me,))
    st.button("Clear", icon=":material/delete:", on_click=put, args=(me, Drawing()))


def show_drawing(me: Viewer) -> None:
    if on_easel(me)[0]:
        me.change(data="drawn")
    play(drawing_view, on_event=take_stroke)
    with st.sidebar:
        _typed_point(me)
        if "algorithm" not in me.settings.hide:
            widget("algorithm")
        model_widgets()
        if "take_away" not in me.settings.hide:
            st.download_button(
                "The points, as CSV",
                lambda: drawing_csv(on_easel(me)[0]),
                "drawing.csv",
                "text/csv",
                on_click="ignore",
                icon=":material/download:",
                width="stretch",
            )
        offer_take_away("deepboost" if me.settings.data == "drawn" else None)


def drawing_csv(drawing: Drawing) -> bytes:
    features, labels = plane_frame(drawing.X, drawing.y)
    return csv_bytes(features.assign(label=labels))


def _typed_point(me: Viewer) -> None:
    def apply() -> None:
        use_tool(me, [st.session_state["x₁"], st.session_state["x₂"]], reach=math.inf)

    with st.form("typed_point"):
        for column, name in zip(st.columns(2), ("x₁", "x₂"), strict=True):
            column.number_input(name, -float(EDGE), float(EDGE), 0.0, 0.25, key=name)
        st.form_submit_button("Use the tool here", on_click=apply, width="stretch")
        st.caption("Paints here, or flips or erases the nearest point.")
