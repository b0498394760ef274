"""The declarations in eight cards."""

from typing import NamedTuple

from belote_env.engine.cards import (
    ACE,
    EVERY_SUIT,
    JACK,
    KING,
    NINE,
    QUEEN,
    TEN,
    by_rank,
    holding,
    look_up,
    lowest,
    without_lowest,
)
from belote_env.engine.jit import inline, jit
from belote_env.engine.machine import byte_table

KINDS = ("tierce", "cinquante", "cent", "carre")  # Low to high. A hand has at most two declarations.
_CARRE = KINDS.index("carre")
_CARRE_ORDER = (QUEEN, KING, TEN, ACE, NINE, JACK)
_CARRE_RANKS = sum(1 << rank for rank in _CARRE_ORDER)
_CARRE_POWER = by_rank(_CARRE_ORDER.index(rank) if rank in _CARRE_ORDER else 0 for rank in range(8))
_CARRE_POINTS = by_rank((0, 0, 150, 100, 200, 100, 100, 100))
_ABOVE_RUNS = 128


class Declarations(NamedTuple):
    kinds: int  # How many there are of each of `KINDS`, in two bits each.
    cards: int
    points: int
    best: int  # The strength of the best one, or 0.


def _runs(ranks: int) -> list[tuple[int, int]]:
    """The length and top rank of each run in one suit, taken from the top."""
    for top in reversed(range(8)):
        for length in (5, 4, 3):
            if top + 1 >= length and (run := (1 << length) - 1 << top + 1 - length) & ranks == run:
                return [(length, top), *_runs(ranks & ~run)]
    return []


_RUNS = [_runs(ranks) for ranks in range(256)]
_run_kinds = byte_table("run_kinds", [sum(1 << 2 * (length - 3) for length, _ in runs) for runs in _RUNS])
_run_ranks = byte_table("run_ranks", [sum((1 << n) - 1 << top + 1 - n for n, top in runs) for runs in _RUNS])
_best_run = byte_table("best_run", [max((8 * length + top for length, top in runs), default=0) for runs in _RUNS])


@inline
def how_many(kinds: int, kind: int) -> int:
    return kinds >> (2 * kind) & 3


@jit
def declarations_in(dealt: int, trump: int) -> Declarations:
    carres = dealt & dealt >> 8 & dealt >> 16 & dealt >> 24 & _CARRE_RANKS
    cards = carres * EVERY_SUIT
    kinds = best = 0
    for suit in range(4):
        ranks = holding(dealt, suit) & ~carres
        kinds += _run_kinds(ranks)
        cards |= _run_ranks(ranks) << (8 * suit)
        best = max(best, 2 * _best_run(ranks) + ((suit == trump) & (_best_run(ranks) > 0)))
    points = 20 * how_many(kinds, 0) + 50 * how_many(kinds, 1) + 100 * how_many(kinds, 2)
    while carres:
        kinds += 1 << (2 * _CARRE)
        points += look_up(_CARRE_POINTS, lowest(carres))
        best = max(best, _ABOVE_RUNS + look_up(_CARRE_POWER, lowest(carres)))
        carres = without_lowest(carres)
    return Declarations(kinds, cards, points, best)


def kind_names(kinds: int) -> tuple[str, ...]:
    """Best first."""
    return tuple(KINDS[kind] for kind in reversed(range(len(KINDS))) for _ in range(kinds >> 2 * kind & 3))
