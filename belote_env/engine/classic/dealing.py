"""Handing out the cards."""

from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import BIDDING, NOBODY, UNDECIDED, State, seat_after

TURNED_POSITION = 20


@inline
def _packet(state: State, start: int, size: int) -> int:
    cards = 0
    for position in range(start, start + size):
        cards |= 1 << state.deck[position]
    return cards


@inline
def turn_of(state: State, seat: int) -> int:
    """When a seat is served: 0 for the seat after the dealer, 3 for the dealer."""
    turn: int = (seat - state.dealer - 1) & 3
    return turn


@inline
def second_packet(state: State, seat: int, taker: int) -> int:
    """The three cards that complete a seat's hand if `taker` takes."""
    turn = turn_of(state, seat)
    start = TURNED_POSITION + 1 + 3 * turn - (1 if turn_of(state, taker) < turn else 0)
    cards: int = _packet(state, start, 2) | 1 << (state.turned if seat == taker else state.deck[start + 2])
    return cards


@jit
def start_deal(state: State, dealer: int) -> None:
    """Deal five cards each from `state.deck` and turn one. The rules and the match score stay."""
    state.dealer = dealer
    for seat in range(4):
        turn = turn_of(state, seat)
        state.hands[seat] = state.opening[seat] = _packet(state, 3 * turn, 3) | _packet(state, 12 + 2 * turn, 2)
        state.played[seat] = state.excluded[seat] = 0
    for position in range(NUM_CARDS):
        state.plays[position] = 0
    for side in range(2):
        state.points[side] = state.scores[side] = state.tricks[side] = 0
    state.turned = state.deck[TURNED_POSITION]
    state.phase = BIDDING
    state.result = UNDECIDED
    state.to_act = state.leader = seat_after(dealer, 1)
    state.trump = state.taker = state.winning = state.best_card = state.belote_caller = NOBODY
    state.passes = state.num_played = state.trick_points = state.held = 0
