"""Set up the arrays and threads that the round loop needs, run it, and collect its log."""

from collections.abc import Callable
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Bools, Floats
from deepboost.engine.binning import Bins, bin_features
from deepboost.engine.forest import pack_bits
from deepboost.engine.grower import NODE, Search, Worker
from deepboost.engine.histogram import LIST_LENGTH, Layout, aligned, count_groups, lay_out
from deepboost.engine.rounds import CANDIDATE, OPTION, ROUND, RUNNING, Ensemble, Log, Rules, run_rounds
from deepboost.engine.simd import LANES, WORD
from deepboost.engine.team import Pacer, new_barrier, share
from deepboost.engine.weights import Rows

_CELLS_PER_WORKER = 100_000  # with less to do each round, a thread costs more than it saves
_ROWS_TO_SPLIT_BY = 30_000  # from here on, merging histograms is cheaper than sharing rows
_LOOK_AHEAD_CELLS = 1 << 21
_CELLS_PER_CALL = 1 << 27  # the loop returns to Python this often, for progress and Ctrl-C
_NODES_PER_CALL = 1 << 21


class TrainingSet(NamedTuple):
    """Binned rows, all of positive weight. Any number of fits may share one."""

    bins: Bins
    layout: Layout
    positive: Bools
    sample_weights: Floats | None


class History(NamedTuple):
    """A whole run. The last round has coordinate −1 if it found nothing that descends."""

    rounds: Array
    candidates: Array
    nodes: Array
    coordinates: Array


