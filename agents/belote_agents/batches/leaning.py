"""Making a guess at each card's holder agree with the rules, and drawing deals that follow it."""

import numpy as np

from belote_env.engine.cards import NUM_CARDS, contains
from belote_env.engine.jit import jit
from belote_env.engine.state import Array, as_bytes, take_states, unseen_cards
from belote_env.game.sampler import are_dealt, have_announcements, hidden_hands, holder_shares, worlds_of_views

_FIRST_PLACES = np.array([5, 5, 5, 11])  # The cards in each other hand and in the stock, while the classic bids last.
_MOST_ROUNDS, _CLOSE_ENOUGH = 10_000, 1e-9
_CORRECTIONS, _DAMPING = 6, 2 / 3  # A full step would swing for ever between two cards that two seats must share.
_ROUGH_SAMPLES, _ROUGH_SHARE, _MOST_LEAN = 256, 0.02, 4.0
_CANDIDATES = 32


@jit
def _mark_unseen(views: Array, seats: Array, unseen: Array) -> None:
    for row in range(len(views)):
        for card in range(NUM_CARDS):
            unseen[row, card] = contains(unseen_cards(views[row], seats[row]), card)


def uniform_places(views: Array, seats: Array, **estimating: int) -> Array:
    """`(N, 4, 32)`: the share of the possible deals that have each card with each other seat, or in the stock."""
    _mark_unseen(views, seats, unseen := np.empty((len(views), NUM_CARDS), bool))
    places, dealt = unseen[:, None] * (_FIRST_PLACES / _FIRST_PLACES.sum())[:, None], are_dealt(views)
    places[dealt, :3], places[dealt, 3] = holder_shares(take_states(views, dealt), seats[dealt], **estimating), 0
    return np.asarray(places)


@jit
def _scale_to_fit(odds: Array, sizes: Array) -> None:
    """Scale columns and rows in turn, until each card is somewhere and each place has its number of cards."""
    for row in range(len(odds)):
        for _ in range(_MOST_ROUNDS):
            for card in range(NUM_CARDS):
                total = odds[row, 0, card] + odds[row, 1, card] + odds[row, 2, card] + odds[row, 3, card]
                if total > 0:
                    for place in range(4):
                        odds[row, place, card] /= total
            error = 0.0
            for place in range(4):
                total = odds[row, place].sum()
                if total > 0:
                    error = max(error, abs(total - sizes[row, place]))
                    for card in range(NUM_CARDS):
                        odds[row, place, card] *= sizes[row, place] / total
            if error < _CLOSE_ENOUGH:
                break


def agreeing_with_rules(guesses: Array, uniform: Array) -> Array:
    """The `(N, 3, 32)` guesses as places, which have the zeros and the sums of the `uniform` ones."""
    places = uniform.copy()
    places[:, :3] = (guesses + _CLOSE_ENOUGH) * (uniform[:, :3] > 0)
    _scale_to_fit(places, uniform.sum(axis=2))
    return places.clip(max=1)


def leaning_worlds(views: Array, seats: Array, keys: Array, count: int, guesses: Array) -> Array:
    """`(N, count)` deals, in which each card lies with each seat about as often as the guesses say."""
    uniform = uniform_places(views, seats, estimated_from=_ROUGH_SAMPLES)
    wanted, dealt, announced = agreeing_with_rules(guesses, uniform), are_dealt(views), have_announcements(views)
    # Declarations leave only a rough estimate, and steep odds against them would have nearly every deal thrown away.
    lean = ((wanted + _ROUGH_SHARE) / (uniform + _ROUGH_SHARE)).clip(1 / _MOST_LEAN, _MOST_LEAN)
    odds, plain = np.ascontiguousarray(lean[:, :3]), dealt & ~announced
    odds[plain] = _exact_odds(take_states(views, plain), seats[plain], wanted[plain, :3], odds[plain])
    worlds = worlds_of_views(views, seats, keys, range(count), odds)
    for row in np.flatnonzero(~dealt):
        one = slice(row, row + 1)
        as_bytes(worlds[row])[:] = as_bytes(_likely_openings(views[one], seats[one], keys[one], count, lean[row]))
    return worlds


def _exact_odds(views: Array, seats: Array, wanted: Array, odds: Array) -> Array:
    for _ in range(_CORRECTIONS):
        shares = holder_shares(views, seats, odds)
        odds *= np.divide(wanted, shares, out=np.ones_like(odds), where=shares > 0) ** _DAMPING
    return odds


def _likely_openings(view: Array, seat: Array, key: Array, count: int, lean: Array) -> Array:
    """Until the hands are whole the sampler takes no odds, so each deal wins a lottery among uniform ones."""
    worlds = worlds_of_views(view, seat, key, range(count * _CANDIDATES))
    scores = hidden_hands(worlds, seat).reshape(count, _CANDIDATES, -1) @ np.log(lean[:3] / lean[3]).ravel()
    winners = (scores + np.random.default_rng(abs(key.item())).gumbel(size=scores.shape)).argmax(axis=1)
    return take_states(worlds[0], _CANDIDATES * np.arange(count) + winners)
