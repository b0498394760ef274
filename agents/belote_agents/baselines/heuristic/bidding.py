"""Valuing a hand with the turned card."""

from belote_env.engine.bidding import legal_bids
from belote_env.engine.cards import (
    ACE,
    JACK,
    KING,
    NINE,
    PASS,
    QUEEN,
    TAKE,
    TEN,
    contains,
    count,
    holding,
    rank_of,
    suit_cards,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import State

_ONE_OF_EACH_SUIT = 0x01010101


@inline
def _of_rank(cards: int, rank: int) -> int:
    """A bit for each suit in which `cards` has this rank."""
    return (cards >> rank) & _ONE_OF_EACH_SUIT


@inline
def _take_merit(view: State, trump: int) -> int:
    """How much better taking is than passing."""
    cards = view.hands[view.to_act] | 1 << view.turned
    trumps, plain = holding(cards, trump), cards & ~suit_cards(trump)
    length, jack, nine = count(trumps), contains(trumps, JACK), contains(trumps, NINE)
    aces, tens = _of_rank(plain, ACE), _of_rank(plain, TEN)
    turn, second_round = view.passes & 3, view.passes >= 4
    merit = 0
    merit -= 361 * 1
    merit += 80 * length
    merit += 227 * jack
    merit += 99 * nine
    merit += 25 * contains(trumps, ACE)
    merit += 41 * contains(trumps, TEN)
    merit += 20 * (contains(trumps, KING) + contains(trumps, QUEEN))
    merit += 67 * (contains(trumps, KING) and contains(trumps, QUEEN))  # Belote.
    merit += 93 * (jack and nine)
    merit -= 47 * (length == 1)
    merit += 30 * count(aces)
    merit -= 11 * count(tens)
    merit += 4 * count(tens & aces)  # A ten behind its ace is a trick.
    merit += 9 * count(tens & ~aces & (_of_rank(plain, KING) | _of_rank(plain, QUEEN) | _of_rank(plain, JACK)))
    merit -= 15 * count(_of_rank(plain, KING))
    merit -= 42 * count(_of_rank(plain, JACK))  # Nobody else can take well in the suit of one's own jack.
    merit -= 27 * count(_of_rank(plain, NINE))
    merit -= 37 * (turn == 0)  # The opening lead.
    merit -= 12 * (turn == 2)  # The partner has the opening lead.
    merit += 56 * (turn == 3)
    merit -= 14 * second_round
    merit += 30 * (second_round and turn == 2)
    merit -= 34 * (second_round and turn == 3)  # The dealer's pass ends the deal at no cost.
    merit += 131 * (rank_of(view.turned) == JACK and not second_round)  # A pass offers the jack to the next seat.
    merit += 17 * (rank_of(view.turned) == NINE and not second_round)
    merit += 69 * (rank_of(view.turned) == ACE and second_round)
    return merit


@jit
def heuristic_bid(view: State) -> int:
    best, best_merit = PASS, 0
    for suit in range(4):
        if contains(legal_bids(view), TAKE + suit):
            merit = _take_merit(view, suit)
            if merit > best_merit:
                best, best_merit = TAKE + suit, merit
    return best
