"""The Data page's upload view: the table and its columns, a first picture, and scoring."""

import streamlit as st

from deepboost.analysis.problem import REFUSALS
from deepboost.data.limits import TableError, quoted
from deepboost.data.writing import csv_bytes
from deepboost.explorer.data.receiving import attempt, awaits_file, file_box, table_box
from deepboost.explorer.viewer import Viewer
from deepboost.explorer.widgets import show_problem
from deepboost.player.words import counted
from deepboost.views.data.choices import choosing_target, switching_features
from deepboost.views.data.preview import PREVIEW_ROWS, column_report, row_report
from deepboost.views.data.scoring import error_report, scored
from deepboost.views.sources.upload import Upload

_INVITATION = """
- **A row for each example**, and a column that holds its class. Numbers, categories, dates and gaps are all fine.
- **You check how each column was read**, and choose the target and the features.
- **Every page then runs on your table**, and you can score a second file with the model.
- **No other viewer can reach it.** It stays in the server's memory, and a link holds none of it.
"""


def show_upload(me: Viewer) -> None:
    upload = me.subject.held_upload
    with st.container(key="own_table"):
        if "data" not in me.settings.hide or awaits_file(me):
            table_box(me)
        if upload:
            _describe(upload)
            _choices(me, upload)
        else:
            st.markdown(_INVITATION)


def _describe(upload: Upload) -> None:
    (rows, columns), notes = upload.frame.shape, upload.frame.attrs["notes"]
    size = f"{quoted(upload.name)} has {counted(rows, 'row')} and {counted(columns, 'column')}."
    with st.container(height=110 if len(notes) > 3 else "content", border=False):
        st.text("\n".join([size, *notes]))


def _choices(me: Viewer, upload: Upload) -> None:
    if me.settings.data != "upload":
        st.button("Use this table on every page", type="primary", on_click=me.change, kwargs={"data": "upload"})
        return
    _target(me, upload)
    features_tab, rows_tab, score_tab = st.tabs(["Features", "First rows", "Score another file"])
    with features_tab:
        _features(me, upload)
    rows_tab.dataframe(upload.frame.head(PREVIEW_ROWS), hide_index=True)
    with score_tab:
        _score(me)


def _target(me: Viewer, upload: Upload) -> None:
    def take_target() -> None:
        attempt(me, lambda: me.change(**choosing_target(me.settings, upload, st.session_state["target"])))

    target = upload.target(me.settings)
    st.session_state["target"] = target if target < len(upload.columns) else None
    st.selectbox(
        "Target: the column to predict" + " (a guess)" * (target == upload.guess),
        range(len(upload.columns)),
        format_func=lambda k: upload.columns[k].name,
        key="target",
        on_change=take_target,
        disabled="data" in me.settings.hide,
    )
    try:
        table = me.subject.table()
        advice = f" Choose the sides among the {len(table.classes)} classes under Settings."
        can_choose = len(table.classes) > 2 and "data" not in me.settings.hide
        st.text(row_report(table, me.subject.data) + advice * can_choose)
    except REFUSALS:
        return  # the player says what is wrong


def _features(me: Viewer, upload: Upload) -> None:
    report = column_report(upload, me.settings)
    # The editor would keep a tick that was refused, so each refusal makes a new one.
    key = f"features_{upload.fingerprint}_{upload.target(me.settings)}_{me.scoring.refused_ticks}"

    def take_ticks() -> None:
        edits = st.session_state[key]["edited_rows"]
        wanted = {int(report.index[int(row)]): bool(edit["Use"]) for row, edit in edits.items()}
        if not attempt(me, lambda: me.change(**switching_features(me.settings, upload, wanted))):
            me.scoring.refused_ticks += 1

    st.data_editor(
        report,
        key=key,
        on_change=take_ticks,
        hide_index=True,
        disabled="data" in me.settings.hide or list(report.columns[1:]),
    )


def _score(me: Viewer) -> None:
    def take(name: str, content: bytes) -> None:
        try:
            me.scoring.file, me.scoring.refusal = Upload.read(name, content), ""
        except TableError as problem:
            me.scoring.file, me.scoring.refusal = None, str(problem)

    file_box(me, "A file with the same features. Columns are matched by name.", "score_file", take)
    if me.scoring.refusal:
        show_problem(me.scoring.refusal, "scoring")
    if (second := me.scoring.file) is None:
        return
    try:
        run = me.subject.run
        scores = scored(run, second)
    except REFUSALS as problem:
        show_problem(problem, "scoring")
        return
    frame, model = scores.frame, me.settings.describe(("algorithm", "lam", "beta", "gamma", "loss", "max_depth"))
    told = f"{quoted(second.name)}: {counted(len(frame), 'row')}, scored after {counted(run.n_rounds, 'round')}."
    st.text(
        " ".join([told, error_report(me.subject.table(), me.settings, second, scores), *second.frame.attrs["notes"]])
    )
    st.caption(model)
    if scores.warnings:
        show_problem("\n".join(scores.warnings[:20]), "scoring")
    st.download_button(
        "Download the predictions", lambda: csv_bytes(frame), "predictions.csv", "text/csv", on_click="ignore"
    )
    st.dataframe(frame.head(PREVIEW_ROWS), hide_index=True, height=180)
