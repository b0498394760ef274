"""Contrée: `heuristic` counts the hand, bids what it is worth, raises the partner, and coinches what should fail.

A count is the card points and Belotes that the side can expect. Its weights were fitted to this bot's own card play.
"""

from belote_agents.games.hands import basic_worth
from belote_agents.games.tactics import Tactics, Trust
from belote_env.engine.actions import PASS
from belote_env.engine.cards import ACE, ALL_TRUMP, JACK, NINE, NO_TRUMP, TEN, contains, count, holding
from belote_env.engine.contree.auction import CAPOT_LEVEL, COINCHE, NUM_STRAINS, bid_of, level_of, strain_of, value_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.scores import belote_points_in
from belote_env.engine.state import NOBODY, State, side_of

_WORTH_OF_80, _WORTH_OF_TEN_MORE = 48, 10  # As `basic` counts.
# How far a bid stays below the count. A failure costs far more than ten points on the contract bring.
_OPENING_MARGIN = 20
_RAISING_MARGIN = 25
_STRETCH = 18  # That much more is worth risking to open, or to take the contract from the opponents.
_HIGHEST_BELIEVED = 130


@jit
def basic_bid(view: State) -> int:
    """The cheapest bid in its best suit, while that is worth it. It leaves a partner's bid alone."""
    hand, level, best = view.hands[view.to_act], view.level + 1, 0
    if view.doubled or level >= CAPOT_LEVEL or (view.bidder != NOBODY and side_of(view.bidder) == side_of(view.to_act)):
        return PASS
    for suit in range(1, 4):
        best = suit if basic_worth(hand, suit) > basic_worth(hand, best) else best
    return bid_of(level, best) if basic_worth(hand, best) >= _WORTH_OF_80 + _WORTH_OF_TEN_MORE * level else PASS


@inline
def _side_cards(hand: int, strain: int) -> tuple[int, int, int, int]:
    """Outside the trump suit: top cards, second cards that are guarded, the length behind top cards, and ruffs."""
    top, second = (JACK, NINE) if strain == ALL_TRUMP else (ACE, TEN)
    tops = seconds = length = ruffs = 0
    for suit in range(4):
        ranks = holding(hand, suit)
        if suit != strain:
            tops += contains(ranks, top)
            seconds += contains(ranks, second) * (count(ranks) > 1)
            length += contains(ranks, top) * max(count(ranks) - 2, 0)
            ruffs += max(2 - count(ranks), 0) * (count(holding(hand, strain)) > 1)
    return tops, seconds, length, ruffs


@inline
def _own_count(hand: int, strain: int) -> int:
    """With an average partner. It is zero for a strain that this hand should not propose."""
    tops, seconds, length, ruffs = _side_cards(hand, strain)
    if strain >= NO_TRUMP:
        return (tops >= 2) * (60 + 16 * tops + 7 * seconds + 2 * length + belote_points_in(hand, strain))
    trumps = holding(hand, strain)
    honours = 24 * contains(trumps, JACK) + 10 * contains(trumps, NINE)
    if count(trumps) < (3 if honours else 5):
        return 0
    in_trumps = 10 * count(trumps) + honours + 5 * contains(trumps, ACE) + 3 * contains(trumps, TEN)
    return 34 + in_trumps + 11 * tops + 4 * seconds + 4 * ruffs + belote_points_in(hand, strain)


@inline
def _help(hand: int, strain: int) -> int:
    """What this hand brings to another seat's strain, above an average hand."""
    tops, seconds, _, ruffs = _side_cards(hand, strain)
    if strain >= NO_TRUMP:
        return 27 * tops + 9 * seconds + belote_points_in(hand, strain) - 24
    trumps = holding(hand, strain)
    honours = 34 * contains(trumps, JACK) + 13 * contains(trumps, NINE) + 7 * contains(trumps, ACE)
    in_trumps = 9 * count(trumps) + honours + 4 * contains(trumps, TEN)
    return in_trumps + 16 * tops + 5 * seconds + 4 * ruffs + belote_points_in(hand, strain) - 41


@inline
def _limit(view: State, strain: int) -> int:
    """The most that this seat would bid in a strain, from its hand and from what its side has said."""
    hand, opener, opening, raised_to = view.hands[view.to_act], NOBODY, 0, 0
    for position in range(view.num_calls):
        call, caller = view.calls[position], (view.dealer + 1 + position) & 3
        if PASS < call < COINCHE and strain_of(call) == strain and side_of(caller) == side_of(view.to_act):
            if opener == NOBODY:
                opener, opening = caller, value_of(level_of(call))
            elif caller != opener:
                raised_to = value_of(level_of(call))
    if opener != NOBODY and opener != view.to_act:
        return opening + _OPENING_MARGIN + _help(hand, strain) - _RAISING_MARGIN
    return max(raised_to, _own_count(hand, strain) - _OPENING_MARGIN)


@inline
def _should_fail(view: State) -> bool:
    """The bidders counted on average cards at this seat, and a very high bid is usually a stretch."""
    value = min(value_of(view.level), 180)
    expected = min(value, _HIGHEST_BELIEVED) + _OPENING_MARGIN - _help(view.hands[view.to_act], view.strain) // 2
    return bool(expected < value)


@jit
def heuristic_bid(view: State) -> int:
    if view.doubled:
        return PASS
    contested = view.bidder != NOBODY and side_of(view.bidder) != side_of(view.to_act)
    if contested and _should_fail(view):
        return COINCHE
    best, best_limit = 0, 0
    for strain in range(NUM_STRAINS if view.no_trump else 4):
        overrules_partner = view.bidder != NOBODY and not contested and strain != view.strain
        limit = _limit(view, strain) - 10 * overrules_partner
        if limit > best_limit:
            best, best_limit = strain, limit
    level, cheapest = min((best_limit - 80) // 10, CAPOT_LEVEL - 1), view.level + 1
    if level >= cheapest:
        return bid_of(level, best)
    stretches = (contested or view.bidder == NOBODY) and best_limit + _STRETCH >= value_of(cheapest)
    return bid_of(cheapest, best) if stretches and cheapest < CAPOT_LEVEL else PASS


TACTICS = Tactics(
    basic_bid=basic_bid,
    heuristic_bid=heuristic_bid,
    simulates_bids=False,  # Too few sampled deals would explain an auction for a simulation to read it.
    exploration=250.0,
    trusts=(Trust(0.05, sharpness=0.8, bid_sharpness=0.3), Trust(0.08, sharpness=0.3, bid_sharpness=0.08)),
)
