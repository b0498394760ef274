"""Packing what a seat sees into 32-bit words. `belote_env.encoding` names the parts, in the same order."""

from belote_env.engine.cards import ALL_CARDS, NUM_CARDS, count, masters
from belote_env.engine.classic.deal import legal_actions
from belote_env.engine.classic.dealing import second_packet
from belote_env.engine.jit import inline, jit
from belote_env.engine.state import (
    BIDDING,
    NOBODY,
    PLAYING,
    Array,
    State,
    played_cards,
    seat_after,
    side_of,
    trick_size,
    unseen_cards,
)
from belote_env.engine.suit_facts import SUIT_FACT_WORDS, pack_suit_facts
from belote_env.engine.suit_order import ABSOLUTE, UNCHANGED, reorder_actions, reorder_cards, reorder_suits, suit_order

# A layout is a kind of suit order plus these flags.
ORDER_BITS = 3
WITH_HISTORY = 4
WITH_SCORES = 8
WITH_HIDDEN = 16

# Empty for the default layout. Otherwise a layout, which `SUIT_FACT_WORDS` may follow to add those. The three are
# different types, so Numba compiles only the parts that a program reads.
Packing = tuple[int, ...]

COMPACT_WORDS = 16
_CARD_WORDS = 13  # The first of those, which are sets of cards.
HISTORY_WORDS = 1 + NUM_CARDS
SCORE_WORDS = 4


@inline
def layout_in(packing: Packing) -> int:
    return packing[0] if len(packing) > 0 else ABSOLUTE


@inline
def _ones(length: int) -> int:
    """A count written as that many ones, which a network reads more easily than binary."""
    return (1 << length) - 1


@inline
def _one_of_four(number: int) -> int:
    """A seat's or a suit's bit, or none for `NOBODY`."""
    return (1 << (number - NOBODY)) >> 1


@inline
def _seen_from(seat: int, seats: int) -> int:
    """Turn each group of four bits, so that it reads: the seat itself, the next seat, its partner, the seat before."""
    wrapping = _ones(seat) * 0x11111111
    return (seats & ~wrapping) >> seat | (seats & wrapping) << (4 - seat)


@inline
def _points(points: int) -> int:
    return _ones(points >> 4) | (points & 15) << 12


@inline
def _roles(state: State, seat: int, order: int) -> int:
    phase = state.phase + ((state.phase != BIDDING) | (state.passes >= 4))
    seats = (
        _one_of_four(state.taker) << 4
        | _one_of_four(state.dealer) << 8
        | _one_of_four(state.leader) << 12
        | _one_of_four(state.winning) << 16
        | _one_of_four(state.belote_caller) << 20
        | _one_of_four(state.to_act) << 24
    )
    roles: int = reorder_suits(_one_of_four(state.trump), order) | _seen_from(seat, seats) | 1 << (28 + phase)
    return roles


@inline
def _pack_compact(state: State, seat: int, order: int, words: Array) -> None:
    seat = seat_after(seat, 0)  # Shows that it is not negative, which spares each use a test.
    words[0] = state.hands[seat]
    words[1] = 1 << state.turned
    words[2] = state.played[seat]
    on_table, unseen = 0, unseen_cards(state, seat)
    for back in range(1, 4):  # A fixed length, because the trick's would be mispredicted in every game.
        on_table |= (back <= trick_size(state)) << state.plays[(state.num_played - back) & 31]
    for step in range(1, 4):
        other = seat_after(seat, step)
        played = state.played[other]
        words[2 + step] = played
        words[5 + step] = played & on_table
        words[8 + step] = unseen & ~state.excluded[other] & -(count(played) < 8)
    live = ALL_CARDS & ~played_cards(state)
    words[12] = masters(live, state.trump) & -(state.phase == PLAYING)
    us, them = side_of(seat), 1 - side_of(seat)
    words[13] = _points(state.points[us]) | _points(state.points[them]) << 16
    words[14] = _roles(state, seat, order)
    stake = _ones(min(8, (state.trick_points + 3) >> 2))
    words[15] = _ones(state.passes) | _ones(state.tricks[us]) << 8 | _ones(state.tricks[them]) << 16 | stake << 24


@jit
def _pack_history(state: State, seat: int, order: int, words: Array) -> None:
    words[0] = reorder_cards(state.opening[seat], order)
    for position in range(NUM_CARDS):
        words[1 + position] = reorder_cards(1 << state.plays[position], order) if position < state.num_played else 0


@jit
def _pack_suit_facts(state: State, seat: int, order: int, words: Array) -> None:
    pack_suit_facts(state, seat, legal_actions(state) & ALL_CARDS if seat == state.to_act else 0, words)
    for word in range(SUIT_FACT_WORDS):
        words[word] = reorder_cards(words[word], order)


@jit
def _pack_scores(state: State, seat: int, words: Array) -> None:
    ours, theirs = state.totals[side_of(seat)], state.totals[1 - side_of(seat)]
    words[0] = _ones(min(32, 32 * ours // state.target))
    words[1] = _ones(min(32, 32 * theirs // state.target))
    words[2] = ours | theirs << 16
    words[3] = state.carried | state.target << 16


@jit
def _pack_hidden(state: State, seat: int, order: int, words: Array) -> None:
    for step in range(4):
        other = seat_after(seat, step)
        to_come = second_packet(state, other, state.to_act) if state.phase == BIDDING else 0
        words[step] = reorder_cards(state.hands[other] | to_come, order)
        if step:
            words[3 + step] = reorder_cards(state.opening[other], order)


@inline
def pack_observation(state: State, seat: int, packing: Packing, words: Array) -> int:
    """Fill `words` with a seat's observation, and return its legal actions in the same suit order."""
    if len(packing) == 0:
        _pack_compact(state, seat, UNCHANGED, words)
        return legal_actions(state) if seat == state.to_act else 0
    layout = packing[0]
    order = suit_order(state, seat, layout & ORDER_BITS)
    _pack_compact(state, seat, order, words)
    if order != UNCHANGED:
        for word in range(_CARD_WORDS):
            words[word] = reorder_cards(words[word], order)
    filled = COMPACT_WORDS
    if layout & WITH_HISTORY:
        _pack_history(state, seat, order, words[filled:])
        filled += HISTORY_WORDS
    if len(packing) > 1:
        _pack_suit_facts(state, seat, order, words[filled:])
        filled += SUIT_FACT_WORDS
    if layout & WITH_SCORES:
        _pack_scores(state, seat, words[filled:])
        filled += SCORE_WORDS
    if layout & WITH_HIDDEN:
        _pack_hidden(state, seat, order, words[filled:])
    return reorder_actions(legal_actions(state), order) if seat == state.to_act else 0
