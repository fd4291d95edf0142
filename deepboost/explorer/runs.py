"""A fitted model on a data set, and the series that pages draw from its trace.

Frame t of a run shows the ensemble after t steps, and the decision that round t made. Frame 0 looks ahead to round 1.
"""

from collections.abc import Callable, Iterator
from contextvars import ContextVar
from dataclasses import dataclass
from functools import cached_property

import numpy as np

from deepboost.arrays import Bits, Floats, Ints
from deepboost.engine.forest import Forest, pack_bits
from deepboost.estimators import BaseDeepBoost, BinnedRows, DeepBoostClassifier, DeepBoostGammaClassifier
from deepboost.explorer.memory import remembered
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import Dataset
from deepboost.theory.margins import normalise, share_at_most
from deepboost.trace import Trace, running_sums

LEVELS = np.linspace(-1, 1, 201).round(2)
ON_PROGRESS: ContextVar[Callable[[float], object]] = ContextVar("on_progress", default=lambda _: None)
_CELLS_WORTH_PROGRESS = 1_000_000


def estimator_for(settings: Settings) -> BaseDeepBoost:
    s = settings
    is_gamma = s.algorithm == "gamma"
    model = DeepBoostGammaClassifier(s.gamma, calibrate=False) if is_gamma else DeepBoostClassifier(s.lam, s.beta)
    model.loss, model.families, model.max_depth, model.max_iter, model.step = (
        s.loss, s.families, s.max_depth, s.max_iter, s.step,
    )  # fmt: skip
    return model


@dataclass(frozen=True, eq=False)
class Run:
    data: Dataset
    settings: Settings
    model: BaseDeepBoost

    @property
    def trace(self) -> Trace:
        return self.model.trace_

    @property
    def n_rounds(self) -> int:
        return self.trace.n_rounds

    @property
    def nbytes(self) -> int:
        """With what the properties below keep. The data counts in part: many runs share it, but each keeps it alive."""
        frames, trees = self.n_rounds + 1, len(self.trace.coordinates)
        return frames * (8 * trees + 4000) + trees * len(self.data.y) // 4 + self.data.nbytes // 2

    @cached_property
    def frames(self) -> Floats:
        return np.arange(self.n_rounds + 1.0)

    @cached_property
    def states(self) -> Ints:
        """For each frame, how many steps came before its decision."""
        return np.maximum(np.arange(self.n_rounds + 1) - 1, 0)

    @cached_property
    def alphas(self) -> Floats:
        return self.trace.alpha_path()

    @cached_property
    def norms(self) -> Floats:
        return np.asarray(np.abs(self.alphas).sum(axis=1))

    @cached_property
    def mistakes(self) -> Bits:
        return self.trace.mistakes()

    @cached_property
    def hypotheses(self) -> Forest:
        """The coordinates, then every round's candidates at every depth: see `candidate`."""
        born, depths = np.divmod(np.arange(self.trace.history.candidates.size), self.trace.max_depth + 1)
        known = self.trace.coordinates
        return self.trace.trees(np.r_[known["born"], born], np.r_[known["depth"], depths])

    def candidate(self, state: Ints, depth: Ints) -> Ints:
        """Where a candidate is in `hypotheses`."""
        return len(self.trace.coordinates) + state * (self.trace.max_depth + 1) + depth

    @cached_property
    def _test_mistakes(self) -> Bits:
        return self.trace.forest.votes(self.data.X_test) ^ pack_bits(self.data.y_test == 1)

    def margins(self, test: bool = False) -> Iterator[Floats]:
        """Normalised margins in every frame, a few frames at a time."""
        steps, first = self.trace.steps, 0
        mistakes, labels = (self._test_mistakes, self.data.y_test) if test else (self.mistakes, self.data.y)
        for sums in running_sums(mistakes, steps["coordinate"], -steps["step"], len(labels)):
            yield normalise(sums, self.norms[first : first + len(sums), None])
            first += len(sums)

    def shares_at_most(self, levels: Floats, test: bool = False) -> Floats:
        """(frames, levels): the share of rows whose margin is at most each level."""
        if test and not len(self.data.y_test):
            return np.full((self.n_rounds + 1, len(levels)), np.nan)
        return np.vstack([share_at_most(margins, levels) for margins in self.margins(test)])

    @cached_property
    def distributions(self) -> tuple[Floats, Floats]:
        """`shares_at_most` each of LEVELS, for the training and the test rows."""
        return self.shares_at_most(LEVELS), self.shares_at_most(LEVELS, test=True)

    @cached_property
    def least_margins(self) -> Floats:
        return np.concatenate([margins.min(axis=1) for margins in self.margins()])

    @cached_property
    def train_errors(self) -> Floats:
        return np.append(self.data.y.mean(), self.trace.steps["train_error"])

    @cached_property
    def test_errors(self) -> Floats:
        """NaN without test rows. As in `predict`, f = 0 means the first class."""
        if not len(self.data.y_test):
            return np.full(self.n_rounds + 1, np.nan)
        positive = self.data.y_test == 1
        return np.concatenate([((m < 0) | ((m == 0) & positive)).mean(axis=1) for m in self.margins(test=True)])

    @cached_property
    def n_trees(self) -> Ints:
        return np.append(0, self.trace.steps["n_active"])

    @cached_property
    def n_nodes(self) -> Ints:
        return np.asarray(np.where(self.alphas != 0, self.trace.coordinates["size"], 0).sum(axis=1))

    def by_depth(self, values: Floats) -> Floats:
        """Add up (frames, coordinates) into (frames, depths)."""
        depths = self.trace.coordinates["depth"]
        return np.column_stack([values[:, depths == k].sum(axis=1) for k in range(self.trace.max_depth + 1)])


@remembered
def binned(data: Dataset) -> BinnedRows:
    return DeepBoostClassifier().bin_rows(data.X, data.y)


def run_on(data: Dataset, settings: Settings) -> Run:
    return _run(data, settings.model())


@remembered
def _run(data: Dataset, settings: Settings) -> Run:
    model, is_large = estimator_for(settings), data.X.size > _CELLS_WORTH_PROGRESS
    report = ON_PROGRESS.get() if is_large else lambda _: None
    report(0.0)
    model.n_jobs = None if is_large else 1  # the other cores are for the browser and for other viewers
    model.fit_binned(binned(data), lambda done: report(done / settings.max_iter))
    return Run(data, settings, model)
