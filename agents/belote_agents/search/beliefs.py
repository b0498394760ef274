"""Weighing sampled deals by how well they explain the other seats' bids and cards."""

import math

import numpy as np

from belote_agents.games.tactics import Trust
from belote_agents.networks.player_model import PlayerModel, predict
from belote_env.engine.actions import first_action
from belote_env.engine.cards import NUM_CARDS, count, without_lowest
from belote_env.engine.deal import apply_action, legal_actions, start_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import BIDDING, Array, State, seat_after, side_of, take_states
from belote_env.game.sampler import hands_are_whole, sample_worlds
from belote_env.game.view import View

_KEEP = 0.7  # A deal with less than this share of the mean weight must win a lottery to stay.
_LEAN = 0.7  # The power of the sightings in the next batch's odds. Zero would sample uniformly.
_EVEN_SIGHTINGS, _EVEN_SHARE = 2.0, 0.05  # Added to every card's sightings, so that no possible place is starved.
_MEMO = np.dtype([("hand", "i8"), ("chance", "f8")])
_MEMO_SIZE = 4096
_HUNCH_SIGHTINGS = 100.0  # A hunch steers the sampling as much as this many deals that were weighed.
_HUNCH_POWER, _HUNCH_FLOOR = 0.35, 0.001  # It stays in the weights too, weakly, since it saw what the model misses.


@inline
def _chance_of(model: PlayerModel, trust: Trust, state: State, action: int) -> float:
    legal = legal_actions(state)
    if count(legal) == 1:
        return 1.0
    sharpness = np.float32(trust.bid_sharpness if state.phase == BIDDING else trust.sharpness)
    top, total, rest = model.logits[predict(model, state)], 0.0, legal
    while rest:
        total += math.exp(sharpness * (model.logits[first_action(rest)] - top))
        rest = without_lowest(rest)
    odds = math.exp(sharpness * (model.logits[action] - top))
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
def _thin(weights: Array, bar: float, key: int) -> None:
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
    trusts: tuple[Trust, Trust],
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
            _thin(weights, _KEEP * _mean_of_survivors(weights), draw(key, step))
        apply_action(past, actions[step])


class Beliefs:
    """Draws plausible deals for the seat to act.

    Few uniform deals explain a long history. So each batch leans toward the places where the earlier ones found each
    card, and its weights undo the lean. `trusts` are in the partner and in the opponents. A `hunch`, the chance that
    each other seat holds each card, lets the first batch lean too.
    """

    def __init__(
        self, model: PlayerModel, trusts: tuple[Trust, Trust], view: View, key: int, hunch: Array | None = None
    ) -> None:
        self._model, self._trusts, self._view, self._key = model, trusts, view, key
        self._lean = _LEAN if hands_are_whole(view) else 0  # Until then, the sampler cannot lean.
        self._actions = np.array(view.actions, np.int64)
        self._others = [seat_after(view.seat, step) for step in (1, 2, 3)]
        # The weight of the deals so far that gave each seat each card.
        self._sightings = np.zeros((3, NUM_CARDS)) if hunch is None else _HUNCH_SIGHTINGS * hunch
        self._log_prior = 0.0 if hunch is None else _HUNCH_POWER * np.log(hunch + _HUNCH_FLOOR)
        self.evidence = 0.0
        """How many independent deals the samples so far are worth."""

    def draw(self, numbers: range, *, wanted: int) -> tuple[Array, Array]:
        """Sample and weigh a batch, and return at most about `wanted` distinct deals that stand for it, with weights.

        The weights sum to about what the batch adds to `evidence`, so that batches can be pooled.
        """
        lottery = draw(~self._key, numbers.start)
        worlds, weights = self.weighed_samples(numbers, lottery)
        first, second, _ = worlds["hands"][:, self._others].T
        _, distinct, groups = np.unique(first << 32 | second, return_index=True, return_inverse=True)
        weights = np.bincount(groups, weights)
        _thin(weights, min(weights.sum() / wanted, weights.max()), ~lottery)
        return take_states(worlds, distinct[weights > 0]), weights[weights > 0]

    def weighed_samples(self, numbers: range, lottery: int) -> tuple[Array, Array]:
        """The samples that survive the weighing, repeats included, and their weights."""
        odds = (self._sightings + _EVEN_SIGHTINGS + _EVEN_SHARE * self.evidence) ** self._lean
        worlds = sample_worlds(self._view, self._key, numbers, odds=odds)
        weights, past = np.ones(len(worlds)), take_states(worlds, [0])[0]
        _weigh(self._model, self._trusts, worlds, self._actions, past, lottery, weights, np.empty(_MEMO_SIZE, _MEMO))
        worlds, weights = take_states(worlds, weights > 0), weights[weights > 0]
        hands = np.ascontiguousarray(worlds["hands"][:, self._others], "<u4")
        holds = np.unpackbits(hands.view(np.uint8), axis=1, bitorder="little").astype(np.float64)
        weights *= np.exp(-holds @ (np.log(odds / odds.mean()) - self._log_prior).ravel())
        weights *= weights.sum() / (weights @ weights)
        self._sightings += (weights @ holds).reshape(odds.shape)
        self.evidence += weights.sum()
        return worlds, weights
