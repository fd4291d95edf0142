"""The app for those who use a screen reader or only a keyboard."""

import os

import pytest
from playwright.sync_api import expect

from tests.browser.driving import address_of, panel, player, repainting, settle

PAGES = (
    "?maths=1&point=3",
    "?stage=2&round=4",
    "step_lab",
    "margins",
    "compare?max_iter=5&folds=2",
    "compare?compare_view=side",
    "two_learners",
    "data",
    "model",
    "lessons",
    "lessons?lesson=5",
)


@pytest.mark.skipif("DEEPBOOST_AXE" not in os.environ, reason="needs the path of axe-core's script; .ci/run gives one")
@pytest.mark.parametrize("path", PAGES)
def test_axe_finds_nothing_serious_and_every_canvas_has_words(visit, path):
    page = visit(path, color_scheme=("light", "dark")[PAGES.index(path) % 2])
    settle(page)
    page.add_script_tag(path=os.environ["DEEPBOOST_AXE"])
    faults = [fault for fault in page.evaluate("axe.run()")["violations"] if fault["impact"] in ("serious", "critical")]
    assert [(fault["id"], fault["nodes"][0]["html"]) for fault in faults] == []
    assert all(page.locator("[data-panel] canvas").evaluate_all("all => all.map(one => one.ariaLabel?.length > 20)"))


def tab_to(page, target):
    for _ in range(80):
        page.keyboard.press("Tab")
        if target.evaluate("one => one === document.activeElement"):
            return
    pytest.fail(f"Tab never reaches {target}")


def test_a_keyboard_moves_the_price_steps_a_round_and_picks_a_point(visit):
    page = visit("?round=4")
    settle(page)
    tab_to(page, page.locator("[data-setting=lam] [type=range]"))
    with repainting(page):
        page.keyboard.press("ArrowLeft")
    assert float(address_of(page)["lam"]) < 0.2
    tab_to(page, panel(page, "surface").locator("canvas"))
    page.keyboard.press("ArrowRight")
    expect(player(page)).to_have_attribute("data-round", "5")
    page.keyboard.press("ArrowDown")
    page.keyboard.press("Enter")
    page.wait_for_url("**point=**")
