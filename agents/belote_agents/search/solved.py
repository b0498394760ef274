"""The solver's card points, turned into the deal's score."""

import numpy as np

from belote_agents.solver import ILLEGAL, card_values
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import outcome
from belote_env.engine.jit import jit
from belote_env.engine.scores import DEAL_POINTS
from belote_env.engine.state import Array, side_of

_NO_MARGIN = -100_000


@jit
def _score_values(states: Array, values: Array, margins: Array) -> None:
    for row in range(len(states)):
        state = states[row]
        sign = 1 if side_of(state.to_act) == side_of(state.taker) else -1
        for card in range(NUM_CARDS):
            if values[row, card] != ILLEGAL:
                lead = sign * values[row, card]
                total = max(abs(lead), DEAL_POINTS)  # A capot raises the total.
                _, takers, defenders, _ = outcome(state, (total + lead) // 2, (total - lead) // 2)
                margins[row, card] = sign * (takers - defenders)


def solved_margins(states: Array) -> tuple[Array, Array]:
    """Each card's margin under perfect play for the side to act: in score, then in card points.

    Both have shape (N, 32), and are lowest for the cards that cannot be played.
    """
    values = card_values(states)
    return scored(states, values), values


def scored(states: Array, values: Array) -> Array:
    """The solver's values as margins in score. The cards that cannot be played stay below all others."""
    margins = np.full_like(values, _NO_MARGIN)
    _score_values(states, values, margins)
    return margins
