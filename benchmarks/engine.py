"""Training and prediction against LightGBM, XGBoost and scikit-learn's AdaBoost; scaling; memory."""

import os
import subprocess
import sys
import tempfile
import threading
import time
import warnings
from functools import partial
from pathlib import Path
from statistics import geometric_mean

import numpy as np
import psutil
from lightgbm import LGBMClassifier
from sklearn.ensemble import AdaBoostClassifier
from sklearn.tree import DecisionTreeClassifier
from xgboost import XGBClassifier

from benchmarks.timing import header, ms, race, row
from deepboost import DeepBoostClassifier
from deepboost.data.generators import generate
from deepboost.data.samples import load_sample

ROUNDS, DEPTHS, LOSSES, CORES = 100, (1, 4, 6), ("logistic", "exponential"), os.cpu_count()
warnings.filterwarnings("ignore", "X does not have valid feature names")


def synthetic(m, d):
    rng = np.random.default_rng(0)
    X = rng.normal(size=(m, d))
    signal = X[:, :20] @ rng.normal(size=20) / 3 + X[:, 0] * X[:, 1] + np.sin(2 * X[:, 2])
    return X, (signal + rng.normal(size=m) > 0).astype(int)


def arrays(X, labels):
    return np.ascontiguousarray(X, np.float64), (labels == labels.mode()[0]).to_numpy(int)


def from_file(path):
    from deepboost import read_table
    from deepboost.data.columns import guess_target
    from deepboost.data.encoding import TableEncoder

    table = read_table(path)
    target = guess_target(table)
    return arrays(TableEncoder().fit_transform(table.drop(columns=target)), table[target])


def workloads(files):
    yield "moons, 400", generate("moons", 400, 0.3)
    for name in ("ionosphere", "german", "ocr49-mnist"):
        yield name, arrays(*load_sample(name))
    yield "500,000 × 30", synthetic(500_000, 30)
    yield "10,000 × 300", synthetic(10_000, 300)
    for path in filter(Path.is_file, map(Path, files)):
        yield path.stem, from_file(path)


def ours(depth, loss="logistic", rounds=ROUNDS):
    # Penalties this small leave every round something to descend.
    return DeepBoostClassifier(lam=1e-4, beta=1e-6, loss=loss, max_depth=depth, max_iter=rounds, tol=0)


def peers(depth, rounds=ROUNDS):
    shared = {"n_estimators": rounds, "max_depth": depth, "max_bin": 255, "n_jobs": CORES}
    return {
        "LightGBM": LGBMClassifier(num_leaves=2**depth, verbose=-1, **shared),
        "XGBoost": XGBClassifier(tree_method="hist", **shared),
    }


def training(files):
    header("Data", "Depth", "Logistic, ms", "Exponential, ms", "LightGBM, ms", "XGBoost, ms", "Times faster")
    ratios = []
    for name, (X, y) in workloads(files):
        for depth in DEPTHS:
            models = {loss: ours(depth, loss).fit(X, y) for loss in LOSSES}
            assert all(model.n_iter_ == ROUNDS for model in models.values()), f"{name} stopped early"
            times = race({key: partial(model.fit, X, y) for key, model in (models | peers(depth)).items()})
            ratios += [min(times["LightGBM"], times["XGBoost"]) / times[loss] for loss in LOSSES]
            row(name, depth, *map(ms, times.values()), f"{ratios[-2]:.1f}, {ratios[-1]:.1f}")
    print(f"\nGeometric mean {geometric_mean(ratios):.2f}, least {min(ratios):.2f}.")


def adaboost(files):
    """AdaBoost takes up to half an hour on the large sets, so there it runs a few rounds, scaled to 100."""
    header("Data", "AdaBoost's rounds timed", *(f"Times faster, depth {depth}" for depth in DEPTHS))
    ratios = []
    for name, (X, y) in workloads(files):
        X = np.nan_to_num(X)  # AdaBoost refuses missing values
        rounds = ROUNDS if X.size < 1e5 else 10 if X.size < 1e6 else 2
        for depth in DEPTHS:
            theirs = AdaBoostClassifier(DecisionTreeClassifier(max_depth=depth), n_estimators=rounds)
            runners = {
                "ours": partial(ours(depth, "exponential").fit(X, y).fit, X, y),
                "theirs": partial(theirs.fit, X, y),
            }
            times = race(runners, at_least=1)
            ratios.append(times["theirs"] * ROUNDS / len(theirs.estimators_) / times["ours"])
        row(name, rounds, *(f"{ratio:.0f}" for ratio in ratios[-3:]))
    print(f"\nGeometric mean {geometric_mean(ratios):.0f}.")


