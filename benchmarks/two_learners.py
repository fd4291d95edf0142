"""Sixty rounds on digits-two-views and on a tall table, against LightGBM's sixty."""

from functools import partial

import numpy as np
from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from benchmarks.timing import header, ms, race, row
from deepboost import TwoLearnerBoostClassifier
from deepboost.data.samples import load_sample

ROUNDS = 60
VIEWS = (slice(0, 6), slice(6, None))  # shape, pixels


def two_learners(_):
    compare(*load_sample("digits-two-views"), VIEWS, 1400, at_least=7)
    X = np.random.default_rng(0).lognormal(size=(250_000, 17))
    compare(X, np.digitize(X[:, 0] * X[:, 1], [0.3, 0.7, 1.5, 3]), None, 200_000, at_least=3)


def compare(X, y, views, train_size, at_least):
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=train_size, stratify=y, random_state=0)
    models = {"LightGBM": LGBMClassifier(n_estimators=ROUNDS, verbose=-1)}
    for order in ("first", "second"):
        models[f"Two learners, {order} order"] = TwoLearnerBoostClassifier(
            views, order=order, max_iter=ROUNDS, calibrate=False
        )
    fits = {name: partial(model.fit(X_train, y_train).fit, X_train, y_train) for name, model in models.items()}
    times = race(fits, at_least=at_least)
    header(f"{train_size:,} × {X.shape[1]}", "Rounds run", "Fit, ms", "Share of LightGBM's time", "Test error")
    for name, model in models.items():
        error = 1 - model.score(X_test, y_test)
        row(name, model.n_iter_, ms(times[name]), f"{times[name] / times['LightGBM']:.2f}", f"{error:.1%}")
