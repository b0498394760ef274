"""Agents that share a seat: one bids, the other plays the cards."""

from collections.abc import Callable, Sequence

import numpy as np

from belote_agents.protocol.agent import Agent, BatchedAgent, act_batch, probabilities, reset
from belote_agents.protocol.team import Team
from belote_env import View, Views
from belote_env.engine.state import BIDDING, Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.view import as_views


def is_bidding(views: Views) -> Array:
    return np.asarray(records_of(views)["phase"] == BIDDING)


class Paired(BatchedAgent):
    """One agent's bidding with another's card play."""

    def __init__(self, bidder: Agent, player: Agent) -> None:
        self.bidder, self.player = bidder, player

    def reset(self) -> None:
        reset(self.bidder)
        reset(self.player)

    def shares(self, views: Views) -> list[tuple[Agent, Array]]:
        """Each half, with a mask of its views."""
        bidding = is_bidding(views)
        return [(self.bidder, bidding), (self.player, ~bidding)]

    def act_batch(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        bidding, actions = is_bidding(views), np.empty(len(views), np.int64)
        actions[bidding] = act_batch(self.bidder, views[bidding])
        actions[~bidding] = act_batch(self.player, views[~bidding])
        return actions

    def probabilities(self, views: Sequence[View]) -> Array:
        views = as_views(views)
        bidding, chances = is_bidding(views), np.empty((len(views), game_in(views).num_actions), np.float32)
        chances[bidding] = probabilities(self.bidder, views[bidding])
        chances[~bidding] = probabilities(self.player, views[~bidding])
        return chances


def halves_of(agent: Agent) -> list[Agent]:
    """The agent, or the agents that a pair is made of. The first bids, and the last plays the cards."""
    return halves_of(agent.bidder) + halves_of(agent.player) if isinstance(agent, Paired) else [agent]


def parts_of(agent: Agent) -> list[Agent]:
    """The same, with the members of any team in its place."""
    if isinstance(agent, Team | Paired):
        inner = agent.agents if isinstance(agent, Team) else (agent.bidder, agent.player)
        return [part for each in inner for part in parts_of(each)]
    return [agent]


def with_fixed_part(learned: Agent, learn: str, fixed: Callable[[], Agent]) -> Agent:
    """`learned` for the part that `learn` names, and `fixed()` for any other."""
    if learn == "both":
        return learned
    return Paired(learned, fixed()) if learn == "bidding" else Paired(fixed(), learned)
