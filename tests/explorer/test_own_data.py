import csv
import io
import subprocess
import sys
from dataclasses import replace
from urllib.parse import parse_qsl

import numpy as np
import pandas as pd
import pytest

from deepboost.data.limits import TableError
from deepboost.data.writing import csv_bytes
from deepboost.explorer.exports import snippet
from deepboost.explorer.own_data import launched
from deepboost.explorer.own_data.choices import adopt, choose_target, switch_features
from deepboost.explorer.own_data.draw_view import drawing_csv
from deepboost.explorer.own_data.drawing import MOST_IN_LINK, MOST_POINTS, Drawing, drawing_of
from deepboost.explorer.own_data.easel import put, take_stroke, undo, use_tool
from deepboost.explorer.own_data.preview import row_report
from deepboost.explorer.own_data.scoring import error_report, scored
from deepboost.explorer.own_data.upload import Upload
from deepboost.explorer.runs import run_on
from deepboost.explorer.scenes.drawing import drawing_view, weights_and_margins
from deepboost.explorer.scenes.first_look import first_look_view
from deepboost.explorer.scenes.lessons import go_to
from deepboost.explorer.scenes.rounds import rounds_view
from deepboost.explorer.settings import DEFAULTS, parse
from deepboost.explorer.sources import dataset_of, table_of
from deepboost.explorer.viewer import Problem, Viewer
from tests.explorer.hostile import LABELS, hostile_table
from tests.explorer.scenes import unpack


def new_viewer(link=""):
    values, complaints = parse(dict(parse_qsl(link)))
    assert not complaints
    return Viewer(DEFAULTS.changed(**values), [])


def upload(frame, name="mine.csv"):
    return Upload.read(name, frame.to_csv(index=False).encode())


def holding(table):
    me = new_viewer()
    adopt(me, table)
    return me


def run_of(me):
    return run_on(dataset_of(me), me.settings)


def scattered(count, seed=0):
    rng = np.random.default_rng(seed)
    return Drawing.of(rng.uniform(-5, 5, (count, 2)), rng.integers(2, size=count))


def assert_snippet_reproduces(me):
    names = {}
    exec(snippet(table_of(me), me.settings), names)
    assert run_of(me).n_rounds > 3
    pd.testing.assert_frame_equal(names["model"].trace_.to_frame(), run_of(me).trace.to_frame())
    assert list(names["model"].classes_) == dataset_of(me).classes


def test_the_snippet_reproduces_a_run_on_hostile_words(tmp_path, monkeypatch):
    name = "it's {x}.csv"
    monkeypatch.chdir(tmp_path)
    hostile_table().to_csv(name, index=False)
    table = Upload.read(name, (tmp_path / name).read_bytes())
    me = holding(table)
    switch_features(me, table, {2: False})
    me.change(side_a=(1,), side_b=(0, 2), lam=0.01, seed=3)
    assert sorted(table_of(me).classes) == sorted(LABELS)
    assert_snippet_reproduces(me)


def test_the_snippet_reproduces_a_drawing():
    me = new_viewer("loss=logistic")
    put(me, Drawing.generated("moons"))
    assert_snippet_reproduces(me)


def test_a_link_holds_no_words_asks_for_the_file_and_keeps_its_choices():
    table = upload(hostile_table())
    me = holding(table)
    switch_features(me, table, {0: False})
    me.change(side_a=(2,), round=5)
    link = me.settings.to_query()
    assert "script" not in link and "mine" not in link

    other = new_viewer(link)
    other.own["upload"] = upload(hostile_table(seed=1))
    with pytest.raises(Problem, match="same file"):
        table_of(other)
    adopt(other, upload(hostile_table(), "renamed.csv"))
    assert other.settings == me.settings
    assert np.array_equal(dataset_of(other).X, dataset_of(me).X, equal_nan=True)


@pytest.mark.parametrize(
    ("frame", "cause"),
    [
        (pd.DataFrame(np.random.default_rng(0).normal(size=(80, 2)), columns=["a", "b"]), "like a quantity"),
        (pd.DataFrame({"a": np.arange(120) / 7, "b": [f"k{n % 60}" for n in range(120)]}), "at most 50 classes"),
        (pd.DataFrame({"a": np.arange(30) / 7, "b": "same"}), "only one class"),
        (pd.DataFrame({"id": range(30), "label": ["p", "q"] * 15}), "left to learn from"),
    ],
)
def test_a_table_that_cannot_be_learned_from_changes_nothing(frame, cause):
    me = holding(upload(hostile_table()))
    settings, run = me.settings, run_of(me)
    with pytest.raises(Problem, match=cause):
        adopt(me, upload(frame))
    assert me.settings == settings and run_of(me) is run


