"""The solver's own numbering of the cards, and the tables that stay fixed while one position is solved.

A slot is `8 * suit + place`, with any trumps as suit 0 and the strongest card of a suit in place 0. A set of slots is a
bit set, so its lowest member in a suit is its strongest. Seat 0 is the seat to act, and side 0 is its side.
"""

import numpy as np

from belote_env.engine.cards import (
    NO_TRUMP,
    NUM_CARDS,
    card_power,
    contains,
    count,
    holding,
    lowest,
    suit_cards,
    suit_of,
    without_lowest,
)
from belote_env.engine.jit import by_record, inline, jit

LAYOUT = np.dtype(
    [
        ("overtrump_partner", np.int32),
        ("must_undertrump", np.int32),
        ("hands", np.int64, 4),
        ("points", np.int64, NUM_CARDS),
        ("owner", np.int64, NUM_CARDS),
        # A shape is the length of every suit in every hand, as one number: the sum of this over the live cards.
        ("shape_step", np.int64, NUM_CARDS),
        # By suit and live holding: the owners of its cards from the top, two bits each.
        ("owners", np.int32, (4, 256)),
        # By live trumps and side: the points that the side wins whatever happens, and the ranks that this rests on.
        ("sure_points", np.int16, (256, 2)),
        ("sure_ranks", np.int16, (256, 2)),
    ],
    align=True,
)
# No-trump and all-trump have a type of their own, so that the search of a suit contract is compiled without them.
TRUMPLESS_LAYOUT = np.dtype([("all_trump", np.int64), *LAYOUT.descr], align=True)


@inline
def _first_suit(_layout: np.void) -> int:
    return 0xFF


@inline
def _nothing(_layout: np.void) -> int:
    return 0


@inline
def _all_if_all_trump(layout: np.void) -> int:
    return int(-layout["all_trump"])


trumps_of = by_record({LAYOUT: _first_suit, TRUMPLESS_LAYOUT: _nothing})
"""The slots that ruff."""
rising_of = by_record({LAYOUT: _first_suit, TRUMPLESS_LAYOUT: _all_if_all_trump})
"""The slots of the suits in which a card must beat the best one if it can."""


@inline
def slot_of(card: int, trump: int) -> int:
    return 8 * (suit_of(card) ^ (trump if trump < NO_TRUMP else 0)) + 7 - card_power(card, trump)


@inline
def is_trump(layout: np.void, slot: int) -> bool:
    return slot < (trumps_of(layout) & 8)


@inline
def must_rise(layout: np.void, slot: int) -> bool:
    return is_trump(layout, slot) or rising_of(layout) < 0


@inline
def whole_suit(slot: int) -> int:
    return suit_cards(suit_of(slot))


@inline
def down_to(slot: int) -> int:
    """A slot and the stronger ones of its suit."""
    return (2 << slot) - (1 << (slot & 24))


@inline
def beating(layout: np.void, slot: int) -> int:
    """The slots that take a trick from `slot`."""
    return (down_to(slot) ^ (1 << slot)) | (0 if is_trump(layout, slot) else trumps_of(layout))


@inline
def _next_subset(subset: int, full: int) -> int:
    """Count upwards through the subsets of `full`, coming back to 0 after the last."""
    return (subset - full) & full


@inline
def live_cards(layout: np.void) -> int:
    hands = layout["hands"]
    return int(hands[0] | hands[1] | hands[2] | hands[3])


@jit
def fill_tables(layout: np.void) -> int:
    """Derive every table from `hands` and `points`. Return the shape of the hands."""
    shape, step = 0, 1
    for seat in range(4):
        for suit in range(4):
            cards = layout["hands"][seat] & suit_cards(suit)
            length = count(cards)
            while cards:
                layout["owner"][lowest(cards)] = seat
                layout["shape_step"][lowest(cards)] = step
                cards = without_lowest(cards)
            shape += step * length
            step *= length + 1
    for suit in range(4):
        full = holding(live_cards(layout), suit)
        live = _next_subset(0, full)
        while live:
            below = layout["owners"][suit, without_lowest(live)]
            layout["owners"][suit, live] = layout["owner"][8 * suit + lowest(live)] | below << 2
            if suit == 0 and trumps_of(layout):
                _fill_sure_points(layout, live)
            live = _next_subset(live, full)
    return shape


@inline
def _fill_sure_points(layout: np.void, trumps: int) -> None:
    """A trump is lost only to a higher trump of the other side, and each of those takes one trump from a hand."""
    for side in range(2):
        theirs = trumps & (layout["hands"][1 - side] | layout["hands"][3 - side])
        points = ranks = 0
        for seat in (side, side + 2):
            threats = 0
            for slot in range(8):
                if contains(theirs, slot):
                    threats += 1
                elif contains(trumps & layout["hands"][seat], slot):
                    if threats:
                        threats -= 1
                    elif layout["points"][slot]:
                        points += layout["points"][slot]
                        ranks |= down_to(slot)
        layout["sure_points"][trumps, side] = points
        layout["sure_ranks"][trumps, side] = ranks if theirs else 0
