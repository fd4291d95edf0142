"""The Model page: how good the finished model is, what it learned, and which rows it finds hard."""

import streamlit as st

from deepboost.analysis.problem import REFUSALS
from deepboost.explorer.model.views import show_model
from deepboost.explorer.viewer import viewer
from deepboost.explorer.widgets import show_problem

with st.container(key="model_page"):
    try:
        show_model(viewer())
    except REFUSALS as problem:
        show_problem(problem, "model")
