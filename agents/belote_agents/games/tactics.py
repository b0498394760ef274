"""What a game's module provides. The bots' card play is shared."""

from collections.abc import Callable
from dataclasses import dataclass
from typing import NamedTuple

from belote_env.engine.state import State


class Trust(NamedTuple):
    """How closely a seat is taken to follow a model of its play."""

    surprise: float  # The share of its choices put down to chance, so that an unfamiliar player rules no deal out.
    sharpness: float  # What the model's logits are multiplied by.
    bid_sharpness: float  # The same for its bids.


Trusts = tuple[Trust, Trust]
"""In the partner, and in the opponents."""


@dataclass(frozen=True, kw_only=True)
class Tactics:
    """Released bots play by these, so a game's tactics never change.

    Attributes:
        basic_bid: The bid of `basic` in a view's record, compiled.
        heuristic_bid: The same for `heuristic`.
        simulates_bids: Whether `pimc` and `ismcts` play each bid out. Otherwise they bid as `heuristic` does.
        exploration: The weight of exploration in `ismcts`, in points of margin.
        trusts: Those of `expert-v2`.
    """

    basic_bid: Callable[[State], int]
    heuristic_bid: Callable[[State], int]
    simulates_bids: bool
    exploration: float
    trusts: Trusts
