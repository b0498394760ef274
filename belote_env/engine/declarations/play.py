"""Announcing declarations in the first trick, showing the winners' in the second, and scoring them."""

from belote_env.engine.bits.parts import WITH_DECLARATIONS, ones
from belote_env.engine.bits.suit_order import reorder_cards
from belote_env.engine.classic import dealing, observation
from belote_env.engine.classic.observation import DECLARATION_WORDS
from belote_env.engine.classic.scoring import compare_totals
from belote_env.engine.declarations.hands import Declarations, declarations_in, how_many
from belote_env.engine.jit import inline, jit
from belote_env.engine.play import play_card, reveal_holder
from belote_env.engine.scores import CAPOT_POINTS, DEAL_POINTS, Outcome
from belote_env.engine.state import NOBODY, Array, State, dealt_cards, extended_state, seat_after, side_of

RECORD = extended_state(
    ("shown", "i8", 4),
    ("announced", "i2", 4),  # The kinds that a seat holds, or `NOBODY` before its first card.
    ("declared", "i2", 2),  # The points of what each side has shown.
)
SHOWN_WITH = 4  # The number of cards that are played before the showing.
MOST_POINTS = 550  # Four carrés.


@jit
def start_deal(state: State, dealer: int) -> None:
    dealing.start_deal(state, dealer)
    for seat in range(4):
        state.shown[seat], state.announced[seat] = 0, NOBODY
    state.declared[0] = state.declared[1] = 0


@inline
def held_by(state: State, seat: int) -> Declarations:
    return declarations_in(dealt_cards(state, seat), state.trump)


@jit
def winning_side(state: State) -> int:
    """The side with the best declaration, or `NOBODY` if neither has one or the two best are equal."""
    lead = max(held_by(state, 0).best, held_by(state, 2).best) - max(held_by(state, 1).best, held_by(state, 3).best)
    return NOBODY if lead == 0 else int(lead < 0)


@jit
def show(state: State, seat: int, cards: int) -> None:
    state.shown[seat] = cards
    state.declared[side_of(seat)] += declarations_in(cards, state.trump).points
    reveal_holder(state, seat, cards)


@jit
def _declare(state: State) -> None:
    if state.num_played < SHOWN_WITH:
        state.announced[state.to_act] = held_by(state, state.to_act).kinds
        return
    side = winning_side(state)
    if side != NOBODY:
        for seat in (side, side + 2):
            show(state, seat, held_by(state, seat).cards)


@inline
def declare_and_play(state: State, card: int) -> None:
    if state.num_played <= SHOWN_WITH:
        _declare(state)
    play_card(state, card)


@inline
def _points_won(state: State, side: int) -> int:
    """Before the showing, only a record with every hand can tell."""
    if state.num_played > SHOWN_WITH:
        return int(state.declared[side])
    return held_by(state, side).points + held_by(state, side + 2).points if winning_side(state) == side else 0


@jit
def outcome(state: State, taker_points: int, defender_points: int) -> Outcome:
    takers = side_of(state.taker)
    to_takers = _points_won(state, takers)
    declared = to_takers + _points_won(state, 1 - takers)
    if max(taker_points, defender_points) == CAPOT_POINTS:
        to_takers = declared if taker_points else 0
    all_points = max(defender_points, DEAL_POINTS) + declared
    return compare_totals(state, taker_points + to_takers, defender_points + declared - to_takers, all_points)


@inline
def _announcement(kinds: int) -> int:
    """That the seat has spoken; its tierces and cinquantes, up to two; its cent; and its carrés, up to two."""
    tierces, cinquantes, cents, carres = how_many(kinds, 0), how_many(kinds, 1), how_many(kinds, 2), how_many(kinds, 3)
    return 0 if kinds == NOBODY else 1 | ones(tierces) << 1 | ones(cinquantes) << 3 | cents << 5 | ones(carres) << 6


@inline
def pack_own_words(state: State, seat: int, order: int, layout: int, words: Array) -> int:
    if not layout & WITH_DECLARATIONS:
        return 0
    announced = declared = 0
    for step in range(4):
        announced |= _announcement(state.announced[seat_after(seat, step)]) << (8 * step)
        words[2 + step] = reorder_cards(state.shown[seat_after(seat, step)], order)
    for step in range(2):
        tens = state.declared[side_of(seat + step)] // 10
        declared |= (ones(min(10, (tens + 1) >> 1)) | tens << 10) << (16 * step)
    words[0], words[1] = announced, declared
    return DECLARATION_WORDS


@inline
def switch_bits(state: State) -> int:
    return observation.switch_bits(state) | 1 << 7
