"""The time that studies take, and DeepBoost's default accuracy against LightGBM's."""

from functools import partial
from pathlib import Path

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.model_selection import StratifiedKFold, cross_validate

from benchmarks.engine import arrays, from_file
from benchmarks.timing import header, race, row
from deepboost import DeepBoostClassifier
from deepboost.data.samples import load_sample
from deepboost.study import run_protocol, sweep
from deepboost.views.settings.table import DEFAULTS
from deepboost.views.sources.tables import shipped_table, split

BINARY_SAMPLES = ("breastcancer", "ionosphere", "german", "diabetes", "ocr17", "ocr49")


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


def error_and_nodes(model, count_nodes, X, y):
    folds = StratifiedKFold(5, shuffle=True, random_state=0)
    cv = cross_validate(model, X, y, cv=folds, return_estimator=True, error_score="raise")
    return 100 * (1 - cv["test_score"].mean()), np.mean([count_nodes(fit) for fit in cv["estimator"]])


def lightgbm_nodes(model):
    return sum(2 * tree["num_leaves"] - 1 for tree in model.booster_.dump_model()["tree_info"])


def accuracy(files):
    """Default settings, on the same five folds. A file's commonest class stands against the rest."""
    tables = {name: arrays(*load_sample(name)) for name in BINARY_SAMPLES}
    tables |= {Path(path).name: from_file(path) for path in files}
    header("Data", "Rows × features", "Error, %", "Nodes", "LightGBM's error, %", "LightGBM's nodes")
    layouts, results = ("{:.2f}", "{:,.0f}") * 2, []
    for name, (X, y) in tables.items():
        ours = error_and_nodes(DeepBoostClassifier(), lambda model: model.n_nodes_, X, y)
        # One thread, because LightGBM's threads stall on a busy machine.
        results.append(ours + error_and_nodes(LGBMClassifier(n_jobs=1, verbose=-1), lightgbm_nodes, X, y))
        row(name, "{:,} × {:,}".format(*X.shape), *map(str.format, layouts, results[-1]))
    row("Mean", "", *map(str.format, layouts, np.mean(results, axis=0)))
