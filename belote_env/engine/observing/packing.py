"""Packing what a seat sees into 32-bit words. `belote_env.encoding` names the parts, in the same order."""

from belote_env.engine.actions import PASS
from belote_env.engine.bits.parts import (
    ORDER_BITS,
    WITH_HIDDEN,
    WITH_HISTORY,
    WITH_SCORES,
    WITH_SITUATION,
    ones,
    seen_from,
)
from belote_env.engine.bits.suit_order import (
    ABSOLUTE,
    UNCHANGED,
    order_from,
    reorder_cards,
    reorder_suits,
    reversed_order,
    suit_in_place,
)
from belote_env.engine.cards import ALL_CARDS, NUM_CARDS, count, masters, rank_of, suit_of
from belote_env.engine.deal import (
    absolute_bid,
    auction_facts,
    cards_to_come,
    first_suit,
    legal_actions,
    pack_own_words,
    reorder_bids,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.situation import pack_situation
from belote_env.engine.observing.suit_facts import SUIT_FACT_WORDS, pack_suit_facts
from belote_env.engine.state import (
    BIDDING,
    NOBODY,
    PLAYING,
    Array,
    State,
    dealt_cards,
    one_bit,
    played_cards,
    seat_after,
    side_of,
    trick_size,
    trump_of,
    unseen_cards,
)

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
def suit_order(state: State, seat: int, layout: int) -> int:
    kind = layout & ORDER_BITS
    return UNCHANGED if kind == ABSOLUTE else order_from(first_suit(state), dealt_cards(state, seat), kind)


@inline
def absolute_action(state: State, action: int, order: int) -> int:
    """The real action behind an id in the given suit order."""
    if action < PASS:
        return 8 * suit_in_place(order, suit_of(action)) + rank_of(action)
    return PASS if action == PASS else absolute_bid(state, action, order)


@inline
def ordered_action(state: State, action: int, order: int) -> int:
    """The id of a real action in the given suit order."""
    return absolute_action(state, action, reversed_order(order))


@inline
def _ordered_legal(state: State, order: int) -> int:
    legal = legal_actions(state)
    return reorder_bids(state, legal, order) if state.phase == BIDDING else reorder_cards(legal, order)


@inline
def _points(points: int) -> int:
    return ones(points >> 4) | (points & 15) << 12


@inline
def _roles(state: State, seat: int, order: int, trump: int, taker: int, phase: int) -> int:
    seats = (
        one_bit(taker) << 4
        | one_bit(state.dealer) << 8
        | one_bit(state.leader) << 12
        | one_bit(state.winning) << 16
        | one_bit(state.belote_caller) << 20
        | one_bit(state.to_act) << 24
    )
    return reorder_suits(one_bit(trump), order) | seen_from(seat, seats) | 1 << (28 + phase)


@inline
def _pack_compact(state: State, seat: int, order: int, words: Array) -> None:
    seat = seat_after(seat, 0)  # Shows that it is not negative, which spares each use a test.
    words[0] = state.hands[seat]
    words[1], trump, taker, late, auction = auction_facts(state)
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
    words[12] = masters(live, trump_of(state)) & -(state.phase == PLAYING)
    us, them = side_of(seat), 1 - side_of(seat)
    words[13] = _points(state.points[us]) | _points(state.points[them]) << 16
    words[14] = _roles(state, seat, order, trump, taker, state.phase + ((state.phase != BIDDING) | late))
    stake = ones(min(8, (state.trick_points + 3) >> 2))
    words[15] = auction | ones(state.tricks[us]) << 8 | ones(state.tricks[them]) << 16 | stake << 24


@jit
def _pack_history(state: State, seat: int, order: int, words: Array) -> None:
    words[0] = reorder_cards(state.opening[seat], order)
    for position in range(NUM_CARDS):
        words[1 + position] = reorder_cards(1 << state.plays[position], order) if position < state.num_played else 0


@jit
def _pack_suit_facts(state: State, seat: int, order: int, words: Array) -> None:
    pack_suit_facts(state, seat, legal_actions(state) if seat == state.to_act and state.phase == PLAYING else 0, words)
    for word in range(SUIT_FACT_WORDS):
        words[word] = reorder_cards(words[word], order)


@jit
def _pack_scores(state: State, seat: int, words: Array) -> None:
    ours, theirs = state.totals[side_of(seat)], state.totals[1 - side_of(seat)]
    words[0] = ones(min(32, 32 * ours // state.target))
    words[1] = ones(min(32, 32 * theirs // state.target))
    words[2] = ours | theirs << 16
    words[3] = state.carried | state.target << 16


@jit
def _pack_hidden(state: State, seat: int, order: int, words: Array) -> None:
    for word in range(4, len(words)):
        words[word] = 0
    for step in range(4):
        other = seat_after(seat, step)
        to_come = cards_to_come(state, other) if state.phase == BIDDING else 0
        words[step] = reorder_cards(state.hands[other] | to_come, order)
        if step and state.turned != NOBODY:  # Otherwise a seat bids on its whole hand.
            words[3 + step] = reorder_cards(state.opening[other], order)


@inline
def pack_observation(state: State, seat: int, packing: Packing, words: Array) -> int:
    """Fill `words` with a seat's observation, and return its legal actions in the same suit order."""
    if len(packing) == 0:
        _pack_compact(state, seat, UNCHANGED, words)
        pack_own_words(state, seat, UNCHANGED, ABSOLUTE, words[COMPACT_WORDS:])
        return legal_actions(state) if seat == state.to_act else 0
    layout = packing[0]
    order = suit_order(state, seat, layout)
    _pack_compact(state, seat, order, words)
    if order != UNCHANGED:
        for word in range(_CARD_WORDS):
            words[word] = reorder_cards(words[word], order)
    filled = COMPACT_WORDS + pack_own_words(state, seat, order, layout, words[COMPACT_WORDS:])
    if layout & WITH_HISTORY:
        _pack_history(state, seat, order, words[filled:])
        filled += HISTORY_WORDS
    if len(packing) > 1:
        if layout & WITH_SITUATION:
            filled += pack_situation(state, seat, order, words[filled:])
        _pack_suit_facts(state, seat, order, words[filled:])
        filled += SUIT_FACT_WORDS
    if layout & WITH_SCORES:
        _pack_scores(state, seat, words[filled:])
        filled += SCORE_WORDS
    if layout & WITH_HIDDEN:
        _pack_hidden(state, seat, order, words[filled:])
    return _ordered_legal(state, order) if seat == state.to_act else 0
