"""Theorem 1 of Deep Boosting: a bound on the true error, from margins and from the families used."""

import math
from dataclasses import dataclass
from typing import Any

import numpy as np
from numpy.typing import ArrayLike

from deepboost.arrays import Array, Floats
from deepboost.theory.margins import share_at_most
from deepboost.theory.prices import complexity, count_families

_MOST_ROWS = 1e18


def smallest_rho(m: float, p: int) -> float:
    """The theorem needs ρ²m > ln p."""
    return math.sqrt(math.log(p) / m)


def draws(rho: Floats | float, m: float, p: int) -> Floats:
    """n: how many hypotheses the proof draws from α."""
    return np.asarray(np.ceil(4 / np.square(rho) * np.log(np.square(rho) * m / math.log(p))))


def draw_costs(n: Floats, rho: float, m: float, p: int) -> tuple[Floats, Floats]:
    """What n trades: the draws straying from f, 2e^(−nρ²/8), and the union over them, √(n ln p / m)."""
    return 2 * np.exp(-n * rho * rho / 8), np.sqrt(n * math.log(p) / m)


def complexity_term(mean_complexity: Floats | float, rho: Floats | float) -> Floats:
    """(4/ρ) Σ |α_j| r_j, for α normalised."""
    return np.asarray(4 / rho * mean_complexity)


def confidence_term(rho: Floats | float, m: float, p: int, delta: float) -> Floats:
    per_row = math.log(p) / m
    union = np.sqrt(draws(rho, m, p) * per_row + math.log(2 / delta) / (2 * m))
    return np.asarray(2 / rho * math.sqrt(per_row) + union)


@dataclass(frozen=True)
class MarginBound:
    """With probability 1 − δ, the true error is at most `total`. It is never clipped to 1."""

    margin_error: float
    complexity: float
    confidence: float
    total: float
    complexity_by_depth: dict[int, float]
    classical_total: float  # with every tree charged the dearest family's price
    rows_for_one: int | None  # the m that would bring these margins and trees below 1, if any would


@dataclass(frozen=True)
class Mixture:
    """What the theorem needs to know of an ensemble, beside its margins."""

    families: str
    max_depth: int
    n_features: int
    sizes: Array
    shares: Floats  # |α| / ‖α‖₁, along the last axis

    @property
    def n_families(self) -> int:
        return count_families(self.families, self.max_depth)

    def costs(self, m: float) -> Floats:
        """|α_j| r_j for each hypothesis."""
        return self.shares * complexity(self.families, self.sizes, m, self.n_features)

    def dearest(self, m: float) -> float:
        depth = self.max_depth if self.families == "trees" else min(self.max_depth, self.n_features, 2)
        return float(complexity(self.families, np.array(2 ** (depth + 1) - 1), m, self.n_features))

    def rows_for_one(self, margin_error: float, rho: float, delta: float) -> int | None:
        """Bisect for the m at which the bound crosses 1."""

        def holds(m: int) -> bool:
            rest = complexity_term(float(self.costs(m).sum()), rho) + confidence_term(
                rho, m, self.n_families, delta
            )
            return bool(margin_error + rest < 1)

        low, high = math.ceil(math.log(self.n_families) / rho**2), int(_MOST_ROWS)
        if not holds(high):
            return None
        while high - low > 1:
            middle = (low + high) // 2
            low, high = (low, middle) if holds(middle) else (middle, high)
        return high


def margin_bound(
    model: Any, X: ArrayLike, y: ArrayLike, rho: float = 0.1, delta: float = 0.05
) -> MarginBound:
    """Theorem 1 for a fitted DeepBoost or DeepBoost-γ model and its training rows."""
    if not 0 < rho < math.inf:
        raise ValueError(f"rho must be a number above 0, not {rho!r}.")
    if not 0 < delta < 1:
        raise ValueError(f"delta must lie between 0 and 1, not {delta!r}.")
    if not hasattr(model, "families"):
        raise TypeError(f"Theorem 1 is about DeepBoost's binary ensembles, not {type(model).__name__}.")
    margins, trace = model.margins(X, y), model.trace_
    if not model.alphas_.any():
        raise ValueError("Theorem 1 needs ‖α‖₁ > 0, but this ensemble is empty. Lower lam or beta.")
    mixture, m = trace.mixture(model.alphas_), len(margins)
    p = mixture.n_families
    if rho <= smallest_rho(m, p):
        raise ValueError(
            f"Theorem 1 needs ρ²m > ln p. With m = {m} rows and p = {p} families, "
            f"rho must be above {smallest_rho(m, p):.4g}, not {rho:g}."
        )
    margin_error = float(share_at_most(margins, np.array([rho]))[0])
    by_depth = complexity_term(np.bincount(trace.coordinates["depth"], mixture.costs(m)).astype(float), rho)
    term, confidence = float(by_depth.sum()), float(confidence_term(rho, m, p, delta))
    return MarginBound(
        margin_error=margin_error,
        complexity=term,
        confidence=confidence,
        total=margin_error + term + confidence,
        complexity_by_depth={depth: float(part) for depth, part in enumerate(by_depth) if part},
        classical_total=margin_error + float(complexity_term(mixture.dearest(m), rho)) + confidence,
        rows_for_one=mixture.rows_for_one(margin_error, rho, delta),
    )
