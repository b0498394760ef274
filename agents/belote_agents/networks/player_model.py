"""A small policy network in compiled code: the expert's model of how every seat bids and plays.

Most inputs, and most hidden units after the ReLU, are zero, so each layer adds up only the weight rows that count.
"""

import math
from typing import NamedTuple

import numpy as np

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.simd import BLOCK, sum_rows
from belote_env.blocks import aligned_bytes
from belote_env.encoding.raw import packing_of
from belote_env.engine.actions import first_action
from belote_env.engine.cards import lowest, without_lowest
from belote_env.engine.deal import legal_actions
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import Packing, absolute_action, layout_in, pack_observation, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array, State

_INT16_ROOM = 32_000  # A little under the limit, to allow for rounding each weight.


class Layer(NamedTuple):
    weights: Array  # One row for each input.
    bias: Array
    sums: Array  # The latest outputs, before the ReLU.


class PlayerModel(NamedTuple):
    """The weights and working memory of an `mlp` with two hidden layers. One thread may use it at a time."""

    first: Layer
    second: Layer
    last: Layer
    packing: Packing
    words: Array
    rows: Array
    scales: Array
    logits: Array  # By absolute action id. Only the legal actions of the latest position are meaningful.


def _padded(values: Array, dtype: type) -> Array:
    """A copy that starts on a cache line, with zeros to make each dimension a whole number of blocks."""
    shape = [-(-length // BLOCK) * BLOCK for length in values.shape]
    size = int(np.prod(shape)) * np.dtype(dtype).itemsize
    padded: Array = aligned_bytes(size).view(dtype).reshape(shape)
    padded[tuple(map(slice, values.shape))] = values
    return padded


def _layer(weights: Array, bias: Array, dtype: type) -> Layer:
    return Layer(_padded(weights, dtype), _padded(bias, dtype), _padded(bias, dtype))


def player_model(policy: PolicyFile) -> PlayerModel:
    if policy.architecture.kind != "mlp" or len(policy.architecture.hidden) != 2:
        raise ValueError(f"A player model must be an mlp with two hidden layers, not {policy.architecture}.")
    weights = [policy.weights[f"layers.{layer}.weight"].T.astype(np.float64) for layer in range(3)]
    biases = [policy.weights[f"layers.{layer}.bias"].astype(np.float64) for layer in range(3)]
    # The first layer runs in 16-bit integers. Each unit is scaled so that no input overflows it; the next undoes that.
    reach = np.maximum(weights[0].clip(min=0).sum(axis=0), -weights[0].clip(max=0).sum(axis=0)) + abs(biases[0])
    scale = (_INT16_ROOM - policy.encoding.size) / np.maximum(reach, 1e-6)
    most_rows = max(policy.encoding.size, *policy.architecture.hidden) + BLOCK
    return PlayerModel(
        first=_layer(np.rint(weights[0] * scale), np.rint(biases[0] * scale), np.int16),
        second=_layer(weights[1] / scale[:, None], biases[1], np.float32),
        last=_layer(weights[2], biases[2], np.float32),
        packing=packing_of(policy.encoding),
        words=np.zeros(policy.encoding.size // 32, np.int32),
        rows=np.zeros(most_rows, np.int64),
        scales=np.zeros(most_rows, np.float32),
        logits=np.zeros(len(biases[2]), np.float32),
    )


def for_another_thread(model: PlayerModel) -> PlayerModel:
    """The same weights, with working memory of their own."""
    first, second, last = (layer._replace(sums=_padded(layer.sums, layer.sums.dtype.type)) for layer in model[:3])
    memory = model.words, model.rows, model.scales, model.logits
    return PlayerModel(first, second, last, model.packing, *(array.copy() for array in memory))


@inline
def _read_observation(model: PlayerModel) -> None:
    active = 0
    for word in range(len(model.words)):
        bits = model.words[word] & 0xFFFFFFFF
        while bits:
            model.rows[np.uint64(active)] = 32 * word + lowest(bits)
            active += 1
            bits = without_lowest(bits)
    sum_rows(model.first.weights, model.rows[:active], None, model.first.bias, model.first.sums)


@inline
def _feed(model: PlayerModel, inputs: Array, layer: Layer) -> None:
    active = 0
    for unit in range(len(inputs)):  # Writing every unit and keeping the positive ones avoids a hard branch.
        model.rows[np.uint64(active)], model.scales[np.uint64(active)] = unit, inputs[unit]
        active += inputs[unit] > 0
    sum_rows(layer.weights, model.rows[:active], model.scales, layer.bias, layer.sums)


@jit
def predict(model: PlayerModel, state: State) -> int:
    """Fill `model.logits` for the seat to act, from its own view alone, and return its likeliest action."""
    legal = pack_observation(state, state.to_act, model.packing, model.words)
    _read_observation(model)
    _feed(model, model.first.sums, model.second)
    _feed(model, model.second.sums, model.last)
    order, best = suit_order(state, state.to_act, layout_in(model.packing)), first_action(legal)
    while legal:
        action = first_action(legal)
        model.logits[absolute_action(state, action, order)] = model.last.sums[action]
        best = action if model.last.sums[action] > model.last.sums[best] else best
        legal = without_lowest(legal)
    return absolute_action(state, best, order)


@inline
def likeliest_action(state: State, model: PlayerModel) -> int:
    legal = legal_actions(state)
    return predict(model, state) if without_lowest(legal) else first_action(legal)


@inline
def _uniform(noise: int) -> float:
    return (below(noise, 1 << 30) + 0.5) / (1 << 30)


@inline
def sampled_action(state: State, model: PlayerModel, temperature: float, key: int) -> int:
    best, best_score, legal = predict(model, state), -math.inf, legal_actions(state)
    while legal:
        action = first_action(legal)
        score = model.logits[action] - temperature * math.log(-math.log(_uniform(draw(key, action))))
        if score > best_score:
            best, best_score = action, score
        legal = without_lowest(legal)
    return best
