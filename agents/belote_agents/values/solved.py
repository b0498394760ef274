"""Valuing cards by perfect play with every hand open: the solver's card points, turned into the deal's worth."""

import numpy as np

from belote_agents.solver import ILLEGAL, card_values
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import outcome
from belote_env.engine.jit import jit
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import Array, side_of
from belote_env.engine.utility import takers_worth

_WORTHLESS = -1e5


@jit
def _score(states: Array, points: Array, chances: Array | None, values: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        sign = 1 if side_of(state.to_act) == side_of(state.taker) else -1
        for card in range(NUM_CARDS):
            if points[row, card] != ILLEGAL:
                lead = sign * points[row, card]
                total = max(abs(lead), DEAL_POINTS)  # A capot raises the total.
                ending = outcome(state, (total + lead) // 2, (total - lead) // 2)
                values[row, card] = sign * takers_worth(state, ending, chances)


def solved_values(states: Array, *, chances: Array | None = None) -> tuple[Array, Array]:
    """What each card is worth to the side to act under perfect play, then that side's lead in card points.

    Both have shape (N, 32), and are lowest for the cards that cannot be played. `chances` is as in `play_out_values`.
    """
    points = card_values(states)
    return scored(states, points, chances=chances), points


def scored(states: Array, points: Array, *, chances: Array | None = None) -> Array:
    """The solver's leads in card points as the deal's worth. The cards that cannot be played stay below all others."""
    values = np.full(points.shape, _WORTHLESS)
    _score(states, points, chances, values)
    return values
