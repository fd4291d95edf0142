"""Trees as rules: the questions on the way to a leaf, and the class that it votes for."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass, replace
from math import inf
from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bools, Floats
from deepboost.engine.forest import Forest
from deepboost.estimators import BaseDeepBoost


class Condition(NamedTuple):
    """low < the feature ≤ high."""

    feature: int
    low: float
    high: float
    or_missing: bool

    def holds(self, X: Floats) -> Bools:
        values = X[:, self.feature]
        return np.where(np.isnan(values), self.or_missing, (self.low < values) & (values <= self.high))


@dataclass(frozen=True)
class Leaf:
    path: tuple[Condition, ...]
    is_for: bool  # whether it votes for its tree's class, or against

    @property
    def conditions(self) -> list[Condition]:
        """The path, with one condition a feature."""
        merged: dict[int, Condition] = {}
        for feature, low, high, or_missing in self.path:
            so_far = merged.get(feature, Condition(feature, -inf, inf, True))
            bounds = max(low, so_far.low), min(high, so_far.high)
            merged[feature] = Condition(feature, *bounds, or_missing and so_far.or_missing)
        return list(merged.values())

    def holds(self, X: Floats) -> Bools:
        return np.asarray(np.logical_and.reduce([np.ones(len(X), bool), *(step.holds(X) for step in self.path)]))


@dataclass(frozen=True)
class Tree:
    label: int  # the class that it votes for or against
    alpha: float
    forest: Forest  # of this tree alone

    def leaves(self) -> list[Leaf]:
        """A question whose answers all lead to one vote is left out."""
        root, length, depth = self.forest.trees[0]
        return _leaves(self.forest.nodes[root : root + length], 0, depth, self.alpha)


def _leaves(nodes: Array, position: int, depth: int, alpha: float) -> list[Leaf]:
    node = nodes[position]
    if node["feature"] < 0 or node["depth"] == depth:
        return [Leaf((), bool((node["vote"] > 0) == (alpha > 0)))]
    feature, threshold, missing_left = int(node["feature"]), float(node["threshold"]), bool(node["missing_left"])
    answers = Condition(feature, -inf, threshold, missing_left), Condition(feature, threshold, inf, not missing_left)
    leaves = [
        replace(leaf, path=(answer, *leaf.path))
        for side, answer in enumerate(answers)
        for leaf in _leaves(nodes, node["left"] + side, depth, alpha)
    ]
    return leaves if len({leaf.is_for for leaf in leaves}) > 1 else [Leaf((), leaves[0].is_for)]


def trees_of(model: BaseDeepBoost, labels: Sequence[int] | None = None) -> Iterator[Tree]:
    """The trees in use; with more than two classes, those of all or of these `labels`."""
    parts = model.binary_models_
    for label in [1] if len(parts) == 1 else labels or range(len(parts)):
        part = parts[label % len(parts)]
        forest, alphas = part.ensemble_
        for position, alpha in enumerate(alphas):
            yield Tree(label, float(alpha), forest.select(np.array([position])))
