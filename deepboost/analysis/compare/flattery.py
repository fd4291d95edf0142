"""How much the best score of a grid flatters the setting that has it, as the grid grows.

A split's test rows are dealt into parts. Each part in turn chooses a setting, and the others test that choice.
"""

from itertools import product
from typing import NamedTuple

import numpy as np
from scipy.special import comb

from deepboost.analysis.compare.trials import FIRST_PART, Trials
from deepboost.analysis.dataset import Dataset
from deepboost.arrays import Floats, Ints
from deepboost.study.folds import Setting

GRID: list[Setting] = [
    {"max_depth": depth, "lam": lam, "beta": beta}
    for depth, lam, beta in product(range(1, 7), (0, 0.01, 0.03, 0.1, 0.2), (0, 0.001, 0.01, 0.03, 0.1))
]
SIZES = np.array([1, 2, 3, 6, 10, 15, 30, 50, 80, len(GRID)])
_MOST_PARTS = 40


class Winners(NamedTuple):
    """Arrays of (splits, SIZES)."""

    score: Floats  # the best setting's error on the rows that chose it
    test_error: Floats  # and on the others


def n_parts(data: Dataset) -> int:
    """Each has about as many rows as a fifth of the training rows, which is what one would set aside to choose on."""
    return int(np.clip(round(5 * len(data.y_test) / len(data.y)), 2, min(_MOST_PARTS, len(data.y_test))))


def winning_chances(scores: Floats, sizes: Ints) -> Floats:
    """(sizes, settings): the chance that a setting has the lowest score in a random grid of each size.

    The lowest score is s if the grid avoids every lower score, but not every s. Settings that tie share their chance.
    """
    _, level, counts = np.unique(scores, return_inverse=True, return_counts=True)
    no_lower = len(scores) - np.r_[0, counts.cumsum()]
    chances = -np.diff(comb(no_lower, sizes[:, None]) / comb(len(scores), sizes[:, None]))
    return np.asarray((chances / counts)[:, level])


def winners(trials: Trials) -> Winners:
    """Means over every grid of each size that can be drawn from the settings tried, and over the choosing parts."""
    found = []
    for errors in trials.errors:
        parts, in_turn = errors[:, FIRST_PART:].T, []
        for scores in parts:
            others = (parts.sum(axis=0) - scores) / (len(parts) - 1)
            in_turn.append(winning_chances(scores, SIZES) @ np.column_stack([scores, others]))
        found.append(np.mean(in_turn, axis=0))
    return Winners(*np.moveaxis(np.array(found), -1, 0))
