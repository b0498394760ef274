"""Letting any agent finish sampled deals."""

import numpy as np

from belote_agents.driver.driver import Conduct, Driver
from belote_agents.driver.kernels import STOP_AFTER_DEAL
from belote_agents.driver.player import Player
from belote_agents.protocol.agent import Agent, reset
from belote_env.engine.episode import SLOT
from belote_env.engine.state import Array, take_states

_CONDUCT = Conduct(ending=STOP_AFTER_DEAL, forced="unbatched")


def finished_margins(agent: Agent, worlds: Array, actions: Array) -> Array:
    """The mover's margin after each legal action, a row for each world, when `agent` goes on at every seat."""
    states, player = take_states(worlds, np.repeat(np.arange(len(worlds)), len(actions))), Player(agent)
    first, side = np.tile(actions, len(worlds)), worlds["to_act"][0] % 2
    for batch in np.split(np.arange(len(states)), len(states) if player.traits.remembers else 1):
        reset(agent)
        games = states[batch[0] : batch[-1] + 1]
        driver = Driver(games, np.zeros(len(games), SLOT), [player], _CONDUCT, holders=np.zeros((len(games), 4, 2)))
        driver.advance(driver.games, first[batch])
        while driver.waits_for_players:
            for holder, waiting in driver.round():
                driver.advance(waiting, driver.ask(holder, waiting))
    scores = states["scores"].astype(np.float64)
    return np.asarray(scores[:, side] - scores[:, 1 - side]).reshape(len(worlds), len(actions))
