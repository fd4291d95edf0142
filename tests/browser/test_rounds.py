"""The Rounds page in Chromium, against the trace."""

import io
from urllib.parse import parse_qsl, urlsplit
from xml.etree import ElementTree

import numpy as np
import pandas as pd
import pytest
from playwright.sync_api import expect

from tests.browser.driving import (
    download,
    open_page,
    panel,
    player,
    point_at,
    repainting,
    settle,
    slot,
    take_away,
    type_value,
)
from tests.views.scenes import run_with


def opened(visit, path="", **options):
    page = visit(path, **options)
    settle(page)
    return page


def drawn_round(page):
    return int(player(page).get_attribute("data-round"))


def played_to(page, round):
    page.wait_for_function("round => document.querySelector('[data-testid=player]').dataset.round >= round", arg=round)


def link(page, name, value):
    """Wait until the address says so, and return it."""
    page.wait_for_function("([n, v]) => new URLSearchParams(location.search).get(n) === v", arg=[name, str(value)])
    return page.url


def check_numbers(page, **changes):
    record = run_with(**changes).trace.steps[drawn_round(page) - 1]
    for key, name, field in (
        ("direction", "error", "error"),
        ("direction", "gradient", "descent_gradient"),
        ("step", "step", "step"),
    ):
        assert slot(page, key, name) == pytest.approx(record[field], rel=6e-3)
    assert slot(page, "families", "trees") == record["n_active"]
    expect(panel(page, "error")).to_contain_text(f"train error {record['train_error']:.1%}")


def test_it_plays_steps_and_scrubs_with_the_traces_numbers(visit):
    page = opened(visit, "?maths=1")
    main = page.get_by_test_id("stMain").element_handle()
    page.wait_for_function("main => main.scrollHeight - main.clientHeight <= 1", arg=main, timeout=10_000)
    check_numbers(page)
    page.get_by_role("button", name="Play").click()
    played_to(page, 4)
    page.keyboard.press("Space")
    paused = drawn_round(page)
    check_numbers(page)
    page.get_by_role("button", name="Next round").click()
    page.keyboard.press("ArrowRight")
    page.get_by_role("button", name="Previous round").click()
    assert drawn_round(page) == paused + 1
    page.get_by_role("slider", name="Round", exact=True).fill("13")
    expect(player(page)).to_contain_text("Round 13 drops tree 2 (depth 2)")
    expect(panel(page, "step")).to_contain_text("Eq. 14")
    check_numbers(page)


def test_the_picture_follows_a_drag_and_keeps_playing(visit):
    page = opened(visit, "?round=10&speed=1&maths=1")
    page.get_by_role("button", name="Play").click()
    box = page.locator("[data-setting=lam] [type=range]").bounding_box()
    page.mouse.move(box["x"] + 0.55 * box["width"], box["y"] + 8)
    page.mouse.down()
    for share in (0.45, 0.35):
        with repainting(page):
            page.mouse.move(box["x"] + share * box["width"], box["y"] + 8)
    page.mouse.up()
    page.get_by_role("button", name="Pause").click()
    settle(page)
    lam = float(page.locator("[data-setting=lam] .db-value").input_value())
    assert lam < 0.05
    assert drawn_round(page) >= 10
    check_numbers(page, lam=lam)


def test_gamma_brings_its_algorithm_and_lambda_brings_deepboost_back(visit):
    page = opened(visit, "?round=9&maths=1")
    with repainting(page):
        type_value(page, "gamma", 0.2)
    expect(panel(page, "case")).to_contain_text("Which depth")
    check_numbers(page, gamma=0.2)
    with repainting(page):
        type_value(page, "lam", 9)
    expect(player(page)).to_contain_text("The model is empty")
    with repainting(page):
        type_value(page, "lam", 0)
    assert drawn_round(page) == 9
    type_value(page, "lam", "lots")
    expect(page.locator("[data-setting=lam]").get_by_role("alert")).to_contain_text("λ must be a number from 0 to 10")


