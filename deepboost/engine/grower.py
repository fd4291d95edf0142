"""Grow one round's tree. Cut off at each depth, it gives that round's candidates.

Every worker walks the same tree in its own copy, and does its share of the rows or of the features.
A node's rows are a bit set. The walk is depth first, so one pair of siblings is alive at each depth, and
*place* 2·depth + side holds that node's bit set and histogram.
"""

from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Ints
from deepboost.engine.compiler import inner
from deepboost.engine.histogram import Layout, accumulate, complete, subtract
from deepboost.engine.simd import LANES, WORD, between, count_ones
from deepboost.engine.splitting import SLACK, best_bin, best_feature, left_total, scan, scan_shared
from deepboost.engine.team import meet

NODE = np.dtype(
    [
        ("threshold", np.float64),  # values ≤ this go left
        ("feature", np.int32),  # −1 in a leaf
        ("code", np.int32),  # the threshold's bin
        ("left", np.int32),  # counted from the root; the right child follows it
        ("total", np.int32),  # the signed search weight of its rows
        ("depth", np.int8),
        ("vote", np.int8),
        ("missing_left", np.bool_),
    ],
    align=True,
)


class Search(NamedTuple):
    """What the workers share."""

    codes: Array
    features: Array
    max_depth: int
    shared_question: bool  # H2 stumps
    look_ahead_cuts: int  # how many first questions a look-ahead may try
    by_rows: bool  # workers split a histogram's rows, or else its features
    members: Bits  # (places, words)
    histograms: Array  # (places + workers − 1, size): the last are other workers' parts
    gains: Array  # (2, groups · 8)
    counts: Ints  # (workers, 16): left rows less right rows
    barrier: Ints


class Worker(NamedTuple):
    """One worker's shares, each a start and a stop, and its scratch space."""

    rank: int
    blocks: tuple[int, int]
    words: tuple[int, int]
    tiles: tuple[int, int]
    groups: tuple[int, int]  # to scan, when the workers split the rows
    listed: Array
    nodes: Array
    pending: Ints


@inner
def _divide(search: Search, me: Worker, index: int, first_child: int, starts: Ints, flips: Bits) -> None:
    """Make the two children of a node that has its question; mark in `flips` the rows whose vote changes."""
    node = me.nodes[index]
    depth = node["depth"] + 1
    place = 2 * node["depth"] + (index > 0 and index % 2 == 0)
    left = left_total(search.histograms[place], starts, node["feature"], node["code"], node["missing_left"])
    node["left"] = first_child
    for side in range(2):
        child, total = me.nodes[first_child + side], node["total"] - left if side else left
        child["feature"], child["depth"], child["total"] = -1, depth, total
        child["vote"] = -node["vote"] if total * node["vote"] < -SLACK // 4 else node["vote"]
    everyone, nobody = ~np.uint64(0), np.uint64(0)
    flip_left = everyone if me.nodes[first_child]["vote"] != node["vote"] else nobody
    flip_right = everyone if me.nodes[first_child + 1]["vote"] != node["vote"] else nobody
    codes, low, high = search.codes[node["feature"]], 1 - node["missing_left"], node["code"]
    parent, lefts, rights = search.members[place], search.members[2 * depth], search.members[2 * depth + 1]
    flipped, surplus = flips[depth], 0
    for word in range(np.uint64(me.words[0]), np.uint64(me.words[1])):
        rows = parent[word]
        goes_left = rows & between(codes, word * np.uint64(WORD), low, high)
        goes_right = rows ^ goes_left
        lefts[word], rights[word] = goes_left, goes_right
        flipped[word] |= (goes_left & flip_left) | (goes_right & flip_right)
        surplus += count_ones(goes_left) - count_ones(goes_right)
    search.counts[me.rank, 0] = surplus


