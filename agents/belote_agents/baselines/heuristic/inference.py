"""What a club player reads from the table: masters, voids, and rough odds on the hidden cards.

A chance is a whole number of 64ths, so that every machine gets the same answer.
"""

from typing import NamedTuple

from belote_agents.games.hands import tens_under
from belote_env.engine.cards import JACK, by_rank, cards_above, count, lowest, masters, suit_cards
from belote_env.engine.jit import inline
from belote_env.engine.state import State, possible_cards, seat_after, side_of, trump_of, unseen_cards

CERTAIN = 64

_MISSES_ALL = by_rank((64, 43, 27, 16, 9, 5, 2, 0))  # The chance that a seat has none of 0, 1, 2... unseen cards.


class Reading(NamedTuple):
    """What the seat to act works out once, before it weighs its cards. All but `taking` are card sets."""

    hand: int
    trumps: int  # The whole suit.
    unseen: int
    unseen_tops: int  # The strongest unseen card of each suit.
    masters: int  # Own cards that no unseen card of their suit outranks.
    exposed_tens: int  # Own plain tens whose ace is unseen.
    left: int  # What the next seat may hold, then the partner, then the seat before.
    partner: int
    right: int
    narrowed: int  # Cards that at most two of those can hold, then at most one.
    placed: int
    taking: bool


@inline
def read_table(view: State) -> Reading:
    seat, trumps = view.to_act, suit_cards(trump_of(view))
    hand, unseen = view.hands[seat], unseen_cards(view, seat)
    tops, outranked = masters(unseen, trump_of(view)), 0
    for suit in range(4):
        top = tops & suit_cards(suit)
        outranked |= (top != 0) * suit_cards(suit) & ~cards_above(lowest(top), trump_of(view))
    # A taker who can have the jack of trumps usually does.
    jack = (view.taker != seat) * possible_cards(view, seat, view.taker) & 1 << (8 * trump_of(view) + JACK)
    left, partner, right = _may_hold(view, 1, jack), _may_hold(view, 2, jack), _may_hold(view, 3, jack)
    return Reading(
        hand,
        trumps,
        unseen,
        tops,
        hand & ~outranked,
        hand & tens_under(unseen & ~trumps),
        left,
        partner,
        right,
        ~(left & partner & right),
        ~(left & partner | left & right | partner & right),
        side_of(view.taker) == side_of(seat),
    )


@inline
def _may_hold(view: State, steps: int, takers_cards: int) -> int:
    other = seat_after(view.to_act, steps)
    return possible_cards(view, view.to_act, other) & ~(0 if other == view.taker else takers_cards)


@inline
def holds_any(seen: Reading, cards: int) -> int:
    """The chance that a seat has one of these cards that it may hold. A card counts double if another seat cannot."""
    weight = min(7, count(cards) + count(cards & seen.narrowed) + 7 * (cards & seen.placed != 0))
    return CERTAIN - ((_MISSES_ALL >> (8 * weight)) & 0xFF)


@inline
def ruffs(seen: Reading, may_hold: int, suit: int) -> int:
    """The chance that a seat is void in a suit and has a trump."""
    void = CERTAIN - holds_any(seen, may_hold & suit_cards(suit))
    return void * holds_any(seen, may_hold & seen.trumps & ~suit_cards(suit)) // CERTAIN


@inline
def either(first: int, second: int) -> int:
    return first + second - first * second // CERTAIN
