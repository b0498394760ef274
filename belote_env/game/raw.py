"""Engine records to and from `Deal`, `View` and `Views`.

The four packages share this interface. It is not public.
"""

from collections.abc import Sequence

import numpy as np

from belote_env.engine.game import Game
from belote_env.engine.state import Array
from belote_env.game.deal import Deal
from belote_env.game.match import Match
from belote_env.game.position import Position
from belote_env.game.view import Views


def records_of(source: Position | Views) -> Array:
    """The records behind views, or the array of one behind a deal or a view. They are not a copy."""
    return source._states


def joined_records(arrays: Sequence[Array]) -> Array:
    """One or more arrays of records in a row. They move as bytes, since NumPy would copy them field by field."""
    return np.frombuffer(bytearray().join(each.tobytes() for each in arrays), arrays[0].dtype)


def game_in(source: Position | Views) -> Game:
    return source._game


def deal_from(states: Array, game: int = 0) -> Deal:
    """A deal over its own copy of `states[game]`."""
    return Deal._of_record(states[game : game + 1])


def views_from(states: Array, games: Array | None = None) -> Views:
    """What the seat to act sees in each of `states[games]`, which must all be unfinished."""
    return Views._of_games(states, games)


def decks_to_come(match: Match) -> list[list[int]]:
    """The decks that a match was given and has not dealt yet."""
    return match._decks[len(match.deals) :]


def match_slots(match: Match) -> Array:
    """The array of one `SLOT` record that names a match's decks."""
    return match._slots
