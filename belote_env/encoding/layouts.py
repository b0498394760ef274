"""Observation layouts: their options and their named parts."""

import math
from dataclasses import asdict, dataclass, replace
from functools import cached_property
from typing import Any

import numpy as np

from belote_env.checks import choice_index
from belote_env.engine.bits.parts import Shapes
from belote_env.engine.deal import DEFAULT_GAME, GAMES, GAMES_BY_NAME
from belote_env.engine.game import Game, Layout
from belote_env.engine.observing.situation import SITUATION_PARTS

ENCODINGS = ("compact", "history", "per_suit", "situated")
SUIT_ORDERS = ("absolute", "trump_first", "sorted")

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
_ADDED = {"compact": {}, "history": _HISTORY, "per_suit": _SUIT_FACTS, "situated": SITUATION_PARTS | _SUIT_FACTS}
_BY_SUIT = (*_SUIT_FACTS, "top_cards", "suit_bids")
_SCORES: Shapes = {"progress": (2, 32), "totals": (2, 16), "held": (16,), "target": (16,)}


def _size(parts: Shapes) -> int:
    return sum(map(math.prod, parts.values()))


@dataclass(frozen=True)
class Encoding:
    """The layout of an observation. Every entry is 0 or 1.

    Attributes:
        name: `"compact"`; `"history"`, which adds every play in order; `"per_suit"`, which adds facts about each suit;
            or `"situated"`, which also has the rule switches, the declarations and what the match score puts at stake.
        suit_order: `"absolute"`; `"trump_first"`, which rotates the trump (or turned) suit to the front; or
            `"sorted"`, which also puts the seat's other suits in order of length.
        scores: Add the match totals.
        game: `"classic"` or `"contree"`. Where it is left as `"classic"`, a view of another game uses its own.
        declarations: Add the declarations that are public. It is for the classic game.
    """

    name: str = "compact"
    suit_order: str = "absolute"
    scores: bool = False
    game: str = DEFAULT_GAME.name
    declarations: bool = False

    def __post_init__(self) -> None:
        choice_index("encoding", self.name, ENCODINGS)
        choice_index("suit order", self.suit_order, SUIT_ORDERS)
        choice_index("game", self.game, tuple(GAMES_BY_NAME))
        for name in ("scores", "declarations"):
            if not isinstance(getattr(self, name), bool):
                raise ValueError(f"{name} must be True or False, not {getattr(self, name)!r}.")
        if self.is_situated and (self.scores or self.declarations):
            raise ValueError(
                "The situated encoding always has the score and the declarations. Leave those options out."
            )
        if self.declarations and not _layout(self).declarations:
            raise ValueError(f"The game {self.game} has no declarations, so its encodings have none.")

    def __repr__(self) -> str:
        return f"Encoding({', '.join(f'{name}={value!r}' for name, value in options_of(self).items())})"

    @property
    def is_situated(self) -> bool:
        """Whether one layout serves for all the rules of its game, in deals and in matches."""
        return self.name == "situated"

    @property
    def parts(self) -> Shapes:
        """The name and shape of each part, in order."""
        layout = _layout(self)
        own = layout.compact | (layout.declarations if has_declarations(self) else {})
        own |= layout.situated if self.is_situated else {}
        return own | _ADDED[self.name] | (_SCORES if self.scores else {})

    @cached_property
    def num_actions(self) -> int:
        """The length of an action mask."""
        return GAMES_BY_NAME[self.game].num_actions

    @cached_property
    def size(self) -> int:
        """The length of an observation."""
        return _size(self.parts)

    @cached_property
    def state_size(self) -> int:
        """The length of a critic's state: an observation, then the hidden cards."""
        return self.size + _size(_hidden_parts(self))


def _layout(encoding: Encoding) -> Layout:
    return GAMES_BY_NAME[encoding.game].layout


def has_declarations(encoding: Encoding) -> bool:
    return encoding.declarations or (encoding.is_situated and bool(_layout(encoding).declarations))


def _hidden_parts(encoding: Encoding) -> Shapes:
    spare = {"spare": (32,)} if has_declarations(encoding) else {"spare": (128,)} if encoding.is_situated else {}
    return _layout(encoding).hidden | spare


def options_of(encoding: Encoding) -> dict[str, Any]:
    """Its fields as files store them. Those that the default game does not need are left out where it can."""
    return {name: value for name, value in asdict(encoding).items() if (name, value) not in _UNSTATED}


def encoding_for(game: Game, name: str = "compact", suit_order: str = "absolute", *, scores: bool = False) -> Encoding:
    """The encoding with all that this game makes public."""
    if name == "situated":
        return Encoding(name, suit_order, game=game.name)
    return Encoding(name, suit_order, scores, game.name, game.has_declarations)


def suit_words(encoding: Encoding) -> list[bool]:
    """For each 32 entries of an observation, whether they have eight for each suit."""
    by_suit = [
        np.full(math.prod(shape), name not in _SCORES and (shape[-1] == 32 or name in _BY_SUIT))
        for name, shape in encoding.parts.items()
    ]
    return list(np.concatenate(by_suit)[::32].tolist())


def in_game(encoding: Encoding, game: Game) -> Encoding:
    """The encoding as it applies to a game. One that names the default game serves in all."""
    if encoding.game == game.name:
        return encoding
    if encoding.game != Encoding.game:
        raise ValueError(f"{encoding} is for the game {encoding.game}, but this is {game.name}. Use its own encoding.")
    return replace(encoding, game=game.name)


_UNSTATED = ("game", Encoding.game), ("declarations", False)
_ALL = [encoding_for(game, name, scores=scores) for game in GAMES for name in ENCODINGS for scores in (False, True)]
_PARTS_BY_SIZE = {_size(parts): parts for each in _ALL for parts in (each.parts, each.parts | _hidden_parts(each))}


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
