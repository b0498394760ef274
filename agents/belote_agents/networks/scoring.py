"""Agents that score every action from an observation, and play the best legal one."""

import math
from collections.abc import Sequence

import numpy as np

from belote_agents.networks.outputs import Memory, Output, Span, checked_temperature
from belote_agents.protocol.agent import BatchedAgent, UnstatedOutputError
from belote_env import Encoding, View, Views
from belote_env.encoding.raw import layout_of
from belote_env.engine.jit import jit
from belote_env.engine.observing.packing import absolute_action, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array
from belote_env.game.raw import records_of
from belote_env.game.view import as_views


@jit
def _add_gumbel_noise(logits: Array, keys: Array, temperature: float) -> None:
    for row in range(len(logits)):
        for action in range(logits.shape[1]):
            if logits[row, action] > -math.inf:
                uniform = (below(draw(keys[row], action), 1 << 30) + 0.5) / (1 << 30)
                logits[row, action] -= temperature * math.log(-math.log(uniform))


@jit
def to_absolute_order(views: Array, layout: int, ordered: Array, absolute: Array) -> None:
    for row in range(len(views)):
        order = suit_order(views[row], views[row].to_act, layout)
        for action in range(ordered.shape[1]):
            absolute[row, absolute_action(views[row], action, order)] = ordered[row, action]


class ScoringAgent(BatchedAgent):
    """Plays the action with the best score, or samples one if `temperature` is above zero.

    One with a `first_memory` plays inside a `RecurrentAgent`.
    """

    __name__ = "The policy"
    output: Output = "logits"
    first_memory: Memory = ()
    memory_lasts: Span = "episode"
    learned_game: str | None = None
    _stated_in = "save_policy"

    def __init__(self, encoding: Encoding, seed: int = 0, temperature: float = 0.0) -> None:
        self.encoding = encoding
        self.sample_with(seed, temperature)

    def sample_with(self, seed: int, temperature: float) -> None:
        self.temperature = checked_temperature(temperature)
        self._random = np.random.default_rng(seed) if temperature else None

    def seed(self, seed: int) -> None:
        self.sample_with(seed, self.temperature)

    def require_output(self) -> None:
        if self.output is None:
            raise UnstatedOutputError(
                f"{self.__name__} does not say whether its scores are logits or probabilities, which matters wherever "
                f"it samples or gives chances. Pass output='logits' or output='probabilities' to {self._stated_in}."
            )

    def _scores(self, observations: Array, masks: Array, memory: Memory) -> tuple[Array, Memory]:
        raise NotImplementedError

    def _encode(self, views: Views) -> tuple[Array, Array]:
        return views.encode(self.encoding)

    def _logits(self, views: Views) -> Array:
        """In the encoding's suit order, with minus infinity for illegal actions. Forced moves are not scored."""
        observations, masks = self._encode(views)
        logits = np.where(masks, np.float32(0), -np.float32(np.inf))
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        if len(choices):
            scores, _ = self._scores(observations[choices], masks[choices], ())
            logits = logits.astype(np.result_type(logits, scores), copy=False)
            logits[choices] += scores
        return logits

    def step(self, views: Views, memory: Memory) -> tuple[Array, Memory]:
        """The logits and the next memory. Every move is scored."""
        observations, masks = self._encode(views)
        scores, memory = self._scores(observations, masks, memory)
        return np.where(masks, scores, -np.inf), memory

    def choose(self, views: Views, logits: Array, keys: Array | None = None) -> Array:
        """With `keys`, as at a table, each row draws its random numbers from its own."""
        if self._random is not None and keys is None:
            logits = logits + self.temperature * self._random.gumbel(size=logits.shape)
        elif self.temperature and keys is not None:
            _add_gumbel_noise(logits := logits.astype(np.float64), keys, self.temperature)
        return views.absolute(logits.argmax(axis=1), self.encoding)

    def chances(self, views: Views, logits: Array) -> Array:
        self.require_output()
        return self._softmax(views, logits)

    def _softmax(self, views: Views, logits: Array) -> Array:
        logits = logits / (self.temperature or 1.0)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        to_absolute_order(records_of(views), layout_of(self.encoding), odds, chances := np.empty_like(odds))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))

    def act_batch(self, views: Sequence[View]) -> Array:
        return self.choose(views := as_views(views), self._logits(views))

    def act_with_keys(self, views: Views, keys: Array) -> Array:
        return self.choose(views, self._logits(views), keys)

    def probabilities(self, views: Sequence[View]) -> Array:
        """By absolute action id, at the agent's temperature or else at 1."""
        return self.chances(views := as_views(views), self._logits(views))

    def preferences(self, views: Views) -> Array:
        """Numbers in the order of its probabilities, which need no `output`."""
        return self._softmax(views, self._logits(views))


def checked_encoding(encoding: object) -> Encoding:
    if not isinstance(encoding, Encoding):
        raise ValueError(
            f"Give the encoding that the model learned on, as in Encoding('compact', 'sorted'), not {encoding!r}. "
            "It is never guessed: in another suit order, the same weights play very badly."
        )
    return encoding
