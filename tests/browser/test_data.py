import io
import re
from urllib.parse import parse_qs, urlsplit

import numpy as np
import pandas as pd
from playwright.sync_api import expect

from deepboost import DeepBoostClassifier
from deepboost.views.settings.table import DEFAULTS
from tests.browser.driving import (
    download,
    open_page,
    panel,
    repainting,
    serving,
    settings_open,
    settle,
    take_away,
    type_value,
)
from tests.views.hostile import LABELS, NAMES, TARGET, hostile_table

expect.set_options(timeout=30_000)


def send(page, content, name="mine.csv", box="table_file"):
    text = content if isinstance(content, str) else content.to_csv(index=False)
    file = {"name": name, "mimeType": "text/csv", "buffer": text.encode()}
    page.locator(f".st-key-{box} input[type=file]").set_input_files(file)


def assert_unharmed(page):
    assert page.evaluate("window.harmed") is None and not page.locator("img[src=x]").count()
    assert not page.locator("strong", has_text=re.compile("^(bold|it's)$")).count() and not page.errors


def linked(page, name, pattern):
    page.wait_for_function(
        "([n, p]) => RegExp(p).test(new URLSearchParams(location.search).get(n) ?? '')", arg=[name, pattern]
    )


def test_an_upload_from_preview_to_predictions_and_link(visit, tmp_path):
    page = visit("data")
    settle(page)
    send(page, hostile_table(), "**bold**.csv")
    expect(page.get_by_text("Left out for having no label: 4 rows.")).to_be_visible()
    expect(page.locator(".db-sentence")).to_contain_text("Your table")
    settle(page)

    grid = page.get_by_test_id("stDataFrame").first
    for switched in ("^0$", "^$", "^0$"):
        grid.click(position={"x": 33, "y": 50})
        linked(page, "switched", switched)
        settle(page)
    grid.hover()
    expect(page.get_by_role("button", name="Download as CSV")).to_have_count(0)
    errors = panel(page, "error").locator(".db-captions").inner_text()

    target = page.get_by_role("combobox", name="Target")
    target.click()
    page.get_by_role("option", name=NAMES[1]).click()
    expect(page.locator(".st-key-problem_table")).to_contain_text(f"“{NAMES[1]}” cannot be the target")
    expect(target).to_have_value(TARGET)
    send(page, "a,b\n1,x\n2,x\n1,x,3\n")
    expect(page.locator(".st-key-problem_table")).to_contain_text("nothing has changed")
    settle(page)
    assert panel(page, "error").locator(".db-captions").inner_text() == errors

    page.get_by_role("tab", name="Score another file").click()
    send(page, hostile_table(seed=1).iloc[:, ::-1], box="score_file")
    scores = pd.read_csv(io.BytesIO(download(page, "Download the predictions")))
    truth = scores[TARGET].dropna() == LABELS[2]
    assert len(scores) == 150 and ((scores["prediction"][truth.index] == LABELS[2]) == truth).mean() > 0.75
    assert_unharmed(page)

    page.get_by_role("link", name="Rounds").click()
    expect(panel(page, "case")).to_be_visible()
    settle(page)
    assert errors in panel(page, "error").locator(".db-captions").inner_text()
    linked(page, "table", ".")
    link = urlsplit(page.url).query
    exported = tmp_path / "run.html"
    exported.write_bytes(take_away(page, "one HTML file"))
    assert_unharmed(page)
    page.goto(exported.as_uri())
    page.get_by_role("button", name="Tree and weights").click()
    assert_unharmed(page)

    other = visit(f"?{link}")
    expect(other.locator(".db-sentence")).to_contain_text("Upload the same file")
    send(other, hostile_table(seed=2))
    expect(other.locator(".st-key-problem_table")).to_contain_text("not the file")
    assert not panel(other, "surface").count()
    send(other, hostile_table())
    expect(panel(other, "error")).to_contain_text(errors)


def test_drawing_an_outlier(visit):
    page = visit("data?data_view=draw")
    settle(page)
    plane = panel(page, "surface").locator("canvas")
    box = plane.bounding_box()
    with repainting(page):
        page.get_by_role("button", name="Blobs").click()
    assert plane.bounding_box() == box
    with repainting(page):
        plane.click(position={"x": 0.42 * box["width"], "y": 0.62 * box["height"]})
    with repainting(page):
        type_value(page, "tool_x", -1.5)
        type_value(page, "tool_y", -2)
        with settings_open(page):
            page.get_by_role("button", name="Use the tool here").click()

    points = pd.read_csv(io.BytesIO(take_away(page, "The points, as CSV")))
    assert len(points) == 202 and points.iloc[-1].tolist() == [-1.5, -2, "A"]
    peaks = []
    for loss in ("exponential", "logistic"):
        model = DeepBoostClassifier(DEFAULTS.lam, DEFAULTS.beta, loss, max_iter=DEFAULTS.max_iter)
        trace = model.fit(points.iloc[:, :2], points["label"]).trace_
        peaks.append(202 * max(trace.weights(t + 1)[-1] for t in range(trace.n_rounds)))
    sentence = page.locator(".db-sentence").inner_text()
    assert np.allclose([float(n) for n in re.findall(r"([\d.]+) times", sentence)], peaks, rtol=0.01)

    linked(page, "points", "^.{808}$")
    expect(visit(f"data?{urlsplit(page.url).query}").locator(".db-sentence")).to_have_text(sentence)
    page.keyboard.press("Control+z")
    expect(page.locator(".db-sentence")).to_contain_text("201 points")
    page.get_by_text("Upload a table", exact=True).click()
    expect(page.locator(".db-sentence")).to_contain_text("In use: Your drawing")
    page.get_by_role("link", name="Rounds").click()
    expect(panel(page, "case")).to_be_visible()
    page.get_by_role("link", name="Data", exact=True).click()
    expect(panel(page, "weight")).to_be_visible()
    settle(page)


def test_the_command_opens_its_file(browser, tmp_path):
    hostile_table().to_csv(tmp_path / "secret.csv", index=False)
    with serving(tmp_path / "secret.csv") as (address, _):
        page = open_page(browser, address)
        expect(panel(page, "surface")).to_contain_text("of 6 features")
        linked(page, "data", "upload")
        assert "secret" not in page.url and parse_qs(urlsplit(page.url).query)["table"]
        page.context.close()
