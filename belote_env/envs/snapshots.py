"""Games that are held outside any batch: a snapshot of one, or positions that a user gives."""

from collections.abc import Iterable, Sequence
from dataclasses import dataclass, field
from typing import Any, NoReturn

import numpy as np

from belote_env.engine.state import OVER, Array, take_states
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.deal import Deal
from belote_env.game.raw import joined_records, records_of, views_from
from belote_env.game.rules import Rules, blank_states, game_for, rules_in
from belote_env.game.view import Views


@dataclass(frozen=True, eq=False)
class Snapshot:
    """The games of a `BatchEnv` at one moment, each with its decks to come.

    It has a length, and is indexed as an array is: by a slice, a mask, or game numbers that may repeat.
    """

    _options: EpisodeOptions
    _states: Array = field(repr=False)
    _slots: Array = field(repr=False)
    _origin: tuple[int, int] | None = None  # The seed and the first slot, if it is all of one batch.

    def __len__(self) -> int:
        return len(self._states)

    def __getitem__(self, index: Any) -> "Snapshot":
        advice = f"Index a snapshot of {len(self)} games with a slice, a mask of that length, or a list of game numbers"
        if hasattr(index, "shape"):
            index = np.asarray(index)
            if index.dtype.kind in "iu" and index.itemsize == 1 and index.shape == (len(self),) and (index <= 1).all():
                raise IndexError(f"{advice}. These bytes could be either, so convert them to bool or to int64.")
        try:
            games = np.atleast_1d(np.arange(len(self))[index])
        except (IndexError, ValueError) as error:
            raise IndexError(f"{advice}: {error}") from None
        if games.ndim != 1:
            raise IndexError(f"{advice}. This index gives the shape {games.shape}, which is not flat.")
        return Snapshot(self._options, take_states(self._states, games), take_states(self._slots, games))

    def __array__(self, *_: object, **_options: object) -> NoReturn:
        raise TypeError("A snapshot is not an array. Index it, as in snapshot[rng.choice(len(snapshot), 64)].")

    def views(self) -> Views:
        """The view of the seat to act in each game. Its masks and observations tell which games to take."""
        return views_from(self._states)

    @classmethod
    def concatenate(cls, snapshots: Iterable["Snapshot"]) -> "Snapshot":
        """The games of several snapshots in a row. Their batches must have had the same options."""
        parts = list(snapshots)
        if not parts or not all(isinstance(part, Snapshot) for part in parts):
            raise ValueError("Snapshot.concatenate takes a list of one or more snapshots.")
        if other := next((part._options for part in parts if part._options != parts[0]._options), None):
            raise ValueError(f"Snapshots with {parts[0]._options} and with {other} cannot be joined.")
        states, slots = [each._states for each in parts], [each._slots for each in parts]
        return cls(parts[0]._options, joined_records(states), joined_records(slots))


def position_records(positions: Sequence[Deal] | Snapshot, count: int, rules: Rules) -> Array:
    """Those of `count` unfinished deals under these rules, or an error."""
    if not isinstance(positions, Snapshot | Sequence | np.ndarray) or isinstance(positions, str):
        raise ValueError(f"positions is a list of Deals or a snapshot, not a {type(positions).__name__}.")
    if len(positions) != count:
        raise ValueError(f"There are {len(positions)} positions for {count} games. Give one for each game.")
    states = positions._states if isinstance(positions, Snapshot) else _records_of_deals(positions, rules)
    game, blank = game_for(rules), blank_states(1, rules)
    if states.dtype != game.record:
        raise _other_rules(0, rules_in(states[0]), rules)
    for name in game.switches.keys() - game.implied.keys():
        if (differ := states[name] != blank[name]).any():
            raise _other_rules(int(differ.argmax()), rules_in(states[differ.argmax()]), rules)
    if (over := states["phase"] == OVER).any():
        raise ValueError(f"The deal at index {over.argmax()} is over. A game must start where a seat is to act.")
    return states


def _records_of_deals(deals: Sequence[Deal], rules: Rules) -> Array:
    record = game_for(rules).record
    for index, deal in enumerate(deals):
        if not isinstance(deal, Deal):
            raise ValueError(
                f"The position at index {index} is a {type(deal).__name__}, not a Deal. From a match, take match.deal. "
                "For a snapshot's games, pass snapshot[indices]. A view lacks the other hands, so draw them with "
                "belote_agents.sample_deals(view, 1)."
            )
        if records_of(deal).dtype != record:
            raise _other_rules(index, deal.rules, rules)
    return joined_records(list(map(records_of, deals)))


def _other_rules(index: int, found: Rules, rules: Rules) -> ValueError:
    return ValueError(f"The deal at index {index} has {found}, but the batch has {rules}. Give both the same rules.")
