"""The Data page's upload view: the table and its columns, a first picture, and scoring."""

import streamlit as st

from deepboost.data.limits import TableError, quoted
from deepboost.data.writing import csv_bytes
from deepboost.explorer.own_data.choices import awaits_file, choose_target, switch_features
from deepboost.explorer.own_data.preview import PREVIEW_ROWS, column_report, counted, row_report
from deepboost.explorer.own_data.receiving import attempt, file_box, table_box
from deepboost.explorer.own_data.scoring import error_report, scored
from deepboost.explorer.own_data.upload import Upload, held_upload
from deepboost.explorer.player.mount import play
from deepboost.explorer.runs import run_on
from deepboost.explorer.scenes.first_look import first_look_view
from deepboost.explorer.sources import dataset_of, table_of
from deepboost.explorer.viewer import Problem, Viewer
from deepboost.explorer.widgets import show_problem, sidebar

_STACK_WHEN_NARROW = "<style>.stMain .stColumn { min-width: min(100%, 25rem); }</style>"
_INVITATION = """
- **A row for each example**, and a column that holds its class. Numbers, categories, dates and gaps are all fine.
- **You check how each column was read**, and choose the target and the features.
- **Every page then runs on your table**, and you can score a second file with the model.
- **No other viewer can reach it.** It stays in the server's memory, and a link holds none of it.
"""


def show_upload(me: Viewer) -> None:
    sidebar()
    st.html(_STACK_WHEN_NARROW)
    upload = held_upload(me)
    left, right = st.columns([3, 2], gap="medium")
    left = left.container(key="own_table")
    with left:
        if "data" not in me.settings.hide or awaits_file(me):
            table_box(me)
        if upload:
            _describe(upload)
        else:
            st.markdown(_INVITATION)
    with right:
        play(first_look_view)
    if upload:
        with left:
            _choices(me, upload)


def _describe(upload: Upload) -> None:
    (rows, columns), notes = upload.frame.shape, upload.frame.attrs["notes"]
    size = f"{quoted(upload.name)} has {counted(rows, 'row')} and {counted(columns, 'column')}."
    with st.container(height=110 if len(notes) > 3 else "content", border=False):
        st.text("\n".join([size, *notes]))


def _choices(me: Viewer, upload: Upload) -> None:
    if me.settings.data != "upload":
        st.button("Use this table on every page", type="primary", on_click=_use_table, args=(me,))
        return
    _target(me, upload)
    features_tab, rows_tab, score_tab = st.tabs(["Features", "First rows", "Score another file"])
    with features_tab:
        _features(me, upload)
    rows_tab.dataframe(upload.frame.head(PREVIEW_ROWS), hide_index=True)
    with score_tab:
        _score(me)


def _use_table(me: Viewer) -> None:
    if (own := me.own.get("before_lessons")) and own.data == "upload":
        me.leave_lessons()
    me.change(data="upload")


def _target(me: Viewer, upload: Upload) -> None:
    target = upload.target(me.settings)
    st.session_state["target"] = target if target < len(upload.columns) else None
    st.selectbox(
        "Target: the column to predict" + " (a guess)" * (target == upload.guess),
        range(len(upload.columns)),
        format_func=lambda k: upload.columns[k].name,
        key="target",
        on_change=lambda: attempt(me, lambda: choose_target(me, upload, st.session_state["target"])),
        disabled="data" in me.settings.hide,
    )
    try:
        table = table_of(me)
        advice = f" Choose the sides among the {len(table.classes)} classes in the sidebar."
        can_choose = len(table.classes) > 2 and "data" not in me.settings.hide
        st.text(row_report(table, dataset_of(me)) + advice * can_choose)
    except (Problem, TableError):
        return  # the player says what is wrong


def _features(me: Viewer, upload: Upload) -> None:
    report = column_report(upload, me.settings)
    # The editor would keep a tick that was refused, so each refusal makes a new one.
    key = f"features_{upload.fingerprint}_{upload.target(me.settings)}_{me.own.get('refused_ticks', 0)}"

    def take_ticks() -> None:
        edits = st.session_state[key]["edited_rows"]
        wanted = {int(report.index[int(row)]): bool(edit["Use"]) for row, edit in edits.items()}
        attempt(me, lambda: switch_features(me, upload, wanted))
        me.own["refused_ticks"] = me.own.get("refused_ticks", 0) + ("refusal" in me.own)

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
            me.own["to_score"] = Upload.read(name, content)
        except TableError as problem:
            me.own["to_score"] = str(problem)

    file_box(me, "A file with the same features. Columns are matched by name.", "score_file", take)
    second: Upload | str | None = me.own.get("to_score")
    if second is None:
        return
    try:
        if isinstance(second, str):
            raise Problem(second)
        run = run_on(dataset_of(me), me.settings)
        scores = scored(run, second)
    except (Problem, TableError) as problem:
        show_problem(problem)
        return
    frame, model = scores.frame, me.settings.describe(("algorithm", "lam", "beta", "gamma", "loss", "max_depth"))
    told = f"{quoted(second.name)}: {counted(len(frame), 'row')}, scored after {counted(run.n_rounds, 'round')}."
    st.text(" ".join([told, error_report(table_of(me), me.settings, second, scores), *second.frame.attrs["notes"]]))
    st.caption(model)
    if scores.warnings:
        show_problem(Problem("\n".join(scores.warnings[:20])))
    st.download_button(
        "Download the predictions", lambda: csv_bytes(frame), "predictions.csv", "text/csv", on_click="ignore"
    )
    st.dataframe(frame.head(PREVIEW_ROWS), hide_index=True, height=180)
