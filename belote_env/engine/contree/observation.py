"""Contrée's share of an observation, and its bids in a suit order.

Each value is bid at most once, so who bid what and who doubled tell the whole auction: the other calls were passes.
"""

from belote_env.engine.actions import PASS
from belote_env.engine.bits.parts import compact_parts, ones
from belote_env.engine.bits.suit_order import reorder_cards, suit_in_place
from belote_env.engine.cards import ALL_TRUMP, NO_TRUMP, belote_cards
from belote_env.engine.contree.auction import CAPOT_LEVEL, COINCHE, EVERY_LEVEL, bid_of, level_of, strain_of, value_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.scores import BELOTE_POINTS, DEAL_POINTS
from belote_env.engine.state import NOBODY, Array, State, side_of

PARTS = compact_parts("belotes", {"passes": (4,), "doubled": (2,), "trumpless": (2,)}) | {
    "trumpless_bids": (10, 2, 4),
    "doublers": (2, 4),
    "belote_counts": (2, 4),
    "value": (10,),
    "needed": (22,),
    "suit_bids": (5, 4, 2, 4),
}
_TABLE_WORDS, _WORDS = 4, 9  # The words after those of the table have a byte for each suit.


@inline
def first_suit(state: State) -> int:
    return int(state.strain) if state.strain < NO_TRUMP else NOBODY


@inline
def reorder_bids(_state: State, bids: int, order: int) -> int:
    moved = bids & ~(0b1111 * EVERY_LEVEL)
    for place in range(4):
        moved |= (bids >> suit_in_place(order, place) & EVERY_LEVEL) << place
    return moved


@inline
def absolute_bid(_state: State, action: int, order: int) -> int:
    if action >= COINCHE or strain_of(action) >= NO_TRUMP:
        return action
    return bid_of(level_of(action), suit_in_place(order, strain_of(action)))


@inline
def auction_facts(state: State) -> tuple[int, int, int, bool, int]:
    called = 0
    for suit in range(4):
        called |= belote_cards(suit) * (state.belote_callers[suit] != NOBODY)
    trumpless = (state.strain == NO_TRUMP) | (state.strain == ALL_TRUMP) << 1
    auction = ones(state.passes) | ones(state.doubled) << 4 | trumpless << 6
    return called, first_suit(state), state.bidder, state.bidder != NOBODY, auction


@inline
def _belotes_called(state: State, side: int) -> int:
    belotes = 0
    for suit in range(4):
        belotes += (state.belote_callers[suit] != NOBODY) & (side_of(state.belote_callers[suit]) == side)
    return belotes


@inline
def _points_needed(state: State) -> int:
    """What the last bidder's side still lacks, as far as everyone knows."""
    side = side_of(state.bidder)
    goal = value_of(state.level) - BELOTE_POINTS * _belotes_called(state, side)
    needed: int = (DEAL_POINTS if state.level == CAPOT_LEVEL else goal) - state.points[side]
    return max(needed, 0)


@jit
def pack_own_words(state: State, seat: int, order: int, _layout: int, words: Array) -> int:
    for word in range(_WORDS):
        words[word] = 0
    for position in range(state.num_calls):
        action, caller = state.calls[position], (state.dealer + 1 + position - seat) & 3
        level, strain = level_of(action), strain_of(action)
        if action >= COINCHE:
            words[2] |= 1 << (16 + 4 * (action - COINCHE) + caller)
        elif action != PASS and strain >= NO_TRUMP:
            words[level >> 2] |= 1 << (8 * (level & 3) + 4 * (strain - NO_TRUMP) + caller)
        elif action != PASS:
            words[_TABLE_WORDS + (level >> 1)] |= reorder_cards(1 << (8 * strain + 4 * (level & 1) + caller), order)
    if state.bidder != NOBODY:
        ours, theirs = _belotes_called(state, side_of(seat)), _belotes_called(state, side_of(seat + 1))
        words[2] |= ones(ours) << 24 | ones(theirs) << 28
        words[3] = ones(state.level + 1) | ones((_points_needed(state) + 7) >> 3) << 10
    return _WORDS


@inline
def switch_bits(state: State) -> int:
    duties = state.overtrump_partner | state.must_undertrump << 1
    return int(duties | (1 - state.belote_called) << 2 | state.scoring << 3 | state.no_trump << 5)
