"""Sharing within what was announced and shown, which binds whole hands and not single cards.

Usually enough plain sharings agree, and the others are thrown away. After a rare announcement few would. Then every
hand that each seat may hold is listed, two are drawn from the shortest lists, and the pair is kept if the third seat
may hold the rest. Both ways draw exactly from the deals that agree.
"""

import math
from functools import lru_cache
from typing import NamedTuple

import numpy as np

from belote_env.engine.cards import NUM_CARDS, count, lowest, without_lowest
from belote_env.engine.deal import stack_deck
from belote_env.engine.dealing import HAND_SIZE
from belote_env.engine.declarations.hands import declarations_in
from belote_env.engine.declarations.play import RECORD, SHOWN_WITH, winning_side
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import NOBODY, Array, State, dealt_cards, possible_cards, seat_after, side_of, unseen_cards
from belote_env.sharing.counting import EVEN_ODDS, Sharings, counted, share_unseen

_TRIAL_DRAWS, _TRIAL_SUCCESSES = 600, 3
_FOR_EVER = 1 << 62
_TRIES_BEFORE_REFUSING = 50_000_000


class _Hands(NamedTuple):
    """What one seat may hold."""

    seat: int
    hands: Array
    bounds: Array  # The running total of their odds.


@inline
def _best_shown(view: State) -> int:
    best = 0
    for seat in range(4):
        best = max(best, declarations_in(view.shown[seat], view.trump).best)
    return best


@inline
def _fits(view: State, seat: int, dealt: int, best_shown: int) -> bool:
    if view.announced[seat] == NOBODY:
        return True
    held = declarations_in(dealt, view.trump)
    if held.kinds != view.announced[seat]:
        return False
    if view.declared[side_of(seat)]:
        return bool(held.cards == view.shown[seat])
    return best_shown == 0 or held.best < best_shown


@inline
def _agrees(world: State, best_shown: int) -> bool:
    for seat in range(4):
        if not _fits(world, seat, dealt_cards(world, seat), best_shown):
            return False
    return world.num_played <= SHOWN_WITH or best_shown > 0 or winning_side(world) == NOBODY


@jit
def _share_plainly(world: State, seat: int, sharings: Sharings, key: int, tries: int) -> bool:
    best_shown = _best_shown(world)
    for attempt in range(tries):
        for step in range(1, 4):
            world.hands[seat_after(seat, step)] = 0
        share_unseen(world, seat, sharings, draw(key, NUM_CARDS + attempt))
        if _agrees(world, best_shown):
            return True
    return False


@jit
def _list_hands(view: State, seat: int, sure: int, free: int, size: int, hands: Array) -> int:
    """Write each hand of the `sure` cards and `size` of the `free` ones that fits, and return their number."""
    best_shown, found, chosen, rest = _best_shown(view), 0, 0, free
    for _ in range(size):
        chosen, rest = chosen | rest & -rest, without_lowest(rest)
    for _ in range(len(hands)):
        hands[found] = sure | chosen
        found += _fits(view, seat, view.played[seat] | sure | chosen, best_shown)
        # The next subset of this size: carry the lowest run of cards up by one, and put the rest of it at the bottom.
        chosen, rest = (chosen | ~free) + (chosen & -chosen) & free, free
        for _ in range(size - count(chosen)):
            chosen, rest = chosen | rest & -rest, without_lowest(rest)
    return found


@lru_cache(maxsize=2)  # A search samples one view many times.
def _hands_by_seat(record: bytes, seat: int) -> list[tuple[int, Array]]:
    """Each other seat with the hands that it may hold, the fewest first."""
    view, others, listed = np.frombuffer(bytearray(record), RECORD)[0], [(seat + step) % 4 for step in (1, 2, 3)], []
    for other in others:
        first, second = (possible_cards(view, seat, rival) for rival in others if rival != other)
        possible = possible_cards(view, seat, other)
        sure, free = possible & ~(first | second), possible & (first | second)
        size = HAND_SIZE - count(view["played"][other] | sure)
        hands = np.empty(math.comb(count(free), size) if size >= 0 else 0, np.int64)
        listed.append((other, hands[: _list_hands(view, other, sure, free, size, hands)].copy()))
    return sorted(listed, key=lambda entry: len(entry[1]))


