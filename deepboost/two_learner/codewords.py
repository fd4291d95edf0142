"""Classes as the vertices of a regular simplex."""

import numpy as np
from scipy.linalg import helmert

from deepboost.arrays import Floats, Ints
from deepboost.engine.lowlevel.codes import check_width
from deepboost.two_learner.lowlevel.products import product
from deepboost.two_learner.lowlevel.rivals import scores_to_leads, spread_over_classes
from deepboost.two_learner.lowlevel.vectors import by_column


def simplex_codewords(n_classes: int) -> Floats:
    """Unit vectors y^1 … y^M at equal angles, as the rows of an (M, M − 1) array."""
    return np.array(helmert(n_classes).T * np.sqrt(n_classes / (n_classes - 1)), order="C")


def leads(vectors: Floats, labels: Ints, codewords: Floats) -> Floats:
    """⟨v_i, y_i − y^k⟩, shape (rows, M − 1): how far v_i favours the row's own class over each *rival* k, in order."""
    check_width(len(vectors), len(labels), "rows")
    scores = product(vectors, codewords.T)
    scores_to_leads(scores.T, np.ascontiguousarray(labels, np.int64))
    return scores[:, :-1]


def margins_of(vectors: Floats, labels: Ints, codewords: Floats) -> Floats:
    """Half of each row's lead over its best rival."""
    return np.asarray(leads(vectors, labels, codewords).min(axis=1) / 2)


def mix_of_differences(coefficients: Floats, labels: Ints, codewords: Floats) -> Floats:
    """Σ_k c_ik (y_i − y^k) over the rivals, shape (rows, M − 1), without forming the differences."""
    by_class = np.empty((len(codewords), len(labels)))
    spread_over_classes(by_column(coefficients), np.ascontiguousarray(labels, np.int64), by_class)
    return product(by_class.T, codewords)
