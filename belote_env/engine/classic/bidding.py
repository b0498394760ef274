"""The two rounds of bidding."""

from belote_env.engine.actions import FIRST_BID, PASS
from belote_env.engine.cards import suit_of
from belote_env.engine.classic.dealing import second_packet
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import reveal_holder
from belote_env.engine.state import NOBODY, OVER, PLAYING, THROWN_IN, State, seat_after

TAKE = FIRST_BID
_ALL_TAKES = 0b1111 << TAKE


@inline
def legal_bids(state: State) -> int:
    turned_suit = 1 << (TAKE + suit_of(state.turned))
    first_round = state.passes < 4
    return 1 << PASS | (turned_suit if first_round else _ALL_TAKES & ~turned_suit)


@jit
def bid(state: State, action: int) -> None:
    if action == PASS:
        state.passes += 1
        state.to_act = seat_after(state.to_act, 1)
        if state.passes == 8:
            state.phase = OVER
            state.result = THROWN_IN
            state.to_act = NOBODY
        return
    state.taker = state.to_act
    state.trump = action - TAKE
    for seat in range(4):
        state.hands[seat] |= second_packet(state, seat, state.taker)
    reveal_holder(state, state.taker, 1 << state.turned)
    state.phase = PLAYING
    state.to_act = state.leader


@inline
def count_bids(state: State) -> int:
    bids: int = state.passes + (state.taker != NOBODY)
    return bids


@inline
def nth_bid(state: State, index: int) -> int:
    action: int = PASS if index < state.passes else TAKE + state.trump
    return action


@inline
def stakes(_state: State) -> tuple[int, int]:
    return 0, 0


@inline
def auction_gist(state: State) -> int:
    """The whole auction, since it is only passes and a take."""
    return int(4 * state.passes + state.trump)
