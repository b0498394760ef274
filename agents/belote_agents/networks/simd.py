"""The inner loops of a sparse layer, in explicit vector code.

Numba's own loops store the running sums after every row. This keeps a block of them in registers, which is several
times faster. LLVM lowers the vectors to whatever the processor has, and each lane adds in the same order everywhere.
"""

import math
from functools import partial
from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from belote_env.blocks import aligned_bytes
from belote_env.engine.jit import processor_has
from belote_env.engine.state import Array

BLOCK = 64
_LARGEST_HALF = 65504


def padded(values: Array, dtype: DTypeLike) -> Array:
    """A copy that starts on a cache line, with zeros to make each dimension a whole number of blocks."""
    shape = [-(-length // BLOCK) * BLOCK for length in values.shape]
    result: Array = aligned_bytes(math.prod(shape) * np.dtype(dtype).itemsize).view(dtype).reshape(shape)
    result[tuple(map(slice, values.shape))] = values
    return result


def in_blocks(matrix: Array, dtype: DTypeLike) -> Array:
    """A padded matrix as square blocks. `[i, j]` is the block of its i-th rows and j-th columns."""
    whole = padded(matrix, dtype)
    blocks = whole.reshape(len(whole) // BLOCK, BLOCK, -1, BLOCK).swapaxes(1, 2)
    return padded(blocks.ravel(), dtype).reshape(blocks.shape)


def narrowed(weights: Array) -> Array:
    """Half the memory for the same sums, if the weights fit half precision and the processor can widen it."""
    if processor_has("f16c") and abs(weights).max() < _LARGEST_HALF:
        halves = padded(weights, np.float16)
        if np.array_equal(halves, weights):
            return halves.view(np.uint16)  # Numba has no half precision.
    return padded(weights, np.float32)


def in_every_lane(builder: Any, value: Any, lanes: int = BLOCK) -> Any:
    single = builder.insert_element(ir.VectorType(value.type, lanes)(ir.Undefined), value, ir.IntType(32)(0))
    return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), lanes)(None))


def block_at(builder: Any, array: Any, offset: Any, kind: Any) -> Any:
    return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())


def _fused_in_doubles(builder: Any, *singles: Any) -> Any:
    """`a * b + c` as a fused multiply-add nearly always rounds it. Two roundings would change a search's samples."""
    a, b, c = (builder.fpext(each, ir.VectorType(ir.DoubleType(), BLOCK)) for each in singles)
    return builder.fptrunc(builder.fadd(builder.fmul(a, b), c), singles[0].type)


