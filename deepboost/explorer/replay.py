"""One pass over a run's rows and rounds, for everything that needs the weights."""

from dataclasses import dataclass

import numpy as np

from deepboost.arrays import Floats, Ints
from deepboost.explorer.figures.decision import Decisions
from deepboost.explorer.figures.ground import ground_of
from deepboost.explorer.memory import remembered
from deepboost.explorer.runs import Run
from deepboost.trace import loss_slopes


@dataclass(frozen=True)
class Replay:
    errors: Floats  # (states, coordinates)
    weights: Floats  # (states, drawn rows)
    margins: Floats  # (states, drawn rows), not normalised
    decisions: Decisions  # a frame each
    change: Floats  # F along each frame's coordinate, on `decisions.grid`

    @property
    def nbytes(self) -> int:
        return self.errors.nbytes + 2 * self.weights.nbytes + 3 * self.change.nbytes


@remembered
def replay_of(run: Run) -> Replay:
    trace, drawn = run.trace, ground_of(run.data).rows
    if not run.n_rounds:
        decisions, change = examine(run, 0, nearest_miss(run))
        even = np.full((1, len(drawn)), 1 / len(run.data.y))
        return Replay(np.zeros((1, 0)), even, np.zeros_like(even), decisions, change)

    steps = trace.steps[run.states]
    moved: Ints = steps["coordinate"]
    searched = steps["step"] if run.settings.step == "line_search" else None
    d = Decisions(
        steps["error"],
        run.alphas[run.states, moved],
        trace.coordinates["price"][moved],
        steps["mean_weight"],
        searched,
    )
    errors, weights, margins, changes = [], [], [], []
    for stretch in trace.replay(run.mistakes):
        errors.append(trace.errors(run.mistakes, stretch.weights))
        weights.append(stretch.weights[:, drawn])
        margins.append(stretch.margins[:, drawn])
        at = slice(
            stretch.first + 1, stretch.first + 1 + len(stretch.margins)
        )  # the frames that decide in these states
        parts = d.error[at], d.alpha[at], d.price[at], d.mean_weight[at], d.grid[at]
        changes.append(trace.change_along(stretch.margins, run.mistakes[moved[at]], *parts))
    return Replay(np.vstack(errors), np.vstack(weights), np.vstack(margins), d, np.vstack(changes)[run.states])


def nearest_miss(run: Run) -> int:
    """In an empty ensemble, the candidate that comes closest to paying its price."""
    offered, mean_weight = run.trace.history.candidates[0], run.trace.history.rounds["mean_weight"][0]
    surplus = np.abs(loss_slopes(offered["error"], mean_weight)) - run.trace.prices(offered["size"])
    return int(np.where(offered["size"] > 0, surplus, -np.inf).argmax())


def examine(run: Run, state: int, hypothesis: int) -> tuple[Decisions, Floats]:
    """What would happen along any of `run.hypotheses` after `state` steps, and F's change on the grid."""
    trace, known = run.trace, len(run.trace.coordinates)
    mistakes = trace.mistakes(run.hypotheses.select(np.array([hypothesis])))
    if hypothesis < known:
        alpha, size = run.alphas[state, hypothesis], trace.coordinates["size"][hypothesis]
    else:
        alpha, size = 0.0, trace.history.candidates.ravel()["size"][hypothesis - known]
    error = trace.errors(mistakes, trace.weights(state + 1)[None])[0]
    mean_weight = trace.history.rounds["mean_weight"][state : state + 1]
    d = Decisions(error, np.array([alpha]), trace.prices(np.array([size])), mean_weight)
    margins = trace.margins(run.mistakes, state + 1)[None]
    return d, trace.change_along(margins, mistakes, d.error, d.alpha, d.price, d.mean_weight, d.grid)