def prediction(_):
    header("Data", "Depth", "Rows", "deepboost, ms", "LightGBM, ms", "XGBoost, ms", "Times faster")
    for name, (X, y) in (("german", arrays(*load_sample("german"))), ("20,000 × 30", synthetic(20_000, 30))):
        for depth in DEPTHS:
            model = ours(depth).fit(X, y)
            others = peers(depth, np.count_nonzero(model.alphas_))
            models = {"ours": model} | {key: other.fit(X, y) for key, other in others.items()}
            for n_rows, repeats in ((1, 100), (100_000, 1)):
                rows = X[np.random.default_rng(0).integers(len(X), size=n_rows)]
                times = race(
                    {
                        key: lambda m=m, rows=rows, n=repeats: [m.predict_proba(rows) for _ in range(n)]
                        for key, m in models.items()
                    },
                    seconds=1,
                )
                ratio = min(times["LightGBM"], times["XGBoost"]) / times["ours"]
                row(
                    name,
                    depth,
                    f"{n_rows:,}",
                    *(ms(taken / repeats) for taken in times.values()),
                    f"{ratio:.1f}",
                )


def scaling(_):
    header("From", "To", "Times as long")
    for small, large in (
        ((10_000, 30), (100_000, 30)),
        ((100_000, 30), (1_000_000, 30)),
        ((10_000, 30), (10_000, 300)),
        ((10_000, 200), (10_000, 2000)),
    ):
        times = race({shape: partial(ours(4).fit, *synthetic(*shape)) for shape in (small, large)})
        row(*(f"{m:,} × {d:,}" for m, d in (small, large)), f"{times[large] / times[small]:.1f}")


def long_runs(_):
    header("Rounds", "Logistic, ms", "Exponential, ms", "LightGBM, ms", "Times faster")
    X, y = synthetic(70_000, 24)
    ours(4, rounds=1).fit(X, y)  # compiles
    for rounds in (1000, 3000):
        models = {loss: ours(4, loss, rounds) for loss in LOSSES} | {"LightGBM": peers(4, rounds)["LightGBM"]}
        times = race({key: partial(model.fit, X, y) for key, model in models.items()})
        assert all(model.n_iter_ == rounds for model in models.values()), "a run stopped early"
        ratios = (f"{times['LightGBM'] / times[loss]:.1f}" for loss in LOSSES)
        row(f"{rounds:,}", *map(ms, times.values()), ", ".join(ratios))


def exact_cuts(_):
    header("max_bins=None, from", "To", "ms", "ms", "Times as long")
    for sizes in ((1000, 10_000), (10_000, 100_000)):
        times = race({m: partial(ours(4).set_params(max_bins=None).fit, *synthetic(m, 30)) for m in sizes})
        small, large = times.values()
        row(*(f"{m:,} × 30" for m in sizes), ms(small), ms(large), f"{large / small:.1f}")


_FIRST_FIT = """
import time
from deepboost import DeepBoostClassifier
from deepboost.data.generators import generate
X, y = generate("moons", 400, 0.3)
start = time.process_time()
DeepBoostClassifier(lam=0.01).fit(X, y).predict(X)
print(time.process_time() - start)
"""


def compiling(_):
    header("A new process's first fit and prediction", "Processor seconds")
    with tempfile.TemporaryDirectory() as empty:
        for name in ("first time, compiling", "afterwards"):
            taken = subprocess.check_output(
                [sys.executable, "-c", _FIRST_FIT], env=os.environ | {"NUMBA_CACHE_DIR": empty}
            )
            row(name, f"{float(taken):.1f}")


def memory(_):
    X, y = synthetic(1_000_000, 30)
    process, model = psutil.Process(), ours(4, rounds=1000)
    before = peak = process.memory_info().rss
    fit, start = threading.Thread(target=model.fit, args=(X, y)), time.perf_counter()
    fit.start()
    while fit.is_alive():
        peak = max(peak, process.memory_info().rss)
        fit.join(0.01)
    taken = time.perf_counter() - start
    print(f"\n1,000,000 × 30, {model.n_iter_} rounds: {(peak - before) / 1e6:.0f} MB above the input, {taken:.0f} s.")
