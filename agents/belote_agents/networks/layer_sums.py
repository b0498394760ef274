"""The weights of a compiled network's layers, exact or rough, and their sums for the inputs that are not zero.

Fetching the weights takes most of a network's time, so rough ones have one byte each. Their sums are 16-bit integers.
None overflows, since each is at most the length of the inputs times that of its weights.
"""

import math
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np

from belote_agents.networks.simd import BLOCK, narrowed, padded, squared_length, sum_rows, sum_rows_fused
from belote_env.engine.jit import by_class, jit
from belote_env.engine.state import Array

_INPUTS_LENGTH = 100  # Before rounding. It leaves the inputs and the weights about equally exact.
_LARGEST_WEIGHT, _LARGEST_SUM = 127, 32_767


class Exact(NamedTuple):
    values: Array  # Every layer's, with a row for each input.

    def __reduce__(self) -> tuple[Any, ...]:
        """They travel as plain numbers, since the form that kernels read depends on the processor."""
        values = self.values.view(np.float16) if self.values.dtype == np.uint16 else self.values
        return exact, ([values.astype(np.float32)],)


class Rough(NamedTuple):
    values: Array
    steps: Array  # For each column of each layer, the weight that a 1 stands for.


def exact(layers: Sequence[Array]) -> Exact:
    return Exact(narrowed(np.concatenate([each.ravel() for each in layers])))


def rough(layers: Sequence[Array]) -> Rough:
    values, steps = [], []
    for weights in layers:
        slack = math.sqrt(len(weights)) / 2  # What rounding can add to a length.
        longest = _LARGEST_SUM / (_INPUTS_LENGTH + slack) - slack
        steps.append(np.maximum(np.linalg.norm(weights, axis=0) / longest, abs(weights).max(axis=0) / _LARGEST_WEIGHT))
        values.append(np.rint(weights / np.where(steps[-1], steps[-1], 1)).ravel())
    return Rough(padded(np.concatenate(values), np.int8), np.concatenate(steps))


@jit
def _exact_sums(
    weights: Exact, place: Array, rows: Array, scales: Array, start: Array, sums: Array, whole: Array
) -> None:
    sum_rows_fused(weights.values[place[0] :], rows, scales, start, sums)


@jit
def _rough_sums(
    weights: Rough, place: Array, rows: Array, scales: Array, start: Array, sums: Array, whole: Array
) -> None:
    gain = np.float32(_INPUTS_LENGTH) / np.sqrt(squared_length(scales, len(rows)) + np.float32(1e-12))
    gain = np.floor(gain) if gain > 1 else gain  # Inputs of 1 then stay exact.
    zeros, levels, totals = whole[0, : len(sums)], whole[1], whole[2]
    for row in range(len(rows) + BLOCK - 1 & -BLOCK):  # Whole blocks are quicker than a few entries left over.
        levels[row] = np.int32(np.rint(scales[row] * gain))
    sum_rows(weights.values[place[0] :], rows, levels, zeros, totals)
    steps, unit = weights.steps[place[1] :], np.float32(1) / gain
    for column in range(len(sums)):
        sums[column] = start[column] + np.float32(totals[column]) * steps[column] * unit


layer_sums = by_class({Exact: _exact_sums, Rough: _rough_sums})
"""`sums = start + scales @ layer[rows]`, for the layer whose weights and columns begin where `place` says.

`scales` is in whole blocks. `whole` is three rows of 16-bit working memory, and the first stays at zero.
"""
