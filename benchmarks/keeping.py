"""What a fitted model is put through afterwards: saving, loading, and `watch`."""

import tempfile
import time
from pathlib import Path

from sklearn.datasets import make_classification

from benchmarks.timing import header, ms, row
from deepboost import DeepBoostClassifier, load, save, watch


def _timed(function, *arguments):
    began = time.perf_counter()
    function(*arguments)
    return ms(time.perf_counter() - began)


def keeping(_):
    header("Data", "Rounds", "File, kB", "save, ms", "load, ms", "watch, ms")
    with tempfile.TemporaryDirectory() as folder:
        path = Path(folder) / "model.json"
        for case, (n_rows, n_features, rounds) in enumerate([(2000, 5, 9), (500, 8, 100), (100_000, 40, 1000)]):
            X, y = make_classification(n_rows, n_features, flip_y=0.05, random_state=0)
            model = DeepBoostClassifier(lam=0.01, max_depth=5, max_iter=rounds).fit(X, y)
            times = _timed(save, model, path), _timed(load, path), _timed(watch, model, X, y)
            if case:  # the first only loads the compiled code
                row(f"{n_rows:,} × {n_features}", model.n_iter_, f"{path.stat().st_size / 1e3:,.0f}", *times)
