"""Valuing a hand with the turned card."""

from belote_agents.baselines.heuristic.inference import ACES, TENS, tens_under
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

_JACKS = 0x01010101 << JACK


@inline
def _take_merit(view: State, trump: int) -> int:
    """How much better taking is than passing."""
    cards = view.hands[view.to_act] | 1 << view.turned
    trumps, plain = holding(cards, trump), cards & ~suit_cards(trump)
    length, jack, nine = count(trumps), contains(trumps, JACK), contains(trumps, NINE)
    turn, first_round, turned = view.passes & 3, view.passes < 4, rank_of(view.turned)
    merit = 0
    merit -= 800 * 1
    merit += 232 * length
    merit += 385 * jack
    merit += 166 * nine
    merit += 37 * contains(trumps, ACE)
    merit += 41 * contains(trumps, TEN)
    merit += 180 * contains(trumps, KING) * contains(trumps, QUEEN)  # Belote.
    merit += 123 * jack * nine
    merit += 71 * count(plain & ACES)
    merit -= 24 * count(plain & TENS)
    merit += 65 * count(plain & tens_under(plain))  # A ten behind its ace is a trick.
    merit -= 79 * count(plain & _JACKS)  # A plain jack defends against a later take in its suit.
    merit -= 45 * (turn == 0)  # The opening lead.
    merit += 26 * (turn == 2)
    merit += 217 * (turn == 3) * first_round
    merit -= 57 * (turn == 3) * (not first_round)  # The dealer's second pass ends the deal at no cost.
    merit -= 88 * first_round
    merit += 615 * first_round * (turned == JACK)  # A pass offers the turned card to the next seat.
    merit += 59 * first_round * (turned == NINE)
    merit -= 24 * first_round * (turned != JACK) * (not jack) * turn  # Each pass makes the jack less likely to be out.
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
