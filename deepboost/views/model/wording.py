"""A tree's questions in the table's own words. All of it is plain text, and quotes the user."""

from math import inf

import numpy as np

from deepboost.analysis.dataset import Dataset
from deepboost.analysis.model.columns import owners
from deepboost.analysis.model.rules import Condition, Leaf, Tree
from deepboost.analysis.rows import sample_of
from deepboost.arrays import Floats
from deepboost.data.coders import Categories, Number
from deepboost.data.limits import quoted

_OR_MISSING = ", or missing"
_ANY_VALUE = np.finfo(np.float64).max  # the threshold that asks only whether there is a value


class Wording:
    def __init__(self, data: Dataset, *also: Floats) -> None:
        """A threshold is rounded as far as keeps a sample of the training rows, and these, on their sides of it."""
        self.data, self.rows, self._owners = data, sample_of(data.X, 20_000), owners(data.encoder)
        self.X = np.asfortranarray(np.vstack([data.X[self.rows], *also]))

    def rule(self, leaf: Leaf) -> str:
        conditions = leaf.conditions
        # Where a category is known, it goes without saying that it is none of the others.
        known = {self._owners[c.feature] for c in conditions if self._is_category(c) and c.low > 0 and not c.or_missing}
        told = (self._condition(c) for c in conditions if self._owners[c.feature] not in known or c.low > 0)
        parts = list(dict.fromkeys(told))
        bracketed = (f"({part})" if part.endswith(_OR_MISSING) and len(parts) > 1 else part for part in parts)
        return " and ".join(bracketed) or "always"

    def vote(self, tree: Tree, leaf: Leaf) -> str:
        names = self.data.classes
        if len(names) == 2:
            return names[leaf.is_for]
        return names[tree.label] if leaf.is_for else f"not {names[tree.label]}"

    def _is_category(self, condition: Condition) -> bool:
        return isinstance(self.data.encoder.coders_[self._owners[condition.feature]], Categories)

    def _condition(self, condition: Condition) -> str:
        feature, low, high, or_missing = condition
        coder = self.data.encoder.coders_[self._owners[feature]]
        name, top = coder.column, 1 if isinstance(coder, Categories) else _ANY_VALUE
        if low >= min(high, top):
            return f"{name} is missing"
        if low == -inf and high >= top:
            return f"{name} is not missing"
        if isinstance(coder, Categories):
            category = coder.categories[feature - self.data.encoder.source_columns_.index(name)]
            told = f"{name} is {'not ' * (low == -inf)}{quoted(category)}"
        elif low == -inf:
            told = f"{name} ≤ {self._value(feature, high)}"
        elif high >= top:
            told = f"{name} > {self._value(feature, low)}"
        else:
            told = f"{self._value(feature, low)} < {name} ≤ {self._value(feature, high)}"
        return told + _OR_MISSING if or_missing and self.data.has_missing[feature] else told

    def _value(self, feature: int, threshold: float) -> str:
        coder, values = self.data.encoder.coders_[self._owners[feature]], self.X[:, feature]
        if type(coder) is Number:
            below = np.count_nonzero(values <= threshold)
            rounded = (float(f"{threshold:.{digits}g}") for digits in range(3, 16))
            threshold = next((each for each in rounded if np.count_nonzero(values <= each) == below), threshold)
            return f"{threshold:.15g}".replace("-", "−")
        return str(coder.question(0, threshold)).removeprefix(f"{coder.column} ≤ ")
