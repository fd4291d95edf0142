"""Sixty rounds on digits-two-views, against LightGBM's sixty."""

from functools import partial

from lightgbm import LGBMClassifier
from sklearn.model_selection import train_test_split

from benchmarks.timing import header, ms, race, row
from deepboost import TwoLearnerBoostClassifier
from deepboost.data.samples import load_sample

ROUNDS = 60
VIEWS = (slice(0, 6), slice(6, None))  # shape, pixels


def two_learners(_):
    X, y = load_sample("digits-two-views")
    X_train, X_test, y_train, y_test = train_test_split(X, y, train_size=1400, stratify=y, random_state=0)
    models = {"LightGBM": LGBMClassifier(n_estimators=ROUNDS, verbose=-1)}
    for order in ("first", "second"):
        models[f"Two learners, {order} order"] = TwoLearnerBoostClassifier(VIEWS, order=order, max_iter=ROUNDS)
    fits = {name: partial(model.fit(X_train, y_train).fit, X_train, y_train) for name, model in models.items()}
    times = race(fits, at_least=7)
    header("Model", "Rounds run", "Fit, ms", "Share of LightGBM's time", "Test error")
    for name, model in models.items():
        error = 1 - model.score(X_test, y_test)
        row(name, model.n_iter_, ms(times[name]), f"{times[name] / times['LightGBM']:.2f}", f"{error:.1%}")
