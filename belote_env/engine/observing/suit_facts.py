"""What the `per_suit` encoding adds: facts that mean the same in every suit, as words with a byte for each suit.

They follow from the seat's view. A player works them out at a glance, and a network would need a long time.
"""

from belote_env.engine.cards import (
    ACE,
    ALL_CARDS,
    EVERY_SUIT,
    KING,
    PLAIN_ORDER,
    QUEEN,
    TEN,
    TRUMP_ORDER,
    cards_beating,
    contains,
    count,
    holding,
    members,
    ranks_as_trumps,
    suit_of,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.machine import byte_table
from belote_env.engine.state import (
    NOBODY,
    Array,
    State,
    played_cards,
    possible_cards,
    seat_after,
    trick_card,
    trick_size,
    trump_of,
    unseen_cards,
)

SUIT_FACT_WORDS = 16
_TENS_AND_ACES = (1 << TEN | 1 << ACE) * EVERY_SUIT


def _strongest_first(order: tuple[int, ...]) -> list[int]:
    return [sum((ranks >> rank & 1) << 7 - power for power, rank in enumerate(order)) for ranks in range(256)]


_by_strength = byte_table("by_strength", _strongest_first(PLAIN_ORDER) + _strongest_first(TRUMP_ORDER))
# For four bits of live cards, and four bits of a set: the set's bits at the live places, closed up.
_closed_up = byte_table(
    "closed_up",
    [sum((bits >> at & 1) << n for n, at in enumerate(members(live))) for live in range(16) for bits in range(16)],
)


@inline
def by_place(cards: int, live: int, trump: int) -> int:
    """In each suit, bit n says whether the n-th strongest of the live cards is among `cards`."""
    places = 0
    for suit in range(4):
        ranking = (ranks_as_trumps(suit, trump) or trump == NOBODY) << 8  # While bidding, any suit may become trumps.
        chosen, alive = _by_strength(ranking | holding(cards, suit)), _by_strength(ranking | holding(live, suit))
        strong, weak = _closed_up((alive & 15) << 4 | chosen & 15), _closed_up(alive & 0xF0 | chosen >> 4)
        places |= (strong | weak << count(alive & 15)) << (8 * suit)
    return places


@inline
def _lengths(cards: int) -> int:
    """Each suit's length, written as that many ones."""
    tallies = 0
    for suit in range(4):
        tallies |= ((1 << count(holding(cards, suit))) - 1) << (8 * suit)
    return tallies


@inline
def _suits_with(cards: int) -> int:
    """The lowest bit of each suit that has a card in the set."""
    cards |= cards >> 4 & 0x0F * EVERY_SUIT
    cards |= cards >> 2 & 0x03 * EVERY_SUIT
    return (cards | cards >> 1) & EVERY_SUIT


@inline
def _read_tricks(state: State) -> tuple[int, int, int, int, int]:
    """The cards that were led, won a trick, joined a winning partner, were off suit, and made the last whole trick."""
    led = won = fed = off_suit = last_trick = trick = lead = best = best_turn = 0
    for position in range(state.num_played):
        card, turn = state.plays[position], position & 3
        if turn == 0:
            led, trick, lead, best, best_turn = led | 1 << card, 0, card, card, 0
        trick |= 1 << card
        fed |= (turn - best_turn == 2) << card
        off_suit |= (suit_of(card) != suit_of(lead)) << card
        if contains(cards_beating(best, trump_of(state)), card):
            best, best_turn = card, turn
        if turn == 3:
            won, last_trick = won | 1 << best, trick
    return led, won, fed, off_suit, last_trick


@jit
def pack_suit_facts(state: State, seat: int, legal: int, words: Array) -> None:
    """Fill `words` in absolute suit order. `legal` is the seat's legal cards."""
    hand, unseen, live = state.hands[seat], unseen_cards(state, seat), ALL_CARDS & ~played_cards(state)
    led, won, fed, off_suit, last_trick = _read_tricks(state)
    words[0], words[1], words[2], words[3], words[4] = led, won, fed, off_suit, last_trick
    words[5] = cards_beating(state.best_card, trump_of(state)) & live if trick_size(state) else 0
    words[6] = by_place(hand, live, trump_of(state))
    words[7] = by_place(unseen, live, trump_of(state))
    words[8] = by_place(_TENS_AND_ACES, live, trump_of(state))
    players = voids = 0
    for step in range(4):
        other = seat_after(seat, step)
        players |= (
            _suits_with(led & state.played[other]) << step | _suits_with(off_suit & state.played[other]) << 4 + step
        )
        if step:
            possible = possible_cards(state, seat, other) if count(state.played[other]) < 8 else 0
            words[8 + step] = by_place(possible, live, trump_of(state))
            voids |= (_suits_with(possible) ^ EVERY_SUIT) << step
    words[12], words[13], words[14] = _lengths(hand), _lengths(unseen), players
    led_now = _suits_with(1 << trick_card(state, 0)) if trick_size(state) else 0
    led_before = (_lengths(led) & 0b11 * EVERY_SUIT) << 4
    dealt = hand | state.played[seat]
    king_and_queen = dealt >> KING & dealt >> QUEEN & EVERY_SUIT
    words[15] = led_now | voids | led_before | _suits_with(legal) << 6 | king_and_queen << 7
