"""Valuing actions along games that were really played, where many play-outs can be saved."""

from belote_agents.values.players import Networks, seated_action
from belote_env.engine.actions import PASS, first_action
from belote_env.engine.cards import card_points, contains, rank_of, without_lowest
from belote_env.engine.deal import count_bids, legal_actions, nth_bid, try_action
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import ordered_action, suit_order
from belote_env.engine.random import draw
from belote_env.engine.state import NOBODY, PLAYING, Array, State, copy_state
from belote_env.engine.utility import Utility, worth

SCRATCH_SIZE = 3


@inline
def _lowest_equal(state: State, legal: int, action: int) -> int:
    """Neighbouring cards with no points are the same choice. This is the lowest of those that equal `action`."""
    while action < PASS and rank_of(action) and not card_points(action, state.trump) and contains(legal, action - 1):
        action -= 1
    return action


@inline
def _passes_through(line: State, state: State) -> bool:
    """Whether a finished deal was once in this position of card play."""
    same = state.phase == PLAYING and line.taker == state.taker and line.trump == state.trump
    same &= count_bids(line) == count_bids(state)
    for index in range(count_bids(state)):
        same &= nth_bid(line, index) == nth_bid(state, index)
    for seat in range(4):
        same &= line.hands[seat] | line.played[seat] == state.hands[seat] | state.played[seat]
    for position in range(state.num_played):
        same &= line.plays[position] == state.plays[position]
    return bool(same)


@jit
def value_along_games(
    deals: Array,
    actions: Array,
    played: Array,
    seatings: Array,
    networks: Networks,
    utility: Utility,
    key: int,
    layout: int,
    scratch: Array,
    values: Array,
) -> None:
    """As `value_actions`, for the positions of games in the order in which they came, and what was `played` in each.

    A set of `actions` is empty, or has the played action and every legal card. Equal cards share one play-out. That of
    the played action often passes through the next decision, and serves there again.
    """
    end, line, next_line = scratch[0], scratch[1], scratch[2]
    line.taker = NOBODY
    for row in range(len(deals)):
        deal, untried, value = deals[row], actions[row], 0.0
        if not untried:
            continue
        legal, order = legal_actions(deal), suit_order(deal, deal.to_act, layout)
        known = _lowest_equal(deal, legal, line.plays[deal.num_played]) if _passes_through(line, deal) else -1
        chosen = _lowest_equal(deal, legal, played[row])
        while untried:
            action, untried = first_action(untried), without_lowest(untried)
            if action == _lowest_equal(deal, legal, action):
                if action == known:
                    copy_state(end, line)
                else:
                    tried = played[row] if action == chosen else action
                    try_action(end, deal, tried, seated_action, (seatings[row], networks, draw(key, row)))
                if action == chosen:
                    copy_state(next_line, end)
                value = worth(end, deal, utility)
            values[row, ordered_action(deal, action, order)] = value
        copy_state(line, next_line)
