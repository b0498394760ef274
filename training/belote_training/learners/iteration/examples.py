"""What the iteration learner learns from."""

from functools import cache
from typing import NamedTuple

import numpy as np

from belote_env import Encoding
from belote_env.encoding.layouts import split_observation
from belote_env.engine.state import Array

_LEAST_NOISE = 5.0  # In points.


class Examples(NamedTuple):
    """Decisions, with observations packed into words, and every action and card in the actor's suit order."""

    observed: Array
    for_rollouts: Array  # What a rollout policy sees, if there is one.
    legal: Array  # As a set.
    code: Array  # Who decided, as the table numbers them.
    played: Array
    worth: Array  # By action, or NaN where it was not played out.
    weight: Array  # Of each decision in the play-outs' loss.
    possible: Array  # For each other seat, the cards that it may hold.
    held: Array  # Those among them that it does hold.


@cache
def _card_words(encoding: Encoding) -> tuple[Array, Array]:
    words = split_observation(np.arange(encoding.state_size) // 32)
    return words["possible"][:, 0], words["hands"][1:, 0]


def hidden_cards(words: Array, encoding: Encoding) -> tuple[Array, Array]:
    """`possible` and `held`, from observations that were packed with the hidden hands."""
    possible, hands = (words.take(columns, axis=1) for columns in _card_words(encoding))
    return possible, hands & possible  # While bidding, a hand also has the turned card.


def count_cards(sets: Array) -> int:
    return int(np.bitwise_count(sets.view(np.uint32)).sum())


def decision_weights(worth: Array, stage: Array) -> Array:
    """Luck swamps a bid's worth and barely touches a late card's, so the noisy stages of a deal count for less."""
    valued = ~np.isnan(worth)
    choices, values = np.einsum("ij->i", valued, dtype=np.float32), np.where(valued, worth, 0)
    counted, choices = choices > 1, choices.clip(min=1)
    variance = np.einsum("ij,ij->i", values, values) / choices - (np.einsum("ij->i", values) / choices) ** 2
    noise = np.sqrt(np.bincount(stage, variance.clip(min=0) * counted) / np.bincount(stage, counted).clip(min=1))
    weights: Array = counted / (_LEAST_NOISE + noise[stage])
    return weights / max(weights.sum(), 1e-9)
