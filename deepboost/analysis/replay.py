"""One pass over a run's rows and rounds, for everything that needs the weights."""

from dataclasses import dataclass

import numpy as np

from deepboost.analysis.cache import cached
from deepboost.analysis.decisions import Decisions, Steps
from deepboost.analysis.rows import sample_rows
from deepboost.analysis.tree_run import TreeRun
from deepboost.arrays import Floats, Ints
from deepboost.trace import loss_slopes


@dataclass(frozen=True)
class Replay:
    errors: Floats  # (states, coordinates)
    rows: Ints  # the training rows that are followed
    weights: Floats  # (states, rows)
    margins: Floats  # (states, rows), not normalised
    decisions: Decisions  # a frame each
    change: Floats  # F along each frame's coordinate, on `decisions.grid`

    @property
    def nbytes(self) -> int:
        return self.errors.nbytes + 2 * self.weights.nbytes + 3 * self.change.nbytes


@cached
def replay_of(run: TreeRun, most_rows: int) -> Replay:
    trace, rows = run.trace, sample_rows(len(run.data.y), most_rows)
    if not run.n_rounds:
        decisions, change = examine(run, 0, nearest_miss(run))
        even = np.full((1, len(rows)), 1 / len(run.data.y))
        return Replay(np.zeros((1, 0)), rows, even, np.zeros_like(even), decisions, change)

    steps = trace.steps[run.states]
    moved: Ints = steps["coordinate"]
    d = Decisions(
        steps["error"],
        run.alphas[run.states, moved],
        steps["price"],
        steps["mean_weight"],
        Steps(steps["step_case"], steps["step"]) if run.searches_line or trace.rule == "arc_gv" else None,
        trace.step,
    )
    errors, weights, margins, changes = [], [], [], []
    for stretch in trace.replay(run.mistakes):
        errors.append(trace.errors(run.mistakes, stretch.weights))
        weights.append(stretch.weights[:, rows])
        margins.append(stretch.margins[:, rows])
        deciding = slice(stretch.first + 1, stretch.first + 1 + len(stretch.margins))
        parts = (part[deciding] for part in (d.error, d.alpha, d.price, d.mean_weight, d.grid))
        changes.append(trace.change_along(stretch.margins, run.mistakes[moved[deciding]], *parts))
    return Replay(np.vstack(errors), rows, np.vstack(weights), np.vstack(margins), d, np.vstack(changes)[run.states])


def nearest_miss(run: TreeRun) -> int:
    """In an empty ensemble, the candidate whose pull on the loss pays the largest share of its price."""
    offered, mean_weight = run.trace.history.candidates[0], run.trace.history.rounds["mean_weight"][0]
    pulls, prices = np.abs(loss_slopes(offered["error"], mean_weight)), run.trace.prices(offered["size"])
    return int(np.where(offered["size"] > 0, pulls / np.where(prices > 0, prices, 1), -np.inf).argmax())


def examine(run: TreeRun, state: int, hypothesis: int) -> tuple[Decisions, Floats]:
    """What would happen along any of `run.hypotheses` after `state` steps, and F's change on the grid."""
    trace, known = run.trace, len(run.trace.coordinates)
    mistakes = trace.mistakes(run.hypotheses.select(np.array([hypothesis])))
    if hypothesis < known:
        alpha, size = run.alphas[state, hypothesis], trace.coordinates["size"][hypothesis]
    else:
        alpha, size = 0.0, trace.history.candidates.ravel()["size"][hypothesis - known]
    error = trace.errors(mistakes, trace.weights(state + 1)[None])[0]
    mean_weight = trace.history.rounds["mean_weight"][state : state + 1]
    margins = trace.margins(run.mistakes, state + 1)
    d = Decisions(
        error, np.array([alpha]), trace.prices(np.array([size]), trace.history.rounds["lam"][state]), mean_weight
    )
    if run.searches_line:
        step = np.array([trace.line_search(margins, mistakes[0], alpha, d.toll[0])])
        d = d.with_searched(step)
    return d, trace.change_along(margins[None], mistakes, d.error, d.alpha, d.price, d.mean_weight, d.grid)


def line_searches(run: TreeRun, d: Decisions) -> tuple[Floats, Floats]:
    """For each frame of a logistic run, the step that minimises F itself, and F's change there."""
    trace, found = run.trace, []
    states = (margins for stretch in trace.replay(run.mistakes) for margins in stretch.margins)
    for t, (k, margins) in enumerate(zip(trace.steps["coordinate"], states, strict=False), 1):
        step, at = trace.line_search(margins, run.mistakes[k], d.alpha[t], d.toll[t]), slice(t, t + 1)
        parts = d.error[at], d.alpha[at], d.price[at], d.mean_weight[at], np.array([[step]])
        found.append((step, trace.change_along(margins[None], run.mistakes[k : k + 1], *parts).item()))
    steps, landings = np.array(found)[run.states].T
    return steps, landings
