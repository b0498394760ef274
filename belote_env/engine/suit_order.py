"""Renaming the suits for one seat, the same way in observations, masks and actions.

An order packs four suits, two bits each: the real suit that stands in each place.
"""

from belote_env.engine.cards import ALL_CARDS, PASS, TAKE, count, holding, rank_of, suit_of
from belote_env.engine.jit import inline
from belote_env.engine.state import NOBODY, State

ABSOLUTE, TRUMP_FIRST, SORTED = range(3)
UNCHANGED = 0b11_10_01_00


@inline
def _pack(first: int, second: int, third: int, fourth: int) -> int:
    return (first & 3) | (second & 3) << 2 | (third & 3) << 4 | (fourth & 3) << 6


@inline
def _sort_key(dealt: int, suit: int) -> int:
    """Longer suits first, then higher ranks. The suit itself rides in the two lowest bits."""
    ranks = holding(dealt, suit & 3)
    return count(ranks) << 10 | ranks << 2 | (suit & 3)


@inline
def suit_order(state: State, seat: int, kind: int) -> int:
    if kind == ABSOLUTE:
        return UNCHANGED
    first = suit_of(state.turned) if state.trump == NOBODY else state.trump
    if kind == TRUMP_FIRST:
        return _pack(first, first + 1, first + 2, first + 3)
    dealt = state.hands[seat] | state.played[seat]
    a, b, c = _sort_key(dealt, first + 1), _sort_key(dealt, first + 2), _sort_key(dealt, first + 3)
    best, worst = max(a, b, c), min(a, b, c)
    return _pack(first, best, a + b + c - best - worst, worst)


@inline
def suit_in_place(order: int, place: int) -> int:
    return (order >> (2 * place)) & 3


@inline
def reorder_cards(cards: int, order: int) -> int:
    if order == UNCHANGED:
        return cards
    moved = 0
    for place in range(4):
        moved |= holding(cards, suit_in_place(order, place)) << (8 * place)
    return moved


@inline
def reorder_suits(suits: int, order: int) -> int:
    """Reorder a set of suits, one bit each."""
    moved = 0
    for place in range(4):
        moved |= ((suits >> suit_in_place(order, place)) & 1) << place
    return moved


@inline
def reorder_actions(actions: int, order: int) -> int:
    if order == UNCHANGED:
        return actions
    takes = reorder_suits(actions >> TAKE, order) << TAKE
    return reorder_cards(actions & ALL_CARDS, order) | (actions & 1 << PASS) | takes


@inline
def absolute_action(action: int, order: int) -> int:
    """The real action behind an id in the given suit order."""
    if action < PASS:
        return 8 * suit_in_place(order, suit_of(action)) + rank_of(action)
    return PASS if action == PASS else TAKE + suit_in_place(order, action - TAKE)
