"""The `mlp` and `suits` networks as lists of steps. They compute the same as their PyTorch modules."""

from collections.abc import Sequence
from typing import NamedTuple

import numpy as np
from torch import nn

from belote_agents.networks.simd import BLOCK, in_blocks, padded
from belote_agents.networks.suits import IS_LED, LOGIT_SCALE, suit_plan
from belote_env import Encoding
from belote_env.engine.state import Array
from belote_training.models.sparse.steps import ADD, ADD_IF, ADD_TIMES, BIAS, PRODUCT, READ, RELU, ZERO


class Panels(NamedTuple):
    """Units or inputs, from the start of the panel `first` on."""

    first: int
    size: int
    are_inputs: bool = False

    @property
    def width(self) -> int:
        return -(-self.size // BLOCK)

    @property
    def entries(self) -> Array:
        return BLOCK * self.first + np.arange(self.size)


class Plan:
    """A network's steps, as they are written down. A weight is known by its *place* in the module's parameters.

    Places count from 1, since 0 pads the blocks.
    """

    def __init__(self, network: nn.Module) -> None:
        self.steps, self.panels, self.input_bytes = list[tuple[int, ...]](), 0, list[int]()
        self.blocks, self.biases = list[Array](), list[Array]()
        self.outputs, self.scales = np.zeros(0, np.int64), np.zeros(0, np.float32)
        """For each output: the unit that it reads, and what that is multiplied by."""
        self._places, self._stored, first = dict[str, Array](), dict[tuple[object, ...], int](), 1
        for name, weight in network.named_parameters():
            self._places[name], first = first + np.arange(weight.numel()).reshape(weight.shape), first + weight.numel()

    def inputs(self, observed_bytes: Array) -> Panels:
        first = len(self.input_bytes) // 8
        self.input_bytes += [*observed_bytes, *[-1] * (-len(observed_bytes) % 8)]
        return Panels(first, 8 * len(observed_bytes), are_inputs=True)

    def _begin(self, kind: int, size: int, other: int = 0) -> Panels:
        target = Panels(self.panels, size)
        self.panels += target.width
        return self.then(kind, target, other=other)

    def zeros(self, size: int) -> Panels:
        return self._begin(ZERO, size)

    def then(self, kind: int, target: Panels, source: int = 0, other: int = 0) -> Panels:
        self.steps.append((kind, target.first, target.width, source, other))
        return target

    def _store(self, key: tuple[object, ...], kept: list[Array], pieces: Array) -> int:
        """Where these blocks or biases begin. A layer that is used again has them once."""
        if key not in self._stored:
            self._stored[key] = len(kept)
            kept += list(pieces)
        return self._stored[key]

    def linear(self, layers: Sequence[str], *sources: Panels, outputs: slice = slice(None)) -> Panels:
        """The outputs of these layers, side by side, for the sources side by side."""
        weight, bias = (
            np.concatenate([self._places[f"{layer}.{kind}"] for layer in layers])[outputs]
            for kind in ("weight", "bias")
        )
        key, column = (*layers, outputs.start), 0
        target = self._begin(BIAS, len(bias), self._store(key, self.biases, padded(bias, np.int64).reshape(-1, BLOCK)))
        for source in sources:
            for panel, blocks in enumerate(in_blocks(weight[:, column : column + source.size].T, np.int64)):
                first_block = self._store((*key, column, panel), self.blocks, blocks)
                self.then(READ if source.are_inputs else PRODUCT, target, source.first + panel, first_block)
            column += source.size
        return target

    def relu(self, units: Panels) -> Panels:
        return self.then(RELU, units)

    def add(self, target: Panels, *sources: Panels) -> Panels:
        for source in sources:
            self.then(ADD, target, source.first)
        return target


def mlp_plan(network: nn.Module, encoding: Encoding, hidden: tuple[int, ...]) -> Plan:
    plan = Plan(network)
    units = plan.inputs(np.arange(encoding.size // 8))
    for number in range(len(hidden)):
        units = plan.relu(plan.linear([f"layers.{number}"], units))
    plan.outputs = plan.linear([f"layers.{len(hidden)}"], units).entries
    plan.scales = np.ones(len(plan.outputs), np.float32)
    return plan


def suits_plan(network: nn.Module, encoding: Encoding, hidden: tuple[int, ...]) -> Plan:
    """The outputs are those of `SuitNetwork` with holders, less the part of a card's logit for its place."""
    plan, layout, head = Plan(network), suit_plan(encoding), hidden[-1]
    trumps, *suits = (plan.inputs(4 * layout.suit_words + suit) for suit in range(4))
    table = plan.inputs((4 * layout.table_words[:, None] + np.arange(4)).ravel())

    trump = plan.relu(plan.linear(["trump"], trumps, table))
    context = plan.linear(["context"], trump, table)
    plain = [plan.relu(plan.add(plan.linear(["plain"], suit), context)) for suit in suits]
    total, led = plan.add(plan.zeros(trump.size), *plain), plan.zeros(trump.size)
    for suit, units in zip(suits, plain, strict=True):
        plan.then(ADD_IF, led, units.first, suit.entries[IS_LED])
    trunk = plan.relu(plan.linear(["trunk"], trump, total, led, table))
    for number in range(len(hidden) - 3):
        trunk = plan.add(plan.zeros(trunk.size), trunk, plan.relu(plan.linear([f"residual{number}"], trunk)))
    shift, gate = (plan.linear(["shared"], trunk, outputs=half) for half in (slice(0, head), slice(head, None)))
    heads = [plan.linear(["trump_actions", "trump_holders"], trunk).entries]
    for units in plain:
        own = plan.relu(plan.add(plan.linear(["own"], units), shift))
        gated = plan.then(ADD_TIMES, plan.zeros(head), own.first, gate.first)
        heads.append(plan.linear(["plain_actions", "plain_holders"], gated).entries)

    bids = slice(16, 16 + layout.suit_bids)
    actions = np.concatenate(
        [*(each[:8] for each in heads), heads[0][bids.stop : -24], *(each[bids] for each in heads)]
    )
    holders = np.stack([each[-24:].reshape(3, 8) for each in heads], axis=1).ravel()
    plan.outputs = np.concatenate([actions[layout.actions], holders])
    plan.scales = np.repeat(np.array([LOGIT_SCALE, 1], np.float32), [len(actions), len(holders)])
    return plan