def _row_sum(weights: Any, sums: Any, flags: tuple[str, ...]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, chosen, factors, first, out = (
            context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        narrow = {types.uint16: ir.HalfType(), types.int8: ir.IntType(8)}.get(weights.dtype)
        is_float = isinstance(sums.dtype, types.Float)
        widen = builder.fpext if is_float else builder.sext
        add = partial(builder.fadd, flags=flags) if is_float else builder.add
        multiply = partial(builder.fmul, flags=flags) if is_float else builder.mul
        width = first.nitems

        def sum_columns(start: Any, stop: Any, lanes: int) -> None:
            vector = ir.VectorType(context.get_data_type(sums.dtype), lanes)
            stored = vector if narrow is None else ir.VectorType(narrow, lanes)
            total = cgutils.alloca_once(builder, vector)
            with cgutils.for_range_slice(builder, start, stop, width.type(lanes)) as (column, _):
                builder.store(builder.load(block_at(builder, first, column, vector), align=1), total)
                with cgutils.for_range(builder, chosen.nitems) as loop:
                    row = builder.sext(builder.load(builder.gep(chosen.data, [loop.index])), width.type)
                    place = builder.add(builder.mul(row, width), column)
                    term = builder.load(block_at(builder, table, place, stored), align=1)
                    term = term if stored is vector else widen(term, vector)
                    factor = in_every_lane(builder, builder.load(builder.gep(factors.data, [loop.index])), lanes)
                    if flags and not processor_has("fma"):
                        builder.store(_fused_in_doubles(builder, term, factor, builder.load(total)), total)
                    else:
                        builder.store(add(builder.load(total), multiply(term, factor)), total)
                builder.store(builder.load(total), block_at(builder, out, column, vector), align=1)

        done = width.type(0)
        for lanes in [BLOCK] if is_float else [2 * BLOCK, BLOCK]:  # The registers hold twice as many 16-bit sums.
            start, done = done, builder.and_(width, width.type(-lanes))
            sum_columns(start, done, lanes)

    return generate


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_context: Any, weights: Any, rows: Any, scales: Any, bias: Any, sums: Any) -> Any:
    """`sums = bias + scales @ weights[rows]`. Every processor rounds it alike.

    The arrays are contiguous, and the width is a multiple of `BLOCK`. Unsigned weights are the bits of half-precision
    floats, and bytes are summed in 16 bits.
    """
    return types.void(weights, rows, scales, bias, sums), _row_sum(weights, sums, ())


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows_fused(_context: Any, weights: Any, rows: Any, scales: Any, bias: Any, sums: Any) -> Any:
    """The same in single precision, with one rounding for each product and sum, which most processors do faster."""
    return types.void(weights, rows, scales, bias, sums), _row_sum(weights, sums, ("contract",))


@intrinsic  # type: ignore[untyped-decorator]
def squared_length(_context: Any, values: Any, length: Any) -> Any:
    """Of an array's first entries. The array is contiguous, in single precision and in whole blocks."""

    def generate(context: Any, builder: Any, _signature: Any, arguments: Any) -> Any:
        array, length = context.make_array(values)(context, builder, arguments[0]), arguments[1]
        vector, whole = ir.VectorType(ir.FloatType(), BLOCK), ir.IntType(32)
        total, lanes = cgutils.alloca_once_value(builder, vector(None)), ir.VectorType(whole, BLOCK)(list(range(BLOCK)))
        with cgutils.for_range_slice(builder, length.type(0), length, length.type(BLOCK)) as (first, _):
            left = in_every_lane(builder, builder.trunc(builder.sub(length, first), whole))
            block = builder.load(block_at(builder, array, first, vector), align=1)
            block = builder.select(builder.icmp_signed("<", lanes, left), block, vector(None))
            builder.store(builder.fadd(builder.load(total), builder.fmul(block, block)), total)
        kind = ir.FunctionType(vector.element, [vector.element, vector])
        add_up = cgutils.get_or_insert_function(builder.module, kind, f"llvm.vector.reduce.fadd.v{BLOCK}f32")
        return builder.call(add_up, [vector.element(0), builder.load(total)], fastmath=("reassoc",))

    return types.float32(values, types.int64), generate


def _lanes(comparison: str) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        kind = signature.args[0]
        vector = ir.VectorType(context.get_data_type(kind.dtype), BLOCK)
        row = context.make_array(kind)(context, builder, arguments[0])
        values = builder.load(builder.bitcast(row.data, vector.as_pointer()), align=1)
        compare = builder.fcmp_unordered if isinstance(kind.dtype, types.Float) else builder.icmp_signed
        return builder.bitcast(compare(comparison, values, vector(None)), ir.IntType(BLOCK))

    return generate


@intrinsic  # type: ignore[untyped-decorator]
def positive_lanes(_context: Any, row: Any) -> Any:
    """As a set, which of the first `BLOCK` entries of a contiguous array are positive."""
    return types.int64(row), _lanes(">")


@intrinsic  # type: ignore[untyped-decorator]
def nonzero_lanes(_context: Any, row: Any) -> Any:
    """The same, for those that are not zero."""
    return types.int64(row), _lanes("!=")


def _chosen_row_sum(flags: tuple[str, ...]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        block, factors, first, out = (
            context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 2, 3, 4)
        )
        vector, whole = ir.VectorType(ir.FloatType(), BLOCK), ir.IntType(64)
        start, sums = (builder.bitcast(array.data, vector.as_pointer()) for array in (first, out))
        total = cgutils.alloca_once_value(builder, builder.load(start, align=1))
        left = cgutils.alloca_once_value(builder, arguments[1])
        loop, end = builder.append_basic_block(), builder.append_basic_block()
        builder.cbranch(cgutils.is_true(builder, arguments[1]), loop, end)
        with builder.goto_block(loop):
            rows = builder.load(left)
            row = builder.cttz(rows, cgutils.true_bit)
            factor = builder.load(cgutils.get_item_pointer(context, builder, signature.args[2], factors, [row]))
            factor = context.cast(builder, factor, signature.args[2].dtype, types.float32)
            term = builder.load(block_at(builder, block, builder.mul(row, whole(BLOCK)), vector), align=1)
            term = builder.fmul(term, in_every_lane(builder, factor), flags=flags)
            builder.store(builder.fadd(builder.load(total), term, flags=flags), total)
            builder.store(rest := builder.and_(rows, builder.sub(rows, whole(1))), left)
            builder.cbranch(cgutils.is_true(builder, rest), loop, end)
        builder.position_at_end(end)
        builder.store(builder.load(total), sums, align=1)

    return generate


@intrinsic  # type: ignore[untyped-decorator]
def add_rows(_context: Any, block: Any, chosen: Any, scales: Any, start: Any, sums: Any) -> Any:
    """`sums = start + scales[chosen] @ block[chosen]`, for a set of rows. Every processor rounds it alike.

    The block is contiguous, square and in single precision. Only the first `BLOCK` sums are written.
    """
    return types.void(block, types.int64, scales, start, sums), _chosen_row_sum(())


@intrinsic  # type: ignore[untyped-decorator]
def add_rows_fused(_context: Any, block: Any, chosen: Any, scales: Any, start: Any, sums: Any) -> Any:
    """The same, but faster where the processor can multiply and add with one rounding."""
    return types.void(block, types.int64, scales, start, sums), _chosen_row_sum(("contract",))
