"""The iteration learner's losses. Each kernel gives its weighted sum, and writes its gradient into `slopes`."""

import math

import numpy as np

from belote_env.engine.actions import first_action
from belote_env.engine.cards import NUM_CARDS, lowest, without_lowest
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import Array
from belote_training.models.losses import POINTS_OF_INTEREST, POINTS_PER_LOGIT

_INTEREST = POINTS_PER_LOGIT / POINTS_OF_INTEREST
_LEAST_EXPONENT = -30.0  # Smaller chances would give subnormal products, which some CPUs compute many times slower.


@inline
def _odds(logit: float, top: float) -> float:
    return math.exp(np.float32(max(logit - top, _LEAST_EXPONENT)))


@inline
def _softmax(logits: Array, legal: int, chances: Array) -> float:
    """Write the legal actions' chances, and return the logit that would have a chance of one."""
    top, total, rest = -math.inf, 0.0, legal
    while rest:
        top, rest = max(top, logits[first_action(rest)]), without_lowest(rest)
    rest = legal
    while rest:
        action, rest = first_action(rest), without_lowest(rest)
        chances[action] = _odds(logits[action], top)
        total += chances[action]
    while legal:
        chances[first_action(legal)] /= total
        legal = without_lowest(legal)
    return top + math.log(total)


@jit
def entropy(logits: Array, legal: Array, weight: Array, chances: Array) -> float:
    """It has no gradient. It fills in the legal actions' `chances` instead."""
    total = 0.0
    for row in range(len(logits)):
        certain, rest = _softmax(logits[row], legal[row], chances[row]), legal[row]
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            total += weight[row] * chances[row, action] * (certain - logits[row, action])
    return total


@jit
def imitation_error(logits: Array, legal: Array, targets: Array, weight: float, slopes: Array) -> float:
    """The cross-entropy with the chances in `targets`."""
    total = 0.0
    for row in range(len(logits)):
        certain, rest = _softmax(logits[row], legal[row], slopes[row]), legal[row]
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            total += weight * targets[row, action] * (certain - logits[row, action])
            slopes[row, action] = weight * (slopes[row, action] - targets[row, action])
    return total


@jit
def play_out_error(logits: Array, legal: Array, worth: Array, weight: Array, slopes: Array) -> float:
    """`losses.play_out_error`, among the actions that were played out."""
    total = 0.0
    for row in range(len(logits)):
        top, odds, mean, rest = -math.inf, 0.0, 0.0, legal[row]
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            top = top if math.isnan(worth[row, action]) else max(top, logits[row, action])
        rest = legal[row]
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            if not math.isnan(worth[row, action]):
                slopes[row, action] = _odds(_INTEREST * logits[row, action], _INTEREST * top)
                odds += slopes[row, action]
                mean += slopes[row, action] * (POINTS_PER_LOGIT * logits[row, action] - worth[row, action])
        rest = legal[row]
        while rest:
            action, rest = first_action(rest), without_lowest(rest)
            if not math.isnan(worth[row, action]):
                share = weight[row] * slopes[row, action] / odds / POINTS_OF_INTEREST**2
                error = POINTS_PER_LOGIT * logits[row, action] - worth[row, action] - mean / odds
                total += share * error**2
                slopes[row, action] = 2 * POINTS_PER_LOGIT * share * error
    return total


@jit
def holder_error(logits: Array, possible: Array, held: Array, weight: float, slopes: Array) -> float:
    """The log loss of who holds each hidden card, among the seats that may. Its 3 × 32 logits are the last."""
    total, first = 0.0, logits.shape[1] - 3 * NUM_CARDS
    for row in range(len(logits)):
        left, partner, right = possible[row, 0], possible[row, 1], possible[row, 2]
        in_doubt = left & partner | left & right | partner & right
        cards = (held[row, 0] | held[row, 1] | held[row, 2]) & in_doubt & 0xFFFFFFFF
        while cards:
            card, cards = lowest(cards), without_lowest(cards)
            top, odds, true = -math.inf, 0.0, 0.0
            for seat in range(3):
                logit = logits[row, first + NUM_CARDS * seat + card]
                top = max(top, logit if possible[row, seat] >> card & 1 else -math.inf)
                true += logit * (held[row, seat] >> card & 1)
            for seat in range(3):
                at = first + NUM_CARDS * seat + card
                slopes[row, at] = _odds(min(logits[row, at], top), top) * (possible[row, seat] >> card & 1)
                odds += slopes[row, at]
            for seat in range(3):
                at = first + NUM_CARDS * seat + card
                slopes[row, at] = weight * (slopes[row, at] / odds - (held[row, seat] >> card & 1))
            total += weight * (top + math.log(np.float32(odds)) - true)
    return total
