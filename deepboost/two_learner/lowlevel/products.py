"""Products of tall, thin tables, on which NumPy and BLAS spend most of their time copying."""

from functools import partial, reduce
from operator import iadd
from typing import Any

import numpy as np

from deepboost.arrays import Floats
from deepboost.engine.lowlevel.codes import check_width
from deepboost.engine.lowlevel.compiler import inner
from deepboost.engine.lowlevel.simd import LANES, floats, lane_sum, load, prefetch, store
from deepboost.two_learner.lowlevel.parts import in_parts
from deepboost.two_learner.lowlevel.vectors import (
    QUAD,
    aligned_zeros,
    by_column,
    kernel,
    plus_product,
    read,
    rounded_up,
    write,
)

_STEPS_TO_FETCH = 8  # a vector from memory
_ROWS_AT_ONCE = 35 * LANES  # they stay in the cache; an odd number of lines keeps columns from evicting each other


def advance(f: Floats, g: Floats, h: Floats, step: Floats) -> Floats:
    """f + εg + δh."""
    for outputs in (g, h):
        check_width(outputs.size, f.size, "outputs")
    out = np.empty(f.shape, order="F")
    _advance(f.ravel("F"), g.ravel("F"), h.ravel("F"), step[0], step[1], out.ravel("F"))
    return out


@kernel
def _advance(f: Floats, g: Floats, h: Floats, epsilon: float, delta: float, out: Floats) -> None:
    for i in range(0, len(f), LANES):
        write(out, i, read(f, i) + epsilon * read(g, i) + delta * read(h, i))


def product(table: Floats, matrix: Floats) -> Floats:
    """table @ matrix, stored by column."""
    check_width(table.shape[1], len(matrix))
    factors = np.zeros((matrix.shape[1], rounded_up(len(matrix), QUAD)))
    factors[:, : len(matrix)] = matrix.T
    out = np.empty((matrix.shape[1], len(table)))
    in_parts(
        partial(_product, by_column(table), factors, out),
        len(table),
        table.size * (len(out) + _STEPS_TO_FETCH) // LANES,
    )
    return out.T


@inner
def _read_ahead(column: Floats, row: int) -> Any:
    """Read, and ask for the same place in the next block: the processor cannot follow so many columns by itself."""
    prefetch(column, row + _ROWS_AT_ONCE)
    return read(column, row)


@kernel
def _product(columns: Floats, factors: Floats, out: Floats, start: int, stop: int) -> None:
    last = len(columns) - 1
    for first in range(start, stop, _ROWS_AT_ONCE):
        for j in range(0, len(columns), QUAD):
            for i in range(first, min(first + _ROWS_AT_ONCE, stop), LANES):
                a, b = _read_ahead(columns[j], i), _read_ahead(columns[min(j + 1, last)], i)
                c, d = _read_ahead(columns[min(j + 2, last)], i), _read_ahead(columns[min(j + 3, last)], i)
                for k in range(len(out)):
                    sums, by = out[k, :stop], factors[k, j:]  # past the last column, they are 0
                    total = read(sums, i) if j else floats(0.0)
                    total = plus_product(plus_product(total, a, floats(by[0])), b, floats(by[1]))
                    write(sums, i, plus_product(plus_product(total, c, floats(by[2])), d, floats(by[3])))


def covariances(X: Floats, Y: Floats, means: Floats, roots: Floats, first: int) -> Floats:
    """The lower triangle of the covariances of X's and Y's columns side by side, from its row `first` on.

    `means` are those columns', and `roots` are the square roots of the rows' shares of the weight.
    """
    check_width(len(Y), len(X), "rows")
    columns, size = (by_column(X), by_column(Y)), len(means) + QUAD - 1

    def over_rows(start: int, stop: int) -> Floats:
        out = np.zeros((size - first, size))
        _covariances(*columns, means, roots[:stop], start, first, aligned_zeros(size, _ROWS_AT_ONCE), out)
        return out

    steps = len(X) * size * ((size - first) // 2 + _STEPS_TO_FETCH) // LANES
    parts = in_parts(over_rows, len(X), steps, least=2 * max(size, _ROWS_AT_ONCE))  # each has a matrix to fill
    return np.asarray(reduce(iadd, parts)[: len(means) - first, : len(means)])


@kernel
def _covariances(
    X: Floats, Y: Floats, means: Floats, roots: Floats, start: int, first: int, block: Floats, out: Floats
) -> None:
    for row in range(start, len(roots), _ROWS_AT_ONCE):
        count = min(_ROWS_AT_ONCE, len(roots) - row)
        for j in range(len(means)):
            column, mean = X[j] if j < len(X) else Y[j - len(X)], means[j]
            for i in range(0, count, LANES):
                store(block, j * _ROWS_AT_ONCE + i, (_read_ahead(column, row + i) - mean) * read(roots, row + i))
        for j in range(first, len(means), QUAD):
            for k in range(0, min(j + QUAD, len(means)), QUAD):
                _add_tile(block, j, k, count, out[j - first :])


@inner
def _add_tile(block: Floats, j: int, k: int, count: int, out: Floats) -> None:
    """The dot products of four columns from j with four from k: each number that is loaded serves four times."""
    zero = floats(0.0)
    a = b = c = d = (zero, zero, zero, zero)
    for i in range(0, count, LANES):
        left, right = _four_columns(block, j, i), _four_columns(block, k, i)
        a, b = _plus_products(a, left[0], right), _plus_products(b, left[1], right)
        c, d = _plus_products(c, left[2], right), _plus_products(d, left[3], right)
    for row, sums in enumerate((a, b, c, d)):
        for column in range(QUAD):
            out[row, k + column] += lane_sum(sums[column])


@inner
def _four_columns(block: Floats, j: int, i: int) -> Any:
    at, apart = j * _ROWS_AT_ONCE + i, _ROWS_AT_ONCE
    return load(block, at), load(block, at + apart), load(block, at + 2 * apart), load(block, at + 3 * apart)


@inner
def _plus_products(sums: Any, one: Any, four: Any) -> Any:
    return (
        plus_product(sums[0], one, four[0]),
        plus_product(sums[1], one, four[1]),
        plus_product(sums[2], one, four[2]),
        plus_product(sums[3], one, four[3]),
    )
