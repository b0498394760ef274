"""Several bots that play as one: a pair, whose halves bid and play the cards, or a team, whose members are partners.

Either is a list of bots with its *holders*: `holders[seat][phase]` is the index of the one that decides there.
"""

from collections.abc import Callable, Iterator, Sequence
from typing import Any, TypeAlias

import numpy as np

from belote_agents.protocol.agent import Agent, BatchedAgent, act_batch, has_memory, probabilities, reset
from belote_agents.protocol.randomness import give_seed
from belote_env import View, Views
from belote_env.engine.state import BIDDING, PLAYING, Array
from belote_env.game.raw import game_in, records_of
from belote_env.game.view import as_views

Holders: TypeAlias = Sequence[tuple[int, int]]

PAIR: Holders = ((0, -1),) * 4
"""The first bids and the last plays the cards, so it also describes a list of one."""
MEMBER_AT = 0, 0, 1, 1
"""By seat: a team's first member holds a side's lower seat, and its second the upper one."""
LEARNED_PHASES = {"both": [BIDDING, PLAYING], "bidding": [BIDDING], "play": [PLAYING]}


def team_holders(lower_parts: int = 1) -> Holders:
    """For a list of the lower member's one or two parts, followed by the upper member's."""
    return tuple((lower_parts, -1) if member else (0, lower_parts - 1) for member in MEMBER_AT)


class Lineup(BatchedAgent):
    """Passes each view to the agent that holds its seat and phase."""

    def __init__(self, parts: Sequence[Any], holders: Holders = PAIR) -> None:
        self.parts, self.holders = parts, holders

    @property
    def agents(self) -> Sequence[Agent]:
        return self.parts

    def reset(self) -> None:
        for agent in self.agents:
            reset(agent)

    def seed(self, seed: int) -> None:
        for index, agent in enumerate(self.agents):
            give_seed(agent, seed + index)

    def shares(self, views: Views) -> Iterator[tuple[Agent, Array]]:
        """Each agent that has to act, with a mask of its views."""
        records = records_of(views)
        holders = np.array(self.holders)[records["to_act"], records["phase"]] % len(self.parts)
        return ((agent, holders == index) for index, agent in enumerate(self.agents) if index in holders)

    def act(self, view: View) -> int:
        agent, _ = next(self.shares(views := Views([view])))
        return agent.act(view) if has_memory(agent) or isinstance(agent, Lineup) else int(act_batch(agent, views)[0])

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


def lined_up(agents: Sequence[Agent], holders: Holders = PAIR) -> Agent:
    return agents[0] if len(agents) == 1 else Lineup(agents, holders)


def agent_at(agent: Agent, seat: int, phase: int) -> Agent:
    """The single agent that decides there."""
    return agent_at(agent.agents[agent.holders[seat][phase]], seat, phase) if isinstance(agent, Lineup) else agent


def halves_of(agent: Agent) -> list[Agent]:
    """The agent, or the agents that a pair is made of. The first bids, and the last plays the cards."""
    if isinstance(agent, Lineup) and agent.holders == PAIR:
        return [half for each in agent.agents for half in halves_of(each)]
    return [agent]


def parts_of(agent: Agent) -> list[Agent]:
    """The single agents that an agent is made of, in order."""
    return [part for each in agent.agents for part in parts_of(each)] if isinstance(agent, Lineup) else [agent]


def with_fixed_part(learned: Agent, learn: str, fixed: Callable[[], Agent]) -> Agent:
    """`learned` for the part that `learn` names, and `fixed()` for any other."""
    if learn == "both":
        return learned
    return Lineup((learned, fixed()) if learn == "bidding" else (fixed(), learned))
