"""Histograms of the signed weight y D(i), one integer a bin.

Eight features make a *group*, stored bin by bin so that one vector holds the same bin of all eight.
A few groups make a *tile*, which fits the processor's cache. For each tile, a row lists the slots that it
adds to, leaving out each feature's commonest bin: that one is whatever remains of the node's total.
"""

from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Ints
from deepboost.engine.lowlevel.codes import Bins
from deepboost.engine.lowlevel.compiler import inner, kernel
from deepboost.engine.lowlevel.simd import (
    BITS,
    LANES,
    WORD,
    add_to_four,
    byte,
    count_ones,
    ints,
    lane,
    load,
    prefetch,
    store,
)
from deepboost.engine.lowlevel.team import run_together, share

BATCH_WORDS = 64
_SLOTS_PER_ROW = 32  # what a tile aims for
_MOST_GROUPS_PER_TILE = 32
_MOST_BINS_PER_TILE = 1 << 16  # reached only with far more bins than the default
_ROWS_AHEAD = 32
LIST_LENGTH = BATCH_WORDS * WORD + _ROWS_AHEAD + LANES

# Row b starts with the positions of byte b's set bits.
_SET_BITS = np.argsort(-BITS, axis=1, kind="stable").astype(np.int32)


class Layout(NamedTuple):
    group_starts: Ints  # (groups + 1,) where each group starts in a histogram
    commonest: Ints  # (groups · 8,) each feature's commonest slot in a histogram
    tile_groups: Ints  # (tiles + 1,) each tile's first group
    slots: Array  # tile after tile, (rows, the tile's features): slots counted from the tile's start
    fours: Array  # (tiles, rows) how many fours of slots a row uses


def count_groups(n_features: int) -> int:
    return -(-n_features // LANES)


def aligned(length: int, dtype: type[np.integer]) -> Array:
    """An empty array that starts on a cache line, so that a vector or a row's slots do not straddle two."""
    spare = np.empty(length + 64, dtype)
    skip = -spare.ctypes.data % 64 // spare.itemsize
    return spare[skip : skip + length]


def lay_out(bins: Bins, tile_multiple: int, workers: int) -> Layout:
    """Plan the histogram, with a number of tiles that `tile_multiple` divides, and list each row's slots."""
    n_features, n_rows = bins.codes.shape
    n_groups = count_groups(n_features)
    heights = np.maximum.reduceat(bins.features["n_bins"], np.arange(0, n_features, LANES)) + 1
    group_starts = np.zeros(n_groups + 1, np.int64)
    np.cumsum(heights * LANES, out=group_starts[1:])
    commonest = (group_starts[:-1, None] + np.arange(LANES)).ravel()
    commonest[:n_features] += bins.features["commonest_bin"] * LANES

    listed = n_features - bins.features["commonest_share"].sum()
    n_tiles = max(round(listed / _SLOTS_PER_ROW), -(-n_groups // _MOST_GROUPS_PER_TILE))
    n_tiles = max(n_tiles, int(group_starts[-1]) // _MOST_BINS_PER_TILE)
    n_tiles = min(-(-n_tiles // tile_multiple) * tile_multiple, n_groups)
    tile_groups = np.arange(n_tiles + 1) * n_groups // n_tiles
    slots = aligned(n_rows * n_groups * LANES, np.uint16 if bins.codes.itemsize == 1 else np.uint32)
    layout = Layout(group_starts, commonest, tile_groups, slots, np.zeros((n_tiles, n_rows), np.uint8))
    run_together(
        workers,
        lambda worker: _list_slots(
            bins.codes, layout, *share(n_rows // WORD, worker, workers), np.empty(WORD, np.uint64)
        ),
    )
    return layout


@kernel
def _list_slots(codes: Array, layout: Layout, first_word: int, last_word: int, ends: Array) -> None:
    n_features, n_rows = codes.shape
    for tile in range(len(layout.fours)):
        first, last = layout.tile_groups[tile] * LANES, layout.tile_groups[tile + 1] * LANES
        width, origin = last - first, layout.group_starts[first // LANES]
        for word in range(first_word, last_word):
            start = first * n_rows + word * WORD * width
            for i in range(WORD):
                ends[i] = start + i * width
            for f in range(first, min(last, n_features)):
                offset, skipped = (
                    layout.group_starts[f // LANES] + f % LANES - origin,
                    layout.commonest[f] - origin,
                )
                own = codes[f, word * WORD :]
                for i in range(WORD):
                    slot, end = offset + own[i] * LANES, ends[i]
                    layout.slots[end] = slot
                    ends[i] = end + np.uint64(slot != skipped)
            for i in range(WORD):
                end = np.int64(ends[i])
                while end & 3:  # fill up with commonest slots, which are corrected afterwards anyway
                    layout.slots[end] = layout.commonest[first + (end & 3)] - origin
                    end += 1
                layout.fours[tile, word * WORD + i] = (end - start - i * width) >> 2


@inner
def fill_histogram(
    layout: Layout,
    weights: Array,
    members: Bits,
    drawn: Bits,
    words: tuple[int, int],
    tiles: tuple[int, int],
    listed: Array,
    out: Array,
) -> None:
    """Fill some tiles of `out` from the drawn member rows in some words. `listed` is scratch space."""
    n_rows, slots = len(weights), layout.slots
    starts, groups = layout.group_starts, layout.tile_groups
    for at in range(starts[groups[tiles[0]]], starts[groups[tiles[1]]], LANES):
        store(out, at, ints(0))
    word = words[0]
    while word < words[1]:
        count = 0
        while word < words[1] and count <= (BATCH_WORDS - 1) * WORD:
            if members[word] & drawn[word]:
                for eighth in range(word * 8, word * 8 + 8):
                    bits = byte(members, eighth) & byte(drawn, eighth)
                    store(listed, count, load(_SET_BITS, bits * LANES) + ints(eighth * LANES))
                    count += count_ones(bits)
            word += 1
        for tile in range(tiles[0], tiles[1]):
            width, origin = (groups[tile + 1] - groups[tile]) * LANES, starts[groups[tile]]
            base, fours = groups[tile] * LANES * n_rows, layout.fours[tile]
            for k in range(count):
                ahead = listed[np.uint64(k + _ROWS_AHEAD)]
                prefetch(slots, base + ahead * width)
                row = np.uint32(listed[np.uint64(k)])
                at, weight = base + np.int64(row) * width, weights[row]
                end = at + 4 * np.int64(fours[row])
                while at < end:
                    add_to_four(out, origin, slots, at, weight)
                    at += 4


@inner
def complete_histogram(layout: Layout, group: int, total: int, parts: Array, out: Array) -> None:
    """Add other workers' `parts` to one group of `out`, and give its commonest bins what remains of `total`."""
    start, stop = layout.group_starts[group], layout.group_starts[group + 1]
    for part in range(len(parts)):
        for at in range(start, stop, LANES):
            store(out, at, load(out, at) + load(parts, part * len(out) + at))
    remainder = ints(total)
    for at in range(start, stop, LANES):
        remainder = remainder - load(out, at)
    for k in range(LANES):
        out[layout.commonest[group * LANES + k]] += lane(remainder, k)


@inner
def subtract_histogram(layout: Layout, group: int, parent: Array, child: Array, sibling: Array) -> None:
    for at in range(layout.group_starts[group], layout.group_starts[group + 1], LANES):
        store(sibling, at, load(parent, at) - load(child, at))
