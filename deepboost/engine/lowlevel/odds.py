"""The rows' weights, written once for arrays, vectors and single numbers.

A row's *odds* are e^(1 − y f(x) − shift), and `scale` is e^shift. In units of the scale, the exponential loss's Φ′ is
the odds, and the logistic's is the odds, damped. The shift keeps them in range however small S becomes.
"""

from typing import Any

import numpy as np

from deepboost.engine.lowlevel.compiler import formula


@formula
def shift_for(least_margin: Any, logistic: bool) -> Any:
    """The shift that brings the heaviest row's weight near 1. A logistic weight never exceeds that."""
    return np.minimum(1 - least_margin, 0.0) if logistic else 1 - least_margin


@formula
def odds_at(margins: Any, shift: Any) -> Any:
    return np.exp(np.minimum(np.maximum(1 - margins - shift, -500.0), 300.0))


@formula
def damped(amount: Any, odds: Any, scale: Any) -> Any:
    """amount / (1 + e^(1 − y f(x))): what the logistic loss leaves of an exponential weight."""
    return amount / (1.0 + odds * scale)


@formula
def loss_slope(odds: Any, scale: Any, logistic: bool) -> Any:
    """Φ′(1 − y f(x)), up to a factor that all rows share."""
    return damped(odds, odds, scale) if logistic else odds
