"""The compiled baselines as agents."""

from collections.abc import Sequence
from typing import Any

import numpy as np

from belote_agents.baselines.kernels import BASELINES, RANDOM, act_on_views
from belote_agents.protocol.agent import BatchedAgent
from belote_agents.protocol.traits import Pace
from belote_env import View, Views
from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import Backend
from belote_env.encoding.raw import legal_sets
from belote_env.engine.actions import random_action
from belote_env.engine.state import Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.view import as_views
from belote_env.seeding import CountedDraws, signed


class Baseline(BatchedAgent):
    """A rule-based bot. Acting on a batch gives the same actions as acting on its views one by one."""

    pace = Pace.COMPILED

    def __init__(self, name: str, seed: int = 0) -> None:
        self.kind = BASELINES.index(name)
        self._draws = CountedDraws(signed(seed)) if self.kind == RANDOM else None

    def seed(self, seed: int) -> None:
        self._draws = self._draws and CountedDraws(signed(seed))

    def act_batch(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        actions: Array = self.act_on_backend(CPU, records_of(views), len(views))
        return actions

    def act_on_backend(self, backend: Backend, views: Any, count: int) -> Any:
        actions = backend.empty((count,), np.int64)
        backend.run(act_on_views, count, views, self.kind, *self._take_draws(count), actions)
        return actions

    def act_with_keys(self, views: Views, keys: Array) -> Array:
        if self.kind != RANDOM:
            return self.act_batch(views)
        return np.array(list(map(random_action, legal_sets(records_of(views)).tolist(), keys.tolist())))

    def _take_draws(self, count: int) -> tuple[int, int]:
        """The key of this bot's random numbers, and the first of the next `count`."""
        draws = self._draws or CountedDraws(0)
        draws.drawn += count
        return draws.key, draws.drawn - count

    def probabilities(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        if self.kind != RANDOM:
            return np.eye(game_in(views).num_actions, dtype=np.float32)[self.act_batch(views)]
        masks = views.action_mask().astype(np.float32)
        return np.asarray(masks / masks.sum(axis=1, keepdims=True))

    def __repr__(self) -> str:
        return f"<{BASELINES[self.kind]} baseline>"
