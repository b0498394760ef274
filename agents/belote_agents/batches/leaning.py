"""Making a guess at each card's holder agree with the rules, and drawing deals that follow it."""

import numpy as np

from belote_env.engine.cards import NUM_CARDS, contains
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array, State, as_bytes, seat_after, take_states, unseen_cards
from belote_env.game.sampler import (
    ESTIMATED_FROM,
    are_dealt,
    have_announcements,
    hidden_hands,
    holder_shares,
    worlds_of_views,
)

_FIRST_PLACES = np.array([5, 5, 5, 11])  # The cards in each other hand and in the stock, while the classic bids last.
_MOST_ROUNDS, _CLOSE_ENOUGH = 10_000, 1e-9
_CORRECTIONS, _DAMPING = 6, 2 / 3  # A full step would swing for ever between two cards that two seats must share.
_POOL, _POOLS, _SWEEPS, _MOST_LEAN = 512, 3, 3, 8.0  # Steeper odds could have nearly every declared deal thrown away.
_STOCK, _SWAPS = 3, 2000


@jit
def _mark_unseen(views: Array, seats: Array, unseen: Array) -> None:
    for row in range(len(views)):
        for card in range(NUM_CARDS):
            unseen[row, card] = contains(unseen_cards(views[row], seats[row]), card)


def uniform_places(views: Array, seats: Array, estimated_from: int = ESTIMATED_FROM) -> Array:
    """`(N, 4, 32)`: the share of the possible deals that have each card with each other seat, or in the stock."""
    _mark_unseen(views, seats, unseen := np.empty((len(views), NUM_CARDS), bool))
    places, dealt = unseen[:, None] * (_FIRST_PLACES / _FIRST_PLACES.sum())[:, None], are_dealt(views)
    places[dealt, :3] = holder_shares(take_states(views, dealt), seats[dealt], estimated_from=estimated_from)
    places[dealt, _STOCK] = 0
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
    """Guessed places, scaled to have the zeros and the sums of the `uniform` ones."""
    places: Array = (guesses + _CLOSE_ENOUGH) * (uniform > 0)
    _scale_to_fit(places, uniform.sum(axis=2))
    return places.clip(max=1)


def leaning_worlds(views: Array, seats: Array, keys: Array, count: int, guesses: Array) -> Array:
    """`(N, count)` deals, in which each card lies with each seat about as often as the guesses say."""
    wanted = agreeing_with_rules(guesses, uniform_places(views, seats, estimated_from=_POOL))
    dealt, announced = are_dealt(views), have_announcements(views)
    odds, plain = np.ones((len(views), 3, NUM_CARDS)), dealt & ~announced
    odds[plain] = _exact_odds(take_states(views, plain), seats[plain], wanted[plain, :3])
    worlds = worlds_of_views(views, seats, keys, range(count), odds)
    _swap_openings(np.flatnonzero(~dealt), seats, keys, wanted, worlds)
    for row in np.flatnonzero(announced):
        one = slice(row, row + 1)
        as_bytes(worlds[row])[:] = as_bytes(_declared_worlds(views[one], seats[one], keys[one], count, wanted[row]))
    return worlds


def _exact_odds(views: Array, seats: Array, wanted: Array) -> Array:
    odds = wanted + _CLOSE_ENOUGH
    for _ in range(_CORRECTIONS):
        shares = holder_shares(views, seats, odds)
        odds *= np.divide(wanted, shares, out=np.ones_like(odds), where=shares > 0) ** _DAMPING
    return odds


@inline
def _place_of(world: State, seat: int, card: int) -> int:
    place = _STOCK
    for other in range(3):
        place = other if contains(world.hands[seat_after(seat, 1 + other)], card) else place
    return place


@jit
def _swap_openings(rows: Array, seats: Array, keys: Array, odds: Array, worlds: Array) -> None:
    """Until the hands are whole the sampler takes no odds, so unseen cards change places by Metropolis's rule."""
    for row in rows:
        for column in range(worlds.shape[1]):
            world, seat, key = worlds[row, column], seats[row], draw(~keys[row], ~column)
            unseen = unseen_cards(world, seat)
            for swap in range(_SWAPS):
                noise = draw(key, swap)
                here, there = noise >> 32 & 31, noise >> 40 & 31
                one, other = world.deck[here], world.deck[there]
                if here == there or not contains(unseen, one) or not contains(unseen, other):
                    continue
                first, second = _place_of(world, seat, one), _place_of(world, seat, other)
                now, then = (
                    odds[row, first, one] * odds[row, second, other],
                    odds[row, first, other] * odds[row, second, one],
                )
                if below(noise, 1 << 30) * now < (1 << 30) * then:
                    world.deck[here], world.deck[there] = other, one
                    for place in (first, second):
                        if place != _STOCK:
                            holder = seat_after(seat, 1 + place)
                            world.opening[holder] = world.hands[holder] = world.hands[holder] ^ (1 << one | 1 << other)


def _declared_worlds(view: Array, seat: Array, key: Array, count: int, wanted: Array) -> Array:
    """Declarations tie cards together, so no formula gives the odds. Each pool of deals corrects the next one's."""
    odds = np.ones((1, 3, NUM_CARDS))
    for number in range(1, _POOLS + 1):
        size = max(_POOL, 2 * count * (number == _POOLS))
        pool = worlds_of_views(view, seat, key, range(number * _POOL, number * _POOL + size), odds)
        _reweigh(hidden_hands(pool, seat)[0], wanted, weights := np.ones(size), odds[0])
        odds = odds.clip(1 / _MOST_LEAN, _MOST_LEAN)
    chosen = np.random.default_rng(abs(key.item())).choice(size, count, p=weights / weights.sum())
    return take_states(pool[0], chosen)


@jit
def _reweigh(holds: Array, wanted: Array, weights: Array, odds: Array) -> None:
    """Take one seat and one card at a time, and move the weight of the deals that pair them to the wanted share."""
    for _ in range(_SWEEPS):
        for card in range(NUM_CARDS):
            for place in range(3):
                held, total = 0.0, 0.0
                for deal in range(len(weights)):
                    held, total = held + weights[deal] * holds[deal, place, card], total + weights[deal]
                if 0 < held < total:
                    share = min(max(wanted[place, card], 1 / _POOL), 1 - 1 / _POOL)
                    lean = share / (1 - share) * (total - held) / held
                    odds[place, card] *= lean
                    for deal in range(len(weights)):
                        weights[deal] *= (lean if holds[deal, place, card] else 1.0) / total
