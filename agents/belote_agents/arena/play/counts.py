"""What a contest counts about each seat."""

from belote_env.engine.actions import PASS
from belote_env.engine.cards import count
from belote_env.engine.deal import count_bids, nth_bid, stakes
from belote_env.engine.episode import close_deal
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import BIDDING, FAILED, MADE, NOBODY, PLAYING, Array, State, seat_after, side_of

# Checkpoints store these in order, so new ones go last.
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
    "values",
    "coinched",
    "prompts",
    "retries",
)
DEALS, THROWN_IN, OFFERS, _, TAKES, _, CONTRACTS_MADE, CONTRACTS_FAILED, CAPOTS = range(9)
DECISIONS, NANOSECONDS, POINTS_LOST, VALUES, COINCHED, PROMPTS, RETRIES = range(9, len(COUNTS))


@inline
def _count_auction(state: State, counts: Array) -> None:
    """Every round after the first counts as round two."""
    value, doubled = stakes(state)
    taken_at, doubles_left = 0, doubled
    for index in range(count_bids(state) - 1, -1, -1):
        counts[seat_after(state.dealer, 1 + index), OFFERS + min(index // 4, 1)] += 1
        if nth_bid(state, index) != PASS:
            taken_at = index if doubles_left == 0 else taken_at
            doubles_left -= 1
    if state.taker != NOBODY:
        counts[state.taker, TAKES + min(taken_at // 4, 1)] += 1
        counts[state.taker, CONTRACTS_MADE] += state.result == MADE
        counts[state.taker, CONTRACTS_FAILED] += state.result == FAILED
        counts[state.taker, VALUES] += value
        counts[state.taker, COINCHED] += doubled > 0


@jit
def count_decisions(states: Array, games: Array, decisions: Array) -> None:
    """Add the bids and the cards of each seat, by phase. The deals need not be finished."""
    for game in games:
        state = states[game]
        for index in range(count_bids(state)):
            decisions[seat_after(state.dealer, 1 + index), BIDDING] += 1
        for seat in range(4):
            decisions[seat, PLAYING] += count(state.played[seat])


@jit
def close_deals(states: Array, slots: Array, games: Array, counts: Array) -> None:
    """Add finished deals to each seat's counts, then end each game or deal again."""
    for game in games:
        state = states[game]
        _count_auction(state, counts)
        for seat in range(4):
            counts[seat, DEALS] += 1
            counts[seat, THROWN_IN] += state.taker == NOBODY
            counts[seat, CAPOTS] += state.tricks[side_of(seat)] == 8
        close_deal(state, slots[game])
