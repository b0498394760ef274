"""Complete deals drawn uniformly from those that fit one seat's view."""

import numpy as np

from belote_env.checks import whole_number
from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.state import Array
from belote_env.game.deal import Deal
from belote_env.game.raw import deal_from, records_of
from belote_env.game.view import View, checked_view
from belote_env.seeding import checked_seed, derive_seed
from belote_env.sharing.counting import counted, exact_shares, fill_worlds
from belote_env.sharing.declarations import fill_declared_worlds

MAX_COUNT = 1_000_000
_ESTIMATED_FROM = 40_000


def hands_are_whole(view: View) -> bool:
    """Whether every seat has been dealt its eight cards."""
    return view.taker is not None or view._game.opening_size == HAND_SIZE


def _has_announcements(view: View) -> bool:
    return any(kinds is not None for kinds in view.announced)


def position_seed(seed: int, view: View) -> int:
    """A seed that depends on the position alone, and not on the games that a bot played before."""
    return derive_seed(seed, view.seat, *[] if view.turned is None else [view.turned], *view.hand, *view.actions)


def sample_worlds(view: View, key: int, numbers: range, *, odds: Array | None = None) -> Array:
    """Engine records of consecutive deals in the endless series that a view and a 63-bit key name.

    Once the hands are whole, positive `odds` of shape (3, 32) tilt the draw: a deal's chance is then in proportion to
    the product of `odds[i, card]` over the unseen cards, where `i` counts from the seat after the viewer to its holder.
    """
    state, seat = records_of(view)[0], view.seat
    worlds = np.empty(len(numbers), state.dtype)
    if _has_announcements(view):
        fill_declared_worlds(state, seat, key, numbers.start, odds, worlds)
    else:
        fill_worlds(
            state, seat, key, numbers.start, counted(state, seat, odds) if hands_are_whole(view) else None, worlds
        )
    return worlds


def holder_shares(view: View) -> Array:
    """`(3, 32)`, for whole hands: in what share of those deals each other seat, from the next one on, has each card.

    After an announcement it is estimated, with a standard error of at most 0.0025.
    """
    if not _has_announcements(view):
        return exact_shares(records_of(view)[0], view.seat)
    hands = sample_worlds(view, 0, range(_ESTIMATED_FROM))["hands"][:, (view.seat + np.arange(1, 4)) % 4]
    return np.stack([(hands >> card & 1).mean(axis=0) for card in range(NUM_CARDS)], axis=1)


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
