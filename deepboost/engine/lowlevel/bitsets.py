"""Sets of rows, 64 to a word."""

import numpy as np

from deepboost.arrays import Bits, Bools
from deepboost.engine.lowlevel.compiler import inner
from deepboost.engine.lowlevel.simd import WORD


def pack_bits(flags: Bools) -> Bits:
    """Pack the last axis into words."""
    packed = np.zeros((*flags.shape[:-1], -(-flags.shape[-1] // WORD) * 8), np.uint8)
    packed[..., : -(-flags.shape[-1] // 8)] = np.packbits(flags, axis=-1, bitorder="little")
    return packed.view(np.uint64)


def unpack_bits(words: Bits, count: int) -> Bools:
    return np.unpackbits(np.ascontiguousarray(words).view(np.uint8), axis=-1, count=count, bitorder="little").view(bool)


@inner
def copy_bits(source: Bits, target: Bits) -> None:
    for word in range(len(source)):
        target[word] = source[word]


@inner
def same_or_opposite(first: Bits, second: Bits, n_rows: int) -> bool:
    """Whether two sets hold the same rows, or each holds just those that the other lacks."""
    same = opposite = True
    for word in range(len(first)):
        everyone = ~np.uint64(0) >> np.uint64(max((word + 1) * WORD - n_rows, 0))
        difference = first[word] ^ second[word]
        same, opposite = same and difference == 0, opposite and difference == everyone
        if not (same or opposite):
            return False
    return True
