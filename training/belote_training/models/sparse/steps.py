"""Running a network's steps forwards, and then backwards for their gradients.

Units come in panels of 64, which are numbered. So do the inputs, which are bits.
"""

from typing import NamedTuple

import numpy as np

from belote_agents.networks.simd import BLOCK, add_rows_fused, nonzero_lanes
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array

# A step is a row `(kind, target, width, source, other)`. It writes `width` panels, from `target` on.
BIAS = 0  # target = the biases from `other` on
ZERO = 1  # target = 0
READ = 2  # target += the input panel `source` @ the blocks from `other` on
PRODUCT = 3  # The same, for a panel of units.
RELU = 4  # target = max(target, 0)
ADD = 5  # target += source
ADD_IF = 6  # The same, in the positions that have the input `other`.
ADD_TIMES = 7  # target += source * other

_ONES = np.ones(BLOCK, np.float32)
_ZERO = np.float32(0)
_EVERY_ROW = -1


class Weights(NamedTuple):
    """A network's weights, or their gradient."""

    blocks: Array  # Each has a row for each of 64 inputs.
    biases: Array


class Memory(NamedTuple):
    """What is kept between the two passes, by panel and position. Positions come in whole blocks too."""

    inputs: Array
    units: Array
    slopes: Array  # The gradient for each unit. A backward pass leaves them at zero.
    active: Array  # Working space, with a set for each position.


@jit
def _find_active(panel: Array, active: Array) -> None:
    for row in range(len(panel)):
        active[row] = nonzero_lanes(panel[row])


@jit
def _add_product(left: Array | None, active: Array, block: Array, sums: Array) -> None:
    """`sums += left @ block`. `active` has the entries of each row that are not zero, and with `None` they are ones."""
    for row in range(len(sums)):
        add_rows_fused(block, active[row], _ONES if left is None else left[row], sums[row], sums[row])


@jit
def _transpose(active: Array) -> None:
    """Each square of bits, in place: swap its two other corners, then those of each quarter, and so on."""
    width, low = 32, (1 << 32) - 1
    while width:
        for pair in range(len(active) // 2):
            upper = np.uint64(pair + (pair & -width))
            lower = upper + np.uint64(width)
            swapped = (active[upper] >> width ^ active[lower]) & low
            active[upper] ^= swapped << width
            active[lower] ^= swapped
        width >>= 1
        low ^= low << width


@jit
def _add_transposed_product(left: Array | None, transposed: Array, slopes: Array, block: Array) -> None:
    """`block += left.T @ slopes`."""
    for first in range(0, len(slopes), BLOCK):
        for unit in range(BLOCK):
            if transposed[first + unit]:
                scales = _ONES[::1] if left is None else left[first:, unit]
                add_rows_fused(slopes[first:], transposed[first + unit], scales, block[unit], block[unit])


@jit
def _add(target: Array, source: Array) -> None:
    for row in range(len(target)):
        for unit in range(BLOCK):
            target[row, unit] += source[row, unit]


@jit
def _add_if(target: Array, source: Array, inputs: Array, entry: int) -> None:
    for row in range(len(target)):
        if inputs[entry // BLOCK, row] >> entry % BLOCK & 1:
            _add(target[row : row + 1], source[row : row + 1])


@jit
def _add_times(target: Array, source: Array, other: Array) -> None:
    for row in range(len(target)):
        for unit in range(BLOCK):
            target[row, unit] += source[row, unit] * other[row, unit]


@jit
def _keep_where_positive(target: Array, units: Array) -> None:
    for row in range(len(target)):
        for unit in range(BLOCK):
            target[row, unit] = target[row, unit] if units[row, unit] > 0 else _ZERO


@jit
def _fill(target: Array, values: Array | None) -> None:
    for row in range(len(target)):
        for unit in range(BLOCK):
            target[row, unit] = _ZERO if values is None else values[unit]


@inline
def _step(steps: Array, number: int) -> tuple[int, int, int, int, int]:
    return steps[number, 0], steps[number, 1], steps[number, 2], steps[number, 3], steps[number, 4]


@jit
def forward(steps: Array, weights: Weights, memory: Memory) -> None:
    inputs, units, _, active = memory
    for number in range(len(steps)):
        kind, target, width, source, other = _step(steps, number)
        if kind == PRODUCT:
            _find_active(units[source], active)
        for panel in range(width):
            written = units[target + panel]
            if kind == BIAS:
                _fill(written, weights.biases[other + panel])
            elif kind == ZERO:
                _fill(written, None)
            elif kind == READ:
                _add_product(None, inputs[source], weights.blocks[other + panel], written)
            elif kind == PRODUCT:
                _add_product(units[source], active, weights.blocks[other + panel], written)
            elif kind == RELU:
                _keep_where_positive(written, written)
            elif kind == ADD:
                _add(written, units[source + panel])
            elif kind == ADD_IF:
                _add_if(written, units[source + panel], inputs, other)
            else:
                _add_times(written, units[source + panel], units[other + panel])


@jit
def backward(steps: Array, transposed_blocks: Array, memory: Memory, gradient: Weights) -> None:
    """From the slopes of the outputs, add to `gradient`."""
    inputs, units, slopes, active = memory
    for number in range(len(steps) - 1, -1, -1):
        kind, target, width, source, other = _step(steps, number)
        if kind == PRODUCT:
            for panel in range(width):
                _find_active(slopes[target + panel], active)
                _add_product(slopes[target + panel], active, transposed_blocks[other + panel], slopes[source])
            _find_active(units[source], active)
            _transpose(active)
        elif kind == READ:
            for row in range(len(active)):
                active[row] = inputs[source, row]
            _transpose(active)
        for panel in range(width):
            slope = slopes[target + panel]
            if kind == BIAS:
                bias = gradient.biases[other + panel]
                for first in range(0, len(slope), BLOCK):
                    add_rows_fused(slope[first:], _EVERY_ROW, _ONES, bias, bias)
                _fill(slope, None)
            elif kind == ZERO:
                _fill(slope, None)
            elif kind == READ:
                _add_transposed_product(None, active, slope, gradient.blocks[other + panel])
            elif kind == PRODUCT:
                _add_transposed_product(units[source], active, slope, gradient.blocks[other + panel])
            elif kind == RELU:
                _keep_where_positive(slope, units[target + panel])
            elif kind == ADD:
                _add(slopes[source + panel], slope)
            elif kind == ADD_IF:
                _add_if(slopes[source + panel], slope, inputs, other)
            else:
                _add_times(slopes[source + panel], slope, units[other + panel])
                _add_times(slopes[other + panel], slope, units[source + panel])
