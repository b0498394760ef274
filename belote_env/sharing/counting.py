"""Sharing within limits on single cards.

The engine keeps, in `excluded`, every card that the play has shown a seat not to hold. This counts the ways of sharing
the unseen cards within those limits, draws one number below the total, and reads the hands off that number.
Nothing is ever rejected, so tight limits cost no more than loose ones.
"""

import itertools
from typing import NamedTuple

import numpy as np

from belote_env.engine.cards import NUM_CARDS, contains, count, members
from belote_env.engine.deal import stack_deck
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import Array, State, seat_after, unseen_cards

_WAYS_SHAPE = (3 * HAND_SIZE + 1, HAND_SIZE + 1, HAND_SIZE + 1)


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


@jit
def _count_ways(view: State, seat: int, odds: Array, cards: Array, ways: Array) -> None:
    """Set `ways[n, a, b]` to the sharings of the first n cards that give a to the next seat and b to the partner."""
    ways[0, 0, 0] = 1
    for index in range(len(cards)):
        for holder in range(3):
            if contains(view.excluded[seat_after(seat, 1 + holder)], cards[index]):
                odds[holder, cards[index]] = 0
        for first in range(HAND_SIZE + 1):
            for second in range(HAND_SIZE + 1):
                a, b, c = _ways_by_holder(odds, cards[index], ways[index], first, second)
                ways[index + 1, first, second] = a + b + c


@inline
def share_unseen(world: State, seat: int, sharings: Sharings, noise: int) -> None:
    odds, cards, ways = sharings
    first = HAND_SIZE - count(world.played[seat_after(seat, 1)])
    second = HAND_SIZE - count(world.played[seat_after(seat, 2)])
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


def counted(view: State, seat: int, odds: Array | None = None) -> Sharings:
    allowed = np.ones((3, NUM_CARDS))
    allowed *= 1 if odds is None else odds
    sharings = Sharings(allowed, np.array(members(unseen_cards(view, seat)), np.int64), np.zeros(_WAYS_SHAPE))
    _count_ways(view, seat, *sharings)
    return sharings


@jit
def fill_worlds(view: State, seat: int, key: int, first: int, sharings: Sharings | None, worlds: Array) -> None:
    """Without `sharings`, the hands are not yet whole, and the game deals them."""
    for row in range(len(worlds)):
        worlds[row], world_key = view, draw(key, first + row)
        if sharings is not None:
            share_unseen(worlds[row], seat, sharings, draw(world_key, NUM_CARDS))
        stack_deck(worlds[row], seat, world_key)


def exact_shares(view: State, seat: int) -> Array:
    """`(3, 32)`: in what share of the sharings each other seat, from the next one on, has each card."""
    first, second = (HAND_SIZE - count(view["played"][seat_after(seat, step)]) for step in (1, 2))
    totals = np.zeros((3, NUM_CARDS))
    for card, holder in itertools.product(members(unseen_cards(view, seat)), range(3)):
        odds = np.ones((3, NUM_CARDS))
        odds[:, card] = np.arange(3) == holder
        _, cards, ways = counted(view, seat, odds)
        totals[holder, card] = ways[len(cards), first, second]
    return np.asarray(totals / totals.sum(axis=0).clip(min=1))
