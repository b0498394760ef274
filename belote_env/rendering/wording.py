"""How cards, bids and results are put to a person, in pictures, pages and the terminal alike."""

from collections.abc import Iterable

from belote_env.engine.cards import PASS, TAKE, cards_beating
from belote_env.game.notation import SUIT_SYMBOLS, SUIT_WORDS
from belote_env.game.table import Table
from belote_env.rendering.cards import rank_label

RESULT_WORDS = {"made": "Contract made", "failed": "Contract failed", "litige": "Litige", "thrown_in": "Thrown in"}
_SUIT_PLACES = (0, 1, 3, 2)  # Black and red in turn.


def action_label(action: int) -> str:
    """`10♥`, `pass` or `take ♥`."""
    if action < PASS:
        return rank_label(action) + SUIT_SYMBOLS[action // 8]
    return "pass" if action == PASS else f"take {SUIT_SYMBOLS[action - TAKE]}"


def in_hand_order(cards: Iterable[int], trump: int | None) -> list[int]:
    """Cards as a player holds them: trumps first, and each suit from its strongest card down."""
    first = _SUIT_PLACES[trump or 0]

    def place(card: int) -> tuple[int, int]:
        suit = card // 8
        stronger_in_suit = int(cards_beating(card, suit if suit == trump else (suit + 1) % 4)) >> 8 * suit & 0xFF
        return (_SUIT_PLACES[suit] - first) % 4, stronger_in_suit.bit_count()

    return sorted(cards, key=place)


def last_bid(table: Table, seat: int) -> str:
    """What a seat last said in the bidding, or nothing if it has not spoken."""
    own = table.bids[(seat - table.dealer - 1) % 4 :: 4]
    if not own:
        return ""
    if own[-1] != PASS:
        return f"took {SUIT_WORDS[own[-1] - TAKE]}"
    return "passed" if len(own) == 1 else "passed twice"
