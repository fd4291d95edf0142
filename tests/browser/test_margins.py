"""The Margins page in Chromium."""

import pytest
from playwright.sync_api import expect

from tests.browser.driving import panel, point_at, repainting, settle
from tests.views.scenes import run_with


def test_dragging_rho_and_picking_margins(visit):
    page, run = visit("margins?round=60", width=820, height=1180), run_with()
    settle(page)
    margins = run.model.margins(run.data.X, run.data.y)
    with repainting(page):
        page.mouse.click(*point_at(page, "margins", 0.5, 0.5))
    rho = float(page.locator("[data-setting=rho] .db-value").input_value())
    assert rho == pytest.approx(0.5, abs=0.011)
    expect(panel(page, "margins")).to_contain_text(f"{(margins <= rho).mean():.1%}")
    panel(page, "histogram").scroll_into_view_if_needed()
    page.mouse.move(*point_at(page, "histogram", 0.3, 0.05))
    page.mouse.down()
    with repainting(page):
        page.mouse.move(*point_at(page, "histogram", 0.6, 0.05))
    page.mouse.up()
    settle(page)
    low, high = (float(page.locator(f"[data-setting=margin_{end}] .db-value").input_value()) for end in ("from", "to"))
    assert (low, high) == pytest.approx((0.3, 0.6), abs=0.011)
    expect(panel(page, "rows")).to_contain_text(f"{((low <= margins) & (margins <= high)).sum()} rows")
