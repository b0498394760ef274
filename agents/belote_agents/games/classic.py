"""The classic game: the baselines value a hand with the turned card."""

from belote_agents.games.hands import ACES, basic_worth, tens_under
from belote_agents.games.tactics import Tactics, Trust
from belote_env.engine.actions import PASS
from belote_env.engine.cards import ACE, JACK, KING, NINE, QUEEN, TEN, contains, count, holding, rank_of, suit_cards
from belote_env.engine.classic.bidding import TAKE, legal_bids
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import State

_JACKS = 0x01010101 << JACK
_WORTH_TO_TAKE = 34


@jit
def basic_bid(view: State) -> int:
    cards = view.hands[view.to_act] | 1 << view.turned
    best, best_worth = PASS, _WORTH_TO_TAKE - 1
    for suit in range(4):
        if contains(legal_bids(view), TAKE + suit) and basic_worth(cards, suit) > best_worth:
            best, best_worth = TAKE + suit, basic_worth(cards, suit)
    return best


@inline
def _take_merit(view: State, trump: int) -> int:
    """How much better taking is than passing, for `heuristic`."""
    cards = view.hands[view.to_act] | 1 << view.turned
    trumps, plain = holding(cards, trump), cards & ~suit_cards(trump)
    length, jack, nine = count(trumps), contains(trumps, JACK), contains(trumps, NINE)
    turn, first_round, turned = view.passes & 3, view.passes < 4, rank_of(view.turned)
    merit = -2379
    # Trumps.
    merit += 517 * length
    merit += 694 * (length >= 3)
    merit += 1258 * jack
    merit += 607 * nine
    merit += 864 * jack * nine
    merit += 28 * (contains(trumps, ACE) + contains(trumps, TEN))
    merit += 640 * contains(trumps, KING) * contains(trumps, QUEEN)  # Belote.
    # Plain suits.
    merit += 324 * count(plain & ACES)
    merit += 262 * count(plain & ACES) * jack  # Aces are safer when the trumps can be drawn.
    merit += 120 * count(plain & tens_under(plain))  # A ten behind its ace is a trick.
    merit -= 250 * count(plain & _JACKS)  # A plain jack is worth more against a later take in its suit.
    merit += 450 * (not first_round) * (turned == ACE)
    # Seat and round. The more a pass offers the opponents, the lighter the take.
    merit -= 344 * first_round
    merit -= 278 * (turn == 0)
    merit -= 146 * (not first_round) * turn
    merit += 179 * (not first_round) * (turn == 3)
    merit += 857 * first_round * (turn == 3)  # The next seat would name any suit.
    merit += 1434 * first_round * (turned == JACK)
    merit += 1330 * first_round * (turned == JACK) * (turn == 0)
    merit += 280 * first_round * contains(1 << NINE | 1 << TEN | 1 << ACE, turned)
    merit -= 184 * first_round * (not jack) * turn
    return int(merit)


@jit
def heuristic_bid(view: State) -> int:
    best, best_merit = PASS, 0
    for suit in range(4):
        if contains(legal_bids(view), TAKE + suit):
            merit = _take_merit(view, suit)
            if merit > best_merit:
                best, best_merit = TAKE + suit, merit
    return best


TACTICS = Tactics(
    basic_bid=basic_bid,
    heuristic_bid=heuristic_bid,
    simulates_bids=True,
    exploration=100.0,
    trusts=(Trust(0.05, sharpness=1.3, bid_sharpness=1.3), Trust(0.08, sharpness=0.5, bid_sharpness=0.5)),
)
