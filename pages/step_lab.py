"""The Step lab."""

import streamlit as st

from deepboost.explorer.player.mount import play
from deepboost.explorer.scenes.step_lab import PRESETS, flip, step_lab_view
from deepboost.explorer.viewer import viewer
from deepboost.explorer.widgets import sidebar

sidebar("These settings make the run that the lab can take its numbers from.")
with st.container(horizontal=True):
    for name, numbers in PRESETS.items():
        st.button(name, on_click=viewer().change, kwargs=numbers)
    st.button("Flip h to −h", on_click=flip, args=(viewer(),), icon=":material/swap_vert:")
play(step_lab_view)