@jit
def _add_up_odds(hands: Array, odds: Array, bounds: Array) -> None:
    total = 0.0
    for row in range(len(hands)):
        cards, product = hands[row], 1.0
        while cards:
            cards, product = without_lowest(cards), product * odds[lowest(cards)]
        bounds[row] = total = total + product


def _two_lists(view: State, seat: int, odds: Array = EVEN_ODDS) -> tuple[_Hands, _Hands]:
    """The odds are taken against the third seat's, which holds whatever these two do not."""
    *short, (third, _) = _hands_by_seat(view.tobytes(), seat)
    lists = []
    for other, hands in short:
        lists.append(_Hands(other, hands, np.empty(len(hands))))
        _add_up_odds(hands, odds[(other - seat - 1) % 4] / odds[(third - seat - 1) % 4], lists[-1].bounds)
    return lists[0], lists[1]


@inline
def _drawn_hand(options: _Hands, noise: int) -> int:
    number, low, high = (noise & (2**53 - 1)) / 2**53 * options.bounds[-1], 0, len(options.hands) - 1
    while low < high:
        middle = (low + high) >> 1
        low, high = (middle + 1, high) if options.bounds[middle] <= number else (low, middle)
    return int(options.hands[low])


@jit
def _share_from_lists(world: State, seat: int, first: _Hands, second: _Hands, key: int, tries: int) -> bool:
    third, unseen, best_shown = 6 - seat - first.seat - second.seat, unseen_cards(world, seat), _best_shown(world)
    for attempt in range(tries):
        one = _drawn_hand(first, draw(key, NUM_CARDS + 2 * attempt))
        two = _drawn_hand(second, draw(key, NUM_CARDS + 2 * attempt + 1))
        rest = unseen & ~(one | two)
        if not one & two and not rest & world.excluded[third]:
            world.hands[first.seat], world.hands[second.seat], world.hands[third] = one, two, rest
            if _agrees(world, best_shown):
                return True
    return False


@jit
def _fill_worlds(
    view: State, seat: int, key: int, first: int, sharings: Sharings, lists: tuple[_Hands, _Hands] | None, worlds: Array
) -> None:
    for row in range(len(worlds)):
        worlds[row], world_key = view, draw(key, first + row)
        if lists is None:
            _share_plainly(worlds[row], seat, sharings, world_key, _FOR_EVER)
        else:
            _share_from_lists(worlds[row], seat, lists[0], lists[1], world_key, _FOR_EVER)
        stack_deck(worlds[row], seat, world_key)


def _is_common(view: State, seat: int, sharings: Sharings) -> bool:
    trials = range(_TRIAL_SUCCESSES)
    return all(_share_plainly(view.copy(), seat, sharings, key, _TRIAL_DRAWS // len(trials)) for key in trials)


def fill_declared_worlds(view: State, seat: int, key: int, first: int, odds: Array, worlds: Array) -> None:
    sharings = counted(view, seat, odds)
    lists = None if _is_common(view, seat, sharings) else _two_lists(view, seat, odds)
    _fill_worlds(view, seat, key, first, sharings, lists, worlds)


def can_be_dealt(view: State, seat: int) -> bool:
    """Whether a long search finds a deal that agrees with a view which a person has described."""
    if not _fits(view, seat, dealt_cards(view, seat), _best_shown(view)):
        return False
    if not all(len(hands) for _, hands in _hands_by_seat(view.tobytes(), seat)):
        return False
    first, second = _two_lists(view, seat)
    tries = min(_TRIES_BEFORE_REFUSING, 50 * len(first.hands) * len(second.hands))
    return _share_from_lists(view.copy(), seat, first, second, 0, tries)
