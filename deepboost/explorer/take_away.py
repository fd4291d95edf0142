"""The dialog with links and downloads."""

from dataclasses import replace
from functools import partial
from typing import Literal
from urllib.parse import urlsplit

import pandas as pd
import streamlit as st

from deepboost.data.limits import TableError
from deepboost.data.writing import csv_bytes
from deepboost.explorer.exports import offline_page, snippet, two_learner_snippet
from deepboost.explorer.player.mount import exchange_of
from deepboost.explorer.runs import run_on
from deepboost.explorer.server import is_loopback
from deepboost.explorer.settings import HIDEABLE, SPECS
from deepboost.explorer.sources import dataset_of, table_of
from deepboost.explorer.two_learners.task import task_of
from deepboost.explorer.viewer import Problem, Viewer, viewer

Model = Literal["deepboost", "two_learners"] | None


def offer_take_away(model: Model = "deepboost", story: str = "") -> None:
    """`model` is what the page fits, if it is one model. `story` heads the HTML file."""
    if "take_away" not in viewer().settings.hide and st.button("Take away", icon=":material/share:", width="stretch"):
        _dialog(model, story)


@st.dialog("Take away", width="medium")
def _dialog(model: Model, story: str) -> None:
    me = viewer()
    settings, view = me.settings, exchange_of(me).view
    st.markdown("**A link** to this page, run and round")
    hidden = st.multiselect(
        SPECS["hide"].label, list(HIDEABLE), list(settings.hide), HIDEABLE.__getitem__, placeholder="Nothing"
    )
    shared = replace(settings, hide=tuple(hidden), points=settings.points * (settings.data == "drawn"))
    st.code(f"{st.context.url}?{shared.to_query()}", language=None, wrap_lines=True)
    if is_loopback(urlsplit(st.context.url or "").hostname or ""):
        st.caption(
            "This address opens on your machine only. For a class, start with `deepboost --host 0.0.0.0` and open "
            "the address that it prints, or hand out the HTML file."
        )
    if settings.data == "upload":
        st.caption(
            "The link holds none of your table, and asks for the same file. The HTML file shows some of its rows."
        )

    st.markdown("**Downloads.** Each figure also has its own button to save it as an image.")
    row = st.container(horizontal=True)
    if view:
        page = partial(offline_page, view, settings, story)
        row.download_button("The player, as one HTML file", page, "deepboost.html", "text/html", on_click="ignore")
    if not model:
        return
    try:
        trace, code = _trace_and_code(me, model)
    except (Problem, TableError):
        return  # there is no run to take; the page says why
    row.download_button("The trace, as CSV", csv_bytes(trace), "trace.csv", "text/csv", on_click="ignore")
    row.download_button("The Python below", code, "deepboost_run.py", "text/x-python", on_click="ignore")
    st.code(code)


def _trace_and_code(me: Viewer, model: Model) -> tuple[pd.DataFrame, str]:
    settings = me.settings
    if model == "deepboost":
        return run_on(dataset_of(me), settings).trace.to_frame(), snippet(table_of(me), settings)
    from deepboost.explorer.two_learners.fits import fits_of  # here, so that other pages start without it

    table = table_of(me, settings.classes)
    fit = fits_of(task_of(table, settings), settings)[settings.order]
    return fit.model.trace_.to_frame(), two_learner_snippet(table, settings)
