"""Agents that score every action from an observation, and play the best legal one."""

import inspect
import math
from collections.abc import Callable, Sequence
from contextlib import suppress
from typing import Any

import numpy as np

from belote_agents.protocol.agent import BatchedAgent
from belote_env import Deal, Encoding, Rules, View, Views
from belote_env.encoding.layouts import in_game
from belote_env.encoding.raw import layout_of
from belote_env.engine.jit import jit
from belote_env.engine.observing.packing import absolute_action, suit_order
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array
from belote_env.game.raw import records_of
from belote_env.game.rules import game_for
from belote_env.game.view import as_views

_SUM_ROUNDING = 0.02  # Enough for probabilities in half precision.
_LIMIT = 1e30  # Infinite scores are brought within this, so that a legal action always beats an illegal one.


@jit
def _add_gumbel_noise(logits: Array, keys: Array, temperature: float) -> None:
    for row in range(len(logits)):
        for action in range(logits.shape[1]):
            if logits[row, action] > -math.inf:
                uniform = (below(draw(keys[row], action), 1 << 30) + 0.5) / (1 << 30)
                logits[row, action] -= temperature * math.log(-math.log(uniform))


@jit
def _to_absolute_order(views: Array, layout: int, ordered: Array, absolute: Array) -> None:
    for row in range(len(views)):
        order = suit_order(views[row], views[row].to_act, layout)
        for action in range(ordered.shape[1]):
            absolute[row, absolute_action(views[row], action, order)] = ordered[row, action]


class ScoringAgent(BatchedAgent):
    """Plays the action with the best score, or samples one if `temperature` is above zero."""

    def __init__(self, encoding: Encoding, seed: int = 0, temperature: float = 0.0) -> None:
        self.encoding = encoding
        self.sample_with(seed, temperature)

    def sample_with(self, seed: int, temperature: float) -> None:
        if not 0 <= temperature < np.inf:
            raise ValueError(f"The temperature must be zero or more, not {temperature}.")
        self.temperature = temperature
        self._random = np.random.default_rng(seed) if temperature else None

    def seed(self, seed: int) -> None:
        self.sample_with(seed, self.temperature)

    def _scores(self, observations: Array, masks: Array) -> Array:
        raise NotImplementedError

    def _encode(self, views: Views) -> tuple[Array, Array]:
        return views.encode(self.encoding)

    def _logits(self, views: Views) -> Array:
        """In the encoding's suit order, with minus infinity for illegal actions. Forced moves are not scored."""
        observations, masks = self._encode(views)
        logits = np.where(masks, np.float32(0), -np.float32(np.inf))
        choices = np.flatnonzero(masks.sum(axis=1) > 1)
        if len(choices):
            scores = self._scores(observations[choices], masks[choices])
            logits = logits.astype(np.result_type(logits, scores), copy=False)
            logits[choices] += scores
        return logits

    def act_batch(self, views: Sequence[View]) -> Array:
        logits = self._logits(views := as_views(views))
        if self._random is not None:
            logits = logits + self.temperature * self._random.gumbel(size=logits.shape)
        return views.absolute(logits.argmax(axis=1), self.encoding)

    def act_with_keys(self, views: Views, keys: Array) -> Array:
        """As `act_batch`, with each row's random numbers drawn from its own key, as at a table."""
        logits = self._logits(views)
        if self.temperature:
            _add_gumbel_noise(logits := logits.astype(np.float64), keys, self.temperature)
        return views.absolute(logits.argmax(axis=1), self.encoding)

    def probabilities(self, views: Sequence[View]) -> Array:
        """The softmax of the scores, by absolute action id, at the agent's temperature or else at 1."""
        logits = self._logits(views := as_views(views)) / (self.temperature or 1.0)
        odds = np.exp(logits - logits.max(axis=1, keepdims=True))
        _to_absolute_order(records_of(views), layout_of(self.encoding), odds, chances := np.empty_like(odds))
        return np.asarray(chances / chances.sum(axis=1, keepdims=True))


