"""Policy networks in compiled code, as models of how a seat bids and plays: a small `mlp`, or any `suits` network.

Most inputs, and most hidden units after the ReLU, are zero, so each layer adds up only the weight rows that count.
"""

import math
from typing import NamedTuple, TypeAlias

import numpy as np

from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.simd import BLOCK, add_rows, in_blocks, padded, positive_lanes, sum_rows
from belote_agents.networks.suit_model import SuitModel, score_actions, suit_model, with_own_memory
from belote_env.encoding.raw import packing_of
from belote_env.engine.actions import first_action
from belote_env.engine.cards import count, lowest, without_lowest
from belote_env.engine.deal import legal_actions
from belote_env.engine.jit import by_class, inline, jit
from belote_env.engine.machine import pick
from belote_env.engine.observing.packing import Packing, absolute_action, layout_in, pack_observation, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import PLAYING, Array, State, mover

_INT16_ROOM = 32_000  # A little under the limit, to allow for rounding each weight.
_BLANK = 36  # Follows a remembered position for each seat, in the auction and in each trick. It observes nothing.
_LISTED_AT_ONCE = 4


class Layer(NamedTuple):
    weights: Array  # In blocks, with a row for each input.
    bias: Array
    sums: Array  # The latest outputs, before the ReLU.


class MlpModel(NamedTuple):
    """The weights and working memory of an `mlp` with two hidden layers. One thread may use it at a time."""

    first: Array  # The first layer's weights, as integers, with a row for each input.
    remembered: Array  # Some earlier observations, in words of 64 bits.
    first_sums: Array  # The first layer's sums for each of those.
    second: Layer
    last: Layer
    packing: Packing
    words: Array
    rows: Array
    signs: Array
    scores: Array  # The last layer's sums, which are in the encoding's suit order.
    logits: Array  # By absolute action id. Only the legal actions of the latest position are meaningful.


PlayerModel: TypeAlias = MlpModel | SuitModel


def _layer(weights: Array, bias: Array) -> Layer:
    return Layer(in_blocks(weights, np.float32), padded(bias, np.float32), padded(bias, np.float32))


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
    last, long_words = _layer(weights[2], biases[2]), -(-policy.encoding.size // 64)
    return MlpModel(
        first=padded(np.rint(weights[0] * scale), np.int16),
        remembered=np.zeros((_BLANK + 1, long_words), np.int64),
        first_sums=padded(np.tile(np.rint(biases[0] * scale), (_BLANK + 1, 1)), np.int16),
        second=_layer(weights[1] / scale[:, None], biases[1]),
        last=last,
        packing=packing_of(policy.encoding),
        words=np.zeros(2 * long_words, np.int32),
        rows=np.zeros(64 * long_words + _LISTED_AT_ONCE, np.int64),
        signs=np.zeros(64 * long_words + _LISTED_AT_ONCE, np.int16),
        scores=last.sums,
        logits=np.zeros(len(biases[2]), np.float32),
    )


def for_another_thread(model: PlayerModel) -> PlayerModel:
    """The same weights, with working memory of their own."""
    if isinstance(model, SuitModel):
        return with_own_memory(model)
    second, last = (layer._replace(sums=padded(layer.sums, np.float32)) for layer in (model.second, model.last))
    own = {name: getattr(model, name).copy() for name in ("words", "rows", "signs", "logits")}
    # Another thread may be halfway through writing any remembered position but the blank one.
    first_sums = padded(np.tile(model.first_sums[_BLANK], (_BLANK + 1, 1)), np.int16)
    own |= {"remembered": np.zeros_like(model.remembered), "first_sums": first_sums}
    return model._replace(second=second, last=last, scores=last.sums, **own)


@inline
def _long_word(words: Array, index: int) -> int:
    return int(words[np.uint64(2 * index)] & 0xFFFFFFFF | words[np.uint64(2 * index + 1)] << 32)


@inline
def _nearest(model: MlpModel, place: int) -> int:
    """The seat's remembered position in this trick or the last, or the blank one: whichever differs in fewest bits."""
    earlier, to_same, to_earlier, to_blank = max(place - 4, 0), 0, 0, 0
    for index in range(model.remembered.shape[1]):
        word = _long_word(model.words, index)
        to_same += count(word ^ model.remembered[np.uint64(place), index])
        to_earlier += count(word ^ model.remembered[np.uint64(earlier), index])
        to_blank += count(word)
    return pick(to_blank < min(to_same, to_earlier), _BLANK, pick(to_same < to_earlier, place, earlier))


@inline
def _read_observation(model: MlpModel, place: int) -> None:
    """Play-outs meet many positions that are nearly alike, so the sums of one are corrected to those of the next.

    They are integers, so the result is exact, and never depends on what was remembered.
    """
    nearest, listed = _nearest(model, place), 0
    for index in range(model.remembered.shape[1]):
        word = _long_word(model.words, index)
        changed = word ^ model.remembered[nearest, index]
        at, listed, model.remembered[place, index] = listed, listed + count(changed), word
        while True:
            for _ in range(_LISTED_AT_ONCE):  # Writing a few too many spares most of the hard branches.
                bit = lowest(changed) & 63
                model.rows[np.uint64(at)], model.signs[np.uint64(at)] = 64 * index + bit, 2 * (word >> bit & 1) - 1
                at, changed = at + 1, without_lowest(changed)
            if not changed:
                break
    sum_rows(model.first, model.rows[:listed], model.signs, model.first_sums[nearest], model.first_sums[place])


@inline
def _feed(inputs: Array, layer: Layer) -> None:
    for column in range(layer.weights.shape[1]):
        start, sums = layer.bias[BLOCK * column :], layer.sums[BLOCK * column :]
        for row in range(len(layer.weights)):
            units = inputs[BLOCK * row :]
            add_rows(layer.weights[row, column], positive_lanes(units), units, start, sums)
            start = sums


@inline
def _score_by_mlp(model: MlpModel, state: State, legal: int) -> None:
    place = mover(state) + (4 + (state.num_played & 28)) * (state.phase == PLAYING)
    _read_observation(model, place)
    _feed(model.first_sums[place], model.second)
    _feed(model.second.sums, model.last)


@inline
def _score_by_suits(model: SuitModel, state: State, legal: int) -> None:
    score_actions(model, legal)


_score = by_class({MlpModel: _score_by_mlp, SuitModel: _score_by_suits})


@jit
def score_views(views: Array, model: PlayerModel, logits: Array) -> None:
    """Fill a row for each view, in the encoding's suit order. Illegal actions get minus infinity, a forced one 0."""
    for row in range(len(views)):
        legal = pack_observation(views[row], views[row].to_act, model.packing, model.words)
        logits[row] = -np.inf
        if without_lowest(legal):
            _score(model, views[row], legal)
            while legal:
                logits[row, first_action(legal)], legal = model.scores[first_action(legal)], without_lowest(legal)
        else:
            logits[row, first_action(legal)] = 0


@jit
def predict(model: PlayerModel, state: State) -> int:
    """Fill `model.logits` for the seat to act, from its own view alone, and return its likeliest action."""
    legal = pack_observation(state, state.to_act, model.packing, model.words)
    _score(model, state, legal)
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
