"""The server's memory while six tabs each hold a large survey, and after they close."""

import threading
import time

import numpy as np
import pandas as pd
import psutil

from benchmarks.timing import header, row
from tests.browser.driving import chromium, open_page, panel, serving, settle

TABS, ROWS = 6, 800_000


def survey_csv(size, seed):
    rng = np.random.default_rng(seed)
    region, job = rng.integers(50, size=(2, size))
    agrees = rng.random(size) < 1 / (1 + np.exp(2.5 - region % 7 / 2 - job % 5 / 2))
    table = pd.DataFrame({"region": [f"region_{k:02}" for k in region], "job": [f"worker_{k:02}" for k in job]})
    return table.assign(label=np.where(agrees, "yes", "no")).to_csv(index=False).encode()


def uploading(browser, address, content):
    page = open_page(browser, f"{address}/data")
    settle(page)
    file = {"name": "survey.csv", "mimeType": "text/csv", "buffer": content}
    page.locator(".st-key-table_file input[type=file]").set_input_files(file)
    panel(page, "surface").get_by_text("features").first.wait_for()
    page.get_by_role("link", name="Rounds").click()
    panel(page, "case").wait_for()
    return page


def survey(_):
    header("When", "MB above the start", "A tab's, in file sizes", "Peak MB above the start")
    with serving() as (address, server), chromium() as browser:
        process, pages, seen = psutil.Process(server.pid), [], []

        def watch():
            while server.poll() is None:
                seen.append(process.memory_info().rss)
                time.sleep(0.02)

        uploading(browser, address, survey_csv(1000, 0)).context.close()
        start = process.memory_info().rss
        threading.Thread(target=watch, daemon=True).start()
        for tab in range(1, TABS + 1):
            page = uploading(browser, address, content := survey_csv(ROWS, tab))
            pages.append(page)
            page.wait_for_timeout(11_000)  # the server tidies every ten seconds
            held, peak = seen[-1] - start, max(seen) - start
            row(
                f"{tab} open",
                f"{held / 1e6:.0f}",
                f"{held / tab / len(content):.1f}",
                f"{peak / 1e6:.0f}",
            )
        for page in pages:
            page.context.close()
        time.sleep(300)
        row("5 minutes after closing", f"{(seen[-1] - start) / 1e6:.0f}", "", "")
