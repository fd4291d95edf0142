"""Streamlit elements that more than one page uses."""

from typing import Any
from uuid import uuid4

import plotly.graph_objects as go
import streamlit as st

from deepboost.analysis.patience import LongFit
from deepboost.explorer.viewer import viewer
from deepboost.player.palette import THEMES
from deepboost.views.compare.charts import Colours, styled

_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": {"format": "svg"}}


def show_problem(problem: Exception | str, place: str) -> None:
    """As plain text, because it may quote the user's words. `place` tells it from others on the page."""
    with st.container(border=True, key=f"problem_{place}"):
        st.text(str(problem))
        if isinstance(problem, LongFit):
            st.button("Train", key=f"train_{place}", type="primary", on_click=_ask_to_train)


def _ask_to_train() -> None:
    viewer().asked_to_train = viewer().settings


def colours() -> Colours:
    return THEMES[viewer().theme]


def show_chart(figure: go.Figure, alt: str, key: str = "", height: int = 270, top: int | None = None) -> Any:
    """With a key, returns the `customdata` of the point that was clicked. `top` is the room for a legend."""
    figure = styled(colours(), figure, height)
    if top is not None:
        figure.update_layout(margin_t=top)
    if not key:
        st.plotly_chart(figure, key=uuid4().hex, config=_CONFIG, alt=alt)  # one run may draw it twice
        return None
    picked = st.plotly_chart(figure, key=key, on_select="rerun", selection_mode="points", config=_CONFIG, alt=alt)
    return next((point["customdata"] for point in picked["selection"]["points"] if "customdata" in point), None)
