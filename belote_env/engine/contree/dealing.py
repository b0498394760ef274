"""Contrée's record, and handing out all eight cards before the auction."""

from belote_env.engine.dealing import clear_table, first_packets, packet, stack_first_packets, stack_packet, turn_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import NOBODY, State, dealt_cards, extended_state

MOST_CALLS = 37  # Three passes, every value with two passes after it, a coinche, two passes and one last call.
_LAST_PACKETS = 20

RECORD = extended_state(
    ("calls", "i1", MOST_CALLS),
    ("num_calls", "i1"),
    # The last bid. When the auction ends, its bidder and strain become the taker and the trump.
    ("bidder", "i1"),
    ("level", "i1"),
    ("strain", "i1"),
    ("doubled", "i1"),
    ("belote_callers", "i1", 4),  # By suit.
    ("scoring", "i1"),
    ("no_trump", "i1"),
)


@jit
def start_deal(state: State, dealer: int) -> None:
    clear_table(state, dealer)
    for seat in range(4):
        last = packet(state, _LAST_PACKETS + 3 * turn_of(state, seat), 3)
        state.hands[seat] = state.opening[seat] = first_packets(state, seat) | last
    for suit in range(4):
        state.belote_callers[suit] = NOBODY
    for position in range(MOST_CALLS):
        state.calls[position] = 0
    state.bidder = state.level = state.strain = NOBODY
    state.num_calls = state.doubled = 0


@jit
def stack_deck(world: State, _seat: int, key: int) -> None:
    for seat in range(4):
        world.opening[seat] = dealt_cards(world, seat)
        left = stack_first_packets(world, seat, world.opening[seat], key)
        stack_packet(world, _LAST_PACKETS + 3 * turn_of(world, seat), 3, left, key)


@inline
def cards_to_come(_state: State, _seat: int) -> int:
    return 0
