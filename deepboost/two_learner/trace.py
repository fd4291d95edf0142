"""The record of a two-learner fit: a few numbers a round, whatever the number of rows."""

from dataclasses import dataclass
from typing import NamedTuple

import numpy as np
import pandas as pd

from deepboost.arrays import Floats


class Round(NamedTuple):
    gradient: Floats  # of R over (ε, δ), before the step
    hessian: Floats
    step: Floats  # (ε, δ), learning rate included
    risk: float  # after the step, as is the error
    train_error: float


@dataclass(frozen=True)
class TwoLearnerTrace:
    initial_risk: float
    rounds: tuple[Round, ...]

    def to_frame(self) -> pd.DataFrame:
        """A row a round, counted from 1."""
        values = np.reshape([(r.risk, *r.step, r.train_error) for r in self.rounds], (-1, 4))
        frame = pd.DataFrame(values, columns=["risk", "epsilon", "delta", "train_error"])
        frame.insert(0, "round", np.arange(1, len(frame) + 1))
        return frame
