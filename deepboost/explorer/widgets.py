"""Streamlit elements that more than one page uses."""

from typing import Any
from uuid import uuid4

import plotly.graph_objects as go
import streamlit as st

from deepboost.explorer.viewer import viewer
from deepboost.player.palette import THEMES
from deepboost.views.compare.charts import Colours, styled

_CONFIG = {"displaylogo": False, "modeBarButtons": [["toImage"]], "toImageButtonOptions": {"format": "svg"}}


def show_problem(problem: Exception | str, place: str) -> None:
    """As plain text, because it may quote the user's words. `place` tells it from others on the page."""
    with st.container(border=True, key=f"problem_{place}"):
        st.text(str(problem))


def colours() -> Colours:
    return THEMES[viewer().theme]


def show_chart(figure: go.Figure, alt: str, key: str = "", height: int = 270) -> Any:
    """With a key, returns the `customdata` of the point that was clicked."""
    figure = styled(colours(), figure, height)
    if not key:
        st.plotly_chart(figure, key=uuid4().hex, config=_CONFIG, alt=alt)  # one run may draw it twice
        return None
    picked = st.plotly_chart(figure, key=key, on_select="rerun", selection_mode="points", config=_CONFIG, alt=alt)
    return next((point["customdata"] for point in picked["selection"]["points"] if "customdata" in point), None)
