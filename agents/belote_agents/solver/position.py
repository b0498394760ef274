"""Reading an engine record into the solver's layout."""

import numpy as np

from belote_agents.solver.layout import fill_tables, live_cards, slot_of
from belote_agents.solver.node import add_to_trick
from belote_env.engine.cards import (
    ALL_CARDS,
    ALL_TRUMP,
    NUM_CARDS,
    card_points,
    contains,
    count,
    lowest,
    without_lowest,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import LAST_TRICK_BONUS
from belote_env.engine.state import PLAYING, Array, State, seat_after, trick_card, trick_size


@inline
def _is_solvable(state: State) -> bool:
    if not (state.phase == PLAYING and 0 <= state.trump <= ALL_TRUMP and 0 <= state.to_act < 4):
        return False
    if not 0 <= state.num_played < NUM_CARDS:
        return False
    seen = 0
    for steps in range(4):
        hand = state.hands[seat_after(state.to_act, steps)]
        has_played = steps >= 4 - trick_size(state)
        if hand & (seen | ~ALL_CARDS) or count(hand) != 8 - state.num_played // 4 - has_played:
            return False
        seen |= hand
    for position in range(trick_size(state)):
        card = trick_card(state, position)
        if not 0 <= card < NUM_CARDS or contains(seen, card):
            return False
        seen |= 1 << card
    return True


@jit
def first_unsolvable(states: Array) -> int:
    """The index of the first record that is not in card play with four proper hands, or -1."""
    for index in range(len(states)):
        if not _is_solvable(states[index]):
            return index
    return -1


@jit
def load(state: State, layout: np.void, root: np.void, count_cards: bool) -> None:
    """Set up the search of a position. With `count_cards`, every card is worth one point and the last trick no more."""
    layout["overtrump_partner"], layout["must_undertrump"] = state.overtrump_partner, state.must_undertrump
    for card in range(NUM_CARDS):
        layout["points"][slot_of(card, state.trump)] = 1 if count_cards else card_points(card, state.trump)
    stake = 0 if count_cards else LAST_TRICK_BONUS
    for seat in range(4):
        cards, hand = state.hands[seat_after(state.to_act, seat)], 0
        while cards:
            slot = slot_of(lowest(cards), state.trump)
            hand |= 1 << slot
            stake += layout["points"][slot]
            cards = without_lowest(cards)
        layout["hands"][seat] = hand
    root["played"] = root["trick_points"] = root["seat"] = 0
    for position in range(trick_size(state)):
        slot = slot_of(trick_card(state, position), state.trump)
        add_to_trick(layout, root, slot, 4 - trick_size(state) + position, root)
    root["stake"], root["live"], root["shape"] = stake + root["trick_points"], live_cards(layout), fill_tables(layout)
