"""A bot that gives its opinion of positions, without holding a seat."""

from collections.abc import Sequence

import numpy as np

from belote_agents.protocol.agent import Agent, probabilities, reset
from belote_agents.protocol.randomness import give_seed, seeded_globals
from belote_agents.table.players import Bot, Player, enter
from belote_env import Rules, View, Views
from belote_env.engine.state import Array
from belote_env.game.sampler import position_seed
from belote_env.seeding import derive_seed


class Adviser:
    """Each seat consults an instance of its own, so one with memory never learns another seat's cards."""

    def __init__(self, bot: Bot, rules: Rules, seed: int, *, allow_code: bool) -> None:
        self._player: Player = enter(bot, rules, allow_code=allow_code, as_adviser=True)
        self._seed, self._agents = seed, dict[int, Agent]()

    def reset(self) -> None:
        for agent in self._agents.values():
            reset(agent)

    def probabilities(self, views: Sequence[View]) -> Array:
        return np.array([self._chances(view) for view in views])

    def _chances(self, view: View) -> Array:
        with seeded_globals(key := position_seed(self._seed, view)):
            if view.seat not in self._agents:
                self._agents[view.seat] = agent = self._player.build(derive_seed(self._seed, view.seat))
                reset(agent)
            give_seed(self._agents[view.seat], key)
            return np.asarray(probabilities(self._agents[view.seat], Views([view]))[0])
