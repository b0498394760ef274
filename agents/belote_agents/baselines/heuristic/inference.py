"""What a club player reads from the table: masters, voids, and rough odds on the hidden cards.

A chance is a whole number of 64ths, so that every machine gets the same answer.
"""

from belote_env.engine.cards import (
    ACE,
    JACK,
    NINE,
    TEN,
    by_rank,
    cards_above,
    cards_beating,
    count,
    lowest,
    suit_cards,
    suit_of,
)
from belote_env.engine.jit import inline
from belote_env.engine.state import State, possible_cards, seat_after, unseen_cards

CERTAIN = 64
LEFT, PARTNER, RIGHT = 1, 2, 3  # Seats, counted on from the one to act.

_MISSES_ALL = by_rank((64, 43, 27, 16, 9, 5, 2, 0))  # The chance that a seat has none of 0, 1, 2... unseen cards.


@inline
def own_hand(view: State) -> int:
    hand: int = view.hands[view.to_act]
    return hand


@inline
def unseen(view: State) -> int:
    return unseen_cards(view, view.to_act)


@inline
def may_hold(view: State, other: int) -> int:
    """The cards that another seat may hold, with the jack of trumps credited to a taker who can have it."""
    seat = seat_after(view.to_act, other)
    takers_jack = possible_cards(view, view.to_act, view.taker) & 1 << (8 * view.trump + JACK)
    credited = takers_jack if seat != view.taker and view.taker != view.to_act else 0
    return possible_cards(view, view.to_act, seat) & ~credited


@inline
def opponents_may_hold(view: State) -> int:
    return may_hold(view, LEFT) | may_hold(view, RIGHT)


@inline
def is_master(view: State, card: int) -> bool:
    """Whether no other seat can hold a stronger card of the suit."""
    return unseen(view) & cards_above(card, view.trump) == 0


@inline
def both(first: int, second: int) -> int:
    return first * second // CERTAIN


@inline
def either(first: int, second: int) -> int:
    return first + second - both(first, second)


@inline
def lacks(view: State, other: int, cards: int) -> int:
    """The chance that a seat holds none of `cards`. A card counts for more the fewer seats can have it."""
    left, partner, right = may_hold(view, LEFT), may_hold(view, PARTNER), may_hold(view, RIGHT)
    anywhere, shared = left & partner & right, (left & partner) | (left & right) | (partner & right)
    cards &= may_hold(view, other)
    weight = 7 if cards & ~shared else min(7, count(cards) + count(cards & ~anywhere))
    return (_MISSES_ALL >> (8 * weight)) & 0xFF


@inline
def holds(view: State, other: int, cards: int) -> int:
    return CERTAIN - lacks(view, other, cards)


@inline
def ruffs(view: State, other: int, led: int) -> int:
    """The chance that a seat is void in a plain suit and has a trump for it."""
    return both(lacks(view, other, suit_cards(led)), holds(view, other, suit_cards(view.trump)))


@inline
def beats(view: State, other: int, led: int, best: int) -> int:
    """The chance that a seat still to play can take the trick from `best`."""
    higher = holds(view, other, cards_above(best, view.trump))
    if led == view.trump:
        return higher
    if suit_of(best) == led:
        return min(CERTAIN, higher + ruffs(view, other, led))
    return both(lacks(view, other, suit_cards(led)), higher)


@inline
def top_card(cards: int, suit: int, trump: int) -> int:
    """The strongest of `cards` in a suit, as a set of one card or none."""
    ranks = (cards >> (8 * suit)) & 0xFF
    honours = (1 << JACK | 1 << NINE) if suit == trump else 0
    for group in (honours, 1 << ACE | 1 << TEN):
        ranks = ranks & group if ranks & group else ranks
    return _highest_rank(ranks) << (8 * suit)


@inline
def _highest_rank(ranks: int) -> int:
    for shift in (1, 2, 4):
        ranks |= ranks >> shift
    return ranks & ~(ranks >> 1)


@inline
def partner_rescues(view: State, led: int, best: int) -> int:
    """The chance that the partner, still to play, wins a trick in which `best` is the card to beat."""
    top = top_card(unseen(view), led, view.trump) & cards_beating(best, view.trump)
    by_ruffing = 0 if led == view.trump else ruffs(view, PARTNER, led)
    return min(CERTAIN, holds(view, PARTNER, top) + by_ruffing)


@inline
def guarded_second(view: State, cards: int, suit: int) -> bool:
    """Whether the best of `cards` in a suit has one unseen card above it, and a small card to give to that one."""
    top = top_card(cards, suit, view.trump)
    return count(cards & suit_cards(suit)) > 1 and count(unseen(view) & cards_above(lowest(top), view.trump)) == 1
