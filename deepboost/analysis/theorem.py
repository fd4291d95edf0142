"""Theorem 1's terms along a run."""

from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Floats
from deepboost.theory.bound import Mixture, complexity_term, confidence_term, smallest_rho


@dataclass(frozen=True)
class Terms:
    """The theorem's terms in every frame of a run. NaN where the ensemble is empty."""

    run: TreeRun
    rho: float
    delta: float

    @property
    def m(self) -> int:
        return len(self.run.data.y)

    @cached_property
    def mixture(self) -> Mixture:
        return self.run.trace.mixture(self.run.alphas)

    @cached_property
    def mean_complexity(self) -> Floats:
        return np.where(self.run.norms > 0, self.mixture.costs(self.m).sum(axis=1), np.nan)

    def at(self, rho: Floats | float, margin_error: Floats, mean_complexity: Floats) -> dict[str, Floats]:
        complexity = complexity_term(mean_complexity, rho)
        confidence = confidence_term(rho, self.m, self.mixture.n_families, self.delta) + 0 * complexity
        classical = margin_error + complexity_term(self.mixture.dearest(self.m), rho) + confidence
        parts = {"margin": margin_error, "complexity": complexity, "confidence": confidence}
        return {"classical": classical, "total": margin_error + complexity + confidence, **parts}

    @cached_property
    def now(self) -> dict[str, Floats]:
        return self.at(self.rho, self.run.margin_errors(self.rho), self.mean_complexity)

    @cached_property
    def rows_for_one(self) -> Floats:
        return self.mixture.rows_for_one(self.now["margin"], self.rho, self.delta)

    @property
    def smallest_rho(self) -> float:
        return smallest_rho(self.m, self.mixture.n_families)

    @property
    def classical_complexity(self) -> float:
        """The complexity term with every tree at the dearest family's price."""
        return float(complexity_term(self.mixture.dearest(self.m), self.rho))

    @property
    def complexity_by_depth(self) -> Floats:
        return complexity_term(self.run.by_depth(self.mixture.costs(self.m)), self.rho)

    def totals_at(self, rows: Floats) -> Floats:
        """(frames, len(rows)): the bound if the same margins and trees had come from so many rows."""
        totals = self.mixture.total(self.now["margin"], self.rho, self.delta, rows[:, None]).T
        return np.where(self.run.norms[:, None] > 0, totals, np.nan)
