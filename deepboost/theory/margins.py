"""Normalised margins, y f(x) / ‖α‖₁."""

import numpy as np

from deepboost.arrays import Floats


def normalise(signed_scores: Floats, norm: Floats | float) -> Floats:
    """An empty ensemble has margin 0."""
    shares = np.divide(signed_scores, norm, out=np.zeros_like(signed_scores), where=np.greater(norm, 0))
    return np.asarray(np.clip(shares, -1, 1))


def share_at_most(margins: Floats, levels: Floats) -> Floats:
    """R̂_ρ at each level ρ, for each row of `margins`: shape (..., levels)."""
    ordered = np.sort(margins, axis=-1).reshape(-1, margins.shape[-1])
    counts = np.array([row.searchsorted(levels, side="right") for row in ordered])
    return np.asarray(counts.reshape(*margins.shape[:-1], len(levels)) / margins.shape[-1])
