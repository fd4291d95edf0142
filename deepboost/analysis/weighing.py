"""How a round changes the rows' weights, and the losses that those come from."""

from typing import NamedTuple

import numpy as np

from deepboost.analysis.replay import Replay
from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Bools, Floats, Ints
from deepboost.engine.forest import unpack_bits
from deepboost.theory.losses import LOSSES, row_losses


class Reweighing(NamedTuple):
    """Each (frames, listed rows)."""

    rows: Ints
    before: Floats
    is_missed: Bools  # by the round's tree
    after: Floats


def reweighing(run: TreeRun, replay: Replay, most_rows: int) -> Reweighing:
    """All the followed rows in order if they are few, or else each frame's heaviest."""
    before, after = replay.weights[run.states], replay.weights[np.minimum(run.states + 1, run.n_rounds)]
    is_missed = np.zeros(before.shape, bool)
    if run.n_rounds:
        is_missed = unpack_bits(run.mistakes, len(run.data.y))[:, replay.rows][run.moved[run.states + 1]]
    keys = -before if len(replay.rows) > most_rows else np.zeros(before.shape)
    listed = keys.argsort(axis=1, kind="stable")[:, :most_rows]
    at = np.arange(len(listed))[:, None], listed
    return Reweighing(replay.rows[listed], before[at], is_missed[at], after[at])


def loss_curves(margins: Floats) -> dict[str, Floats]:
    return {loss: row_losses(loss, margins) for loss in sorted(LOSSES)}
