"""Many games with a seating table, moved on from one outside decision to the next."""

from collections.abc import Iterator, Sequence
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np

from belote_agents.driver.kernels import ENDED, NO_ACTION, SPECIAL_HOLDERS, STOP_AFTER_DEAL, advance_games
from belote_agents.driver.player import Player
from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.engine.bits.suit_order import ABSOLUTE
from belote_env.engine.state import Array


@dataclass(frozen=True, kw_only=True)
class Conduct:
    """The ways in which games are run differently. Released results depend on each.

    Bots draw random numbers on forced moves too, and in the order in which they are asked.

    Attributes:
        ending: `STOP_AFTER_DEAL`, `STOP_AFTER_EPISODE` or `RESTART`.
        forced: Which players are asked for a forced move: all, none, or those that may be keeping track of a game.
        learner_forced: Whether the learner is.
        in_turn: Within a round, a player is also asked about the games that earlier players have just passed to it.
    """

    ending: int
    forced: Literal["all", "none", "unbatched"] = "all"
    learner_forced: bool = False
    in_turn: bool = False


class Driver:
    """Moves engine records on, in place.

    Attributes:
        holders: `(N, 4, 2)`: who decides, by game, seat and phase. By default, player i holds seat i.
        movers: The holder that each game waits for, or `ENDED`.
        earned: Side 0's reward in each game, since the caller last cleared it.
        restarted: Whether each game's last advance ended an episode and began another.
    """

    def __init__(
        self,
        states: Any,
        slots: Any,
        players: Sequence[Player],
        conduct: Conduct,
        *,
        holders: Array | None = None,
        layout: int = ABSOLUTE,
        backend: Backend = CPU,
    ) -> None:
        self.states, self.slots, self.players = states, slots, players
        self._conduct, self._layout, self._backend = conduct, layout, backend
        count = len(states if holders is None else holders)
        holders = np.broadcast_to(np.arange(4)[:, None], (count, 4, 2)) if holders is None else holders
        self.holders, self.movers = backend.put(holders.astype(np.int32)), backend.put(np.full(count, ENDED, np.int32))
        self.earned, self.restarted = backend.put(np.zeros(count)), backend.put(np.zeros(count, np.int8))
        self.games, self.no_actions = backend.arange(count), backend.put(np.full(count, NO_ACTION))
        asked = [conduct.forced == "all" or (conduct.forced == "unbatched" and not p.traits.batches) for p in players]
        # The special holders are negative, so they count from the end.
        self.asks_forced = backend.put(np.array([*asked, *[False] * (SPECIAL_HOLDERS - 1), conduct.learner_forced]))

    def advance(self, games: Any, actions: Any = None, key: int | None = None) -> None:
        """Apply legal actions to these games, or none, and play on until each needs a decision or has ended."""
        moves = games, self.no_actions if actions is None else actions
        table = self.states, self.slots, self.holders, self.asks_forced, self._layout, self._conduct.ending, key
        earned = None if self._conduct.ending == STOP_AFTER_DEAL else self.earned
        self._backend.run(advance_games, len(games), *moves, *table, self.movers, earned, self.restarted)

    @property
    def waits_for_players(self) -> bool:
        return bool(self.movers.max() >= 0)

    def round(self) -> Iterator[tuple[int, Any]]:
        """Each player that has decisions to make, once, with the games that wait for it."""
        movers = self.movers if self._conduct.in_turn else self.movers + 0
        for holder in range(len(self.players)):
            if len(games := self._backend.indices(movers == holder)):
                yield holder, games

    def ask(self, holder: int, games: Any) -> Array:
        """A player's actions. An illegal one raises `ChoiceError`."""
        if isinstance(self.states, np.ndarray):
            return self.players[holder].act(self.states, games)
        on_host = self._backend.get(self._backend.take(self.states, games))
        return self.players[holder].act(on_host, np.arange(len(games)))
