"""What a contest counts about each seat."""

from belote_env.engine.episode import close_deal
from belote_env.engine.jit import jit
from belote_env.engine.state import FAILED, MADE, NOBODY, Array, seat_after, side_of

COUNTS = (
    "deals",
    "thrown_in",
    "offers_round_one",
    "offers_round_two",
    "takes_round_one",
    "takes_round_two",
    "made",
    "failed",
    "capots",
    "decisions",
    "nanoseconds",
    "points_lost",
)
DEALS, THROWN_IN, OFFERS, _, TAKES, _, CONTRACTS_MADE, CONTRACTS_FAILED, CAPOTS, DECISIONS, NANOSECONDS, POINTS_LOST = (
    range(len(COUNTS))
)


@jit
def close_deals(states: Array, slots: Array, games: Array, counts: Array) -> None:
    """Add finished deals to each seat's counts, then end each game or deal again."""
    for game in games:
        state = states[game]
        for bid in range(state.passes + (state.taker != NOBODY)):
            counts[seat_after(state.dealer, 1 + bid), OFFERS + bid // 4] += 1
        for seat in range(4):
            counts[seat, DEALS] += 1
            counts[seat, THROWN_IN] += state.taker == NOBODY
            counts[seat, CAPOTS] += state.tricks[side_of(seat)] == 8
        if state.taker != NOBODY:
            counts[state.taker, TAKES + state.passes // 4] += 1
            counts[state.taker, CONTRACTS_MADE] += state.result == MADE
            counts[state.taker, CONTRACTS_FAILED] += state.result == FAILED
        close_deal(state, slots[game])
