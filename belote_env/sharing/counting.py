"""Sharing within limits on single cards.

The engine keeps, in `excluded`, every card that the play has shown a seat not to hold. This counts the ways of sharing
the unseen cards within those limits, draws one number below the total, and reads the hands off that number.
Nothing is ever rejected, so tight limits cost no more than loose ones.
"""

from typing import NamedTuple

import numpy as np

from belote_env.engine.cards import NUM_CARDS, contains, count, lowest, without_lowest
from belote_env.engine.deal import stack_deck
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import NOBODY, Array, State, copy_state, seat_after, unseen_cards

_WAYS_SHAPE = (3 * HAND_SIZE + 1, HAND_SIZE + 1, HAND_SIZE + 1)
EVEN_ODDS = np.ones((3, NUM_CARDS))


class Sharings(NamedTuple):
    odds: Array  # By other seat and card. It is zero where the rules exclude that holder.
    cards: Array  # The unseen ones.
    ways: Array


@inline
def _ways_by_holder(odds: Array, card: int, rest: Array, first: int, second: int) -> tuple[float, float, float]:
    """The sharings that give `card` to each other seat, when the first two of them need that many cards."""
    return (
        odds[0, card] * rest[first - 1, second] if first else 0.0,
        odds[1, card] * rest[first, second - 1] if second else 0.0,
        odds[2, card] * rest[first, second],
    )


def room_to_count() -> Sharings:
    return Sharings(np.empty((3, NUM_CARDS)), np.empty(3 * HAND_SIZE, np.int64), np.zeros(_WAYS_SHAPE))


@inline
def _needs(view: State, seat: int, step: int) -> int:
    return HAND_SIZE - count(view.played[seat_after(seat, step)])


@inline
def _is_dealt(view: State, seat: int) -> bool:
    return bool(view.taker != NOBODY or count(view.opening[seat]) == HAND_SIZE)


@jit
def _count_ways(view: State, seat: int, given_odds: Array, room: Sharings) -> int:
    """Set `ways[n, a, b]` to the sharings of the first n cards that give a to the next seat and b to the partner.

    It returns the number of unseen cards.
    """
    (odds, cards, ways), unseen, index = room, unseen_cards(view, seat), 0
    ways[0, 0, 0] = 1
    while unseen:
        card, unseen = lowest(unseen), without_lowest(unseen)
        for holder in range(3):
            is_excluded = contains(view.excluded[seat_after(seat, 1 + holder)], card)
            odds[holder, card] = 0 if is_excluded else given_odds[holder, card]
        for first in range(_needs(view, seat, 1) + 1):
            for second in range(_needs(view, seat, 2) + 1):
                a, b, c = _ways_by_holder(odds, card, ways[index], first, second)
                ways[index + 1, first, second] = a + b + c
        cards[index], index = card, index + 1
    return index


@inline
def share_unseen(world: State, seat: int, sharings: Sharings, noise: int) -> None:
    odds, cards, ways = sharings
    first, second = _needs(world, seat, 1), _needs(world, seat, 2)
    # With even odds there are under 2**34 sharings, so the counts and the subtractions below are exact.
    number = (noise & (2**53 - 1)) / 2**53 * ways[len(cards), first, second]
    for index in range(len(cards) - 1, -1, -1):
        a, b, c = _ways_by_holder(odds, cards[index], ways[index], first, second)
        # With uneven odds, rounding must not carry the number into an empty share.
        past_first, past_second = (number >= a) & (b + c > 0), (number >= a + b) & (c > 0)
        holder = past_first + past_second
        world.hands[seat_after(seat, 1 + holder)] |= 1 << cards[index]
        number = (number - a * past_first - b * past_second) / odds[holder, cards[index]]
        first -= holder == 0
        second -= holder == 1


def counted(view: State, seat: int, odds: Array = EVEN_ODDS) -> Sharings:
    room = room_to_count()
    return room._replace(cards=room.cards[: _count_ways(view, seat, odds, room)])


@jit
def fill_worlds(
    views: Array, seats: Array, keys: Array, first: int, odds: Array, room: Sharings, worlds: Array
) -> None:
    """A row of `worlds` for each view. Until the hands are whole, the game deals them. `odds` may have one row."""
    for row in range(len(views)):
        view, seat = views[row], seats[row]
        unseen = _count_ways(view, seat, odds[row % len(odds)], room) if _is_dealt(view, seat) else 0
        sharings = Sharings(room.odds, room.cards[:unseen], room.ways)
        for column in range(worlds.shape[1]):
            world, world_key = worlds[row, column], draw(keys[row], first + column)
            copy_state(world, view)
            share_unseen(world, seat, sharings, draw(world_key, NUM_CARDS))
            stack_deck(world, seat, world_key)


@jit
def find_shares(views: Array, seats: Array, odds: Array, room: Sharings, reach: Array, shares: Array) -> None:
    """Add up how often `share_unseen` gives each card to each seat. The hands must be whole.

    `reach[n, a, b]` is its chance of having n cards left, of which the next seat needs a and the partner b.
    """
    for row in range(len(views)):
        view, seat = views[row], seats[row]
        unseen = _count_ways(view, seat, odds[row % len(odds)], room)
        reach[:] = 0
        reach[unseen, _needs(view, seat, 1), _needs(view, seat, 2)] = 1
        for index in range(unseen - 1, -1, -1):
            card = room.cards[index]
            for first in range(_needs(view, seat, 1) + 1):
                for second in range(_needs(view, seat, 2) + 1):
                    chance = reach[index + 1, first, second]
                    if chance > 0:
                        ways = _ways_by_holder(room.odds, card, room.ways[index], first, second)
                        for holder in range(3):
                            share = chance * ways[holder] / room.ways[index + 1, first, second]
                            shares[row, holder, card] += share
                            reach[index, first - (holder == 0), second - (holder == 1)] += share
