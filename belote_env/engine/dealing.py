"""What every game's dealing shares."""

from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.jit import inline
from belote_env.engine.random import draw, random_member
from belote_env.engine.state import BIDDING, NOBODY, UNDECIDED, State, seat_after

HAND_SIZE = 8


@inline
def packet(state: State, start: int, size: int) -> int:
    cards = 0
    for position in range(start, start + size):
        cards |= 1 << state.deck[position]
    return cards


@inline
def stack_packet(state: State, start: int, size: int, pool: int, key: int) -> int:
    """Put random cards of `pool` at these places in the deck, and return what is left of it."""
    for position in range(start, start + size):
        card = random_member(pool, draw(key, position))
        state.deck[position] = card
        pool &= ~(1 << card)
    return pool


@inline
def turn_of(state: State, seat: int) -> int:
    """When a seat is served: 0 for the seat after the dealer, 3 for the dealer."""
    turn: int = (seat - state.dealer - 1) & 3
    return turn


@inline
def first_packets(state: State, seat: int) -> int:
    """A seat's first five cards, which come three and then two."""
    turn = turn_of(state, seat)
    return packet(state, 3 * turn, 3) | packet(state, 12 + 2 * turn, 2)


@inline
def stack_first_packets(state: State, seat: int, pool: int, key: int) -> int:
    turn = turn_of(state, seat)
    return stack_packet(state, 12 + 2 * turn, 2, stack_packet(state, 3 * turn, 3, pool, key), key)


@inline
def clear_table(state: State, dealer: int) -> None:
    """Forget the last deal. The deck, the rules and the match score stay."""
    state.dealer = dealer
    for seat in range(4):
        state.played[seat] = state.excluded[seat] = 0
    for position in range(NUM_CARDS):
        state.plays[position] = 0
    for side in range(2):
        state.points[side] = state.scores[side] = state.tricks[side] = 0
    state.phase = BIDDING
    state.result = UNDECIDED
    state.to_act = state.leader = seat_after(dealer, 1)
    state.turned = state.trump = state.taker = state.winning = state.best_card = state.belote_caller = NOBODY
    state.passes = state.num_played = state.trick_points = state.held = 0
