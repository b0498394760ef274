"""Listing a layer's inputs that are not zero, eight at a time and with no branch for a processor to guess wrong.

A list is the inputs' `rows`, as 32-bit integers, and their `scales`. Each step writes eight entries, so both
arrays must be as long as the layer has rows.
"""

from typing import Any

import numpy as np
from llvmlite import ir
from numba import types
from numba.core import cgutils
from numba.extending import intrinsic

from belote_agents.networks.simd import block_at, in_every_lane

_LANES = 8
_INT, _LONG = ir.IntType(32), ir.IntType(64)
_ROWS, _SCALES = ir.VectorType(_INT, _LANES), ir.VectorType(ir.FloatType(), _LANES)
# For each byte, the places of its set bits come first.
_PLACES = np.argsort(~np.arange(256)[:, None] >> np.arange(_LANES) & 1, kind="stable").astype(np.uint8).tobytes()


def _append(builder: Any, rows: Any, scales: Any, listed: Any, byte: Any, first_row: Any, values: Any) -> Any:
    table = builder.module.globals.get("places_of_bits") or cgutils.global_constant(
        builder.module, "places_of_bits", cgutils.make_bytearray(_PLACES)
    )
    entry = builder.gep(builder.bitcast(table, ir.VectorType(ir.IntType(8), _LANES).as_pointer()), [byte])
    places = builder.zext(builder.load(entry, align=1), _ROWS)
    first_rows = in_every_lane(builder, builder.trunc(first_row, _INT), _LANES)
    builder.store(builder.add(places, first_rows), block_at(builder, rows, listed, _ROWS), align=1)
    chosen = _SCALES(ir.Undefined)
    for lane in map(_INT, range(_LANES)):  # LLVM makes one shuffle of these.
        value = builder.extract_element(values, builder.extract_element(places, lane))
        chosen = builder.insert_element(chosen, value, lane)
    builder.store(chosen, block_at(builder, scales, listed, _SCALES), align=1)
    return builder.add(listed, builder.ctpop(byte))


@intrinsic  # type: ignore[untyped-decorator]
def list_byte(_context: Any, rows: Any, scales: Any, listed: Any, first_row: Any, byte: Any) -> Any:
    """Add a row with a scale of 1 for each bit that is set, and return the list's new length."""

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, scales = (context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 1))
        return _append(builder, rows, scales, arguments[2], arguments[4], arguments[3], _SCALES(1.0))

    return types.int64(rows, scales, types.int64, types.int64, types.int64), generate


@intrinsic  # type: ignore[untyped-decorator]
def list_positive(_context: Any, rows: Any, scales: Any, listed: Any, first_row: Any, units: Any, values: Any) -> Any:
    """The same for each unit that is positive, with its value as the scale. The units come in whole eights.

    If the list is empty, `values` may be `scales` itself.
    """

    def generate(context: Any, builder: Any, signature: Any, arguments: Any) -> Any:
        rows, scales, units, values = (
            context.make_array(signature.args[at])(context, builder, arguments[at]) for at in (0, 1, 4, 5)
        )
        length = cgutils.alloca_once_value(builder, arguments[2])
        with cgutils.for_range_slice(builder, _LONG(0), units.nitems, _LONG(_LANES)) as (first, _):
            signs, eight = (builder.load(block_at(builder, each, first, _SCALES), align=1) for each in (units, values))
            positive = builder.bitcast(builder.fcmp_unordered(">", signs, _SCALES(None)), ir.IntType(_LANES))
            byte, row = builder.zext(positive, _LONG), builder.add(arguments[3], first)
            builder.store(_append(builder, rows, scales, builder.load(length), byte, row, eight), length)
        return builder.load(length)

    return types.int64(rows, scales, types.int64, types.int64, units, values), generate