class FunctionAgent(ScoringAgent):
    def __init__(
        self, function: Callable[[Array, Array], Any], encoding: Encoding, name: str | None, temperature: float
    ) -> None:
        super().__init__(encoding, temperature=temperature)
        self._function, self.__name__ = function, name or getattr(function, "__name__", type(function).__name__)

    def __deepcopy__(self, memo: Any) -> "FunctionAgent":
        return self  # A model may be large, or impossible to copy.

    def _scores(self, observations: Array, masks: Array) -> Array:
        output = _as_array(self._function(observations.astype(np.float32), masks != 0))
        scores = checked_scores(output, masks, self.__name__)
        return np.log(scores.clip(min=1 / _LIMIT)) if are_chances(output) else scores

    def try_out(self, rules: Rules) -> None:
        """Raise what would otherwise forfeit every game, and refuse scores that do not repeat."""
        size = in_game(self.encoding, game_for(rules)).size
        views = Views([(deal := Deal.from_seed(0, slot, rules=rules)).view(deal.to_act) for slot in range(8)])
        try:
            first, again = self._logits(views), self._logits(views)
        except Exception as error:
            inputs = f"float32 NumPy observations of shape (8, {size}) and boolean masks, in the game {rules.game}"
            raise ValueError(f"{self.__name__} failed on {inputs}. {type(error).__name__}: {error}") from error
        if not np.allclose(first, again, atol=1e-5):
            raise ValueError(
                f"{self.__name__} scores one position differently each time. If dropout is still on, call the model's "
                "eval(). To sample actions, return the plain logits and give from_function a temperature."
            )


def _as_array(output: Any) -> Array:
    """Of a pair such as `(logits, value)`, the first is taken, and of a distribution its logits."""
    scores: Any = output[0] if isinstance(output, tuple) and output else output
    scores = getattr(scores, "logits", scores)
    return np.asarray(scores.detach().cpu().double() if hasattr(scores, "detach") else scores)


def are_chances(scores: Array) -> bool:
    return bool((scores >= 0).all() and (abs(scores.sum(axis=1, dtype=float) - 1) < _SUM_ROUNDING).all())


def checked_scores(output: Any, masks: Array, source: str) -> Array:
    """A model's output as finite scores."""
    scores = _as_array(output)
    if scores.shape != masks.shape or scores.dtype.kind not in "biuf":
        raise ValueError(
            f"{source} must give a score for each action, as numbers of shape {masks.shape}, "
            f"not {scores.dtype} of shape {scores.shape}."
        )
    scores = np.where(masks, scores.astype(np.float64), 0)
    if np.isnan(scores).any():
        raise ValueError(f"{source} gave NaN as the score of a legal action. Check its weights and its input.")
    return np.asarray(scores.clip(-_LIMIT, _LIMIT))


def checked_encoding(encoding: object) -> Encoding:
    if not isinstance(encoding, Encoding):
        raise ValueError(
            f"Give the encoding that the model learned on, as in Encoding('compact', 'sorted'), not {encoding!r}. "
            "It is never guessed: in another suit order, the same weights play very badly."
        )
    return encoding


def from_function(
    function: Callable[[Array, Array], Any], encoding: Encoding, *, name: str | None = None, temperature: float = 0.0
) -> FunctionAgent:
    """Make a batched agent from any framework's model. It plays the legal action with the best score.

    Args:
        function: Takes `float32` observations and boolean masks, and returns `(N, actions)` scores, probabilities
            or a distribution. Rows come from many games,
            and all seats share the one function, so it must keep no memory.
        encoding: What the model learned on. Observations, masks and scores all follow its suit order.
        name: What results call it. By default, the function's name.
        temperature: Above zero, it samples from the softmax of the scores over this, and does not take the best.
    """
    agent = FunctionAgent(function, checked_encoding(encoding), name, temperature)
    try:
        with suppress(ValueError):  # Compiled code may have no signature.
            inspect.signature(getattr(function, "forward", function)).bind("observations", "masks")
    except TypeError:
        raise ValueError(
            f"{agent.__name__} is not a function of (observations, masks). Wrap it, as in "
            "lambda observations, masks: model(torch.from_numpy(observations)), or use save_policy."
        ) from None
    return agent
