"""Many games with their players seated, moved on from one decision of the caller's to the next."""

from collections.abc import Iterator
from contextlib import AbstractContextManager, nullcontext
from typing import Any

import numpy as np

from belote_agents.protocol.randomness import seeded_globals
from belote_agents.table.instances import Instances
from belote_agents.table.kernels import (
    ENDED,
    NO_ACTION,
    SPECIAL_CODES,
    STOP_AFTER_DEAL,
    TableArrays,
    TableOptions,
    advance_games,
    find_move_keys,
    seat_games,
)
from belote_agents.table.seating import Seating
from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.state import Array
from belote_env.seeding import derive_seed

MAX_GAMES_WITH_PROGRAMS = 32


def table_key(seed: int) -> int:
    return derive_seed(seed, "seating")


class Table:
    """Moves engine records on, in place.

    The baselines play in compiled code, as does a forced move, unless its player may be following the game: that is,
    unless it has `reset` or memory, or lacks `act_batch`. Who sits where, and every bot's random numbers, follow from
    `seed` and the slots.

    Args:
        ending: `STOP_AFTER_DEAL`, `STOP_AFTER_EPISODE` or `RESTART`.
        asks_forced: Whether the caller is asked for its own forced moves.
        layout: The suit order of the caller's actions.

    Attributes:
        keys: For each game, what names its seats and its bots' random numbers.
        seats: `(N, 4, 2)`: the code of whoever decides, by game, seat and phase.
        movers: The code that each game waits for, or `ENDED`.
        earned: Side 0's reward in each game, since the caller last cleared it.
        restarted: Whether each game's last advance ended an episode and began another.
    """

    def __init__(
        self,
        states: Array,
        slots: Array,
        seating: Seating,
        seed: int,
        *,
        ending: int = STOP_AFTER_DEAL,
        asks_forced: bool = False,
        layout: int = ABSOLUTE,
        backend: Backend = CPU,
    ) -> None:
        count, parts = len(states), seating.parts
        self.seating, self._backend = seating, backend
        programs = [part.spec for part in parts if part.in_child]
        if count > MAX_GAMES_WITH_PROGRAMS and seating.seats_caller and programs:
            raise ValueError(
                f"{programs[0]} runs one process for each seat of each game, as any program does, and any py: bot "
                f"whose helpers have the names of other modules. So it can sit in at most {MAX_GAMES_WITH_PROGRAMS} "
                f"games, not {count}. Use fewer: when training, iteration.games or ppo.games."
            )
        self.keys, self.seats = backend.put(np.full(count, table_key(seed))), backend.empty((count, 4, 2), np.int32)
        self.movers, self.earned = backend.put(np.full(count, ENDED, np.int32)), backend.put(np.zeros(count))
        self.restarted = backend.put(np.zeros(count, np.int8))
        self.games, self.no_actions = backend.arange(count), backend.put(np.full(count, NO_ACTION))
        self.seat_draw = tuple(map(backend.put, seating.seat_draw))
        # The special codes are negative, so they count from the end.
        follows = [part.traits.has_memory or not part.traits.batches for part in parts]
        forced = [*follows, *[False] * (SPECIAL_CODES - 1), asks_forced]
        self.options: TableOptions = backend.put(np.array(forced)), layout, ending
        self.take_over(states, slots)

    def take_over(self, states: Array, slots: Array, *, same_episodes: bool = False) -> None:
        """Seat the players at these games, which may be under way. On the CPU they are not copied."""
        self.states, self.slots = (
            each if self._backend is CPU else self._backend.put(each) for each in (states, slots)
        )
        self.arrays: TableArrays = (
            self.states,
            self.slots,
            self.keys,
            self.seats,
            self.movers,
            self.earned,
            self.restarted,
        )
        self._backend.run(seat_games, len(states), self.slots, self.keys, self.seat_draw, self.seats)
        if not same_episodes:
            self.forget(np.arange(len(states)))

    def forget(self, games: Array) -> None:
        """Have the players of these games reset before their next move."""
        for instances in self.seating.instances:
            instances.forget(games)

    def advance(self, games: Any, actions: Any = None) -> None:
        """Apply legal actions to these games, or none, and play on until each needs a decision or has ended."""
        actions = self.no_actions if actions is None else actions
        self._backend.run(advance_games, len(games), games, actions, self.arrays, self.seat_draw, self.options)

    def waiting(self) -> Iterator[tuple[int, Any]]:
        """The code of each player that has decisions to make, with the games that wait for it."""
        for code in range(len(self.seating.instances)):
            if len(games := self._backend.indices(self.movers == code)):
                yield code, games

    def asking(self, game: int = 0, *consulted: Instances) -> AbstractContextManager[None]:
        """The block in which players are asked, after which the global generators are as they were.

        It seeds them from one game's position, if a user's bot may draw from them.
        """
        if any(instances.may_draw_globals for instances in (*self.seating.instances, *consulted)):
            keys = self._on_host(self.games[game : game + 1])[-1]
            return seeded_globals(derive_seed(int(keys[0]), "globals"))
        return nullcontext()

    def _on_host(self, games: Any) -> tuple[Array, Array, Array, Array]:
        """States and slots that `games`, the third array, indexes, and the key of each one's next move."""
        backend, keys = self._backend, self._backend.empty((len(games),), np.int64)
        backend.run(find_move_keys, len(games), games, self.states, self.slots, self.keys, self.seat_draw[3], keys)
        if backend is CPU:
            return self.states, self.slots, games, keys
        return backend.get(self.states), backend.get(self.slots), backend.get(games), backend.get(keys)

    def ask(self, code: int, games: Any) -> Array:
        """A player's actions, within `asking`. An illegal one raises `ChoiceError`."""
        return self.consult(self.seating.instances[code], games)

    def consult(self, instances: Instances, games: Any) -> Array:
        """The same for any bot, seated or not."""
        return instances.act(*self._on_host(games))

    def move(self, code: int, games: Array) -> None:
        self.advance(games, self.ask(code, games))

    def groups(self) -> Any:
        """The games that can be played together. A player that follows its game needs them one at a time."""
        return self.games[:, None] if self.seating.one_game_at_a_time else [self.games]

    def play_on(self, games: Array, actions: Array | None = None) -> None:
        """Apply these actions, or none, and let the players move until the games wait for the caller or have ended."""
        with self.asking(games[0]):
            self.advance(games, actions)
            if len(games) == 1:
                while (code := self.movers.item(games[0])) >= 0:
                    self.move(code, games)
            while self.movers[games].max() >= 0:
                for code, waiting in self.waiting():
                    self.move(code, waiting)
