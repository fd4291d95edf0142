"""A temperature for an unpenalised model's scores, fitted on rows that a twin of the model did not see."""

import math
from collections.abc import Callable, Iterator

import numpy as np
from scipy.optimize import minimize_scalar

from deepboost.arrays import Array, Bools, Floats, Ints

_N_FOLDS = 4
_ENOUGH_ROWS = 300  # to fit one number on
_LOWEST, _HIGHEST = 0.1, 1e4
_COMMON_REPEATS, _COMMON_SHARE = 8, 0.02


def fit_temperature(
    hashes: Array,
    labels: Ints,
    weights: Floats | None,
    held_out_scores: Callable[[Floats, Bools], Floats],
    probabilities: Callable[[Floats], Floats],
) -> float:
    """The T for which probabilities(scores / T) has the least held-out log loss; 1 if no rows can be held out.

    `held_out_scores` fits a twin with the weights it is given, and scores the rows that the mask picks.
    Equal rows have equal `hashes`.
    """
    repeats = np.ones(len(labels)) if weights is None else weights / min(1.0, weights.mean())
    scores, truths, counts = [], [], []
    for share in _held_out_shares(hashes, labels, repeats):
        held, training = share > 0, repeats * (1 - share)
        if held.any() and np.count_nonzero(np.bincount(labels, training)) > 1:
            scores.append(held_out_scores(training, held))
            truths.append(labels[held])
            counts.append((repeats * share)[held])
            if sum(map(np.sum, counts)) >= _ENOUGH_ROWS:
                break
    if not scores:
        return 1.0
    return _best_temperature(np.concatenate(scores), np.concatenate(truths), np.concatenate(counts), probabilities)


def _held_out_shares(hashes: Array, labels: Ints, repeats: Floats) -> Iterator[Floats]:
    """For each fold, the share of each row's weight that it holds. Neither order nor copying rows changes the folds.

    Copies of a row go to one fold, or the twin would have seen what it is tested on. But a row that is common, or that
    comes with several labels, will come again in new data, so its repeats are dealt out like separate rows.
    """
    _, pattern = np.unique(hashes, return_inverse=True)
    n_patterns = pattern.max() + 1
    cells, cell = np.unique(labels * n_patterns + pattern, return_inverse=True)
    totals, has_rival = np.bincount(cell, repeats), np.bincount(cells % n_patterns)[cells % n_patterns] > 1
    recurs = has_rival | (totals >= max(_COMMON_REPEATS, _COMMON_SHARE * totals.sum()))
    n_cards = np.where(recurs, np.clip(totals.round(), 1, 1e6), 1).astype(np.int64)
    stops = np.cumsum(n_cards)
    for fold in range(_N_FOLDS):
        dealt = (stops + fold) // _N_FOLDS - (stops - n_cards + fold) // _N_FOLDS
        yield (dealt / n_cards)[cell]


def _best_temperature(scores: Floats, labels: Ints, counts: Floats, probabilities: Callable[[Floats], Floats]) -> float:
    n_rows = counts.sum()
    shares, rows = counts / n_rows, np.arange(len(labels))

    def log_loss(log_temperature: float) -> float:
        # As in Platt's method, one imagined row of each class keeps a faultless fold from asking for certainty.
        logs = np.log(np.maximum(probabilities(scores / math.exp(log_temperature)), 1e-300))
        return float(-shares @ (logs[rows, labels] + logs.sum(axis=1) / n_rows))

    best = minimize_scalar(log_loss, bounds=np.log([_LOWEST, _HIGHEST]), options={"xatol": 1e-4})
    return float(f"{math.exp(best.x):.3g}")
