"""A deal's bids and cards as one list, from which it can be played again."""

from belote_env.engine.deal import count_bids, nth_bid
from belote_env.engine.jit import inline
from belote_env.engine.state import State


@inline
def moves_made(state: State) -> int:
    moves: int = count_bids(state) + state.num_played
    return moves


@inline
def nth_move(state: State, index: int) -> int:
    bids = count_bids(state)
    return nth_bid(state, index) if index < bids else int(state.plays[index - bids])
