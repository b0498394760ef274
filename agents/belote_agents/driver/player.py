"""An agent at the table: it is shown engine records as views, and its answers are checked."""

from typing import Any

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.protocol.agent import Agent, act_batch, checked_actions
from belote_agents.protocol.paired import Paired, is_bidding
from belote_agents.protocol.traits import Pace, traits_of
from belote_env.engine.state import Array
from belote_env.game.raw import deal_from, views_from


class Player:
    """`allow_cheating` lets an agent that cheats see the deals themselves."""

    def __init__(self, agent: Agent, *, allow_cheating: bool = False) -> None:
        self.agent, self.traits = agent, traits_of(agent)
        self._sees_deals = allow_cheating and self.traits.cheats

    def act(self, states: Array, games: Array) -> Array:
        """The agent's actions in `states[games]`."""
        agent: Any = self.agent
        if type(agent) is Baseline:
            return agent.act_on_records(states, games)
        views = views_from(states, games)
        if self.traits.pace is Pace.COMPILED:  # These pick from the legal set, and a check would cost a fifth more.
            return np.asarray(agent.act_batch(views))
        if not self._sees_deals:
            return act_batch(agent, views)
        if not isinstance(agent, Paired):
            return checked_actions(agent, [agent.act_with_open_cards(deal_from(states, game)) for game in games], views)
        bidding, actions = is_bidding(views), np.empty(len(games), np.int64)
        for part, rows in ((agent.bidder, bidding), (agent.player, ~bidding)):
            actions[rows] = Player(part, allow_cheating=True).act(states, games[rows])
        return actions