def test_a_choice_that_cannot_be_learned_from_changes_nothing():
    table = upload(hostile_table())
    me = holding(table)
    settings = me.settings
    with pytest.raises(Problem, match="like a quantity"):
        choose_target(me, table, 0)
    with pytest.raises(Problem, match="left to learn from"):
        switch_features(me, table, dict.fromkeys(range(4), False))
    assert me.settings == settings
    me.settings = replace(settings, target=99)
    with pytest.raises(Problem, match="no such target"):
        table_of(me)


def test_rows_left_out_are_counted():
    frame = hostile_table()
    me = holding(upload(frame))
    me.change(side_a=(0,), side_b=(1,))
    aside = (frame.iloc[:, -1] == table_of(me).classes[2]).sum()
    report = row_report(table_of(me), dataset_of(me))
    assert "no label: 4 rows" in report and f"neither side: {aside} rows" in report


def test_scoring_matches_columns_by_name_and_writes_no_formula():
    me, second = holding(upload(hostile_table())), hostile_table(seed=1)
    run = run_of(me)
    expected = run.model.predict(run.data.encoder.transform(upload(second).frame))
    frame = scored(run, upload(second.iloc[:, ::-1].assign(prediction="mine"))).frame
    assert len(set(expected)) == 2
    assert frame["prediction_"].tolist() == [run.data.classes[k] for k in expected]
    assert set(frame["prediction"]) == {"mine"}
    cells = [cell for row in csv.reader(io.StringIO(csv_bytes(frame).decode("utf-8-sig"))) for cell in row]
    assert any("=cmd" in cell for cell in cells) and not any(cell.startswith("=") for cell in cells)
    with pytest.raises(TableError, match="lacks columns"):
        scored(run, upload(second.iloc[:, 1:]))


def test_scoring_counts_unknown_categories_and_mistakes():
    frame = pd.DataFrame({"kind": ["a-1", "b-1", "c-1"] * 20, "label": ["yes", "no", "no"] * 20})
    me = holding(upload(frame))
    second = upload(pd.DataFrame({"Kind": ["A-1", "a_1", "a_1", "b-1", None], "Label": ["YES"] * 3 + ["no", None]}))
    scores = scored(run_of(me), second)
    (warning,) = scores.warnings
    assert "“Kind”" in warning and "“a_1”, in 2 rows" in warning
    assert error_report(table_of(me), me.settings, second, scores) == "It errs on 50.0% of the 4 labelled rows."
    bare = upload(frame[["kind"]].assign(other=1))
    assert not scored(run_of(me), bare).warnings
    assert not error_report(table_of(me), me.settings, bare, scored(run_of(me), bare))


def test_scoring_judges_only_the_rows_on_a_side():
    table = upload(pd.DataFrame({"x": [0, 1, 2, 3] * 20, "label": list("abcd") * 20}))
    me = holding(table)
    me.change(side_a=(0, 1), side_b=(2,))
    second = upload(pd.DataFrame({"x": [0, 1, 2, 2, 3, 0], "label": list("aBcadz")}))
    report = error_report(table_of(me), me.settings, second, scored(run_of(me), second))
    assert report == "It errs on 25.0% of the 4 labelled rows."


def test_a_model_that_ignores_a_rare_class_is_called_out():
    me = holding(upload(pd.DataFrame({"x": [0, 1] * 100, "label": ["rare"] * 10 + ["usual"] * 190})))
    sentence = unpack(first_look_view(me).scene)["sentence"]
    assert "Always answering “usual” would err 5.0%" in sentence and "does just that" in sentence
    assert "does just that" not in unpack(first_look_view(new_viewer()).scene)["sentence"]


def test_other_data_and_lessons_lose_none_of_the_viewers_choices():
    me = holding(upload(hostile_table()))
    me.change(side_a=(1,), side_b=(0, 2), lam=0.003)
    mine = me.settings
    me.change(data="penguins")
    assert me.settings.side_a == ()
    me.change(data="upload")
    assert me.settings == mine
    for lesson in (2, 4):
        go_to(me, lesson, 1)
        assert me.settings.data != "upload"
    me.leave_lessons()
    assert me.settings == mine


