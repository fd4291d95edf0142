"""Sixty rounds on digits-two-views against LightGBM: `python -m benchmarks.two_learners`."""

from statistics import median
from time import perf_counter
from typing import Any

import pandas as pd
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from deepboost import TwoLearnerBoostClassifier
from deepboost.locations import SAMPLE_DATA

ROUNDS = 60
REPEATS = 5
VIEWS = (slice(0, 6), slice(6, None))  # shape, pixels


def main() -> None:
    X = pd.read_csv(SAMPLE_DATA / "digits-two-views.csv.xz")
    y = X.pop("digit")
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=1400, stratify=y, random_state=0)
    models: dict[str, Any] = {
        "LightGBM": LGBMClassifier(n_estimators=ROUNDS, verbose=-1),
        "Two learners, first order": TwoLearnerBoostClassifier(VIEWS, order="first", max_iter=ROUNDS),
        "Two learners, second order": TwoLearnerBoostClassifier(VIEWS, order="second", max_iter=ROUNDS),
    }
    seconds: dict[str, list[float]] = {name: [] for name in models}
    for _ in range(1 + REPEATS):
        for name, model in models.items():
            start = perf_counter()
            model.fit(X_train, y_train)
            seconds[name].append(perf_counter() - start)
    medians = {name: median(times[1:]) for name, times in seconds.items()}  # the first run warms up
    print("| Model | Rounds run | Fit (s) | Share of LightGBM's time | Test error |")
    print("|---|---:|---:|---:|---:|")
    for name, model in models.items():
        share, error = medians[name] / medians["LightGBM"], 1 - model.score(X_test, y_test)
        print(f"| {name} | {model.n_iter_} | {medians[name]:.3f} | {share:.2f} | {error:.3f} |")


if __name__ == "__main__":
    main()
