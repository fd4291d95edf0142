"""What a site holds, and what publishing leaves alone."""

import base64
import gzip
import json
import re
from contextvars import copy_context

import pandas as pd
import pytest

from deepboost.analysis.patience import allow
from deepboost.analysis.problem import Problem
from deepboost.course import publishing
from deepboost.course.publishing import publish
from deepboost.views.hosting.exported_page import exported_page
from deepboost.views.hosting.ladders import FINEST, can_be_live, rungs_of
from deepboost.views.settings.table import DEFAULTS, SPECS
from deepboost.views.sources.upload import Upload
from tests.course.courses import lesson_with
from tests.views.scenes import Tab, unpack

SMALL = "/?size=40&max_iter=3&show=surface"


@pytest.fixture(autouse=True)
def small_playground(monkeypatch):
    monkeypatch.setattr(publishing, "RUNGS", {"data": ["moons"], "lam": [0.2]})


def files_in(folder):
    return {path.relative_to(folder).as_posix(): path.read_bytes() for path in folder.rglob("*") if path.is_file()}


def contents_of(page):
    return json.loads(re.search(r'"main"\), (.*)\);\n</script>', page)[1])


def reply_in(file):
    return gzip.decompress(base64.b64decode(file.read_text().split('"')[1]))


def test_every_rung_is_the_scene_that_the_app_draws(tmp_path):
    def played(values):
        return view.scene(Tab(SMALL).change(**values).subject).only(["surface"])

    lesson = lesson_with("Words.", f"{SMALL}&live=lam,gamma")
    view = lesson.steps[0].view
    publish([lesson], tmp_path)
    ladder = contents_of((tmp_path / "index.html").read_text("utf-8"))["ladders"][1]
    assert len(ladder["replies"]) == len(ladder["rungs"]["lam"]) + len(ladder["rungs"]["gamma"]) > 30
    for values, key in ladder["replies"]:
        assert unpack(reply_in(tmp_path / "runs" / f"{key}.js"))["scene_id"] == played(values).id


@pytest.mark.parametrize("name", [*filter(can_be_live, SPECS)])
def test_any_control_has_a_short_ladder_of_allowed_values(name):
    start = getattr(DEFAULTS, name)
    coarser = []
    for level in range(FINEST + 1):
        rungs = rungs_of(name, start, level)
        assert set(coarser) <= set(rungs) and len(rungs) <= 32
        assert all(SPECS[name].parse(SPECS[name].show(rung)) == rung for rung in rungs)
        coarser = rungs
    assert len(rungs) >= 2 and (start in rungs or start in (None, ""))


def test_publishing_again_replaces_only_its_own_files(tmp_path):
    publish([lesson_with("First.", SMALL)], tmp_path)
    for name in ("notes.txt", "runs/mine.js"):
        (tmp_path / name).write_text("mine")
    publish([lesson_with("Second.", SMALL)], tmp_path)
    now = files_in(tmp_path)
    publish([lesson_with("Second.", SMALL)], tmp_path / "fresh")
    assert now == files_in(tmp_path / "fresh") | {"notes.txt": b"mine", "runs/mine.js": b"mine"}


@pytest.mark.parametrize("was_published", [False, True])
@pytest.mark.parametrize("name", ["index.html", "deepboost-site.json"])
def test_someone_elses_file_is_never_overwritten(tmp_path, name, was_published):
    lessons = [lesson_with("Words.", SMALL)]
    if was_published:
        publish(lessons, tmp_path)
    (tmp_path / name).write_text("mine")
    before = files_in(tmp_path)
    with pytest.raises(Problem, match="left alone"):
        publish(lessons, tmp_path)
    assert files_in(tmp_path) == before


def test_a_table_is_published_only_when_asked_and_can_be_taken_back(tmp_path):
    def holds_table():
        return any(b"salary" in reply_in(file) for file in (tmp_path / "runs").iterdir())

    frame = pd.DataFrame({"salary": [k * 37 % 50 for k in range(60)], "age": [k % 7 for k in range(60)]})
    table = Upload.read("staff.csv", frame.assign(left=frame.salary > 20).to_csv(index=False).encode())
    private = [lesson_with("Words.", "/?data=upload&show=surface")]
    with pytest.raises(Problem, match=r"line 4: .*--include-table"):
        publish(private, tmp_path)
    assert not files_in(tmp_path)
    publish(private, tmp_path, table=table)
    assert holds_table()
    publish([lesson_with("Words.", SMALL)], tmp_path, table=table)
    assert not holds_table()


def test_a_large_run_exports_one_view_and_a_coarser_ladder():
    def rungs(link):
        return contents_of(exported_page(Tab(link).visit).decode())["ladder"]["rungs"]

    small, large = rungs("?max_iter=10&lam=0.13"), rungs("?max_iter=300&lam=0.001")
    assert 0.13 in small["lam"] and len(small["lam"]) > len(large["lam"]) >= 3
    assert "rounds_view" in small and "rounds_view" not in large


def test_an_export_stores_no_rung_whose_fit_would_wait_for_a_button():
    def export():
        allow(0)
        return contents_of(exported_page(visit).decode())

    visit = Tab("?show=surface&seed=4321").visit
    contents = copy_context().run(export)
    assert contents["ladder"]["rungs"]["lam"] == [0.2] and len(contents["files"]) == 1
