"""The four fits that the page compares. Each is remembered apart, so that a change refits only what it touches.

Frame t of a fit shows f after t steps, and the learners and step of round t. Frame 0 looks ahead to round 1.
"""

from collections.abc import Callable, Iterator
from dataclasses import dataclass
from functools import cached_property
from itertools import chain

import numpy as np

from deepboost.arrays import Floats, Ints
from deepboost.explorer.memory import remembered
from deepboost.explorer.runs import ON_PROGRESS
from deepboost.explorer.settings import Settings
from deepboost.explorer.sources import Dataset, judged_rows
from deepboost.explorer.two_learners.task import Features, Task
from deepboost.two_learner.boosting import Order
from deepboost.two_learner.estimator import Stage, TwoLearnerBoostClassifier

_WORK_WORTH_PROGRESS = 1_000_000  # rounds × rows × (features + classes)


@dataclass(frozen=True, eq=False)
class Fit:
    data: Dataset
    model: TwoLearnerBoostClassifier

    @property
    def n_rounds(self) -> int:
        return self.model.n_iter_

    @property
    def nbytes(self) -> int:
        """The data counts in part: four fits share it."""
        a_round = 3000 + 8 * len(self.model.views_[1]) * len(self.data.classes)
        return self.n_rounds * a_round + self.data.nbytes // 4

    @cached_property
    def frames(self) -> Floats:
        return np.arange(self.n_rounds + 1.0)

    @cached_property
    def rounds(self) -> Ints:
        """For each frame, the position of its round in the trace."""
        return np.maximum(np.arange(self.n_rounds + 1) - 1, 0)

    @cached_property
    def steps(self) -> Floats:
        """(rounds, 2): ε and δ."""
        return np.reshape([one.step for one in self.model.trace_.rounds], (-1, 2))

    @cached_property
    def excesses(self) -> Floats:
        """R − n in each frame: the part of the risk that boosting can remove."""
        trace, floor = self.model.trace_, len(self.data.y)
        return np.array([risk - floor for risk in (trace.initial_risk, *(one.risk for one in trace.rounds))])

    @cached_property
    def errors(self) -> Floats:
        """On `judged_rows`, in each frame."""
        X, y = judged_rows(self.data)
        return np.array([np.count_nonzero(self.model.classify(s.f) != y) for s in self.stages(X)]) / len(y)

    def stages(self, X: Floats) -> Iterator[Stage]:
        """f, g and h in each frame."""
        later, zeros = self.model.staged_outputs(X), np.zeros((len(X), len(self.data.classes) - 1))
        first = next(later, None)
        if first is None:
            return iter([Stage(zeros, zeros, zeros)])
        return chain([first._replace(f=zeros), first], later)


def progress_for(data: Dataset, rounds: int) -> Callable[[float], object]:
    work = rounds * len(data.y) * (data.X.shape[1] + len(data.classes))
    return ON_PROGRESS.get() if work > _WORK_WORTH_PROGRESS else lambda _: None


def fits_of(task: Task, settings: Settings) -> dict[str, Fit]:
    """Both orders, and each learner alone. Those two always take the line search."""
    g, h = task.views
    plans: dict[str, tuple[Features | None, Features | None, Order]] = {
        "first": (g, h, "first"),
        "second": (g, h, "second"),
        "g": (g, None, "first"),
        "h": (None, h, "first"),
    }
    return {name: _fit(task.data, *plan, settings.pair_rounds, settings.learning_rate) for name, plan in plans.items()}


@remembered
def _fit(data: Dataset, g: Features | None, h: Features | None, order: Order, rounds: int, learning_rate: float) -> Fit:
    fits_before = 2 + (g is None) if None in (g, h) else order == "second"
    progress_for(data, rounds)(fits_before / 5)
    views = [list(view or (0,)) for view in (g, h)]
    learners = [None if view else "drop" for view in (g, h)]
    model = TwoLearnerBoostClassifier(views, learners, order, rounds, learning_rate, calibrate=False)
    return Fit(data, model.fit(data.X, data.y))
