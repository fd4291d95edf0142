"""The record of a DeepBoost run. Pages, exports and tests all read it.

Rounds count from 1. Round t starts from the state after t − 1 steps, so `n_rounds + 1` names the final state.
The trace keeps a few numbers a round and, in memory only, the binned training rows. What is rows × rounds is replayed.
"""

import math
from collections.abc import Iterator
from dataclasses import dataclass, replace
from typing import Any, NamedTuple

import numpy as np
import pandas as pd

from deepboost.arrays import Array, Bits, Bools, Floats, Ints
from deepboost.engine.descent import descent_gradients
from deepboost.engine.forest import Forest, own_cuts, pack_bits, unpack_bits
from deepboost.engine.line_search import logistic_line_search
from deepboost.engine.lowlevel.codes import Cuts, check_width
from deepboost.engine.lowlevel.logistic import logistic_losses_along
from deepboost.engine.lowlevel.odds import loss_slope, odds_at, shift_for
from deepboost.engine.lowlevel.simd import WORD
from deepboost.engine.lowlevel.weights import padded_weights, weigh_mistakes
from deepboost.engine.records import STOP_REASONS
from deepboost.engine.step import CASES
from deepboost.engine.training import History, TrainingSet
from deepboost.theory.bound import Mixture
from deepboost.theory.losses import row_weights, step_bound
from deepboost.theory.prices import complexity

_CELLS_AT_ONCE = 1 << 19


class Stretch(NamedTuple):
    """Consecutive states of a run, a row each."""

    first: int  # how many steps came before the first
    margins: Floats  # y f(x), not normalised
    weights: Floats  # D


class TrainingRows(NamedTuple):
    """The training rows of positive weight."""

    codes: Array  # (features, padded rows): their bins
    positive: Bools
    sample_weights: Floats | None
    kept: Bools | None  # which of the caller's rows they are, if not all


