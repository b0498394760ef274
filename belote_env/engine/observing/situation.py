"""What the `situated` encoding adds to `per_suit`: the rule switches, and what the match score puts at stake.

The score is told as the points that each side still needs, which mean the same whatever the target. At 0-0 it is all
zeros, as in a single deal.
"""

from belote_env.engine.bits.parts import Shapes, ones
from belote_env.engine.bits.suit_order import reorder_cards
from belote_env.engine.cards import ALL_CARDS, ALL_TRUMP, EVERY_SUIT, NO_TRUMP
from belote_env.engine.deal import scale_of, switch_bits
from belote_env.engine.jit import inline, jit
from belote_env.engine.observing.suit_facts import by_place
from belote_env.engine.state import NOBODY, Array, State, played_cards, side_of

SITUATION_PARTS: Shapes = {"needs": (2, 16), "lead": (2, 8), "carried": (4,), "switches": (12,)}

# In hundredths of what a side scores in an average deal.
_NEEDS = (1100, 850, 660, 520, 410, 330, 270, 220, 180, 150, 125, 105, 90, 70, 45, 20)
_LEADS = (20, 50, 100, 160, 240, 340, 470, 650)
_CARRIED = (1, 130, 220, 310)


@inline
def _top_run(places: int) -> int:
    """Of each suit's four strongest places, those that are held with no gap above them."""
    places &= 0x0F * EVERY_SUIT
    return places & ~(places + EVERY_SUIT)


@inline
def _top_cards(state: State, seat: int) -> int:
    hand, live = state.hands[seat], ALL_CARDS & ~played_cards(state)
    return _top_run(by_place(hand, live, ALL_TRUMP)) | _top_run(by_place(hand, live, NO_TRUMP)) << 4


@inline
def _marks_reached(points: int, marks: tuple[int, ...], a_deal: int) -> int:
    reached = 0
    for mark in marks:
        reached += 100 * points >= mark * a_deal
    return reached


@jit
def pack_situation(state: State, seat: int, order: int, words: Array) -> int:
    """Fill `words`, and return how many that took."""
    first = int(state.turned == NOBODY)  # Where a seat bids on its whole hand, `top_cards` comes first.
    if first:
        words[0] = reorder_cards(_top_cards(state, seat), order)
    needs = leads = 0
    a_deal, ours, theirs = scale_of(state)[0], state.totals[side_of(seat)], state.totals[side_of(seat + 1)]
    if ours or theirs:
        for side in range(2):
            total, other = (theirs, ours) if side else (ours, theirs)
            needs |= ones(len(_NEEDS) - _marks_reached(state.target - total, _NEEDS, a_deal)) << 16 * side
            leads |= ones(_marks_reached(total - other, _LEADS, a_deal)) << 8 * side
        leads |= ones(_marks_reached(state.carried, _CARRIED, a_deal)) << 16
    words[first], words[first + 1] = needs, leads | switch_bits(state) << 20
    return first + 2
