"""DeepBoost, DeepBoost-γ and arc-gv as scikit-learn classifiers."""

from deepboost.estimators.base import FAMILIES, STEPS, BaseDeepBoost
from deepboost.estimators.binned import BinnedRows
from deepboost.estimators.classifiers import ArcGVClassifier, DeepBoostClassifier, DeepBoostGammaClassifier

__all__ = [
    "FAMILIES",
    "STEPS",
    "ArcGVClassifier",
    "BaseDeepBoost",
    "BinnedRows",
    "DeepBoostClassifier",
    "DeepBoostGammaClassifier",
]
