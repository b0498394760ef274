"""Observation layouts: their options and their named parts."""

import itertools
import math
from dataclasses import dataclass
from functools import cached_property
from typing import Any

import numpy as np

from belote_env.errors import choice_index

ENCODINGS = ("compact", "history", "per_suit")
SUIT_ORDERS = ("absolute", "trump_first", "sorted")

Shapes = dict[str, tuple[int, ...]]

_COMPACT: Shapes = {
    "hand": (32,),
    "turned": (32,),
    "played": (4, 32),
    "trick": (3, 32),
    "possible": (3, 32),
    "masters": (32,),
    "points": (2, 16),
    "trump": (4,),
    "taker": (4,),
    "dealer": (4,),
    "leader": (4,),
    "winning": (4,),
    "belote": (4,),
    "to_act": (4,),
    "phase": (4,),
    "passes": (8,),
    "tricks": (2, 8),
    "stake": (8,),
}
_HISTORY: Shapes = {"opening": (32,), "plays": (32, 32)}
_SUIT_FACTS: Shapes = {
    "led": (32,),
    "won": (32,),
    "fed": (32,),
    "off_suit": (32,),
    "last_trick": (32,),
    "beating": (32,),
    "hand_places": (4, 8),
    "unseen_places": (4, 8),
    "ten_places": (4, 8),
    "possible_places": (3, 4, 8),
    "lengths": (2, 4, 8),
    "suit_players": (4, 2, 4),
    "suit_flags": (4, 8),
}
_ADDED = {"compact": {}, "history": _HISTORY, "per_suit": _SUIT_FACTS}
_SCORES: Shapes = {"progress": (2, 32), "totals": (2, 16), "held": (16,), "target": (16,)}
_HIDDEN: Shapes = {"hands": (4, 32), "openings": (3, 32)}


def _size(parts: Shapes) -> int:
    return sum(map(math.prod, parts.values()))


@dataclass(frozen=True)
class Encoding:
    """The layout of an observation. Every entry is 0 or 1.

    Attributes:
        name: `"compact"`; `"history"`, which adds every play in order; or `"per_suit"`, which adds facts about each
            suit.
        suit_order: `"absolute"`; `"trump_first"`, which rotates the trump (or turned) suit to the front; or
            `"sorted"`, which also puts the seat's other suits in order of length.
        scores: Add the match totals.
    """

    name: str = "compact"
    suit_order: str = "absolute"
    scores: bool = False

    def __post_init__(self) -> None:
        choice_index("encoding", self.name, ENCODINGS)
        choice_index("suit order", self.suit_order, SUIT_ORDERS)
        if not isinstance(self.scores, bool):
            raise ValueError(f"scores must be True or False, not {self.scores!r}.")

    @property
    def parts(self) -> Shapes:
        """The name and shape of each part, in order."""
        return _COMPACT | _ADDED[self.name] | (_SCORES if self.scores else {})

    @cached_property
    def size(self) -> int:
        """The length of an observation."""
        return _size(self.parts)

    @cached_property
    def state_size(self) -> int:
        """The length of a critic's state: an observation, then the hidden cards."""
        return self.size + _size(_HIDDEN)


_PARTS_BY_SIZE = {
    _size(parts): parts
    for name, scores, hidden in itertools.product(ENCODINGS, (False, True), ({}, _HIDDEN))
    for parts in [Encoding(name, scores=scores).parts | hidden]
}


def split_observation(observation: Any) -> dict[str, Any]:
    """Split an observation, a critic's state or a batch of either into named parts. Its length tells the layout."""
    if isinstance(observation, dict):
        observation = observation["observation"]
    if not hasattr(observation, "shape"):
        observation = np.asarray(observation)
    *batch, size = observation.shape or (0,)
    if size not in _PARTS_BY_SIZE:
        raise ValueError(f"No encoding has {size} entries. The lengths are {sorted(_PARTS_BY_SIZE)}.")
    parts, start = {}, 0
    for name, shape in _PARTS_BY_SIZE[size].items():
        parts[name] = observation[..., start : start + math.prod(shape)].reshape(*batch, *shape)
        start += math.prod(shape)
    return parts
