"""The box that takes a table, on the Data page and on any page that lacks its table."""

from collections.abc import Callable

import streamlit as st

from deepboost.data.limits import TableError, quoted
from deepboost.explorer.own_data.choices import adopt, awaits_file
from deepboost.explorer.own_data.launched import welcome
from deepboost.explorer.own_data.upload import Upload, held_upload
from deepboost.explorer.viewer import Problem, Viewer
from deepboost.explorer.widgets import show_problem


def greet(me: Viewer, page: str) -> None:
    """Before any page: hand over the command line's table, and ask for a table that is missing."""
    if not me.own.get("greeted"):
        me.own["greeted"] = True
        welcome(me, st.query_params.to_dict())
    if page != "Data" and me.settings.data == "upload" and not held_upload(me):
        table_box(me)


def attempt(me: Viewer, change: Callable[[], object], preamble: str = "") -> None:
    """Make a change, or keep the reason against it for `table_box` to show."""
    me.own.pop("refusal", None)
    try:
        change()
    except (Problem, TableError) as problem:
        me.own["refusal"] = f"{preamble}{problem}"


def file_box(me: Viewer, label: str, key: str, take: Callable[[str, bytes], None]) -> None:
    """`take` gets each file once. The box empties when its page is left; what was taken stays."""
    file = st.file_uploader(label, key=key)
    if file and file.file_id != me.own.get(key):
        with st.spinner("Reading…"):
            take(file.name, file.getvalue())
            me.own[key] = file.file_id
        st.rerun()


def table_box(me: Viewer) -> None:
    def take(name: str, content: bytes) -> None:
        me.own.pop("stranger", None)
        attempt(me, lambda: _receive(me, Upload.read(name, content)), _not_used(name))

    label = "Upload the file that this link was made from" if awaits_file(me) else "Upload a table"
    file_box(me, f"{label}: CSV, TSV, Excel or Parquet", "table_file", take)
    if "refusal" in me.own:
        show_problem(Problem(me.own["refusal"]))
    if "stranger" in me.own and awaits_file(me):
        st.button("Use it anyway, without the link's columns", on_click=_adopt_stranger, args=(me,))


def _not_used(name: str) -> str:
    return f"{quoted(name)} was not used, and nothing has changed. "


def _receive(me: Viewer, upload: Upload) -> None:
    if awaits_file(me) and upload.fingerprint != me.settings.table:
        me.own["stranger"] = upload
        raise Problem("It is not the file that this link was made from.")
    adopt(me, upload)


def _adopt_stranger(me: Viewer) -> None:
    if upload := me.own.pop("stranger", None):
        attempt(me, lambda: adopt(me, upload), _not_used(upload.name))
