"""The inner loop of a sparse layer, in explicit vector code.

Numba's own loops store the running sums after every row. This keeps a block of them in registers, which is several
times faster. LLVM lowers the vectors to whatever the processor has, and each lane adds in the same order everywhere.
"""

from typing import Any

from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

BLOCK = 64


@intrinsic  # type: ignore[untyped-decorator]
def sum_rows(_context: Any, weights: Any, rows: Any, scales: Any, bias: Any, sums: Any) -> Any:
    """`sums = bias + scales @ weights[rows]`, with `scales=None` for all ones.

    The arrays are contiguous, and the width is a multiple of `BLOCK`. Only float weights can be scaled.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> None:
        table, chosen, factors, first, out = (
            None if kind == types.none else context.make_array(kind)(context, builder, value)
            for kind, value in zip(signature.args, arguments, strict=True)
        )
        assert table is not None and chosen is not None and first is not None and out is not None
        vector = ir.VectorType(context.get_data_type(weights.dtype), BLOCK)
        add = builder.fadd if isinstance(weights.dtype, types.Float) else builder.add

        def block_at(array: Any, offset: Any) -> Any:
            return builder.bitcast(builder.gep(array.data, [offset]), vector.as_pointer())

        def in_every_lane(value: Any) -> Any:
            single = builder.insert_element(vector(ir.Undefined), value, ir.IntType(32)(0))
            return builder.shuffle_vector(single, single, ir.VectorType(ir.IntType(32), BLOCK)(None))

        total, width = cgutils.alloca_once(builder, vector), first.nitems
        with cgutils.for_range_slice(builder, width.type(0), width, width.type(BLOCK)) as (column, _):
            builder.store(builder.load(block_at(first, column), align=1), total)
            with cgutils.for_range(builder, chosen.nitems) as loop:
                row = builder.load(builder.gep(chosen.data, [loop.index]))
                term = builder.load(block_at(table, builder.add(builder.mul(row, width), column)), align=1)
                if factors is not None:
                    term = builder.fmul(term, in_every_lane(builder.load(builder.gep(factors.data, [loop.index]))))
                builder.store(add(builder.load(total), term), total)
            builder.store(builder.load(total), block_at(out, column), align=1)

    return types.void(weights, rows, scales, bias, sums), generate
