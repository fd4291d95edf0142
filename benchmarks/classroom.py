"""A class on one server, over loopback, asking as the player does."""

import http.client
import json
import random
import time
from concurrent.futures import ThreadPoolExecutor
from functools import partial
from urllib.parse import urlencode, urlsplit

import numpy as np
import psutil
from isal import igzip

from benchmarks.timing import header, ms, row
from deepboost.views.rounds.page import RoundsPage
from tests.browser.driving import serving
from tests.views.scenes import subject_with, unpack

VIEWERS, SECONDS, CLASSES = 100, 40, 3
DATA = ("moons", "spirals", "circles", "ionosphere", "german", "ocr49")
REMOTE = {"host": "classroom.test", "accept-encoding": "gzip"}


def scene_id(address, viewer, settings):
    connection = http.client.HTTPConnection(urlsplit(address).netloc, timeout=120)
    body = json.dumps({"viewer": str(viewer), "page": "", "query": urlencode(settings)})
    # The Host header is not localhost, so that replies are compressed as they are for a real class.
    connection.request("POST", "/api/reply", body, {"content-type": "application/json", **REMOTE})
    reply = igzip.decompress(connection.getresponse().read())
    connection.close()
    return unpack(reply)["scene_id"]


def student(address, number, end):
    rng, seen = random.Random(number), []
    own = {"data": DATA[number % len(DATA)], "seed": number, "max_iter": 200}
    time.sleep(rng.uniform(0, 10))
    scene_id(address, number, own)
    while time.monotonic() < end:
        time.sleep(rng.uniform(2, 4))
        settings, began = own | {"lam": 10 ** rng.uniform(-2.5, -0.7)}, time.monotonic()
        shown = scene_id(address, number, settings)
        seen.append((time.monotonic() - began, settings, shown))
    return seen


def classroom(_):
    header("Class", "Changes", "Median, ms", "95th percentile, ms", "Wrong runs, of 50 checked", "MB afterwards")
    with serving() as (address, server), ThreadPoolExecutor(VIEWERS) as pool:
        scene_id(address, "first", {})
        for lesson in range(CLASSES):
            end = time.monotonic() + SECONDS
            numbers = range(lesson * VIEWERS, (lesson + 1) * VIEWERS)
            seen = [change for own in pool.map(partial(student, address, end=end), numbers) for change in own]
            times = [taken for taken, _, _ in seen]
            checked = random.Random(0).sample(seen, 50)
            wrong = sum(RoundsPage().scene(subject_with(**settings)).id != shown for _, settings, shown in checked)
            memory = psutil.Process(server.pid).memory_info().rss / 1e6
            row(lesson + 1, len(seen), ms(np.median(times)), ms(np.quantile(times, 0.95)), wrong, f"{memory:,.0f}")
