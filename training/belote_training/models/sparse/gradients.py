"""A network's gradient for a loss on its outputs, by the steps of its plan."""

import threading

import numpy as np
import torch
from torch import Tensor, nn

from belote_agents.networks.policy_file import Architecture
from belote_agents.networks.simd import BLOCK, padded
from belote_agents.networks.suit_model import place_of_card
from belote_agents.networks.suits import suit_plan
from belote_env import Encoding
from belote_env.blocks import aligned_bytes
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array
from belote_training.models.gradients import Loss
from belote_training.models.sparse.plans import mlp_plan, suits_plan
from belote_training.models.sparse.steps import Memory, Weights, backward, forward

PLANS = {"mlp": mlp_plan, "suits": suits_plan}
_ROWS = 256  # Positions in one pass. More would leave the cache, and fewer would fetch the weights too often.


@jit
def _take_inputs(observed_bytes: Array, input_bytes: Array, inputs: Array) -> None:
    for panel in range(len(inputs)):
        for row in range(inputs.shape[1]):
            word = np.int64(0)
            for byte in range(8 * (row < len(observed_bytes))):
                at = input_bytes[8 * panel + byte]
                word |= np.int64(observed_bytes[row, at]) << 8 * byte if at >= 0 else 0
            inputs[panel, row] = word


@jit
def _find_places(words: Array, trumpless: int, first_units: Array, units: Array) -> None:
    """A suit's head scores a card by its rank and by its place. These are the units of the second kind."""
    for row in range(len(words)):
        for card in range(NUM_CARDS):
            units[row, card] = first_units[card & ~7] + 8 + place_of_card(words[row], trumpless, card >> 3, card)


@inline
def _at(unit: int, row: int) -> tuple[int, int, int]:
    return np.uint64(unit >> 6), row, np.uint64(unit & 63)  # type: ignore[return-value]


@jit
def _read_outputs(units: Array, sources: Array, by_place: Array, scales: Array, outputs: Array) -> None:
    for row in range(len(outputs)):
        for output in range(len(sources)):
            outputs[row, output] = scales[output] * units[_at(sources[output], row)]
        for card in range(by_place.shape[1]):
            outputs[row, card] += scales[card] * units[_at(by_place[row, card], row)]


@jit
def _write_slopes(slopes: Array, sources: Array, by_place: Array, scales: Array, of_outputs: Array) -> None:
    for row in range(len(of_outputs)):
        for output in range(len(sources)):
            slopes[_at(sources[output], row)] = scales[output] * of_outputs[row, output]
        for card in range(by_place.shape[1]):
            slopes[_at(by_place[row, card], row)] += scales[card] * of_outputs[row, card]


class SparseGradients:
    """Any number of threads may use it at once."""

    def __init__(self, network: nn.Module, architecture: Architecture, encoding: Encoding) -> None:
        self._parameters = list(network.parameters())
        self._plan = plan = PLANS[architecture.kind](network, encoding, architecture.hidden)
        self._suits = suit_plan(encoding) if architecture.kind == "suits" else None
        self._steps, self._input_bytes = np.array(plan.steps), np.array(plan.input_bytes)
        self._places = np.concatenate([each.ravel() for each in (*plan.blocks, *plan.biases)])
        self._entries = np.argsort(self._places)[np.count_nonzero(self._places == 0) :]  # The reverse of those.
        self._laid_out, self._own = padded(self._places, np.float32), threading.local()
        self._weights = self._as_weights(self._laid_out)
        self._transposed = padded(self._weights.blocks.ravel(), np.float32).reshape(-1, BLOCK, BLOCK)

    def _as_weights(self, values: Array) -> Weights:
        size = len(self._plan.blocks) * BLOCK**2
        return Weights(values[:size].reshape(-1, BLOCK, BLOCK), values[size:].reshape(-1, BLOCK))

    def read_weights(self) -> None:
        values = np.concatenate(
            [np.zeros(1, np.float32), *(each.numpy(force=True).ravel() for each in self._parameters)]
        )
        values.take(self._places, out=self._laid_out, mode="clip")
        self._transposed[:] = self._weights.blocks.swapaxes(1, 2)

    def _memory(self, count: int) -> Memory:
        panels, rows = self._plan.panels, -(-count // BLOCK) * BLOCK
        if not hasattr(self._own, "units"):
            self._own.units = aligned_bytes(8 * panels * _ROWS * BLOCK).view(np.float32).reshape(2, -1)
        units, slopes = (each[: panels * rows * BLOCK].reshape(panels, rows, BLOCK) for each in self._own.units)
        return Memory(np.empty((len(self._input_bytes) // 8, rows), np.int64), units, slopes, np.empty(rows, np.int64))

    def _by_place(self, words: Array) -> Array:
        units = np.empty((len(words), NUM_CARDS if self._suits else 0), np.int64)
        if self._suits:
            _find_places(words, self._suits.trumpless or -1, self._plan.outputs, units)
        return units

    def gradient(self, words: Array, loss: Loss, *, learning: bool = True) -> Tensor | None:
        plan, laid_out = self._plan, aligned_bytes(4 * len(self._places) * learning).view(np.float32)
        gradient = self._as_weights(laid_out) if learning else None
        for first in range(0, len(words), _ROWS):
            rows = slice(first, first + _ROWS)
            memory, by_place = self._memory(len(words[rows])), self._by_place(words[rows])
            _take_inputs(words[rows].view(np.uint8), self._input_bytes, memory.inputs)
            forward(self._steps, self._weights, memory)
            outputs = np.empty((len(by_place), len(plan.outputs)), np.float32)
            _read_outputs(memory.units, plan.outputs, by_place, plan.scales, outputs)
            slopes = loss(rows, outputs)
            if gradient is not None:
                _write_slopes(memory.slopes, plan.outputs, by_place, plan.scales, slopes)
                backward(self._steps, self._transposed, memory, gradient)
        return torch.from_numpy(laid_out.take(self._entries, mode="clip")) if learning else None
