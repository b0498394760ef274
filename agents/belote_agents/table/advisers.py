"""A bot that gives its opinion of positions, without holding a seat."""

from collections.abc import Sequence

import numpy as np

from belote_agents.protocol.agent import Agent, probabilities, reset
from belote_agents.protocol.luck import Loan, Luck, global_generators
from belote_agents.table.players import Bot, Player, enter
from belote_env import Rules, View, Views
from belote_env.engine.state import Array
from belote_env.game.sampler import position_seed
from belote_env.seeding import derive_seed


class Adviser:
    """Each seat consults an instance of its own, so one with memory never learns another seat's cards."""

    def __init__(self, bot: Bot, rules: Rules, seed: int, *, allow_code: bool) -> None:
        self._player: Player = enter(bot, rules, allow_code=allow_code, as_adviser=True)
        self._seed, self._agents, self._luck = seed, dict[int, Agent](), dict[int, Luck]()

    def reset(self) -> None:
        for seat, agent in self._agents.items():
            reset(agent)
            self._luck[seat].look_again()

    def probabilities(self, views: Sequence[View]) -> Array:
        return np.array([self._chances(view) for view in views])

    def _chances(self, view: View) -> Array:
        with Loan() as loan:
            loan.reseed(global_generators(), key := position_seed(self._seed, view))
            if view.seat not in self._agents:
                self._agents[view.seat] = agent = self._player.build(derive_seed(self._seed, view.seat))
                reset(agent)
                self._luck[view.seat] = Luck(agent)
            loan.reseed(self._luck[view.seat].generators(), key)
            return np.asarray(probabilities(self._agents[view.seat], Views([view]))[0])
