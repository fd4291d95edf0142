"""The round loop of DeepBoost and DeepBoost-γ: weights, candidates, direction, step."""

import math
from typing import Any, NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Floats, Ints
from deepboost.engine.compiler import inner, kernel
from deepboost.engine.descent import climb, descent_gradient
from deepboost.engine.grower import Search, Worker, grow
from deepboost.engine.histogram import Layout
from deepboost.engine.step import closed_form_step
from deepboost.engine.team import meet
from deepboost.engine.weights import (
    LOSS,
    SIGNED,
    WEIGHT,
    WRONG,
    Rows,
    logistic_line_search,
    reset_odds,
    round_weights,
    take_step,
    weigh_mistakes,
)

STOP_REASONS = ("max_iter", "converged", "perfect_fit")
RUNNING, CONVERGED, PERFECT_FIT = range(3)
_DRIFT_LIMIT = 50.0  # the odds are worked out afresh once the steps add up to this

# A hypothesis: the tree grown in round `born`, cut off at `depth`.
OPTION = np.dtype(
    [(name, np.int64) for name in ("born", "depth", "size", "family")]
    + [(name, np.float64) for name in ("complexity", "price", "alpha", "error", "steepness")]
)
CANDIDATE = np.dtype([("size", np.int64), ("coordinate", np.int64), ("error", np.float64)])
ROUND = np.dtype(
    [(name, np.int64) for name in ("coordinate", "step_case", "n_known", "n_active", "n_nodes", "stop")]
    + [(name, np.float64) for name in ("error", "mean_weight", "descent_gradient", "step", "alpha")]
    + [(name, np.float64) for name in ("objective", "train_error")]
)


class Rules(NamedTuple):
    lam: float
    beta: float
    gamma: float  # negative for DeepBoost
    logistic: bool
    line_search: bool
    tol: float
    complexities: Floats  # r, by a tree's number of nodes


class Ensemble(NamedTuple):
    """The known coordinates, followed by this round's candidates in order of depth."""

    options: Array  # of OPTION
    mistakes: Bits  # (options, words)
    errors: Floats  # (blocks, options): each block's weight of mistakes


class Log(NamedTuple):
    """What one call of the loop records."""

    rounds: Array  # of ROUND
    candidates: Array  # of CANDIDATE, (rounds, depths): size 0 if there is none, coordinate −1 if it is new
    nodes: Array  # each round's tree, one after the other


@inner
def _column_sum(table: Floats, column: int) -> float:
    total = 0.0
    for block in range(len(table)):
        total += table[block, column]
    return total


@inner
def _twin(ensemble: Ensemble, n_known: int, candidate: int, everyone: Bits) -> int:
    """The known coordinate that votes as a candidate does on every row, or always against it; or −1."""
    error, mistakes = ensemble.options[candidate]["error"], ensemble.mistakes
    for j in range(n_known):
        other = ensemble.options[j]["error"]
        if error == other or abs(error + other - 1) < 1e-9:
            same = opposite = True
            for word in range(len(everyone)):
                difference = mistakes[j, word] ^ mistakes[candidate, word]
                same, opposite = same and difference == 0, opposite and difference == everyone[word]
                if not (same or opposite):
                    break
            if same or opposite:
                return j
    return -1


@inner
def _appraise(
    rules: Rules,
    ensemble: Ensemble,
    tree: Array,
    everyone: Bits,
    born: int,
    total: float,
    record: Any,
    offered: Array,
) -> None:
    """Give every coordinate and candidate its error ε and its steepness |δF| m/S."""
    options, n_known = ensemble.options, record["n_known"]
    for j in range(n_known + len(offered)):
        options[j]["error"] = min(_column_sum(ensemble.errors, j) / total, 1.0)
    for depth in range(len(offered)):
        size, changes_a_vote = 0, depth == 0
        for node in tree:
            size += node["depth"] <= depth
            if node["depth"] == depth - 1 and node["feature"] >= 0:
                changes_a_vote |= tree[node["left"]]["vote"] != node["vote"]
                changes_a_vote |= tree[node["left"] + 1]["vote"] != node["vote"]
        option, twin = options[n_known + depth], _twin(ensemble, n_known, n_known + depth, everyone)
        offered[depth]["size"], offered[depth]["coordinate"] = size * changes_a_vote, twin
        offered[depth]["error"] = option["error"]
        option["born"], option["depth"], option["family"] = born, depth, max(depth, 1)
        option["size"], option["alpha"] = size * (changes_a_vote and twin < 0), 0.0
        option["complexity"] = rules.complexities[size]
        option["price"] = rules.lam * option["complexity"] + rules.beta
    for j in range(n_known + len(offered)):
        option = options[j]
        slope = descent_gradient(2 * option["error"] - 1, option["alpha"], option["price"] / record["mean_weight"])
        option["steepness"] = abs(slope) if option["size"] else 0.0


