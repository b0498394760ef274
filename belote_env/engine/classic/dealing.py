"""Handing out the cards: five each, one turned up, and the rest after the take."""

from belote_env.engine.cards import count
from belote_env.engine.dealing import clear_table, first_packets, packet, stack_first_packets, stack_packet, turn_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import NOBODY, State, dealt_cards, seat_after, unseen_cards

TURNED_POSITION = 20


@inline
def second_packet(state: State, seat: int, taker: int) -> int:
    """The three cards that complete a seat's hand if `taker` takes."""
    turn = turn_of(state, seat)
    start = TURNED_POSITION + 1 + 3 * turn - (1 if turn_of(state, taker) < turn else 0)
    cards: int = packet(state, start, 2) | 1 << (state.turned if seat == taker else state.deck[start + 2])
    return cards


@jit
def start_deal(state: State, dealer: int) -> None:
    clear_table(state, dealer)
    for seat in range(4):
        state.hands[seat] = state.opening[seat] = first_packets(state, seat)
    state.turned = state.deck[TURNED_POSITION]


@inline
def _stack_opening(world: State, seat: int, pool: int, key: int) -> int:
    left = stack_first_packets(world, seat, pool, key)
    world.opening[seat] = pool & ~left
    return left


@inline
def _deal_before_take(world: State, seat: int, key: int) -> None:
    """Bids are never forced, so any unseen card may be in any hand or in the stock."""
    pool = unseen_cards(world, seat)
    _stack_opening(world, seat, world.opening[seat], key)
    for step in range(1, 4):
        other = seat_after(seat, step)
        pool = _stack_opening(world, other, pool, key)
        world.hands[other] = world.opening[other]
    stack_packet(world, TURNED_POSITION + 1, count(pool), pool, key)


@jit
def stack_deck(world: State, seat: int, key: int) -> None:
    world.deck[TURNED_POSITION] = world.turned
    if world.taker == NOBODY:
        _deal_before_take(world, seat, key)
        return
    position = TURNED_POSITION + 1
    for turn in range(4):
        other = seat_after(world.dealer, turn + 1)
        dealt = dealt_cards(world, other) & ~(1 << world.turned)
        _stack_opening(world, other, world.opening[seat] if other == seat else dealt, key)
        later = dealt & ~world.opening[other]
        stack_packet(world, position, count(later), later, key)
        position += count(later)
