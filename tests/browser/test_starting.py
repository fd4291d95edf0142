"""Every way to start the app."""

import os
import socket
import subprocess
import sys

import psutil
import pytest
from playwright.sync_api import expect

from tests.browser.driving import ROOT, open_page, serving, settle

PAGES = (
    "two_learners",
    "step_lab",
    "margins?data=ocr17",
    "compare?compare_view=side",
    "data?data=drawn",
    "lessons?lesson=1",
    "",
)


def listening(process):
    return {link.laddr.ip for link in psutil.Process(process.pid).net_connections() if link.status == "LISTEN"}


@pytest.mark.skipif(
    "DEEPBOOST_INSTALLED" not in os.environ, reason="needs the path of an installed command; .ci/run gives one"
)
def test_an_installed_wheel_serves_every_page_from_a_cold_start(browser, tmp_path):
    with serving(command=(os.environ["DEEPBOOST_INSTALLED"], "--no-browser", "--port"), cwd=tmp_path) as (
        address,
        process,
    ):
        assert listening(process) == {"127.0.0.1"}
        for path in PAGES:
            page = open_page(browser, f"{address}/{path}")
            if path == PAGES[0]:
                expect(page.get_by_text("Compiling")).to_be_visible(timeout=60_000)
            settle(page)
            expect(page.locator("[data-panel] canvas").first).to_be_visible()
            page.context.close()


def test_streamlit_run_keeps_to_loopback_and_takes_a_deep_link(browser, tmp_path):
    command = (
        sys.executable,
        "-m",
        "streamlit",
        "run",
        str(ROOT / "app.py"),
        "--server.headless=true",
        "--server.port",
    )
    with serving(command=command, cwd=tmp_path) as (address, process):
        assert listening(process) == {"127.0.0.1"}
        page, asked = open_page(browser, f"{address}/margins?round=9"), []
        page.on("request", lambda request: asked.append(request.url))
        settle(page)
        expect(page.get_by_text("round 9 of")).to_be_visible()
        expect(page.get_by_role("link", name="Lessons")).to_be_visible()
        assert not [url for url in asked if not url.startswith((address, f"blob:{address}", "data:"))]
        page.context.close()


def test_a_port_in_use_is_named():
    with socket.create_server(("127.0.0.1", 0)) as taken:
        port = str(taken.getsockname()[1])
        command = [sys.executable, "-m", "deepboost.launcher", "--no-browser", "--port", port]
        done = subprocess.run(command, cwd=ROOT, capture_output=True, text=True, timeout=120, check=False)
    assert done.returncode == 1
    assert f"Port {port} is not available" in done.stderr
