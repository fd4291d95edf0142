"""The Compare page's studies: which λ, β and γ to take, and whether DeepBoost beats AdaBoost."""

import streamlit as st

from deepboost.analysis.problem import REFUSALS
from deepboost.explorer.compare.protocol_view import protocol_view
from deepboost.explorer.compare.sweep_view import sweep_view
from deepboost.explorer.viewer import viewer
from deepboost.explorer.widgets import show_problem

VIEWS = {"map": sweep_view, "gamma": sweep_view, "depth": sweep_view, "paper": protocol_view}

# A place for each view, so that the last one is cleared at once and not when a study ends.
places = {name: st.empty() for name in VIEWS}
view = viewer().settings.compare_view
with places[view].container():
    try:
        VIEWS[view]()
    except REFUSALS as problem:
        show_problem(problem, "study")
