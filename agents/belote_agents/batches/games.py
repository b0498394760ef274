"""The games of a batch or a snapshot, and the way back to its suit order and its device."""

from functools import cached_property
from typing import Any

import numpy as np

from belote_agents.networks.scoring import to_absolute_order
from belote_env import BatchEnv, Snapshot, Views
from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.encoding.raw import layout_of
from belote_env.engine.state import Array
from belote_env.envs.batch import raw_games, raw_snapshot
from belote_env.game.raw import views_from


class Games:
    """A copy on the host, where all the work is done by absolute action id."""

    def __init__(self, batch: BatchEnv | Snapshot, user: str) -> None:
        if not isinstance(batch, BatchEnv | Snapshot):
            raise ValueError(
                f"{user} takes a BatchEnv or a snapshot of one, not a {type(batch).__name__}. "
                "Put deals into a batch with batch.reset(positions=deals). For a JAX state, pass env.snapshot(state)."
            )
        self.backend: Backend = raw_games(batch)[0] if isinstance(batch, BatchEnv) else CPU
        self.options, self.states, self.slots = raw_snapshot(batch.snapshot() if isinstance(batch, BatchEnv) else batch)
        self.count, self.num_actions = len(self.states), self.options.encoding.num_actions

    @cached_property
    def views(self) -> Views:
        return views_from(self.states)

    @cached_property
    def _ids(self) -> Array:
        """For each absolute id, the batch's."""
        in_order = np.tile(np.arange(self.num_actions), (self.count, 1))
        to_absolute_order(self.states, layout_of(self.options.encoding), in_order, ids := np.empty_like(in_order))
        return ids

    def _ids_for(self, array: Array) -> Array:
        return self._ids[:, : array.shape[-1]] if array.ndim == 2 else self._ids[:, None, : array.shape[-1]]

    def result(self, array: Array) -> Any:
        """An array whose last axis is actions or cards, as the user gets it."""
        if self.options.suit_order != "absolute":
            absolute, array = array, np.empty_like(array)
            np.put_along_axis(array, self._ids_for(absolute), absolute, axis=-1)
        return self.backend.put(array.astype(np.float32, copy=False))

    def absolute(self, array: Array) -> Array:
        """The reverse, for an array that the user gave."""
        return np.take_along_axis(array, self._ids_for(array), axis=-1)