@inner
def _decide(
    rules: Rules, ensemble: Ensemble, rows: Rows, scale: float, total: float, record: Any, n_depths: int
) -> None:
    """Choose the coordinate and the step, and record them; or record that nothing descends."""
    n_known = record["n_known"]
    options, mistakes = ensemble.options[: n_known + n_depths], ensemble.mistakes
    k = climb(options, rules.gamma, n_depths - 1 if rules.gamma >= 0 else 0)
    record["coordinate"], record["stop"] = -1, CONVERGED
    if k < 0 or options[k]["steepness"] <= 2 * rules.tol:
        return
    error, alpha, price = options[k]["error"], options[k]["alpha"], options[k]["price"]
    toll = price / record["mean_weight"]
    if rules.line_search and rules.logistic:
        case, step = logistic_line_search(rows.odds, rows.sample_weights, mistakes[k], scale, total, alpha, toll)
    else:
        case, step = closed_form_step(error, alpha, toll)
    if alpha + step == alpha:
        return
    if k >= n_known:
        options[n_known] = options[k]
        for word in range(mistakes.shape[1]):
            mistakes[n_known, word] = mistakes[k, word]
        k = n_known
    options[k]["alpha"] = alpha + step
    record["coordinate"], record["stop"] = k, PERFECT_FIT if error == 0 and price == 0 else RUNNING
    record["error"], record["step_case"], record["step"], record["alpha"] = error, case, step, alpha + step
    record["descent_gradient"] = descent_gradient(2 * error - 1, alpha, toll) * record["mean_weight"]
    record["objective"], record["n_active"] = 0.0, 0
    for j in range(max(n_known, k + 1)):
        record["objective"] += options[j]["price"] * abs(options[j]["alpha"])
        record["n_active"] += options[j]["alpha"] != 0


@kernel
def run_rounds(
    rules: Rules,
    rows: Rows,
    search: Search,
    layout: Layout,
    ensemble: Ensemble,
    log: Log,
    me: Worker,
    progress: Ints,
    sample_total: float,
    scaling: Floats,
) -> int:
    """Fill `log` with rounds, or stop early; return how many were begun. Every worker runs this in step.

    `progress` holds the number of rows, of rounds done and of known coordinates. `scaling` carries the odds' drift
    and scale from call to call, so that results do not depend on how a run is cut into calls.
    """
    n_rows, n_done, n_known = progress[0], progress[1], progress[2]
    everyone, n_depths, n_nodes = search.members[0], search.max_depth + 1, 0
    blocks, leads = range(me.blocks[0], me.blocks[1]), me.rank == 0
    start, stop = me.words[0] * 64, me.words[1] * 64
    loss_unit = sample_total * (math.log(2) if rules.logistic else 1.0)
    drift, scale = scaling[0], scaling[1]
    for t in range(len(log.rounds) + 1):
        if drift > _DRIFT_LIMIT:
            drift, scale = 0.0, math.exp(reset_odds(rows, n_rows, rules.logistic, start, stop))
            for block in blocks:
                take_step(rows, everyone, drift, rules.logistic, scale, block)
            meet(search.barrier, me.rank)
        if t > 0:
            if leads:
                log.rounds[t - 1]["objective"] += _column_sum(rows.sums, LOSS) / loss_unit
                log.rounds[t - 1]["train_error"] = _column_sum(rows.sums, WRONG) / sample_total
                scaling[0], scaling[1] = drift, scale
            if t == len(log.rounds) or log.rounds[t - 1]["stop"] != RUNNING:
                return t

        # 1. Weights.
        total = _column_sum(rows.sums, WEIGHT)
        for block in blocks:
            round_weights(rows, total, block)
        meet(search.barrier, me.rank)

        # 2. Candidates: the constant, then one more layer at a time.
        fresh = ensemble.mistakes[n_known : n_known + n_depths]
        size = grow(search, layout, me, rows.search_weights, int(_column_sum(rows.sums, SIGNED)), fresh)
        for word in range(me.words[0], me.words[1]):
            fresh[0, word] = rows.labels[word] ^ everyone[word] if me.nodes[0]["vote"] > 0 else rows.labels[word]
            for depth in range(1, n_depths):
                fresh[depth, word] ^= fresh[depth - 1, word]
        for block in blocks:
            errors = ensemble.errors[block, : n_known + n_depths]
            weigh_mistakes(
                rows.weights,
                ensemble.mistakes,
                block * rows.block,
                min((block + 1) * rows.block, stop),
                errors,
            )
        meet(search.barrier, me.rank)

        # 3 and 4. The descent gradient, and the step.
        record = log.rounds[t]
        if leads:
            for index in range(size):
                log.nodes[n_nodes + index] = me.nodes[index]
            n_nodes += size
            record["n_nodes"], record["n_known"] = size, n_known
            record["mean_weight"] = max(total * scale / loss_unit, 1e-300)
            _appraise(rules, ensemble, me.nodes[:size], everyone, n_done + t, total, record, log.candidates[t])
            _decide(rules, ensemble, rows, scale, total, record, n_depths)
        meet(search.barrier, me.rank)
        if record["coordinate"] < 0:
            return t + 1
        n_known = max(n_known, record["coordinate"] + 1)
        drift += abs(record["step"])
        for block in blocks:
            take_step(rows, ensemble.mistakes[record["coordinate"]], record["step"], rules.logistic, scale, block)
        meet(search.barrier, me.rank)
    return len(log.rounds)
