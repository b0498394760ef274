"""Policy networks in compiled code, as models of how a seat bids and plays: a small `mlp`, or any `suits` network.

Most inputs, and most hidden units after the ReLU, are zero, so each layer adds up only the weight rows that count.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.simd import BLOCK, padded, sum_rows
from belote_agents.networks.suit_model import SuitModel, score_actions, suit_model, with_own_memory
from belote_env.encoding.raw import packing_of
from belote_env.engine.actions import first_action
from belote_env.engine.cards import lowest, without_lowest
from belote_env.engine.deal import legal_actions
from belote_env.engine.jit import by_class, inline, jit
from belote_env.engine.observing.packing import Packing, absolute_action, layout_in, pack_observation, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array, State

_INT16_ROOM = 32_000  # A little under the limit, to allow for rounding each weight.


class Layer(NamedTuple):
    weights: Array  # One row for each input.
    bias: Array
    sums: Array  # The latest outputs, before the ReLU.


class MlpModel(NamedTuple):
    """The weights and working memory of an `mlp` with two hidden layers. One thread may use it at a time."""

    first: Layer
    second: Layer
    last: Layer
    packing: Packing
    words: Array
    rows: Array
    scales: Array
    scores: Array  # The last layer's sums, which are in the encoding's suit order.
    logits: Array  # By absolute action id. Only the legal actions of the latest position are meaningful.


PlayerModel: TypeAlias = MlpModel | SuitModel


def _layer(weights: Array, bias: Array, dtype: type) -> Layer:
    return Layer(padded(weights, dtype), padded(bias, dtype), padded(bias, dtype))


def can_compile(architecture: Architecture) -> bool:
    return architecture.kind == "suits" or (architecture.kind == "mlp" and len(architecture.hidden) == 2)


def player_model(policy: PolicyFile) -> PlayerModel:
    if not can_compile(policy.architecture):
        raise ValueError(
            f"A player model is a suits network or an mlp with two hidden layers, not {policy.architecture}."
        )
    if policy.architecture.kind == "suits":
        return suit_model(policy)
    weights = [policy.weights[f"layers.{layer}.weight"].T.astype(np.float64) for layer in range(3)]
    biases = [policy.weights[f"layers.{layer}.bias"].astype(np.float64) for layer in range(3)]
    # The first layer runs in 16-bit integers. Each unit is scaled so that no input overflows it; the next undoes that.
    reach = np.maximum(weights[0].clip(min=0).sum(axis=0), -weights[0].clip(max=0).sum(axis=0)) + abs(biases[0])
    scale = (_INT16_ROOM - policy.encoding.size) / np.maximum(reach, 1e-6)
    most_rows = max(policy.encoding.size, *policy.architecture.hidden) + BLOCK
    last = _layer(weights[2], biases[2], np.float32)
    return MlpModel(
        first=_layer(np.rint(weights[0] * scale), np.rint(biases[0] * scale), np.int16),
        second=_layer(weights[1] / scale[:, None], biases[1], np.float32),
        last=last,
        packing=packing_of(policy.encoding),
        words=np.zeros(policy.encoding.size // 32, np.int32),
        rows=np.zeros(most_rows, np.int64),
        scales=np.zeros(most_rows, np.float32),
        scores=last.sums,
        logits=np.zeros(len(biases[2]), np.float32),
    )


def for_another_thread(model: PlayerModel) -> PlayerModel:
    """The same weights, with working memory of their own."""
    if isinstance(model, SuitModel):
        return with_own_memory(model)
    first, second, last = (layer._replace(sums=padded(layer.sums, layer.sums.dtype.type)) for layer in model[:3])
    words, rows, scales, logits = (array.copy() for array in (model.words, model.rows, model.scales, model.logits))
    return MlpModel(first, second, last, model.packing, words, rows, scales, last.sums, logits)


@inline
def _read_observation(model: MlpModel) -> None:
    active = 0
    for word in range(len(model.words)):
        bits = model.words[word] & 0xFFFFFFFF
        while bits:
            model.rows[np.uint64(active)] = 32 * word + lowest(bits)
            active += 1
            bits = without_lowest(bits)
    sum_rows(model.first.weights, model.rows[:active], None, model.first.bias, model.first.sums)


@inline
def _feed(model: MlpModel, inputs: Array, layer: Layer) -> None:
    active = 0
    for unit in range(len(inputs)):  # Writing every unit and keeping the positive ones avoids a hard branch.
        model.rows[np.uint64(active)], model.scales[np.uint64(active)] = unit, inputs[unit]
        active += inputs[unit] > 0
    sum_rows(layer.weights, model.rows[:active], model.scales, layer.bias, layer.sums)


@inline
def _score_by_mlp(model: MlpModel, legal: int) -> None:
    _read_observation(model)
    _feed(model, model.first.sums, model.second)
    _feed(model, model.second.sums, model.last)


_score = by_class({MlpModel: _score_by_mlp, SuitModel: score_actions})


@jit
def score_views(views: Array, model: PlayerModel, logits: Array) -> None:
    """Fill a row for each view, in the encoding's suit order. Illegal actions get minus infinity, a forced one 0."""
    for row in range(len(views)):
        legal = pack_observation(views[row], views[row].to_act, model.packing, model.words)
        logits[row] = -np.inf
        if without_lowest(legal):
            _score(model, legal)
            while legal:
                logits[row, first_action(legal)], legal = model.scores[first_action(legal)], without_lowest(legal)
        else:
            logits[row, first_action(legal)] = 0


@jit
def predict(model: PlayerModel, state: State) -> int:
    """Fill `model.logits` for the seat to act, from its own view alone, and return its likeliest action."""
    legal = pack_observation(state, state.to_act, model.packing, model.words)
    _score(model, legal)
    order, best = suit_order(state, state.to_act, layout_in(model.packing)), first_action(legal)
    while legal:
        action = first_action(legal)
        model.logits[absolute_action(state, action, order)] = model.scores[action]
        best = action if model.scores[action] > model.scores[best] else best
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