def test_a_bar_shows_its_tree_alone_and_its_step(visit):
    page = opened(visit, "?round=13&maths=1")
    surface, bars = panel(page, "surface").locator("canvas"), panel(page, "direction").locator("canvas")
    x, y = point_at(page, "direction", 0.02, 0)
    first = {"x": x - bars.bounding_box()["x"], "y": y - bars.bounding_box()["y"]}
    whole = surface.screenshot()
    bars.hover(position=first)
    expect(player(page)).to_have_attribute("data-focus", "0")
    assert surface.screenshot() != whole
    bars.click(position=first)
    expect(panel(page, "step")).to_contain_text("The step of tree 0")
    assert slot(page, "case", "right") == pytest.approx(run_with().trace.options(13).descent_gradient[0], rel=6e-3)
    bars.press("ArrowDown")
    bars.press("Enter")
    expect(panel(page, "step")).to_contain_text("The step of tree 1")


def test_the_surface_has_the_models_colours(visit):
    page, run = opened(visit, "?round=60"), run_with()
    places = np.array([(x, y) for x in np.linspace(-2, 2, 24) for y in np.linspace(-1.3, 1.3, 16)])
    colours = page.evaluate(
        """places => {
          const { chart, canvas } = document.querySelector("[data-testid=player]").parentElement.player.grid.views[0];
          return places.map(([x, y]) => [...canvas.getContext("2d").getImageData(chart.x(x), chart.y(y), 1, 1).data]);
        }""",
        places.tolist(),
    )
    red, _, blue, _ = np.array(colours).T
    assert np.mean((red > blue) == run.model.predict(places)) > 0.92  # points and outlines hide the rest


def test_a_link_reopens_the_run_and_settings_follow_to_other_pages(visit):
    page = opened(visit, "?data=circles&lam=0.05&loss=logistic&round=7&maths=1&max_depth=99")
    expect(page.get_by_role("alert")).to_contain_text("max_depth must be a whole number from 1 to 6")
    page.get_by_role("button", name="Next round").click()
    again = opened(visit, "?" + urlsplit(link(page, "round", 8)).query)
    assert drawn_round(again) == 8
    check_numbers(again, data="circles", lam=0.05, loss="logistic")
    page.get_by_role("link", name="Margins").click()
    expect(panel(page, "histogram")).to_be_visible()
    assert drawn_round(page) == 8
    assert dict(parse_qsl(urlsplit(link(page, "lam", 0.05)).query))["data"] == "circles"


def test_a_presenters_link_hides_controls(visit):
    page = opened(visit, "?hide=beta,gamma,data,pages")
    offered = page.locator("[data-setting]").evaluate_all("rows => rows.map(row => row.dataset.setting)")
    assert offered == ["lam", "loss", "algorithm", "families", "max_depth", "max_iter", "step", "rounds_view"]
    expect(page.get_by_text("Flipped labels")).to_have_count(0)
    expect(page.locator(".db-fixed")).to_have_text("Data: Moons · β: 0.001")
    expect(page.get_by_role("link", name="Margins")).to_have_count(0)


def test_downloads_and_no_network(visit, browser, address, tmp_path):
    page, asked = visit("?round=5&maths=1"), []
    page.on("request", lambda request: asked.append(request.url))
    settle(page)
    with repainting(page):
        type_value(page, "lam", 0.1)

    figure = ElementTree.fromstring(download(page, panel(page, "surface").get_by_label("Save as SVG")))
    assert "λ: 0.1" in " ".join(figure.itertext())
    trace = pd.read_csv(io.BytesIO(take_away(page, "The trace, as CSV")))
    np.testing.assert_allclose(trace.step, run_with(lam=0.1).trace.steps["step"])
    (tmp_path / "run.html").write_bytes(take_away(page, "one HTML file"))
    assert not [url for url in asked if not url.startswith((address, "data:", "blob:"))]

    offline = open_page(browser, (tmp_path / "run.html").as_uri(), offline=True)
    settle(offline)
    offline.get_by_role("button", name="Play").click()
    played_to(offline, 7)
    offline.get_by_role("button", name="Pause").click()
    check_numbers(offline, lam=0.1)
    offline.context.close()
