"""Random halves of the rows and of the features, the same on every machine and for any number of threads.

A row is drawn by what it holds, not by where it stands. So copies of a row go together, as one weighted row would.
"""

import numpy as np

from deepboost.arrays import Array, Bits
from deepboost.engine.lowlevel.codes import Bins
from deepboost.engine.lowlevel.compiler import inner, kernel
from deepboost.engine.lowlevel.simd import WORD

EVERYTHING = 0  # the key of a draw that leaves nothing out
_HASH_BITS = 32
_ROWS_AT_ONCE = 4096


@inner
def scramble(key: int, number: int) -> int:
    """64 random bits for each pair of numbers, by the finaliser of SplitMix64."""
    z = np.uint64(key) * np.uint64(0x9E3779B97F4A7C15) + np.uint64(number + 1) * np.uint64(0xD1B54A32D192ED03)
    z = (z ^ z >> np.uint64(30)) * np.uint64(0xBF58476D1CE4E5B9)
    z = (z ^ z >> np.uint64(27)) * np.uint64(0x94D049BB133111EB)
    return np.int64(z ^ z >> np.uint64(31))  # type: ignore[return-value]


def row_hashes(bins: Bins) -> Array:
    """32 random bits for each row, the same for rows with the same codes; padded as the codes are."""
    hashes = np.ones(bins.codes.shape[1], np.uint32)
    _hash_rows(bins.codes, hashes)
    return hashes


def hash_planes(bins: Bins) -> Bits:
    """(bits, words): for each bit of the hashes, the set of rows that have it."""
    hashes = row_hashes(bins)
    planes = np.empty((_HASH_BITS, len(hashes) // WORD), np.uint64)
    _transpose(hashes, planes)
    return planes


@kernel
def _hash_rows(codes: Array, hashes: Array) -> None:
    for first in range(0, len(hashes), _ROWS_AT_ONCE):
        these = hashes[first : first + _ROWS_AT_ONCE]
        for f in range(len(codes)):
            own = codes[f, first : first + _ROWS_AT_ONCE]
            for i in range(len(these)):
                mixed = np.uint32((these[i] + own[i]) * np.uint32(0x85EBCA6B))
                these[i] = mixed ^ mixed >> np.uint32(15)
        for i in range(len(these)):
            these[i] = scramble(these[i], 0)


@kernel
def _transpose(hashes: Array, planes: Bits) -> None:
    for word in range(planes.shape[1]):
        these = hashes[word * WORD :]
        for bit in range(len(planes)):
            rows = np.uint64(0)
            for i in range(WORD):
                rows |= np.uint64(these[i] >> bit & 1) << np.uint64(i)
            planes[bit, word] = rows


@inner
def draw_rows(planes: Bits, key: int, words: tuple[int, int], drawn: Bits) -> None:
    """Draw the rows whose hash shares an even number of bits with the key's upper half: each with chance ½."""
    for word in range(words[0], words[1]):
        drawn[word] = ~np.uint64(0)
    for bit in range(len(planes)):
        if key >> (_HASH_BITS + bit) & 1:
            for word in range(words[0], words[1]):
                drawn[word] ^= planes[bit, word]
