"""The shipped course as a site: its building, its first picture, and its sliders."""

import subprocess
import sys
import tempfile
import time
from pathlib import Path
from urllib.parse import urlsplit
from urllib.request import url2pathname

import numpy as np

from benchmarks.timing import header, row
from deepboost.course.course import SHIPPED, read_course
from tests.browser.driving import chromium, open_page, settle

# From the slider's event until the frame after the one that has the new picture, or the new reply if it is the same.
_SWEEP = """async () => {
  const { player } = document.querySelector("main");
  const slider = document.querySelector(".db-row .db-slider [type=range]");
  const times = [];
  for (let rung = 0; rung <= slider.max; rung++) {
    const began = performance.now();
    slider.value = rung;
    slider.dispatchEvent(new Event("input"));
    await player.exchange.settled();
    await new Promise((resolve) => requestAnimationFrame(() => setTimeout(resolve)));
    if (rung) times.push(performance.now() - began);  // the first is a jump, which nothing fetched ahead
    await new Promise((resolve) => setTimeout(resolve, 120));
  }
  return times;
}"""


def course(_files):
    with tempfile.TemporaryDirectory() as folder:
        began = time.perf_counter()
        subprocess.run([sys.executable, "-m", "deepboost.launcher", "--publish", folder], check=True)
        header("Built in", "Size", "Files")
        sizes = [path.stat().st_size for path in Path(folder).rglob("*.*")]
        row(f"{time.perf_counter() - began:.0f} s", f"{sum(sizes) / 1e6:.0f} MB", len(sizes))
        play(Path(folder) / "index.html")


def play(front_page):
    places = {"Playground": "lesson=~playground"}
    for lesson in read_course(SHIPPED):
        places |= {step.title: f"lesson={lesson.name}&lesson_step={k}" for k, step in enumerate(lesson.steps, 1)}
    fetched, moves = {}, {}
    with chromium() as browser:
        page, asked = open_page(browser, "about:blank", 1280, 720), []
        page.on("request", lambda request: asked.append(Path(url2pathname(urlsplit(request.url).path))))
        for title, place in places.items():
            page.goto("about:blank")
            asked.clear()
            page.goto(f"{front_page.as_uri()}#{place}")
            settle(page)
            fetched[title] = sum(path.stat().st_size for path in asked[:2])  # the rest is fetched ahead, afterwards
            if page.locator(".db-row .db-slider").count():
                moves[title] = page.evaluate(_SWEEP)

    header("Fetched for a first picture", "kB")
    _, first, *_ = fetched
    for title in (first, "Playground", *sorted(fetched, key=fetched.get)[-3:]):
        row(title, f"{fetched[title] / 1e3:,.0f}")
    header("A slider's move, in ms", "Moves", "Median", "95th percentile")
    slowest = max(moves.keys() - {"Playground"}, key=lambda title: np.median(moves[title]))
    for title, times in (
        ("All", np.concatenate(list(moves.values()))),
        *((t, moves[t]) for t in ("Playground", slowest)),
    ):
        row(title, len(times), f"{np.median(times):.0f}", f"{np.quantile(times, 0.95):.0f}")
