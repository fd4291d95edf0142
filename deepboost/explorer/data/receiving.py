"""Take a viewer's file, on the Data page or wherever a run needs a table that the server lacks."""

from collections.abc import Callable

import streamlit as st

from deepboost.analysis.problem import REFUSALS, Problem
from deepboost.data.limits import quoted
from deepboost.explorer.tables import TABLES
from deepboost.explorer.viewer import Scoring, Viewer
from deepboost.explorer.widgets import show_problem
from deepboost.views.data.choices import adopting
from deepboost.views.sources.upload import Upload


def awaits_file(me: Viewer) -> bool:
    """Whether the settings name a table that has yet to arrive."""
    return me.subject.lacks_table and bool(me.settings.table)


def attempt(me: Viewer, change: Callable[[], object], preamble: str = "") -> bool:
    """Make a change, or keep the reason against it for `table_box` to show. Returns whether it was made."""
    me.receiving.refusal = ""
    try:
        change()
    except REFUSALS as problem:
        me.receiving.refusal = f"{preamble}{problem}"
    return not me.receiving.refusal


def file_box(me: Viewer, label: str, key: str, take: Callable[[str, bytes], None]) -> None:
    """`take` gets each file once. The box empties when its page is left; what was taken stays."""
    file = st.file_uploader(label, key=key)
    if file and file.file_id != me.receiving.files_taken.get(key):
        with st.spinner("Reading…"):
            take(file.name, file.getvalue())
            me.receiving.files_taken[key] = file.file_id
        st.rerun()


def table_box(me: Viewer) -> None:
    def take(name: str, content: bytes) -> None:
        me.receiving.stranger = None
        attempt(me, lambda: _receive(me, Upload.read(name, content)), _not_used(name))

    label = "Upload the file that this run was made from" if awaits_file(me) else "Upload a table"
    file_box(me, f"{label}: CSV, TSV, Excel or Parquet", "table_file", take)
    if me.receiving.refusal:
        show_problem(me.receiving.refusal, "table")
    if me.receiving.stranger and awaits_file(me):
        st.button("Use it anyway, without the link's columns", on_click=_adopt_stranger, args=(me,))


def _not_used(name: str) -> str:
    return f"{quoted(name)} was not used, and nothing has changed. "


def _receive(me: Viewer, upload: Upload) -> None:
    if awaits_file(me) and upload.fingerprint != me.settings.table:
        me.receiving.stranger = upload
        raise Problem("It is not the file that this run was made from.")
    _adopt(me, upload)


def _adopt(me: Viewer, upload: Upload) -> None:
    changes = adopting(me.settings, upload)
    TABLES.hold(me.key, upload)
    me.scoring = Scoring()
    me.change(**changes)


def _adopt_stranger(me: Viewer) -> None:
    upload, me.receiving.stranger = me.receiving.stranger, None
    if upload:
        attempt(me, lambda: _adopt(me, upload), _not_used(upload.name))
