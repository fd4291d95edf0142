"""Trees as flat arrays, and their votes on hundreds of rows at a time."""

from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Bools, Floats, Ints
from deepboost.engine.codes import Cuts, contiguous, index_edges, read_only
from deepboost.engine.compiler import kernel
from deepboost.engine.simd import LANES, SIGNS, WORD, between, byte, floats, load, multiply_add, store
from deepboost.engine.team import claim_workers, run_together, share

MAX_DEPTH = 30
_CELLS_PER_WORKER = 400_000
_CELLS_PER_BATCH = 1 << 18
_WORDS_AT_ONCE = 16


def pack_bits(flags: Bools) -> Bits:
    """Pack the last axis into words."""
    packed = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // WORD) * 8), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack_bits(words: Bits, count: int) -> Bools:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


class Forest(NamedTuple):
    nodes: Array  # of NODE
    trees: Ints  # (trees, 3): where the root is, how many nodes follow from it, and the depth to cut at
    cuts: Cuts

    def select(self, which: Array) -> "Forest":
        return self._replace(trees=self.trees[which])

    def with_own_cuts(self) -> "Forest":
        """The same trees, with only the cuts that they use: values are looked up faster among few."""
        nodes, n_features = self.nodes.copy(), len(self.cuts.n_bins)
        asks = np.flatnonzero(nodes["feature"] >= 0)
        features = nodes["feature"][asks].astype(np.int64)
        used, which = np.unique(features << 32 | nodes["code"][asks], return_inverse=True)
        counts = np.bincount(used >> 32, minlength=n_features)
        ranks = which - (np.cumsum(counts) - counts)[features]
        edges = np.full((n_features, counts.max() + 1), np.inf)
        edges[features, ranks], nodes["code"][asks] = nodes["threshold"][asks], ranks + 1
        return Forest(nodes, self.trees, index_edges(edges, counts + 1))

    def votes(self, X: Array) -> Bits:
        """(trees, words): a bit is set where a tree votes +1."""
        codes = self.cuts.new_codes(len(X))
        self.cuts.assign(contiguous(X), 0, len(X), codes, 0)
        return self.votes_on_codes(codes, len(X))

    def votes_on_codes(self, codes: Array, n_rows: int) -> Bits:
        votes = np.empty((len(self.trees), codes.shape[1] // WORD), np.uint64)
        self._cast(codes, n_rows, np.zeros(0), votes, np.zeros(0))
        return votes

    def scores(self, X: Array, alphas: Floats, n_jobs: int | None) -> Floats:
        """f(x) = Σ α_j h_j(x)."""
        X, n_rows, n_words = contiguous(X), len(X), -(-len(X) // WORD)
        scores, no_votes = np.zeros(n_words * WORD), np.empty((0, 0), np.uint64)
        batch = max(_CELLS_PER_BATCH // (X.shape[1] * WORD), _WORDS_AT_ONCE) * WORD

        def score(first_word: int, last_word: int) -> None:
            codes = self.cuts.new_codes(min(batch, n_rows))
            for start in range(first_word * WORD, last_word * WORD, batch):
                stop = min(start + batch, last_word * WORD, n_rows)
                self.cuts.assign(X, start, stop, codes, 0)
                self._cast(codes, stop - start, alphas, no_votes, scores[start:])

        useful = n_rows * (X.shape[1] + len(alphas)) // _CELLS_PER_WORKER
        if useful < 2:
            score(0, n_words)
        else:
            with claim_workers(n_jobs, useful) as workers:
                run_together(workers, lambda worker: score(*share(n_words, worker, workers)))
        return scores[:n_rows]

    def _cast(self, codes: Array, n_rows: int, alphas: Floats, votes: Bits, scores: Floats) -> None:
        stack = np.empty(MAX_DEPTH + 2, np.int64), np.empty((MAX_DEPTH + 3, _WORDS_AT_ONCE), np.uint64)
        nodes, trees = read_only(self.nodes), read_only(self.trees)
        _cast_votes(read_only(codes), n_rows, nodes, trees, read_only(alphas), *stack, votes, scores)


@kernel
def _cast_votes(
    codes: Array,
    n_rows: int,
    nodes: Array,
    trees: Ints,
    alphas: Floats,
    pending: Ints,
    reach: Bits,
    votes: Bits,
    scores: Floats,
) -> None:
    """Send rows down each tree as bit sets, depth first. Fill `votes`, or add to `scores` if there are `alphas`."""
    n_words, everyone, nobody, positive = -(-n_rows // WORD), ~np.uint64(0), np.uint64(0), reach[-1]
    for first in range(0, n_words, _WORDS_AT_ONCE):
        count = min(_WORDS_AT_ONCE, n_words - first)
        for j in range(len(trees)):
            root, cut, top = trees[j, 0], trees[j, 2], 0
            for k in range(count):
                positive[k], reach[0, k] = nobody, everyone
            if first + count == n_words:
                reach[0, count - 1] >>= np.uint64(n_words * WORD - n_rows)
            pending[0] = root
            while top >= 0:
                node, rows = nodes[max(pending[top], 0)], reach[top]
                if pending[top] < 0 or node["feature"] < 0 or node["depth"] == cut:
                    keep = everyone if pending[top] >= 0 and node["vote"] > 0 else nobody
                    for k in range(count):
                        positive[k] |= rows[k] & keep
                    top -= 1
                    continue
                at, low, high = node["feature"] * codes.shape[1] + first * WORD, 1 - node["missing_left"], node["code"]
                lefts, any_left, any_right = reach[top + 1], nobody, nobody
                for k in range(count):
                    left = rows[k] & between(codes, at + k * WORD, low, high)
                    lefts[k], rows[k] = left, rows[k] ^ left
                    any_left, any_right = any_left | left, any_right | rows[k]
                pending[top], pending[top + 1] = root + node["left"] + 1 if any_right else -1, root + node["left"]
                top += any_left != 0
            if len(alphas):
                alpha = floats(alphas[j])
                for eighth in range(count * LANES):
                    at = first * WORD + eighth * LANES
                    store(
                        scores, at, multiply_add(load(SIGNS, byte(positive, eighth) * LANES), alpha, load(scores, at))
                    )
            else:
                for k in range(count):
                    votes[j, first + k] = positive[k]