@dataclass(frozen=True, eq=False)
class Trace:
    history: History
    rule: str  # "deepboost", "gamma" or "arc_gv"
    step: str  # "closed_form", "line_search" or "arc_gv": where the recorded steps and their cases came from
    loss: str
    families: str
    max_depth: int
    auto: bool  # whether λ was chosen from the data, and so differs from round to round
    beta: float
    gamma: float  # 0 unless the rule is DeepBoost-γ's
    m: float  # the m in the prices
    cuts: Cuts
    rows: TrainingRows | None  # None in a model that was loaded or unpickled

    def __getstate__(self) -> dict[str, Any]:
        """A pickle holds no training row, and of the bins' edges only those that a tree asks about."""
        nodes, cuts = own_cuts(self.history.nodes, self.n_features)
        return vars(self) | {"history": self.history._replace(nodes=nodes), "cuts": cuts, "rows": None}

    def __deepcopy__(self, _: Any) -> "Trace":
        """A trace never changes, so a copy of a model can share it, rows and all."""
        return self

    def with_rows(self, data: TrainingSet, kept: Bools | None) -> "Trace":
        """This trace with its training rows again. Raises ValueError if they are not the ones that it ran on."""
        cuts, rows = data.bins.cuts, TrainingRows(data.bins.codes, data.positive, data.sample_weights, kept)
        nodes, fits = self.history.nodes.copy(), len(cuts.n_bins) == self.n_features
        for feature in np.unique(nodes["feature"][nodes["feature"] >= 0]) if fits else ():
            asks, edges = nodes["feature"] == feature, cuts.edges[feature]
            positions = edges.searchsorted(nodes["threshold"][asks])
            nodes["code"][asks] = positions + 1
            fits &= np.array_equal(edges[positions], nodes["threshold"][asks])
        trace = replace(self, history=self.history._replace(nodes=nodes), cuts=cuts, rows=rows)
        if fits and self.n_rounds:
            mistakes, last = trace.mistakes(), self.steps[-1]
            error = trace.errors(mistakes[[last["coordinate"]]], trace._weights(mistakes, self.n_rounds)[None]).item()
            fits = abs(error - last["error"]) < 1e-7
        if not fits:
            raise ValueError("These are not the rows, labels and weights that the model was fitted on.")
        return trace

    @property
    def _rows(self) -> TrainingRows:
        if self.rows is None:
            raise ValueError(
                "A replay needs the training rows, which a saved or pickled model does not hold. "
                "Call model.restore_rows(X, y, sample_weight) first."
            )
        return self.rows

    @property
    def codes(self) -> Array:
        return self._rows.codes

    @property
    def positive(self) -> Bools:
        return self._rows.positive

    @property
    def sample_weights(self) -> Floats | None:
        return self._rows.sample_weights

    @property
    def kept(self) -> Bools | None:
        return self._rows.kept

    @property
    def n_features(self) -> int:
        return len(self.cuts.n_bins)

    @property
    def lam(self) -> float:
        """λ in the last round."""
        return float(self.history.rounds["lam"][-1])

    @property
    def steps(self) -> Array:
        """The engine's record of each round that took a step."""
        rounds = self.history.rounds
        return rounds[:-1] if rounds["coordinate"][-1] < 0 else rounds

    @property
    def n_rounds(self) -> int:
        return len(self.steps)

    @property
    def coordinates(self) -> Array:
        """Every hypothesis ever chosen: its depth, size, complexity r, and its final price Λ and alpha."""
        return self.history.coordinates

    @property
    def stop_reason(self) -> str:
        return STOP_REASONS[int(self.history.rounds["stop"][-1])] if self.n_rounds else "no_descent"

    @property
    def forest(self) -> Forest:
        """The coordinates' trees."""
        return self.trees(self.coordinates["born"], self.coordinates["depth"])

    def trees(self, born: Ints, depths: Ints) -> Forest:
        """The trees grown after `born` steps, cut off at `depths`."""
        sizes = self.history.rounds["n_nodes"]
        trees = np.column_stack([(np.cumsum(sizes) - sizes)[born], sizes[born], depths])
        return Forest(self.history.nodes, trees, self.cuts)

    def prices(self, sizes: Array, lam: Floats | float | None = None) -> Floats:
        """Λ = λr + β for hypotheses of these sizes, at the last round's λ unless another is given."""
        lam = self.lam if lam is None else lam
        return lam * complexity(self.families, sizes, self.m, self.n_features) + self.beta

    def mixture(self, alphas: Floats) -> Mixture:
        sizes = np.abs(alphas)
        shares = sizes / np.maximum(sizes.sum(axis=-1, keepdims=True), np.finfo(float).tiny)
        return Mixture(self.families, self.max_depth, self.n_features, self.coordinates["size"], shares)

    def to_frame(self) -> pd.DataFrame:
        """A row a round. `alpha` and the columns to its right are taken after the step."""
        steps = self.steps
        chosen = self.coordinates[steps["coordinate"]]
        return pd.DataFrame(
            {
                "round": np.arange(1, len(steps) + 1),
                "coordinate": steps["coordinate"],
                "is_new": steps["coordinate"] == steps["n_known"],
                **{name: chosen[name] for name in ("depth", "size")},
                **({"lam": steps["lam"]} if self.auto else {}),
                **{name: steps[name] for name in ("price", "mean_weight", "error", "descent_gradient")},
                "step_case": np.array(CASES)[steps["step_case"]],
                **{name: steps[name] for name in ("step", "alpha", "objective", "n_active", "train_error")},
            }
        )

    def alphas(self, round: int) -> Floats:
        """α as a round begins."""
        steps = self.steps[: self._checked(round) - 1]
        return np.bincount(steps["coordinate"], steps["step"], len(self.coordinates)).astype(float)

    def alpha_path(self) -> Floats:
        """(rounds + 1, coordinates): α after 0, 1, 2, … steps."""
        moves = np.zeros((self.n_rounds + 1, len(self.coordinates)))
        moves[np.arange(1, len(moves)), self.steps["coordinate"]] = self.steps["step"]
        return np.cumsum(moves, axis=0, out=moves)

    def weights(self, round: int) -> Floats:
        """D(i) as a round begins, for each row given to `fit`."""
        weights = self._weights(self.mistakes(), round)
        if self.kept is None:
            return weights
        spread = np.zeros(len(self.kept))
        spread[self.kept] = weights
        return spread

    def options(self, round: int) -> pd.DataFrame:
        """What a round chose from: the known coordinates, then the new candidates (coordinate −1 unless chosen)."""
        if self._checked(round) > len(self.history.rounds):
            raise ValueError(f"The run ended after round {self.n_rounds}, so round {round} had no candidates.")
        record, offered = self.history.rounds[round - 1], self.history.candidates[round - 1]
        known, mistakes = self.coordinates[: record["n_known"]], self.mistakes()
        depths = np.flatnonzero((offered["size"] > 0) & (offered["coordinate"] < 0))
        numbers = np.r_[np.arange(len(known)), np.full(len(depths), -1)]
        if record["coordinate"] == len(known):
            numbers[len(known) :][depths == self.coordinates["depth"][len(known)]] = len(known)
        errors = self.errors(mistakes[: len(known)], self._weights(mistakes, round)[None])[0]
        errors, sizes = np.r_[errors, offered["error"][depths]], np.r_[known["size"], offered["size"][depths]]
        alphas = np.r_[self.alphas(round)[: len(known)], np.zeros(len(depths))]
        prices = self.prices(sizes, record["lam"])
        return pd.DataFrame(
            {
                "coordinate": numbers,
                "is_new": np.arange(len(numbers)) >= len(known),
                "depth": np.r_[known["depth"], depths],
                "size": sizes,
                "alpha": alphas,
                "error": errors,
                "price": prices,
                "descent_gradient": gradients(loss_slopes(errors, record["mean_weight"]), alphas, prices),
                "chosen": (numbers == record["coordinate"]) & (numbers >= 0),
            }
        )

    def mistakes(self, forest: Forest | None = None) -> Bits:
        """(trees, words): the training rows that each coordinate, or each tree of `forest`, gets wrong."""
        return (forest or self.forest).votes_on_codes(self.codes, len(self.positive)) ^ pack_bits(self.positive)

    def replay(self, mistakes: Bits) -> Iterator[Stretch]:
        """Every state of the run, from 0 steps to all of them, a few at a time."""
        first = 0
        for margins in running_sums(mistakes, self.steps["coordinate"], -self.steps["step"], len(self.positive)):
            yield Stretch(first, margins, row_weights(self.loss, margins, self._sample_weights[: margins.shape[1]]))
            first += len(margins)

    def errors(self, mistakes: Bits, weights: Floats) -> Floats:
        """(states, trees): ε under each row of weights."""
        padded, errors = np.zeros(mistakes.shape[1] * WORD), np.empty((len(weights), len(mistakes)))
        for these, out in zip(weights, errors, strict=True):
            padded[: len(these)] = these
            weigh_mistakes(padded, np.ascontiguousarray(mistakes), np.arange(len(out)), 0, len(padded), out)
        return np.minimum(errors, 1)

    def change_along(
        self,
        margins: Floats,
        mistakes: Bits,
        error: Floats,
        alpha: Floats,
        price: Floats,
        mean_weight: Floats,
        steps: Floats,
    ) -> Floats:
        """F(α + η e) − F(α), in units of S/m: a row for each state and its hypothesis, a column for each η."""
        error, alpha, toll = error[:, None], alpha[:, None], (price / mean_weight)[:, None]
        change = step_bound(error, alpha, toll, steps)
        if self.loss == "exponential":
            return change
        weights, uniform = self._sample_weights, self.sample_weights is None
        check_width(mistakes.shape[1] * WORD, len(weights), "padded rows")
        odds, losses = np.zeros(len(weights)), np.empty(steps.shape[1] + 1)
        unit = weights.sum() * math.log(2)
        # Once every margin is this large the logistic loss is the exponential, and J is F to the last digit.
        for t in np.flatnonzero(mean_weight > 1e-100):
            odds[: margins.shape[1]] = odds_at(margins[t], 0.0)
            logistic_losses_along(odds, weights, uniform, mistakes[t], np.append(steps[t], 0.0), losses)
            penalty = toll[t] * (np.abs(alpha[t] + steps[t]) - np.abs(alpha[t]))
            change[t] = (losses[:-1] - losses[-1]) / (unit * mean_weight[t]) + penalty
        return change

    def line_search(self, margins: Floats, mistakes: Bits, alpha: float, toll: float) -> float:
        """The step that minimises the logistic F along one hypothesis, from the state with these margins."""
        weights, shift = self._sample_weights, shift_for(margins.min(), logistic=True)
        check_width(len(mistakes) * WORD, len(weights), "padded rows")
        odds = np.zeros(len(weights))
        odds[: len(margins)] = odds_at(margins, shift)
        total = float(weights @ loss_slope(odds, math.exp(shift), logistic=True))
        return logistic_line_search(odds, weights, mistakes, math.exp(shift), total, alpha, toll)[1]

    def margins(self, mistakes: Bits, round: int) -> Floats:
        """y f(x) on the training rows as a round begins."""
        margins = np.zeros(len(self.positive))
        for alpha, wrong in zip(self.alphas(round), mistakes, strict=True):
            if alpha:
                margins += np.where(unpack_bits(wrong, len(margins)), -alpha, alpha)
        return margins

    @property
    def _sample_weights(self) -> Floats:
        return padded_weights(self.sample_weights, len(self.positive))

    def _weights(self, mistakes: Bits, round: int) -> Floats:
        return row_weights(self.loss, self.margins(mistakes, round), self._sample_weights[: len(self.positive)])

    def _checked(self, round: int) -> int:
        if not 1 <= round <= self.n_rounds + 1:
            raise ValueError(f"round must be from 1 to {self.n_rounds + 1}, not {round}.")
        return round


def loss_slopes(errors: Floats, mean_weight: Floats | float) -> Floats:
    """g = (2ε − 1) S/m."""
    return (2 * errors - 1) * mean_weight


def gradients(slopes: Floats, alphas: Floats, prices: Floats) -> Floats:
    """δF for many coordinates at once."""
    out = np.empty(len(slopes))
    slopes, alphas, prices = np.array([slopes, alphas, prices], float)  # refuses unequal lengths
    descent_gradients(slopes, alphas, prices, out)
    return out


def running_sums(bits: Bits, which: Ints, steps: Floats, n_rows: int) -> Iterator[Floats]:
    """Σ ±step after 0, 1, 2, … steps, a few rows at a time: plus where the bit of tree `which` is set."""
    batch, last = max(1, _CELLS_AT_ONCE // n_rows), np.zeros(n_rows)
    yield last[None]
    for start in range(0, len(steps), batch):
        these = steps[start : start + batch, None]
        sums = unpack_bits(bits[which[start : start + batch]], n_rows) * (2 * these) - these
        sums[0] += last
        last = np.cumsum(sums, axis=0, out=sums)[-1]
        yield sums
