"""Complete deals drawn uniformly from those that fit one seat's view.

The engine keeps, in `excluded`, every card that the play has shown a seat not to hold. The sampler counts the ways of
sharing the unseen cards within those limits, draws one number below the total, and reads the hands off that number.
Nothing is ever rejected, so tight constraints cost no more than loose ones.
"""

import itertools

import numpy as np

from belote_env.engine.cards import NUM_CARDS, contains, count, lowest, members, without_lowest
from belote_env.engine.classic.dealing import TURNED_POSITION, turn_of
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw, random_member
from belote_env.engine.state import NOBODY, STATE, Array, State, seat_after, unseen_cards
from belote_env.errors import whole_number
from belote_env.game.deal import Deal
from belote_env.game.raw import deal_from, records_of
from belote_env.game.view import View, checked_view
from belote_env.seeding import checked_seed, derive_seed

HAND_SIZE = 8
MAX_COUNT = 1_000_000
_WAYS_SHAPE = (3 * HAND_SIZE + 1, HAND_SIZE + 1, HAND_SIZE + 1)


@inline
def _ways_by_holder(odds: Array, card: int, rest: Array, first: int, second: int) -> tuple[float, float, float]:
    """The sharings that give `card` to each other seat, when the first two of them need that many cards."""
    return (
        odds[0, card] * rest[first - 1, second] if first else 0.0,
        odds[1, card] * rest[first, second - 1] if second else 0.0,
        odds[2, card] * rest[first, second],
    )


@inline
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
def _share_unseen(world: State, seat: int, odds: Array, cards: Array, ways: Array, noise: int) -> None:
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


@inline
def _stack(world: State, start: int, size: int, pool: int, key: int) -> int:
    """Put random cards of `pool` at these places in the deck, and return what is left of it."""
    for position in range(start, start + size):
        card = random_member(pool, draw(key, position))
        world.deck[position] = card
        pool &= ~(1 << card)
    return pool


@inline
def _stack_opening(world: State, seat: int, pool: int, key: int) -> int:
    turn = turn_of(world, seat)
    left = _stack(world, 12 + 2 * turn, 2, _stack(world, 3 * turn, 3, pool, key), key)
    world.opening[seat] = pool & ~left
    return left


@jit
def _deal_before_take(world: State, seat: int, key: int) -> None:
    """Bids are never forced, so any unseen card may be in any hand or in the stock."""
    pool = unseen_cards(world, seat)
    _stack_opening(world, seat, world.opening[seat], key)
    for step in range(1, 4):
        other = seat_after(seat, step)
        pool = _stack_opening(world, other, pool, key)
        world.hands[other] = world.opening[other]
    _stack(world, TURNED_POSITION + 1, count(pool), pool, key)


@jit
def _rebuild_deck(world: State, seat: int, key: int) -> None:
    """Choose a deck that deals every seat its eight cards, and `seat` the five that it bid on."""
    position = TURNED_POSITION + 1
    for turn in range(4):
        other = seat_after(world.dealer, turn + 1)
        dealt = (world.hands[other] | world.played[other]) & ~(1 << world.turned)
        _stack_opening(world, other, world.opening[seat] if other == seat else dealt, key)
        packet = dealt & ~world.opening[other]
        _stack(world, position, count(packet), packet, key)
        position += count(packet)


@jit
def _fill_worlds(
    view: State, seat: int, key: int, first: int, odds: Array, cards: Array, ways: Array, worlds: Array
) -> None:
    unseen = unseen_cards(view, seat)
    cards = cards[: count(unseen)]
    if view.taker != NOBODY:
        for index in range(len(cards)):
            cards[index] = lowest(unseen)
            unseen = without_lowest(unseen)
        _count_ways(view, seat, odds, cards, ways)
    for row in range(len(worlds)):
        worlds[row] = view
        world, world_key = worlds[row], draw(key, first + row)
        world.deck[TURNED_POSITION] = view.turned
        if view.taker == NOBODY:
            _deal_before_take(world, seat, world_key)
        else:
            _share_unseen(world, seat, odds, cards, ways, draw(world_key, NUM_CARDS))
            _rebuild_deck(world, seat, world_key)


def sample_worlds(view: View, key: int, numbers: range, *, odds: Array | None = None) -> Array:
    """Engine records of consecutive deals in the endless series that a view and a 63-bit key name.

    After the take, positive `odds` of shape (3, 32) tilt the draw: a deal's chance is then in proportion to the product
    of `odds[i, card]` over the unseen cards, where `i` counts from the seat after the viewer to the card's holder.
    """
    worlds = np.empty(len(numbers), STATE)
    cards, ways = np.empty(NUM_CARDS, np.int64), np.zeros(_WAYS_SHAPE)
    allowed = np.ones((3, NUM_CARDS))
    allowed *= 1 if odds is None else odds
    _fill_worlds(records_of(view)[0], view.seat, key, numbers.start, allowed, cards, ways, worlds)
    return worlds


def holder_shares(view: View) -> Array:
    """`(3, 32)`, after the take: in what share of those deals each other seat, from the next one on, has each card."""
    state, ways = records_of(view)[0], np.zeros(_WAYS_SHAPE)
    cards = np.array(members(unseen_cards(state, view.seat)), np.int64)
    first, second = (HAND_SIZE - count(state["played"][seat_after(view.seat, step)]) for step in (1, 2))
    sharings = np.zeros((3, NUM_CARDS))
    for card, holder in itertools.product(cards, range(3)):
        odds = np.ones((3, NUM_CARDS))
        odds[:, card] = np.arange(3) == holder
        _count_ways(state, view.seat, odds, cards, ways)
        sharings[holder, card] = ways[len(cards), first, second]
    return np.asarray(sharings / sharings.sum(axis=0).clip(min=1))


def sample_deals(view: View, count: int, *, seed: int | None = None) -> list[Deal]:
    """Draw complete deals, independently and uniformly, from all those that fit what a seat knows.

    Each is in the view's position: `sample.view(view.seat) == view`, and its deck replays the bids and cards legally.
    Only the rules are used; nothing is read into the players' choices.

    Args:
        view: Any seat's view, at any point of a deal.
        count: How many deals to draw.
        seed: One view and seed always give the same deals. `None` gives new ones each time.
    """
    checked_view(view, "sample_deals")
    numbers = range(whole_number("The count", count, 1, MAX_COUNT))
    worlds = sample_worlds(view, derive_seed(checked_seed(seed), "sampler"), numbers)
    return [deal_from(worlds, row) for row in numbers]
