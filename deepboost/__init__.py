"""DeepBoost and two-learner boosting as scikit-learn estimators, with a record of every round."""

from importlib import import_module
from typing import TYPE_CHECKING, Any

if TYPE_CHECKING:
    from deepboost.data.reading import read_table as read_table
    from deepboost.estimators import ArcGVClassifier as ArcGVClassifier
    from deepboost.estimators import DeepBoostClassifier as DeepBoostClassifier
    from deepboost.estimators import DeepBoostGammaClassifier as DeepBoostGammaClassifier
    from deepboost.largest_margin import max_margin as max_margin
    from deepboost.notebook.widget import watch as watch
    from deepboost.saving import load as load
    from deepboost.saving import save as save
    from deepboost.theory.bound import margin_bound as margin_bound
    from deepboost.two_learner.estimator import TwoLearnerBoostClassifier as TwoLearnerBoostClassifier

# Loaded on first use, so that the server can answer while scikit-learn and numba are still importing.
_HOMES = {
    "ArcGVClassifier": "estimators",
    "DeepBoostClassifier": "estimators",
    "DeepBoostGammaClassifier": "estimators",
    "TwoLearnerBoostClassifier": "two_learner.estimator",
    "load": "saving",
    "margin_bound": "theory.bound",
    "max_margin": "largest_margin",
    "read_table": "data.reading",
    "save": "saving",
    "watch": "notebook.widget",
}
__all__ = list(_HOMES)


def __getattr__(name: str) -> Any:
    if name not in _HOMES:
        raise AttributeError(f"module 'deepboost' has no attribute {name!r}")
    return getattr(import_module(f"deepboost.{_HOMES[name]}"), name)


def __dir__() -> list[str]:
    return __all__
