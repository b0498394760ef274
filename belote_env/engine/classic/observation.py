"""The classic game's share of an observation, and its takes in a suit order."""

from belote_env.engine.actions import PASS
from belote_env.engine.bits.parts import WITH_DECLARATIONS, Shapes, compact_parts, ones
from belote_env.engine.bits.suit_order import reorder_suits, suit_in_place
from belote_env.engine.cards import suit_of
from belote_env.engine.classic.bidding import TAKE
from belote_env.engine.classic.dealing import second_packet
from belote_env.engine.jit import inline
from belote_env.engine.state import NOBODY, Array, State

PARTS = compact_parts("turned", {"passes": (8,)})
DECLARATION_PARTS: Shapes = {"announced": (4, 8), "declared": (2, 16), "shown": (4, 32)}
DECLARATION_WORDS = 6


@inline
def first_suit(state: State) -> int:
    suit: int = suit_of(state.turned) if state.trump == NOBODY else state.trump
    return suit & 3  # Shows that there is always one.


@inline
def reorder_bids(_state: State, bids: int, order: int) -> int:
    return 1 << PASS | reorder_suits(bids >> TAKE, order) << TAKE


@inline
def absolute_bid(_state: State, action: int, order: int) -> int:
    return TAKE + suit_in_place(order, action - TAKE)


@inline
def cards_to_come(state: State, seat: int) -> int:
    return second_packet(state, seat, state.to_act)


@inline
def auction_facts(state: State) -> tuple[int, int, int, bool, int]:
    return 1 << state.turned, state.trump, state.taker, state.passes >= 4, ones(state.passes)


@inline
def pack_own_words(_state: State, _seat: int, _order: int, layout: int, words: Array) -> int:
    """A policy that learned with declarations finds that nobody has spoken."""
    if not layout & WITH_DECLARATIONS:
        return 0
    for word in range(DECLARATION_WORDS):
        words[word] = 0
    return DECLARATION_WORDS


@inline
def switch_bits(state: State) -> int:
    duties = (1 - state.overtrump_partner) | (1 - state.must_undertrump) << 1
    belote = state.belote_called << 2 | (1 - state.belote_counts) << 3 | state.belote_on_failure << 4
    return int(duties | belote | state.tie << 5)
