"""The work that a JAX program hands to the host: dealing, stepping and observing, in NumPy arrays."""

import hashlib
from functools import cache

import numpy as np

from belote_env.backends.cpu import CPU
from belote_env.encoding.raw import observe, packing_of
from belote_env.engine.episode import RUNNING, SLOT, TERMINATED
from belote_env.engine.state import Array, as_bytes
from belote_env.envs.episodes import EpisodeOptions
from belote_env.game.rules import game_for
from belote_env.jax.kernels import STAY, TURN, Games, Shown, find_damaged, seal_games, step_games


class Host:
    """A game is a row of `uint32`, because JAX narrows wider types. Those methods that take `out` write to it."""

    def __init__(self, options: EpisodeOptions) -> None:
        self._encoding = options.encoding
        self._layout = np.dtype([("state", game_for(options.rules).record), ("slot", SLOT), ("turn", TURN)], align=True)
        self.row_length = self._layout.itemsize // 4
        # Bytes that were saved under other options, or by a release with other records, count as damaged.
        names = f"{options!r} {self._layout.descr}".encode()
        self._key = np.frombuffer(hashlib.shake_128(names).digest(self._layout.itemsize - 8), np.uint64)
        self._blank = self.rows_of(*options.begin(1, 0))

    def rows_of(self, states: Array, slots: Array) -> Array:
        """Unfinished games, sealed. They need a step of `STAY` before any other."""
        turns = np.zeros(len(states), TURN)
        rows = np.concatenate([as_bytes(states), as_bytes(slots), as_bytes(turns)], axis=1).view(np.uint32)
        seal_games(self._games(rows))
        return rows

    def records_of(self, rows: Array) -> tuple[Array, Array]:
        """The states and slots of unfinished games, or an error."""
        games = self._games(rows)
        if (damaged := _damaged(games)).any():
            raise ValueError(f"The state of game {damaged.argmax()} is damaged. Use what init or step returned.")
        if (ended := games.records["slot"]["status"] != RUNNING).any():
            raise ValueError(f"Game {ended.argmax()} has ended, and a snapshot holds only unfinished games.")
        return _gathered(games.records["state"]), _gathered(games.records["slot"])

    def deal(self, out: tuple[Array, Shown], seeds: Array) -> None:
        """Start the first episode of a seed and a slot, which are the three words in each row of `seeds`."""
        rows = out[0]
        rows[:] = self._blank
        games = self._games(rows)
        slots = games.records["slot"]
        slots["seed"], slots["index"] = seeds[:, :2].copy().view(np.int64)[:, 0], seeds[:, 2]
        slots["episode"], slots["status"] = -1, TERMINATED  # So that a restart deals episode 0.
        seal_games(games)
        self.step(out, rows, np.full(len(rows), STAY), restart=True)

    def step(self, out: tuple[Array, Shown], before: Array, actions: Array, *, restart: bool) -> None:
        rows, shown = out
        if not np.may_share_memory(rows, before):
            rows[:] = before
        words, packing = np.empty(self._encoding.size // 32, np.int32), packing_of(self._encoding)
        shown = shown._replace(
            observation=shown.observation.view(np.int8), legal_action_mask=shown.legal_action_mask.view(np.int8)
        )
        step_games(self._games(rows), actions.astype(np.int64), restart, packing, words, shown)

    def observe(self, out: Array, rows: Array, seats: Array, *, hidden: bool) -> None:
        """Zeros for a damaged game, or for a seat that does not exist."""
        games = self._games(rows.copy())  # Numba would compile again for an array that is read-only.
        sound = ~_damaged(games) & (seats >= 0) & (seats < 4)
        states, seats = _gathered(games.records["state"], sound), seats[sound].astype(np.int64)
        out[~sound] = False
        out.view(np.int8)[sound] = observe(states, seats, self._encoding, CPU, hidden=hidden)[0]

    def _games(self, rows: Array) -> Games:
        return Games(rows.reshape(-1).view(self._layout), rows.view(np.uint64), self._key)


host_for = cache(Host)


def _damaged(games: Games) -> Array:
    damaged = np.empty(len(games.words), bool)
    find_damaged(games, damaged)
    return damaged


def _gathered(records: Array, index: Array | slice = slice(None)) -> Array:
    """A copy of records that have gaps between them. As bytes, it is many times faster than field by field."""
    copied: Array = records[:, None].view(np.uint8)[index].copy()
    return copied.reshape(-1).view(records.dtype)
