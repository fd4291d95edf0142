"""The time that studies take."""

from functools import partial

import numpy as np

from benchmarks.timing import header, race, row
from deepboost import DeepBoostClassifier
from deepboost.data.samples import load_sample
from deepboost.study import run_protocol, sweep
from deepboost.views.settings.table import DEFAULTS
from deepboost.views.sources.tables import shipped_table, split


def sweeps(_):
    model = DeepBoostClassifier(max_iter=100)
    grid = {"lam": np.geomspace(1e-4, 1, 10), "beta": np.geomspace(1e-6, 0.1, 10)}
    draw_map = partial(sweep, model, grid=grid, progress=False)
    opening = split(shipped_table(DEFAULTS), DEFAULTS)
    studies = {
        "10 × 10 map, 5 folds, the opening data": partial(draw_map, opening.X, opening.y),
        "10 × 10 map, 5 folds, ionosphere": partial(draw_map, *load_sample("ionosphere")),
        "Table 2, german": partial(run_protocol, *load_sample("german"), 2, progress=False),
    }
    model.fit(opening.X, opening.y).predict(opening.X)  # loads the kernels
    header("Study", "Seconds", "Target")
    for (name, seconds), target in zip(race(studies).items(), (2, 5, 10), strict=True):
        row(name, f"{seconds:.2f}", target)
