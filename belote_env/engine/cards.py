"""Cards and card sets as integers, and what each strain makes of them.

A card is `8 * suit + rank`. A set has bit `card` on for each member, and lives in a signed 64-bit integer, which
keeps Numba's arithmetic in one type. `trump` is a strain: a suit, `NO_TRUMP` or `ALL_TRUMP`.
"""

from collections.abc import Iterable
from typing import Any

from numba import types
from numba.extending import intrinsic

from belote_env.engine.jit import inline
from belote_env.engine.machine import byte_table, pick

SEVEN, EIGHT, NINE, TEN, JACK, QUEEN, KING, ACE = range(8)
NUM_CARDS = 32
ALL_CARDS = (1 << NUM_CARDS) - 1
EVERY_SUIT = 0x01010101  # Times some ranks, it is the set of those ranks in each suit.
NO_TRUMP, ALL_TRUMP = 4, 5
STRAINS = ("S", "H", "D", "C", "NT", "AT")

PLAIN_ORDER = (SEVEN, EIGHT, NINE, JACK, QUEEN, KING, TEN, ACE)
TRUMP_ORDER = (SEVEN, EIGHT, QUEEN, KING, TEN, ACE, NINE, JACK)


def by_rank(values: Iterable[int]) -> int:
    """Pack a byte for each rank into one constant: a table that stays in a register, on a GPU too."""
    return int.from_bytes(bytes(values), "little", signed=True)


def _ranks_above(order: tuple[int, ...]) -> int:
    return by_rank(sum(1 << higher for higher in order[order.index(rank) + 1 :]) for rank in range(8))


_PLAIN_POINTS = by_rank((0, 0, 0, 10, 2, 3, 4, 11))
_TRUMP_POINTS = by_rank((0, 0, 14, 10, 20, 3, 4, 11))
_NO_TRUMP_POINTS = by_rank((0, 0, 0, 10, 2, 3, 4, 19))
_ALL_TRUMP_POINTS = by_rank((0, 0, 9, 5, 13, 2, 3, 6))
_PLAIN_POWER = by_rank(map(PLAIN_ORDER.index, range(8)))
_TRUMP_POWER = by_rank(map(TRUMP_ORDER.index, range(8)))
_PLAIN_ABOVE = _ranks_above(PLAIN_ORDER)
_TRUMP_ABOVE = _ranks_above(TRUMP_ORDER)


@intrinsic  # type: ignore[untyped-decorator]
def _population(_context: Any, _bits: Any) -> Any:
    return types.int64(types.int64), lambda _context, builder, _signature, args: builder.ctpop(args[0])


@inline
def count(cards: int) -> int:
    return _population(cards)  # type: ignore[no-any-return]


@inline
def lowest(cards: int) -> int:
    """The lowest id in a set that is not empty."""
    return count(~cards & (cards - 1))


@inline
def without_lowest(cards: int) -> int:
    return cards & (cards - 1)


@inline
def nth(cards: int, index: int) -> int:
    """The member with `index` lower members."""
    for skipped in range(3):  # No branch for small indices: a random one would be mispredicted at every move.
        cards &= cards - (skipped < index)
    for _ in range(3, index):
        cards = without_lowest(cards)
    return lowest(cards)


@inline
def contains(cards: int, card: int) -> bool:
    return (cards >> card) & 1 == 1


@inline
def suit_of(card: int) -> int:
    return card >> 3


@inline
def rank_of(card: int) -> int:
    return card & 7


@inline
def suit_cards(suit: int) -> int:
    return 0xFF << (8 * suit)


@inline
def holding(cards: int, suit: int) -> int:
    """The ranks that a set has in one suit, as eight bits."""
    return (cards >> (8 * suit)) & 0xFF


@inline
def look_up(table: int, card: int) -> int:
    """A card's entry in a `by_rank` table."""
    return (table >> (8 * rank_of(card))) & 0xFF


@inline
def ruffing_cards(trump: int) -> int:
    """The trump suit, if the strain has one."""
    return suit_cards(trump) & ALL_CARDS


@inline
def ranks_as_trumps(suit: int, trump: int) -> bool:
    return (suit == trump) | (trump == ALL_TRUMP)


@inline
def card_points(card: int, trump: int) -> int:
    if trump >= NO_TRUMP:
        return look_up(_NO_TRUMP_POINTS if trump == NO_TRUMP else _ALL_TRUMP_POINTS, card)
    return look_up(pick(suit_of(card) == trump, _TRUMP_POINTS, _PLAIN_POINTS), card)


@inline
def card_power(card: int, trump: int) -> int:
    """A card's place in its suit, from 0 for the weakest to 7."""
    return look_up(_TRUMP_POWER if ranks_as_trumps(suit_of(card), trump) else _PLAIN_POWER, card)


@inline
def cards_above(card: int, trump: int) -> int:
    """The stronger cards of the same suit."""
    above = pick(ranks_as_trumps(suit_of(card), trump), _TRUMP_ABOVE, _PLAIN_ABOVE)
    return look_up(above, card) << (8 * suit_of(card))


@inline
def cards_beating(card: int, trump: int) -> int:
    """The cards that take a trick from `card`."""
    return cards_above(card, trump) | pick(suit_of(card) == trump, 0, ruffing_cards(trump))


def _top_ranks(order: tuple[int, ...]) -> list[int]:
    """For each of a suit's 256 holdings, its strongest rank as a bit."""
    return [next((1 << rank for rank in reversed(order) if ranks >> rank & 1), 0) for ranks in range(256)]


_top_rank = byte_table("top_rank", _top_ranks(PLAIN_ORDER) + _top_ranks(TRUMP_ORDER))


@inline
def masters(live: int, trump: int) -> int:
    """The strongest card of each suit among `live`."""
    top = 0
    for suit in range(4):
        top |= _top_rank(holding(live, suit) | ranks_as_trumps(suit, trump) << 8) << (8 * suit)
    return top


@inline
def belote_cards(trump: int) -> int:
    """The kings and queens that can make a Belote."""
    return (1 << KING | 1 << QUEEN) * EVERY_SUIT & (ALL_CARDS if trump == ALL_TRUMP else suit_cards(trump))


def members(bits: int) -> list[int]:
    """The places of a number's bits, in order: the ids in a card set."""
    bits = int(bits)
    found = []
    while bits:
        found.append((bits & -bits).bit_length() - 1)
        bits &= bits - 1
    return found
