"""The moves that led to a position, and the positions that they went through."""

from typing import NamedTuple

import numpy as np

from belote_env.engine.cards import NUM_CARDS, count
from belote_env.engine.deal import apply_action, game_of, legal_actions, start_deal
from belote_env.engine.jit import jit
from belote_env.engine.moves import moves_made, nth_move
from belote_env.engine.state import Array, copy_state, dealt_cards, mover, one_bit

_DECISION = np.dtype([("deal", "i8"), ("move", "i8"), ("action", "i8"), ("pinned", "i8")])


class Decisions(NamedTuple):
    """The moves that were not forced, in the order of play.

    `facts` has each one's deal, its number there, its action, and the cards that are `pinned`: the turned one, and
    all that a tested seat has acted on. Any of those may explain the tested seats' moves so far.
    """

    positions: Array
    facts: Array


@jit
def _list_decisions(ends: Array, tested: Array, positions: Array, facts: Array) -> int:
    state, found = positions[-1], 0
    for deal in range(len(ends)):
        copy_state(state, ends[deal])
        start_deal(state, state.dealer)
        pinned = one_bit(state.turned)
        for move in range(moves_made(ends[deal])):
            action = nth_move(ends[deal], move)
            if tested[mover(state), state.phase]:
                pinned |= dealt_cards(state, mover(state))
            if count(legal_actions(state)) > 1:
                copy_state(positions[found], state)
                fact = facts[found]
                fact.deal, fact.move, fact.action, fact.pinned = deal, move, action, pinned
                found += 1
            apply_action(state, action)
    return found


def decisions_in(ends: Array, tested: Array) -> Decisions:
    """Those of deals that need not be finished. `tested` is a mask by seat and phase."""
    most = len(ends) * (game_of(ends).most_bids + NUM_CARDS) + 1
    positions, facts = np.empty(most, ends.dtype), np.empty(most, _DECISION)
    found = _list_decisions(ends, tested, positions, facts)
    return Decisions(positions[:found], facts[:found])
