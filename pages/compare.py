"""The Compare page: which λ, β and γ to take, and whether DeepBoost beats AdaBoost."""

import streamlit as st

from deepboost.data.limits import TableError
from deepboost.explorer.compare.pins import read_pins, unpin
from deepboost.explorer.compare.protocol_view import protocol_view
from deepboost.explorer.compare.sweep_view import sweep_view
from deepboost.explorer.player.mount import exchange_of, follow_theme, play
from deepboost.explorer.scenes.side_by_side import side_by_side_view
from deepboost.explorer.settings import SPECS
from deepboost.explorer.specs import Choice
from deepboost.explorer.take_away import offer_take_away
from deepboost.explorer.viewer import Problem, viewer
from deepboost.explorer.widgets import bound, data_widgets, show_problem, sidebar


def switch(name: str) -> None:
    spec = SPECS[name]
    assert isinstance(spec, Choice)
    st.segmented_control(
        options=list(spec.options),
        format_func=spec.options.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound(name),
    )


settings = viewer().settings
view = settings.compare_view
if view != "side":
    exchange_of(viewer()).view = None
    follow_theme()
if view == "paper":  # it sets the models itself
    with st.sidebar:
        data_widgets()
        offer_take_away(None)
else:
    sidebar()

with st.container(horizontal=True):
    switch("compare_view")
    if view == "side":
        switch("side_runs")
    if view == "side" and settings.side_runs == "pins":
        for number, pin in enumerate(read_pins(settings.pins), 1):
            st.button(f"Unpin {number}", on_click=unpin, args=(pin,))

# A place for each view, so that the last one is cleared at once and not when a study ends.
# The player's is not cleared while it is in use: it would start afresh.
names = ("map", "gamma", "depth", "side", "paper")
places = {name: st.container() if name == view == "side" else st.empty() for name in names}
with places[view].container():
    try:
        if view == "side":
            play(side_by_side_view)
        elif view == "paper":
            protocol_view()
        else:
            sweep_view()
    except (Problem, TableError) as problem:
        show_problem(problem)
