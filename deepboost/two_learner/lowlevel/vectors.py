"""The engine's vectors of eight numbers, laid along the rows of a table.

Python sees a table as (rows, columns), stored by column. A kernel gets its transpose, from `by_column`.
"""

import math
from pathlib import Path
from typing import Any
from zlib import crc32

import numpy as np
from llvmlite import ir
from numba import types

from deepboost.arrays import Floats
from deepboost.engine.lowlevel import compiler
from deepboost.engine.lowlevel.compiler import Function, inner
from deepboost.engine.lowlevel.simd import LANES, Emitter, Vector, floats, instruction, larger, smaller

QUAD = 4
_LINE_BYTES = 64
_SOURCE_DIGEST = crc32(b"".join(path.read_bytes() for path in sorted(Path(__file__).parent.glob("*.py"))))
_FLOATS, _I32, _I64 = Vector(types.float64), ir.IntType(32), ir.IntType(64)
_LN2_HEAD = float(np.float32(math.log(2)))  # short, so that its multiples are exact
_LN2_TAIL = -1.904654299957768e-09
_ROUNDER = 1.5 * 2**52 + 1023  # adding it rounds to a whole number, and leaves that exponent's code in the last bits
_TAYLOR = tuple(1 / math.factorial(power) for power in range(13, -1, -1))


def kernel(function: Function) -> Function:
    """The engine's `kernel`, compiled again after a change in this folder too."""
    function.__qualname__ += f"_{_SOURCE_DIGEST:x}"
    return compiler.kernel(function)


def by_column(table: Floats) -> Floats:
    """(columns, rows), contiguous. It is a copy only if the table is stored by row."""
    return np.ascontiguousarray(table.T, np.float64)


def aligned_zeros(*shape: int) -> Floats:
    """They start on a cache line: a vector that straddles two lines takes twice as long to load."""
    size = math.prod(shape)
    spare = np.zeros(size + LANES)
    start = -spare.ctypes.data % _LINE_BYTES // spare.itemsize
    return spare[start : start + size].reshape(shape)


def rounded_up(count: int, multiple: int) -> int:
    return -(-count // multiple) * multiple


def _address(e: Emitter, array: Any, position: Any, vector: Any) -> Any:
    """In the instruction's first array, for a vector of this one's type."""
    return e.ir.bitcast(e.pointer(0, array, position), vector.type.as_pointer())


def _lanes_within(e: Emitter, column: Any, row: Any) -> tuple[Any, Any]:
    """Whether all eight rows from `row` on exist, and a mask of those that do."""
    left = e.ir.sub(e.context.make_array(e.types[0])(e.context, e.ir, column).nitems, row)
    lanes = ir.VectorType(_I64, LANES)(list(range(LANES)))
    return e.ir.icmp_signed(">=", left, _I64(LANES)), e.ir.icmp_signed("<", lanes, e.repeat(left))


@instruction(lambda column, _: _FLOATS(column, types.int64))
def read(e: Emitter, column: Any, row: Any) -> Any:
    """column[row : row + 8] as floats, with zeros past its end."""
    is_whole, mask = _lanes_within(e, column, row)
    with e.ir.if_else(is_whole, likely=True) as (whole, partial):
        with whole:
            plain, plain_block = e.read(0, column, row, LANES), e.ir.block
        with partial:
            address, zeros = _address(e, column, row, plain), plain.type(None)
            name = f"llvm.masked.load.v8{plain.type.element.intrinsic_name}.p0"
            masked, masked_block = e.call(name, plain.type, address, _I32(1), mask, zeros), e.ir.block
    vector = e.ir.phi(plain.type)
    vector.add_incoming(plain, plain_block)
    vector.add_incoming(masked, masked_block)
    return vector if e.types[0].dtype == types.float64 else e.ir.sitofp(vector, ir.VectorType(ir.DoubleType(), LANES))


@instruction(lambda column, _, vector: types.void(column, types.int64, vector))
def write(e: Emitter, column: Any, row: Any, vector: Any) -> None:
    """column[row : row + 8] = vector, as far as the column goes."""
    (is_whole, mask), address = _lanes_within(e, column, row), _address(e, column, row, vector)
    with e.ir.if_else(is_whole, likely=True) as (whole, partial):
        with whole:
            e.ir.store(vector, address, align=1)
        with partial:
            e.call("llvm.masked.store.v8f64.p0", ir.VoidType(), vector, address, _I32(1), mask)


@instruction(lambda sums, _, terms, __: types.void(sums, types.int64, terms, types.int64))
def add_quad(e: Emitter, sums: Any, to: Any, terms: Any, start: Any) -> None:
    """sums[to : to + 4] += terms[start : start + 4], both seen as flat."""
    total = e.ir.fadd(e.read(0, sums, to, QUAD), e.read(2, terms, start, QUAD))
    e.ir.store(total, _address(e, sums, to, total), align=1)


@instruction(lambda total, a, b: total(total, a, b))
def plus_product(e: Emitter, total: Any, a: Any, b: Any) -> Any:
    """total + a·b. As in BLAS, the last digit depends on whether the processor can do both in one step."""
    return e.call("llvm.fmuladd.v8f64", total.type, a, b, total)


@instruction(lambda *vectors: _FLOATS(*vectors))
def where_above(e: Emitter, a: Any, b: Any, then: Any, otherwise: Any) -> Any:
    """np.where(a > b, then, otherwise)"""
    return e.ir.select(e.ir.fcmp_ordered(">", a, b), then, otherwise)


@instruction(lambda vector: vector(vector))
def _power_of_two(e: Emitter, coded: Any) -> Any:
    bits = e.ir.bitcast(coded, ir.VectorType(_I64, LANES))
    return e.ir.bitcast(e.ir.shl(bits, e.repeat(_I64(52))), coded.type)


@inner
def clipped_exp(x: Any, limit: float) -> Any:
    """e^x, with x held within ±limit, which is at most 700. It is 2^k e^r, for a whole k and a small r."""
    x = smaller(floats(limit), larger(floats(-limit), x))  # in this order, NaN stays NaN
    coded = x * (1 / math.log(2)) + _ROUNDER
    k = coded - _ROUNDER
    r = plus_product(plus_product(x, k, floats(-_LN2_HEAD)), k, floats(-_LN2_TAIL))
    series = floats(0.0)
    for coefficient in _TAYLOR:
        series = plus_product(floats(coefficient), series, r)
    return series * _power_of_two(coded)
