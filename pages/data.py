"""The Data page: upload a table, or draw points."""

from typing import cast

import streamlit as st

from deepboost.explorer.own_data.draw_view import drawing_buttons, show_drawing
from deepboost.explorer.own_data.upload_view import show_upload
from deepboost.explorer.settings import SPECS
from deepboost.explorer.specs import Choice
from deepboost.explorer.viewer import viewer
from deepboost.explorer.widgets import bound

me = viewer()
if "widget_data_view" not in st.session_state:  # on arriving, show the view of the data in use
    me.change(data_view={"upload": "upload", "drawn": "draw"}.get(me.settings.data, me.settings.data_view))

views = cast(Choice, SPECS["data_view"]).options
with st.container(horizontal=True, vertical_alignment="center", gap="xsmall"):
    st.segmented_control(
        options=list(views),
        format_func=views.__getitem__,
        required=True,
        label_visibility="collapsed",
        **bound("data_view"),
    )
    if me.settings.data_view == "draw":
        st.space("stretch")
        drawing_buttons(me)

if me.settings.data_view == "draw":
    show_drawing(me)
else:
    show_upload(me)