def useful_workers(n_rows: int, n_features: int, depth: int = 2) -> int:
    cells = n_rows * (n_features + 4) * min(depth, 2) // 2  # a round of stumps is half the work
    return min(cells // _CELLS_PER_WORKER, max(n_rows // 2000, n_features // 32), 16)


def largest_tree(max_depth: int, n_rows: int) -> int:
    return int(min(2 ** (max_depth + 1) - 1, 2 * n_rows + 7))


def _splits_rows(bins: Bins, workers: int) -> bool:
    return bins.n_rows >= _ROWS_TO_SPLIT_BY or count_groups(len(bins.codes)) < 2 * workers


def prepare(
    X: Array, positive: Bools, sample_weights: Floats | None, max_bins: int | None, workers: int
) -> TrainingSet:
    bins = bin_features(X, sample_weights, max_bins, workers)
    layout = lay_out(bins, 1 if _splits_rows(bins, workers) else workers, workers)
    return TrainingSet(bins, layout, positive, sample_weights)


def padded_weights(sample_weights: Floats | None, n_rows: int) -> Floats:
    """Sample weights of at most 1, with zeros up to a whole word."""
    padded = np.zeros(-(-n_rows // WORD) * WORD)
    padded[:n_rows] = 1.0 if sample_weights is None else sample_weights / sample_weights.max()
    return padded


def _new_rows(data: TrainingSet) -> Rows:
    sample_weights = padded_weights(data.sample_weights, data.bins.n_rows)
    length = len(sample_weights)
    block = min(max(-(-length // (16 * WORD)), 8), 64) * WORD
    margins, odds, weights = np.zeros((3, length))
    return Rows(
        pack_bits(data.positive),
        sample_weights,
        data.sample_weights is None,
        margins,
        odds,
        weights,
        np.zeros(length, np.int32),
        block,
        np.zeros((-(-length // block), 8)),
    )


def _new_search(data: TrainingSet, max_depth: int, stumps: bool, workers: int) -> Search:
    bins, size = data.bins, int(data.layout.group_starts[-1])
    members: Bits = np.empty((2 * max_depth + 2, bins.codes.shape[1] // WORD), np.uint64)
    members[0] = pack_bits(np.ones(bins.n_rows, bool))
    return Search(
        bins.codes,
        bins.features,
        max_depth,
        stumps,
        min(max(4, _LOOK_AHEAD_CELLS // (bins.codes.size + size)), size),
        _splits_rows(bins, workers),
        members,
        aligned((2 * max_depth + workers - 1) * size, np.int32).reshape(-1, size),
        np.empty((2, count_groups(len(bins.codes)) * LANES), np.int32),
        np.zeros((workers, 16), np.int64),
        new_barrier(workers),
    )


def _new_worker(rank: int, workers: int, rows: Rows, search: Search, layout: Layout, most_nodes: int) -> Worker:
    blocks = share(len(rows.sums), rank, workers)
    first_word, last_word = (min(block * rows.block // WORD, len(rows.labels)) for block in blocks)
    tiles = (0, len(layout.fours)) if search.by_rows else share(len(layout.fours), rank, workers)
    groups = share(len(layout.group_starts) - 1, rank, workers)
    scratch = (
        np.zeros(LIST_LENGTH, np.int32),
        np.zeros(most_nodes, NODE),
        np.zeros(search.max_depth + 2, np.int64),
    )
    return Worker(rank, blocks, (first_word, last_word), tiles, groups, *scratch)


def _with_room(old: Ensemble | None, capacity: int, rows: Rows) -> Ensemble:
    options, mistakes = np.zeros(capacity, OPTION), np.empty((capacity, len(rows.labels)), np.uint64)
    if old is not None:
        options[: len(old.options)], mistakes[: len(old.options)] = old.options, old.mistakes
    return Ensemble(options, mistakes, np.empty((len(rows.sums), capacity + LANES)))


def boost(
    data: TrainingSet,
    rules: Rules,
    max_depth: int,
    stumps: bool,
    max_iter: int,
    workers: int,
    on_progress: Callable[[int], object] | None = None,
) -> History:
    bins, layout = data.bins, data.layout
    rows, pacer, most_nodes = _new_rows(data), Pacer(workers), largest_tree(max_depth, bins.n_rows)
    sample_total, scaling = float(rows.sample_weights.sum()), np.array([np.inf, 1.0])
    per_call = max(1, min(max(_CELLS_PER_CALL // bins.codes.size, 20), _NODES_PER_CALL // most_nodes, 1000))

    @lru_cache(1)
    def team_of(size: int) -> tuple[Search, list[Worker]]:
        search = _new_search(data, max_depth, stumps, size)
        return search, [_new_worker(rank, size, rows, search, layout, most_nodes) for rank in range(size)]

    def run(ensemble: Ensemble, length: int, n_done: int, n_known: int) -> Log:
        log = Log(
            np.zeros(length, ROUND),
            np.zeros((length, max_depth + 1), CANDIDATE),
            np.empty(length * most_nodes, NODE),
        )
        progress, (search, team) = np.array([bins.n_rows, n_done, n_known]), team_of(pacer.workers)
        shared = rules, rows, search, layout, ensemble, log
        begun = pacer.run(lambda rank: run_rounds(*shared, team[rank], progress, sample_total, scaling))
        return Log(log.rounds[:begun], log.candidates[:begun], log.nodes[: log.rounds["n_nodes"].sum()].copy())

    logs: list[Log] = []
    ensemble = _with_room(None, min(per_call, max_iter) + max_depth + 1, rows)
    n_done = n_known = 0
    while n_done < max_iter and (not logs or logs[-1].rounds[-1]["stop"] == RUNNING):
        length = pacer.rounds(min(per_call, max_iter - n_done))
        if n_known + length + max_depth + 1 > len(ensemble.options):
            ensemble = _with_room(ensemble, min(2 * (n_known + length), max_iter) + max_depth + 1, rows)
        logs.append(run(ensemble, length, n_done, n_known))
        n_done += len(logs[-1].rounds)
        n_known = max(n_known, int(logs[-1].rounds["coordinate"].max()) + 1)
        if on_progress:
            on_progress(n_done)

    rounds, candidates, nodes = logs[0] if len(logs) == 1 else map(np.concatenate, zip(*logs, strict=True))
    asks = nodes["feature"] >= 0
    nodes["threshold"] = np.where(asks, bins.cuts.edges[nodes["feature"], nodes["code"] * asks - 1], 0.0)
    return History(rounds, candidates, nodes, ensemble.options[:n_known].copy())
