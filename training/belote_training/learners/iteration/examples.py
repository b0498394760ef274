"""What the iteration learner learns from."""

from typing import NamedTuple

import numpy as np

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


def decision_weights(worth: Array, stage: Array) -> Array:
    """Luck swamps a bid's worth and barely touches a late card's, so the noisy stages of a deal count for less."""
    valued = ~np.isnan(worth)
    choices, values = np.einsum("ij->i", valued, dtype=np.float32), np.where(valued, worth, 0)
    counted, choices = choices > 1, choices.clip(min=1)
    variance = np.einsum("ij,ij->i", values, values) / choices - (np.einsum("ij->i", values) / choices) ** 2
    noise = np.sqrt(np.bincount(stage, variance.clip(min=0) * counted) / np.bincount(stage, counted).clip(min=1))
    weights: Array = counted / (_LEAST_NOISE + noise[stage])
    return weights / max(weights.sum(), 1e-9)
