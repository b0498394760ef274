"""The auction: rising values, coinche and surcoinche. `passes` counts the passes since the last other call."""

from belote_env.engine.actions import FIRST_BID, PASS, WIDE_PASS
from belote_env.engine.cards import STRAINS
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import NOBODY, OVER, PLAYING, THROWN_IN, State, seat_after, side_of

LEVELS, NUM_STRAINS = 10, len(STRAINS)
CAPOT_LEVEL, CAPOT_VALUE = LEVELS - 1, 250
COINCHE = FIRST_BID + LEVELS * NUM_STRAINS
SURCOINCHE = COINCHE + 1
EVERY_LEVEL = sum(1 << NUM_STRAINS * level for level in range(LEVELS))  # Times some strains, it is all their bids.


@inline
def bid_of(level: int, strain: int) -> int:
    return FIRST_BID + NUM_STRAINS * level + strain


@inline
def level_of(action: int) -> int:
    return (action - FIRST_BID) // NUM_STRAINS


@inline
def strain_of(action: int) -> int:
    return (action - FIRST_BID) % NUM_STRAINS


@inline
def value_of(level: int) -> int:
    return CAPOT_VALUE if level == CAPOT_LEVEL else 80 + 10 * level


@inline
def legal_bids(state: State) -> int:
    bidding_side = state.bidder != NOBODY and side_of(state.bidder) == side_of(state.to_act)
    if state.doubled:
        return WIDE_PASS | bidding_side << (SURCOINCHE - FIRST_BID)
    bids = EVERY_LEVEL * (0b111111 if state.no_trump else 0b1111)
    higher: int = bids & -1 << NUM_STRAINS * (state.level + 1)
    return WIDE_PASS | higher | (state.bidder != NOBODY and not bidding_side) << (COINCHE - FIRST_BID)


@jit
def bid(state: State, action: int) -> None:
    state.calls[state.num_calls] = action
    state.num_calls += 1
    state.passes = state.passes + 1 if action == PASS else 0
    if action >= COINCHE:
        state.doubled += 1
    elif action != PASS:
        state.bidder, state.level, state.strain = state.to_act, level_of(action), strain_of(action)
    state.to_act = seat_after(state.to_act, 1)
    if state.passes == 4:
        state.phase, state.result, state.to_act = OVER, THROWN_IN, NOBODY
    elif action == SURCOINCHE or (state.passes == 3 and state.bidder != NOBODY):
        state.taker, state.trump = state.bidder, state.strain
        state.phase, state.to_act = PLAYING, state.leader


@inline
def count_bids(state: State) -> int:
    return int(state.num_calls)


@inline
def nth_bid(state: State, index: int) -> int:
    return int(state.calls[index])


@inline
def stakes(state: State) -> tuple[int, int]:
    return value_of(state.level), int(state.doubled)


@inline
def auction_gist(state: State) -> int:
    """The strains that each side named, the takers' side and strain, and whether they bid capot. Not the values."""
    named = 0
    for position in range(state.num_calls):
        if PASS < state.calls[position] < COINCHE:
            named |= 1 << 2 * strain_of(state.calls[position]) + side_of(state.dealer + 1 + position)
    return int(named << 5 | state.strain << 2 | side_of(state.bidder) << 1 | (state.level == CAPOT_LEVEL))
