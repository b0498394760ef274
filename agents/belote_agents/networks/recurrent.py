"""A policy that carries memory from one turn of its seat to the next."""

from collections.abc import Sequence

import numpy as np

from belote_agents.networks.memory_rows import MemoryRows
from belote_agents.networks.scoring import ScoringAgent
from belote_agents.protocol.agent import Agent, BatchedAgent
from belote_agents.protocol.lineup import LEARNED_PHASES, parts_of
from belote_env import View, Views
from belote_env.engine.episode import new_slots
from belote_env.engine.state import Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.sampler import worlds_of_views
from belote_env.game.view import as_views


class RecurrentAgent(BatchedAgent):
    """Whoever has many games, as a table does, keeps `new_rows()` for them and calls `act_in_games`.

    `act(view)` follows one game at a time. The methods that take many views cannot tell which games they come from,
    so they work each seat's memory out afresh, from its earlier turns in the deal.
    """

    has_memory = True

    def __init__(self, scorer: ScoringAgent, learned: str = "both") -> None:
        self.scorer, self._phases = scorer, LEARNED_PHASES[learned]
        self.__name__, self.encoding, self.learned_game = scorer.__name__, scorer.encoding, scorer.learned_game
        self._rows, self._slots, self._dealer, self._is_reset = self.new_rows(), new_slots(1, 0, 0, 0), -1, False

    def new_rows(self) -> MemoryRows:
        return MemoryRows(self.scorer.first_memory, self._phases, self.scorer.memory_lasts)

    def seed(self, seed: int) -> None:
        self.scorer.seed(seed)

    def reset(self) -> None:
        self._slots["episode"] += 1
        self._is_reset = True

    def act_in_games(
        self, rows: MemoryRows, states: Array, slots: Array, games: Array, views: Views, keys: Array | None = None
    ) -> Array:
        """`views` are those of `states[games]`."""
        return self.scorer.choose(views, rows.logits(self.scorer.step, states, slots, games), keys)

    def act(self, view: View) -> int:
        views = Views([view])
        self._slots["deal"] += view.dealer != self._dealer
        self._dealer = view.dealer
        if not self._is_reset and not any(view.totals):  # A caller that never resets it still starts each game afresh.
            self._slots["deal"] = 0
        return int(self.act_in_games(self._rows, _deals_behind(views), self._slots, np.arange(1), views)[0])

    def act_batch(self, views: Sequence[View]) -> Array:
        if records_of(views := as_views(views))["totals"].any() and self.scorer.memory_lasts == "episode":
            raise ValueError(
                f"{self.__name__} has memory, and these views do not show the earlier deals of their matches. "
                "Use choose_actions(agent, batch), or act(view) for one game at a time."
            )
        return self.scorer.choose(views, self._logits_from_this_deal(views))

    def probabilities(self, views: Sequence[View]) -> Array:
        """With the memory of this deal alone."""
        return self.scorer.chances(views := as_views(views), self._logits_from_this_deal(views))

    def _logits_from_this_deal(self, views: Views) -> Array:
        if not (count := len(views)):
            return np.empty((0, game_in(views).num_actions))
        slots, games = new_slots(count, 0, 0, 0), np.arange(count)
        return self.new_rows().logits(self.scorer.step, _deals_behind(views), slots, games)


def _deals_behind(views: Views) -> Array:
    """Any deal that fits a view shows that seat the same earlier positions."""
    return worlds_of_views(records_of(views), views.to_act, np.zeros(len(views), np.int64), range(1)).reshape(-1)


def with_any_memory(scorer: ScoringAgent, learned: str = "both") -> ScoringAgent | RecurrentAgent:
    return RecurrentAgent(scorer, learned) if scorer.first_memory else scorer


def scorers_of(agent: Agent) -> list[ScoringAgent]:
    """The models that an agent is made of."""
    parts = [part.scorer if isinstance(part, RecurrentAgent) else part for part in parts_of(agent)]
    return [part for part in parts if isinstance(part, ScoringAgent)]
