"""Valuing actions along games that were really played, where many play-outs can be saved."""

from typing import TypeAlias

from belote_agents.values.kernels import finish_deal
from belote_agents.values.players import Networks, seated_action
from belote_env.engine.actions import PASS, first_action
from belote_env.engine.cards import card_points, contains, rank_of, without_lowest
from belote_env.engine.deal import apply_action, auction_gist, count_bids, legal_actions, nth_bid, score_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.packing import ordered_action, suit_order
from belote_env.engine.random import draw
from belote_env.engine.state import BIDDING, NOBODY, OVER, PLAYING, Array, State, copy_state, dealt_cards
from belote_env.engine.utility import Utility, worth

_LINES, _REMEMBERED = 3, 16
SCRATCH_SIZE = _LINES + _REMEMBERED

Players: TypeAlias = tuple[Networks, Networks]
"""The networks that bid, and those that play the cards. The two may be of different types."""


@inline
def lowest_equal(state: State, legal: int, action: int) -> int:
    """Neighbouring cards with no points are the same choice. This is the lowest of those that equal `action`."""
    while action < PASS and rank_of(action) and not card_points(action, state.trump) and contains(legal, action - 1):
        action -= 1
    return action


@inline
def _same_hands(one: State, other: State) -> bool:
    same = one.dealer == other.dealer
    for seat in range(4):
        same &= dealt_cards(one, seat) == dealt_cards(other, seat)
    return bool(same)


@inline
def _passes_through(line: State, state: State) -> bool:
    """Whether a finished deal was once in this position of card play."""
    same = state.phase == PLAYING and line.taker == state.taker and line.trump == state.trump
    same &= count_bids(line) == count_bids(state) and line.num_played > state.num_played
    for index in range(count_bids(state)):
        same &= nth_bid(line, index) == nth_bid(state, index)
    for position in range(state.num_played):
        same &= line.plays[position] == state.plays[position]
    return bool(same and _same_hands(line, state))


@jit
def _finish_after_bid(end: State, seating: Array, players: Players, key: int, earlier: Array) -> None:
    """Auctions with the same gist share one play of the cards, whose luck then cancels between them."""
    while end.phase == BIDDING:
        apply_action(end, seated_action(end, (seating, players[0], key)))
    if end.phase == OVER:
        return
    gist = auction_gist(end)
    for known in earlier:
        if known.taker != NOBODY and _same_hands(known, end) and auction_gist(known) == gist:
            for side in range(2):
                end.points[side], end.tricks[side] = known.points[side], known.tricks[side]
            score_deal(end)
            return
    finish_deal(end, seating, players[1], key)
    for place in range(len(earlier) - 1, 0, -1):
        copy_state(earlier[place], earlier[place - 1])
    copy_state(earlier[0], end)


@jit
def value_along_games(
    deals: Array,
    actions: Array,
    played: Array,
    seatings: Array,
    players: Players,
    utility: Utility,
    chances: Array,
    key: int,
    layout: int,
    scratch: Array,
    values: Array,
) -> None:
    """As `value_actions`, for the positions of games in the order in which they came, and what was `played` in each.

    A set of `actions` may be empty. Equal cards share one play-out. That of the played action often passes through the
    next decision, and serves there again.
    """
    end, line, next_line = scratch[0], scratch[1], scratch[2]
    for record in scratch:
        record.taker = NOBODY
    for row in range(len(deals)):
        deal, untried, value, valued = deals[row], actions[row], 0.0, NOBODY
        if not untried:
            continue
        legal, order = legal_actions(deal), suit_order(deal, deal.to_act, layout)
        known = lowest_equal(deal, legal, line.plays[deal.num_played]) if _passes_through(line, deal) else NOBODY
        chosen = lowest_equal(deal, legal, played[row])
        while untried:
            action, untried = first_action(untried), without_lowest(untried)
            if lowest_equal(deal, legal, action) != valued:
                valued = lowest_equal(deal, legal, action)
                copy_state(end, line if valued == known else deal)
                if valued != known:
                    apply_action(end, played[row] if valued == chosen else action)
                    if deal.phase == BIDDING:
                        _finish_after_bid(end, seatings[row], players, draw(key, row), scratch[_LINES:])
                    else:
                        finish_deal(end, seatings[row], players[1], draw(key, row))
                if valued == chosen:
                    copy_state(next_line, end)
                value = worth(end, deal, utility, chances)
            values[row, ordered_action(deal, action, order)] = value
        copy_state(line, next_line)
