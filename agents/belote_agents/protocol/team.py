"""Two agents that share a side: one holds its lower seat, and the other its upper one."""

from collections.abc import Sequence

import numpy as np

from belote_agents.protocol.agent import Agent, BatchedAgent, act_batch, probabilities, reset
from belote_env import View
from belote_env.engine.state import Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.view import as_views

MEMBER_AT = 0, 0, 1, 1
"""By seat."""


class BySeat(BatchedAgent):
    """Passes each view to the agent that holds its seat. `holders` has that agent's index for each seat."""

    def __init__(self, agents: Sequence[Agent], holders: Sequence[int]) -> None:
        self._agents, self._holders = agents, np.array(holders)

    @property
    def agents(self) -> Sequence[Agent]:
        return self._agents

    def shares(self, views: Sequence[View]) -> list[tuple[Agent, Array]]:
        """Each agent that has to act, with a mask of its views."""
        holders = self._holders[records_of(as_views(views))["to_act"]]
        return [(agent, holders == index) for index, agent in enumerate(self.agents) if index in holders]

    def act_batch(self, views: Sequence[View]) -> Array:
        views, actions = as_views(views), np.empty(len(views), np.int64)
        for agent, rows in self.shares(views):
            actions[rows] = act_batch(agent, views[rows])
        return actions

    def probabilities(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        chances = np.empty((len(views), game_in(views).num_actions), np.float32)
        for agent, rows in self.shares(views):
            chances[rows] = probabilities(agent, views[rows])
        return chances


class Team(BySeat):
    """`members` are the bots as they were given, which a table seats one by one."""

    def __init__(self, lower: Agent, upper: Agent) -> None:
        super().__init__((lower, upper), MEMBER_AT)
        self.members = lower, upper

    def reset(self) -> None:
        for agent in self.agents:
            reset(agent)
