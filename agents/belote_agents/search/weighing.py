"""Weighing sampled deals by how well they explain the other seats' bids and cards."""

import math

import numpy as np

from belote_agents.games.tactics import Trust, Trusts
from belote_agents.networks.player_model import PlayerModel, predict
from belote_agents.protocol.agent import Agent, probabilities
from belote_env.encoding.raw import action_masks, legal_sets
from belote_env.engine.actions import first_action
from belote_env.engine.cards import count, without_lowest
from belote_env.engine.deal import apply_action, apply_if_legal, legal_actions, redeal, start_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import BIDDING, Array, State, side_of, take_states
from belote_env.game.raw import views_from

_KEEP = 0.7  # A deal with less than this share of the mean weight must win a lottery to stay.
_MEMO = np.dtype([("hand", "i8"), ("chance", "f8")])
_MEMO_SIZE = 4096
_STEPS = 32
_CUBIC = tuple(map(float.fromhex, ("0x1.c6af84b912394p-5", "0x1.ebfce50fac4f3p-3", "0x1.62e42ff0c52d6p-1")))


@inline
def _exp(power: float) -> float:
    """In single precision, by the method and the coefficients of Linux's `expf`.

    Another system's own may round a result the other way, which changes every later sample of a search.
    """
    twos = np.float64(power) * math.log2(math.e)
    nearest = np.rint(twos * _STEPS) / _STEPS
    rest = twos - nearest
    cubic = (_CUBIC[0] * rest + _CUBIC[1]) * rest * rest + (_CUBIC[2] * rest + 1)
    return np.float32(cubic * np.exp2(nearest))  # type: ignore[return-value]


@inline
def _chance_of(model: PlayerModel, trust: Trust, state: State, action: int) -> float:
    legal = legal_actions(state)
    if count(legal) == 1:
        return 1.0
    sharpness = np.float32(trust.bid_sharpness if state.phase == BIDDING else trust.sharpness)
    top, total, rest = model.logits[predict(model, state)], 0.0, legal
    while rest:
        total += _exp(sharpness * (model.logits[first_action(rest)] - top))
        rest = without_lowest(rest)
    odds = _exp(sharpness * (model.logits[action] - top))
    return (1 - trust.surprise) * odds / total + trust.surprise / count(legal)


@inline
def _weigh_action(
    model: PlayerModel, trust: Trust, past: State, action: int, worlds: Array, weights: Array, memo: Array
) -> None:
    """Multiply each weight by the chance of `action` in the earlier position `past`, with that world's hand."""
    seat = past.to_act
    replayed_hand = past.hands[seat]
    for slot in range(len(memo)):
        memo[slot].hand = 0
    for row in range(len(worlds)):
        if weights[row] == 0:
            continue
        world = worlds[row]
        dealt = world.opening[seat] if past.phase == BIDDING else world.hands[seat] | world.played[seat]
        known = memo[below(draw(dealt, 0), len(memo))]  # Late in a deal, many worlds give a seat the same hand.
        if known.hand != dealt:
            past.hands[seat] = dealt & ~past.played[seat]
            known.hand, known.chance = dealt, _chance_of(model, trust, past, action)
        weights[row] *= known.chance
    past.hands[seat] = replayed_hand


@inline
def thin(weights: Array, bar: float, key: int) -> None:
    """Hold a lottery among the weights under `bar`. The winners rise to it, so no expected weight changes."""
    for row in range(len(weights)):
        if 0 < weights[row] < bar:
            weights[row] = bar if below(draw(key, row), 1 << 30) * bar < weights[row] * (1 << 30) else 0.0


@inline
def _mean_of_survivors(weights: Array) -> float:
    total, alive = 0.0, 0
    for row in range(len(weights)):
        total += weights[row]
        alive += weights[row] > 0
    return total / alive


@jit
def _weigh(
    model: PlayerModel,
    trusts: Trusts,
    worlds: Array,
    actions: Array,
    past: State,
    key: int,
    weights: Array,
    memo: Array,
) -> None:
    """`past` comes as a copy of any one world, and replays the public history, which is the same in all of them."""
    seat = past.to_act
    start_deal(past, past.dealer)
    for step in range(len(actions)):
        if past.to_act != seat:
            _weigh_action(
                model, trusts[side_of(past.to_act) ^ side_of(seat)], past, actions[step], worlds, weights, memo
            )
            thin(weights, _KEEP * _mean_of_survivors(weights), draw(key, step))
        apply_action(past, actions[step])


def _weigh_by_asking(
    model: Agent, trusts: Trusts, worlds: Array, actions: Array, past: Array, key: int, weights: Array
) -> None:
    """The same for a model that acts from Python, which is asked about every hand of one position at once."""
    seat = int(past["to_act"][0])
    redeal(past[0], past["dealer"][0])
    for step, action in enumerate(actions.tolist()):
        mover, is_bid, alive = int(past["to_act"][0]), past["phase"][0] == BIDDING, np.flatnonzero(weights)
        if mover != seat:
            dealt = worlds["opening"] if is_bid else worlds["hands"] | worlds["played"]
            _, first, groups = np.unique(dealt[alive, mover], return_index=True, return_inverse=True)
            positions = take_states(past, np.zeros(len(first), np.intp))
            positions["hands"][:, mover] = dealt[alive[first], mover] & ~past["played"][0, mover]
            positions["opening"][:, mover] = worlds["opening"][alive[first], mover]
            trust, chances = trusts[side_of(mover) ^ side_of(seat)], probabilities(model, views_from(positions))
            odds = chances.astype(np.float64) ** (trust.bid_sharpness if is_bid else trust.sharpness)
            choices = action_masks(legal_sets(positions), odds.shape[1]).sum(axis=1)
            likelihoods = (1 - trust.surprise) * odds[:, action] / odds.sum(axis=1) + trust.surprise / choices
            weights[alive] *= likelihoods[groups]
            thin(weights, _KEEP * weights[alive].mean(), draw(key, step))
        apply_if_legal(past[0], action)


def weigh(model: PlayerModel | Agent, trusts: Trusts, worlds: Array, actions: Array, key: int, seat: int) -> Array:
    """A weight for each of a seat's worlds, after `actions`. Most unlikely ones get zero, by a fair lottery."""
    weights, past = np.ones(len(worlds)), take_states(worlds, [0])
    past["to_act"] = seat
    if isinstance(model, Agent):
        _weigh_by_asking(model, trusts, worlds, actions, past, key, weights)
    else:
        _weigh(model, trusts, worlds, actions, past[0], key, weights, np.empty(_MEMO_SIZE, _MEMO))
    return weights
