"""Spending a search's samples on the cards that might yet be best."""

from collections.abc import Callable, Iterable

import numpy as np

from belote_agents.search.beliefs import Beliefs
from belote_env.engine.state import Array

_RACE_AFTER = 40  # Less evidence gives no trustworthy standard error.
_DOUBT = 2.0  # A card stays in the race while it trails by less than this many standard errors,
_NEGLIGIBLE = 0.3  # and could lead by more than this many points.

# From the numbers of a batch of samples, and the cards: margins with a row for each deal, and the deals' weights.
Trial = Callable[[range, Array], tuple[Array, Array]]


def _standings(margins: Array, weights: Array, prior: Array) -> tuple[int, Array]:
    """The column of the best card so far, and which columns might yet be best."""
    shares = weights / weights.sum()
    means = shares @ margins
    values = means + prior
    best = int(values.argmax())
    deviations = margins - means
    errors = np.sqrt(shares**2 @ (deviations - deviations[:, [best]]) ** 2)
    running = values + _DOUBT * errors > values[best] + _NEGLIGIBLE
    running[best] = True
    return best, running


def race(cards: Array, prior: Array, beliefs: Beliefs, batches: Iterable[range], trial: Trial) -> int:
    """The card with the best mean margin plus `prior`, in deals that `trial` draws from `beliefs`."""
    choice, margins, weights = cards[0], np.empty((0, len(cards))), np.empty(0)
    for numbers in batches:
        if len(cards) == 1:
            break
        more_margins, more_weights = trial(numbers, cards)
        margins, weights = np.concatenate([margins, more_margins]), np.concatenate([weights, more_weights])
        best, running = _standings(margins, weights, prior)
        choice = cards[best]
        if beliefs.evidence >= _RACE_AFTER:
            cards, prior, margins = cards[running], prior[running], margins[:, running]
    return int(choice)
