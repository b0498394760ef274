"""Letting agents that act from Python finish deals."""

from collections.abc import Sequence

import numpy as np

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import STOP_AFTER_DEAL
from belote_agents.driver.player import Player
from belote_agents.protocol.agent import Agent, reset
from belote_env.engine.episode import SLOT
from belote_env.engine.state import Array

_CONDUCT = Conduct(ending=STOP_AFTER_DEAL, forced="unbatched")


def finish_with_agents(states: Array, first_actions: Array, agents: Sequence[Agent], seatings: Array, key: int) -> None:
    """Apply an action to each deal, and play it to its end in place. `seatings[deal, seat, phase]` indexes `agents`."""
    players = [Player(agent) for agent in agents]
    size = 1 if any(player.traits.remembers for player in players) else len(states)
    for start in range(0, len(states), size):
        for agent in agents:
            reset(agent)
        rows = slice(start, start + size)
        driver = Driver(states[rows], np.zeros(size, SLOT), players, _CONDUCT, holders=seatings[rows])
        driver.advance(driver.games, first_actions[rows])
        while driver.waits_for_players:
            for holder, waiting in driver.round():
                driver.advance(waiting, driver.ask(holder, waiting))
