"""The largest margin, and each view of Margins from settings that are in no cache to its reply."""

import statistics
import time
from functools import partial

from benchmarks.timing import header, ms, race, row
from deepboost import max_margin
from deepboost.data.generators import generate
from deepboost.data.samples import load_sample
from deepboost.explorer.visits import PAGES
from deepboost.player.protocol import Request
from deepboost.views.hosting.answering import Visit, reply_to
from deepboost.views.settings.table import DEFAULTS, SPECS
from deepboost.views.sources.subject import Subject

LETTERS = "data=letter&lam=0&beta=0&max_depth=6&max_iter=1000"


def margins(_):
    tables = {
        "moons, 300": generate("moons", 300, 0.25, seed=7),
        "moons, 100,000": generate("moons", 100_000, 0.25, seed=7),
        **{name: load_sample(name) for name in ("ionosphere", "diabetes")},
    }
    times = race({name: partial(max_margin, *table) for name, table in tables.items()})
    header("max_margin", "ρ*", "Supporting rows", "ms")
    for name, table in tables.items():
        best = max_margin(*table)
        row(name, f"{best.rho:.6f}", len(best.support), ms(times[name]))

    header("View", "First reply, ms", "Finished, ms")
    for query in [*(f"margins_view={view}" for view in SPECS["margins_view"].options), LETTERS]:
        taken = [first_and_last(f"{query}&seed={seed}") for seed in range(3)]
        row(query, *(ms(statistics.median(times)) for times in zip(*taken, strict=True)))


def first_and_last(query):
    request, began, replies = Request("margins", query), time.perf_counter(), []
    while True:
        reply = reply_to(request, Visit.of(PAGES, request, Subject(DEFAULTS)), may_draft=True)
        replies.append(time.perf_counter() - began)
        if reply.again is None:
            return replies[0], replies[-1]
