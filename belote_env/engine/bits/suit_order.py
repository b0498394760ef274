"""Renaming the suits for one seat, the same way in observations, masks and actions.

An order packs four suits, two bits each: the real suit that stands in each place.
"""

from belote_env.engine.cards import count, holding
from belote_env.engine.jit import inline
from belote_env.engine.state import NOBODY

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
def order_from(first: int, dealt: int, kind: int) -> int:
    """The order that starts with the suit `first`, if there is one, for the seat that was dealt these cards."""
    if kind == TRUMP_FIRST:
        return UNCHANGED if first == NOBODY else _pack(first, first + 1, first + 2, first + 3)
    if first == NOBODY:
        first = max(_sort_key(dealt, 0), _sort_key(dealt, 1), _sort_key(dealt, 2), _sort_key(dealt, 3)) & 3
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
def reversed_order(order: int) -> int:
    """The order that undoes this one."""
    places = 0
    for place in range(4):
        places |= place << (2 * suit_in_place(order, place))
    return places