@inner
def _survey(search: Search, layout: Layout, me: Worker, weights: Array, parent: int, first: int) -> int:
    """Find the best questions for the root (`parent` is −1) or for a node's two children; return their gain."""
    nodes, histograms, starts = me.nodes, search.histograms, layout.group_starts
    meet(search.barrier, me.rank)
    is_pair, place, side = parent >= 0, 2 * nodes[first]["depth"], 0
    if is_pair:  # count only the smaller child: the other is the parent less this one
        for other in range(len(search.counts)):
            side += search.counts[other, 0]
        side = int(side > 0)
    totals = (nodes[first]["total"], nodes[first + is_pair]["total"])
    n_places = len(histograms) - len(search.counts) + 1
    target = n_places + me.rank - 1 if search.by_rows and me.rank else place + side
    words = me.words if search.by_rows else (0, search.members.shape[1])
    shared = is_pair and search.shared_question
    parts = histograms[n_places if search.by_rows else len(histograms) :]
    # A worker that owns its tiles scans each while it is still in the cache.
    at_once = me.tiles[1] if search.by_rows else 1
    for tile in range(me.tiles[0], me.tiles[1], at_once):
        tiles, groups = (tile, tile + at_once), (layout.tile_groups[tile], layout.tile_groups[tile + 1])
        accumulate(layout, weights, search.members[place + side], words, tiles, me.listed, histograms[target])
        if search.by_rows:
            meet(search.barrier, me.rank)
            groups = me.groups
        for group in range(groups[0], groups[1]):
            start, stop, at = starts[group], starts[group + 1], group * LANES
            complete(layout, group, totals[side], parts, histograms[place + side])
            if is_pair:
                above = histograms[place - 2 + (parent > 0 and parent % 2 == 0)]
                subtract(layout, group, above, histograms[place + side], histograms[place + 1 - side])
            if shared:
                scan_shared(histograms[place], histograms[place + 1], start, stop, totals, search.gains[0], at)
            else:
                for k in range(1 + is_pair):
                    scan(histograms[place + k], start, stop, totals[k], search.gains[k], at)
    meet(search.barrier, me.rank)

    gained = 0
    for k in range(1 + is_pair):
        node, own = nodes[first + k], 0 if shared else k
        feature, gain = best_feature(search.gains[own], len(search.codes), nodes[0]["feature"] if shared else -1)
        if gain > 2 * SLACK:
            pair = (totals[own], totals[1])
            code, missing = best_bin(
                histograms[place + own], histograms[place + 1], pair, shared, starts, feature, gain
            )
            node["feature"], node["code"] = feature, code
            # Where training does not tell, missing values go the way of the median.
            node["missing_left"] = missing == 1 or (missing < 0 and code >= search.features[feature]["median_bin"])
            gained += gain
    return gained


@inner
def _clear(flips: Bits, words: tuple[int, int]) -> None:
    for depth in range(len(flips)):
        for word in range(words[0], words[1]):
            flips[depth, word] = 0


@inner
def _first_question(search: Search, trial: int) -> tuple[int, int]:
    """The feature and bin of a look-ahead's trial: evenly spaced cuts of each feature. Bin 0 means skip it."""
    per_feature = max(1, search.look_ahead_cuts // len(search.codes))
    feature, k = trial // per_feature, trial % per_feature + 1
    if feature >= len(search.codes):
        return 0, 0
    n_bins = search.features[feature]["n_bins"]
    cuts = min(n_bins - 1, per_feature - 1 + per_feature % 2)
    return feature, k * n_bins // (cuts + 1) if k <= cuts else 0


@inner
def grow(search: Search, layout: Layout, me: Worker, weights: Array, total: int, flips: Bits) -> int:
    """Grow a tree in `me.nodes` and return its size. flips[k] marks the rows whose vote layer k changes."""
    root, starts = me.nodes[0], layout.group_starts
    root["feature"], root["depth"], root["total"], root["vote"] = -1, 0, total, 1 if total >= -SLACK else -1
    _survey(search, layout, me, weights, -1, 0)

    if root["feature"] < 0 and search.max_depth > 1:
        # No single split helps, as on XOR: look one layer on, for the question whose children gain most.
        best, best_gain = -1, 0
        root["missing_left"] = False
        for trial in range(search.look_ahead_cuts):
            root["feature"], root["code"] = _first_question(search, trial)
            if root["code"]:
                _divide(search, me, 0, 1, starts, flips)
                gain = _survey(search, layout, me, weights, 0, 1)
                if gain > best_gain + SLACK:
                    best, best_gain = trial, gain
        root["feature"], root["code"] = _first_question(search, best) if best >= 0 else (-1, 0)

    _clear(flips, me.words)
    size, n_pending = 1, 1
    me.pending[0] = 0
    while n_pending:
        n_pending -= 1
        index = me.pending[n_pending]
        if me.nodes[index]["feature"] >= 0:
            _divide(search, me, index, size, starts, flips)
            if me.nodes[size]["depth"] < search.max_depth:
                _survey(search, layout, me, weights, index, size)
                me.pending[n_pending], me.pending[n_pending + 1] = size + 1, size
                n_pending += 2
            size += 2
    return size