def test_the_tools_and_undo():
    me = new_viewer()
    take_stroke(me, {"stroke": [[1, -5], [2, -5]]})
    take_stroke(me, {"stroke": [[1.234, -2]]})
    me.change(tool="b")
    use_tool(me, [[0, 0], [1, 0]])
    assert drawing_of(me).X.tolist() == [[1.23, -2], [0, 0], [0.35, 0], [0.7, 0]]
    me.change(tool="flip")
    use_tool(me, [[0.3, 0]])
    assert drawing_of(me).y.tolist() == [0, 1, 1, 0] and drawing_of(me).X[-1].tolist() == [0.35, 0]
    before = drawing_of(me)
    me.change(tool="erase")
    use_tool(me, [[-3, 0], [3, 0]])
    use_tool(me, [[4, 4]])
    assert drawing_of(me).X.tolist() == [[1.23, -2]] and "no point there" in me.own["player"].note
    undo(me)
    assert drawing_of(me) == before


def test_a_small_drawing_travels_and_a_large_one_is_never_replaced():
    me = new_viewer()
    put(me, scattered(MOST_IN_LINK))
    assert drawing_of(new_viewer(me.settings.to_query())) == scattered(MOST_IN_LINK)
    put(me, scattered(MOST_POINTS))
    use_tool(me, [[0, 0]])
    assert drawing_of(me) == scattered(MOST_POINTS) and b"do not fit" in drawing_view(me).scene.blob
    other = new_viewer(me.settings.to_query())
    other.own["drawing"] = scattered(1500, seed=1)
    with pytest.raises(Problem, match="too many"):
        table_of(other)


@pytest.mark.parametrize("points", ["abc", "____", "AA.A"])
def test_a_damaged_drawing_is_refused(points):
    me = new_viewer(f"data=drawn&points={points}")
    with pytest.raises(Problem, match="damaged"):
        table_of(me)
    assert b"damaged" in drawing_view(me).scene.blob


def test_a_drawing_reads_back_from_its_csv():
    drawing = scattered(40)
    table = table_of(holding(Upload.read("drawing.csv", drawing_csv(drawing))))
    assert np.array_equal(table.features, drawing.X) and np.array_equal(table.labels == "B", drawing.y)


@pytest.mark.parametrize("link", ["", "lam=10", "algorithm=gamma", "families=stumps&loss=logistic"])
@pytest.mark.parametrize("X", [[[0, 0], [0, 0]], [[0, 0], [1, 0]], [[0, 0], [1, 1], [2, 2]]])
def test_the_smallest_drawings_can_be_shown(X, link):
    me = new_viewer(link)
    put(me, Drawing.of(np.array(X, float), np.arange(len(X)) % 2))
    for view in (drawing_view, rounds_view, first_look_view):
        assert b'"surface"' in view(me).scene.blob


def test_weights_follow_from_the_models_own_scores():
    me = new_viewer()
    put(me, scattered(700))
    me.change(lam=0.0, max_iter=8)
    run = run_of(me)
    weights = np.exp(-(2 * run.data.y - 1) * run.model.decision_function(run.data.X))
    assert np.allclose(weights_and_margins(run)[0][-1], weights / weights.sum())


@pytest.mark.parametrize(
    ("key", "given", "gets"), [("", "", True), ("k", "k", True), ("k", "", False), ("k", "é", False)]
)
def test_who_gets_the_command_lines_table(tmp_path, monkeypatch, key, given, gets):
    monkeypatch.setattr(launched, "_offer", None)
    hostile_table().to_csv(tmp_path / "t.csv", index=False)
    launched.offer(tmp_path / "t.csv", key)
    me = new_viewer()
    launched.welcome(me, {"key": given})
    assert ("upload" in me.own, me.settings.data == "upload", bool(me.settings.table)) == (gets,) * 3


@pytest.mark.parametrize(("content", "cause"), [(None, "No such file"), ("a,b\n1,x\n1,x\n", "only one class")])
def test_a_bad_file_stops_the_command(tmp_path, content, cause):
    if content:
        (tmp_path / "t.csv").write_text(content)
    command = [sys.executable, "-m", "deepboost.launcher", "--no-browser", str(tmp_path / "t.csv")]
    done = subprocess.run(command, capture_output=True, text=True, timeout=60)
    assert done.returncode == 1 and cause in done.stderr and "Traceback" not in done.stderr
