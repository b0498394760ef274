"""Drawing the deals that a seat should find plausible."""

import numpy as np

from belote_agents.games.tactics import Trusts
from belote_agents.networks.player_model import PlayerModel
from belote_agents.protocol.agent import Agent
from belote_agents.search.weighing import thin, weigh
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.random import draw
from belote_env.engine.state import Array, seat_after, take_states
from belote_env.game.sampler import hands_are_whole, hidden_hands, worlds_of_view
from belote_env.game.view import View

_LEAN = 0.7  # The power of the sightings in the next batch's odds. Zero would sample uniformly.
_EVEN_SIGHTINGS, _EVEN_SHARE = 2.0, 0.05  # Added to every card's sightings, so that no possible place is starved.
_PREDICTION_SIGHTINGS = 100.0  # A prediction steers the sampling as much as this many deals that were weighed.
# It stays in the weights too, weakly, since it saw what the model misses.
_PREDICTION_POWER, _PREDICTION_FLOOR = 0.35, 0.001


class Beliefs:
    """Draws plausible deals for one seat.

    Few uniform deals explain a long history. So each batch leans toward the places where the earlier ones found each
    card, and its weights undo the lean. A `prediction`, a network's chance that each other seat holds each card,
    lets the first batch lean too.
    """

    def __init__(
        self, model: PlayerModel | Agent, trusts: Trusts, view: View, key: int, prediction: Array | None = None
    ) -> None:
        self._model, self.trusts, self._view, self._key = model, trusts, view, key
        self._lean = _LEAN if hands_are_whole(view) else 0  # Until then, the sampler cannot lean.
        self._actions = np.array(view.actions, np.int64)
        self._others = [seat_after(view.seat, step) for step in (1, 2, 3)]
        # The weight of the deals so far that gave each seat each card.
        self._sightings = np.zeros((3, NUM_CARDS)) if prediction is None else _PREDICTION_SIGHTINGS * prediction
        self._log_prior = 0.0 if prediction is None else _PREDICTION_POWER * np.log(prediction + _PREDICTION_FLOOR)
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
        thin(weights, min(weights.sum() / wanted, weights.max()), ~lottery)
        return take_states(worlds, distinct[weights > 0]), weights[weights > 0]

    def weighed_samples(self, numbers: range, lottery: int) -> tuple[Array, Array]:
        """The samples that survive the weighing, repeats included, and their weights."""
        odds = (self._sightings + _EVEN_SIGHTINGS + _EVEN_SHARE * self.evidence) ** self._lean
        worlds = worlds_of_view(self._view, self._key, numbers, odds=odds)
        weights = weigh(self._model, self.trusts, worlds, self._actions, lottery, self._view.seat)
        worlds, weights = take_states(worlds, weights > 0), weights[weights > 0]
        holds = hidden_hands(worlds[None], np.full(1, self._view.seat))[0].reshape(len(worlds), -1).astype(np.float64)
        weights *= np.exp(-holds @ (np.log(odds / odds.mean()) - self._log_prior).ravel())
        weights *= weights.sum() / (weights @ weights)
        self._sightings += (weights @ holds).reshape(odds.shape)
        self.evidence += weights.sum()
        return worlds, weights
