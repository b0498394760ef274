"""Complete deals drawn uniformly from those that fit one seat's view."""

import numpy as np

from belote_env.checks import whole_number
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.deal import game_of
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.state import NOBODY, Array
from belote_env.game.deal import Deal
from belote_env.game.raw import deal_from, records_of
from belote_env.game.view import View, checked_view
from belote_env.seeding import checked_seed, derive_seed
from belote_env.sharing.counting import EVEN_ODDS, fill_worlds, find_shares, room_to_count
from belote_env.sharing.declarations import fill_declared_worlds

MAX_COUNT = 1_000_000
ESTIMATED_FROM = 40_000
_ALL_EVEN = EVEN_ODDS[None]


def are_dealt(views: Array) -> Array:
    """For each record, whether every seat has been dealt its eight cards."""
    return np.asarray((views["taker"] != NOBODY) | (game_of(views).opening_size == HAND_SIZE))


def hands_are_whole(view: View) -> bool:
    return bool(are_dealt(records_of(view))[0])


def have_announcements(views: Array) -> Array:
    if not game_of(views).has_declarations:
        return np.zeros(len(views), bool)
    return np.asarray((views["announced"] != NOBODY).any(axis=1))


def position_seed(seed: int, view: View) -> int:
    """A seed that depends on the position alone, and not on the games that a bot played before."""
    return derive_seed(seed, view.seat, *[] if view.turned is None else [view.turned], *view.hand, *view.actions)


def worlds_of_views(views: Array, seats: Array, keys: Array, numbers: range, odds: Array = _ALL_EVEN) -> Array:
    """For each view's record, a row of consecutive deals in the endless series that it and its key name.

    Once the hands are whole, positive `odds` of shape (N, 3, 32) tilt the draw: a deal's chance is then in proportion
    to the product of `odds[view, i, card]` over the unseen cards, where `i` counts from the next seat to the holder.
    """
    worlds = np.empty((len(views), len(numbers)), views.dtype)
    announced = have_announcements(views)
    if not announced.all():
        fill_worlds(views, seats, keys, numbers.start, odds, room_to_count(), worlds)
    for row in np.flatnonzero(announced):
        key, own_odds = int(keys[row]), odds[row % len(odds)]
        fill_declared_worlds(views[row], int(seats[row]), key, numbers.start, own_odds, worlds[row])
    return worlds


def worlds_of_view(view: View, key: int, numbers: range, *, odds: Array = EVEN_ODDS) -> Array:
    """The same for one view."""
    seats, keys = np.array([[view.seat], [key]], np.int64)
    worlds: Array = worlds_of_views(records_of(view), seats, keys, numbers, np.ascontiguousarray(odds, float)[None])[0]
    return worlds


def hidden_hands(worlds: Array, seats: Array) -> Array:
    """`(N, worlds, 3, 32)`: whether each other seat, from the next one on, has each card."""
    others = (seats[:, None, None] + np.arange(1, 4)) % 4
    hands = np.take_along_axis(worlds["hands"], others, axis=2).astype("<u4", order="C")
    return np.unpackbits(hands[..., None].view(np.uint8), axis=-1, bitorder="little")


def holder_shares(views: Array, seats: Array, odds: Array = _ALL_EVEN, estimated_from: int = ESTIMATED_FROM) -> Array:
    """`(N, 3, 32)`, for whole hands: in what share of those deals each other seat, from the next one on, has each card.

    After an announcement it is estimated, by default with a standard error of at most 0.0025.
    """
    shares, room = np.zeros((len(views), 3, NUM_CARDS)), room_to_count()
    find_shares(views, seats, odds, room, np.empty_like(room.ways), shares)
    for row in np.flatnonzero(have_announcements(views)):
        one, own_odds = slice(row, row + 1), odds[row % len(odds)][None]
        worlds = worlds_of_views(views[one], seats[one], np.zeros(1, np.int64), range(estimated_from), own_odds)
        shares[row] = hidden_hands(worlds, seats[one])[0].mean(axis=0)
    np.divide(shares, shares.sum(axis=1, keepdims=True), out=shares, where=shares > 0)
    return shares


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
    worlds = worlds_of_view(view, derive_seed(checked_seed(seed), "sampler"), numbers)
    return [deal_from(worlds, row) for row in numbers]
