"""Classes as the vertices of a regular simplex."""

import numpy as np
from scipy.linalg import helmert

from deepboost.arrays import Floats, Ints


def simplex_codewords(n_classes: int) -> Floats:
    """Unit vectors y^1 … y^M at equal angles, as the rows of an (M, M − 1) array."""
    return np.array(helmert(n_classes).T * np.sqrt(n_classes / (n_classes - 1)), order="C")


def leads(vectors: Floats, labels: Ints, codewords: Floats) -> Floats:
    """⟨v_i, y_i − y^k⟩, shape (rows, M): how far v_i favours the row's own class over class k."""
    scores = vectors @ codewords.T
    return scores[np.arange(len(labels)), labels][:, None] - scores


def margins_of(vectors: Floats, labels: Ints, codewords: Floats) -> Floats:
    """Half of each row's lead over its best rival."""
    over_rivals = leads(vectors, labels, codewords)
    over_rivals[np.arange(len(labels)), labels] = np.inf
    return np.asarray(over_rivals.min(axis=1) / 2)


def mix_of_differences(coefficients: Floats, labels: Ints, codewords: Floats) -> Floats:
    """Σ_k c_ik (y_i − y^k), shape (rows, M − 1), without forming the differences."""
    totals = coefficients @ np.ones((len(codewords), 1))
    return totals * codewords.take(labels, axis=0) - coefficients @ codewords
