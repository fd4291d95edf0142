"""Trees as flat arrays, and their votes on raw feature values, 64 rows at a time."""

from typing import NamedTuple

import numpy as np

from deepboost.arrays import Array, Bits, Bools, Floats, Ints
from deepboost.engine.binning import flatten, require_finite
from deepboost.engine.compiler import kernel
from deepboost.engine.simd import LANES, SIGNS, WORD, at_most, floats, load, multiply_add, store
from deepboost.engine.team import claim_workers, run_together, share

MAX_DEPTH = 30
_CELLS_PER_WORKER = 200_000


def pack_bits(flags: Bools) -> Bits:
    """Pack the last axis into words."""
    packed = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // WORD) * 8), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack_bits(words: Bits, count: int) -> Bools:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


class Forest(NamedTuple):
    nodes: Array  # of NODE; children come after their parent
    trees: Ints  # (trees, 3): where the root is, how many nodes follow from it, and the depth to cut at

    def select(self, which: Array | slice) -> "Forest":
        return Forest(self.nodes, np.ascontiguousarray(self.trees[which]))

    def votes(self, X: Array) -> Bits:
        """(trees, words): a bit is set where a tree votes +1."""
        return self._apply(X, np.zeros(0), True, 1)[0]

    def scores(self, X: Array, alphas: Floats, n_jobs: int | None = 1) -> Floats:
        """f(x) = Σ α_j h_j(x)."""
        return self._apply(X, np.array(alphas, np.float64), False, n_jobs)[1]

    def _apply(self, X: Array, alphas: Floats, keep_votes: bool, n_jobs: int | None) -> tuple[Bits, Floats]:
        n_rows, n_features = X.shape
        n_words, flat = -(-n_rows // WORD), flatten(X)
        votes, scores = np.empty((len(self.trees), n_words * keep_votes), np.uint64), np.zeros(n_words * WORD)
        nodes, trees = self.nodes.view(), self.trees.view()
        nodes.flags.writeable = trees.flags.writeable = False  # as when joblib maps them from disk

        def apply(words: tuple[int, int]) -> bool:
            columns, stack = np.zeros((n_features, WORD)), np.empty((2, MAX_DEPTH + 1), np.int64)
            return _cast_votes(
                *flat, n_rows, *words, nodes, trees, alphas, columns, stack[0], stack[1].view(np.uint64), votes, scores
            )

        useful = n_rows * (n_features + len(trees)) // _CELLS_PER_WORKER
        if useful < 2:
            finite = apply((0, n_words))
        else:
            with claim_workers(n_jobs, useful) as workers:
                finite = all(run_together(workers, lambda worker: apply(share(n_words, worker, workers))))
        require_finite(finite)
        return votes, scores[:n_rows]


@kernel
def _cast_votes(
    flat: Array,
    row_stride: int,
    column_stride: int,
    n_rows: int,
    first_word: int,
    last_word: int,
    nodes: Array,
    trees: Ints,
    alphas: Floats,
    columns: Floats,
    pending: Ints,
    pending_rows: Bits,
    votes: Bits,
    scores: Floats,
) -> bool:
    """Send each word of rows down each tree as a bit set. Return whether no value was infinite."""
    finite = True
    for word in range(first_word, last_word):
        count = min(WORD, n_rows - word * WORD)
        plain = True
        for f in range(len(columns)):
            column, at = columns[f], word * WORD * row_stride + f * column_stride
            for i in range(count):
                column[i] = flat[np.uint64(at + i * row_stride)]
            within = at_most(column, 0, 1.7976931348623157e308) & ~at_most(column, 0, -np.inf)
            if ~within:
                plain = False
                finite &= within == at_most(column, 0, np.inf)
        for j in range(len(trees)):
            root, cut, positive = trees[j, 0], trees[j, 2], np.uint64(0)
            index, rows, n_pending = root, ~np.uint64(0) >> np.uint64(WORD - count), 0
            while True:
                node = nodes[index]
                if node["feature"] < 0 or node["depth"] == cut:
                    if node["vote"] > 0:
                        positive |= rows
                    if n_pending == 0:
                        break
                    n_pending -= 1
                    index, rows = pending[n_pending], pending_rows[n_pending]
                    continue
                left = at_most(columns, node["feature"] * WORD, node["threshold"])
                if not plain and node["missing_left"]:
                    left |= ~at_most(columns, node["feature"] * WORD, np.inf)
                index = root + node["left"]
                if rows & left == 0:
                    index += 1
                else:
                    pending[n_pending], pending_rows[n_pending] = index + 1, rows & ~left
                    n_pending += rows & ~left != 0
                    rows &= left
            if votes.shape[1]:
                votes[j, word] = positive
            if len(alphas):
                for i in range(0, WORD, LANES):
                    signs = load(SIGNS, (np.int64(positive) >> i & 255) * LANES)
                    at = word * WORD + i
                    store(scores, at, multiply_add(signs, floats(alphas[j]), load(scores, at)))
    return finite
