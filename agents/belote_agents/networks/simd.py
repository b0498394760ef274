"""The inner loop of a sparse layer, in explicit vector code.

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
from numba.core.registry import cpu_target
from numba.extending import intrinsic
from numpy.typing import DTypeLike

from belote_env.blocks import aligned_bytes
from belote_env.engine.state import Array

BLOCK = 64
_LARGEST_HALF = 65504


def padded(values: Array, dtype: DTypeLike) -> Array:
    """A copy that starts on a cache line, with zeros to make each dimension a whole number of blocks."""
    shape = [-(-length // BLOCK) * BLOCK for length in values.shape]
    result: Array = aligned_bytes(math.prod(shape) * np.dtype(dtype).itemsize).view(dtype).reshape(shape)
    result[tuple(map(slice, values.shape))] = values
    return result


def narrowed(weights: Array) -> Array:
    """Half the memory for the same sums, if the weights fit half precision and the processor can widen it."""
    triple, _, features = cpu_target.target_context.codegen().magic_tuple()
    if ("+f16c" in features or triple.startswith(("aarch64", "arm64"))) and abs(weights).max() < _LARGEST_HALF:
        halves = padded(weights, np.float16)
        if np.array_equal(halves, weights):
            return halves.view(np.uint16)  # Numba has no half precision.
    return padded(weights, np.float32)


def _row_sum(weights: Any, sums: Any, flags: tuple[str, ...]) -> Any:
    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, chosen, factors, first, out = (
            None if kind == types.none else context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        assert table is not None and chosen is not None and first is not None and out is not None
        vector = ir.VectorType(context.get_data_type(sums.dtype), BLOCK)
        stored = ir.VectorType(ir.HalfType(), BLOCK) if weights.dtype == types.uint16 else vector
        add = partial(builder.fadd, flags=flags) if isinstance(sums.dtype, types.Float) else builder.add

        def block_at(array: Any, offset: Any, kind: Any = vector) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), kind.as_pointer())

        def in_every_lane(value: Any) -> Any:
            single = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
            return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), BLOCK)(None))

        total, width = cgutils.alloca_once(builder, vector), first.nitems
        with cgutils.for_range_slice(builder, width.type(0), width, width.type(BLOCK)) as (column, _):
            builder.store(builder.load(block_at(first, column), align=1), total)
            with cgutils.for_range(builder, chosen.nitems) as loop:
                row = builder.load(builder.gep(chosen.data, [loop.index]))
                term = builder.load(block_at(table, builder.add(builder.mul(row, width), column), stored), align=1)
                term = term if stored is vector else builder.fpext(term, vector)
                if factors is not None:
                    factor = in_every_lane(builder.load(builder.gep(factors.data, [loop.index])))
                    term = builder.fmul(term, factor, flags=flags)
                builder.store(add(builder.load(total), term), total)
            builder.store(builder.load(total), block_at(out, column), align=1)

    return generate


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_context: Any, weights: Any, rows: Any, scales: Any, bias: Any, sums: Any) -> Any:
    """`sums = bias + scales @ weights[rows]`, with `scales=None` for all ones. Every processor rounds it alike.

    The arrays are contiguous, and the width is a multiple of `BLOCK`. Only float weights can be scaled. Unsigned
    weights are the bits of half-precision floats.
    """
    return types.void(weights, rows, scales, bias, sums), _row_sum(weights, sums, ())


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows_fused(_context: Any, weights: Any, rows: Any, scales: Any, bias: Any, sums: Any) -> Any:
    """The same, but faster where the processor can multiply and add with one rounding."""
    return types.void(weights, rows, scales, bias, sums), _row_sum(weights, sums, ("contract",))
