"""Letting an agent choose for every game of a `BatchEnv`."""

from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.networks.memory_rows import MemoryRows
from belote_agents.networks.recurrent import RecurrentAgent
from belote_agents.protocol.agent import Agent, act_batch
from belote_agents.protocol.lineup import Lineup
from belote_env import Views
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.batch import view_games
from belote_env.engine.state import Array
from belote_env.envs.batch import BatchEnv, raw_games, raw_slots

_MEMORIES = WeakKeyDictionary[object, WeakKeyDictionary[RecurrentAgent, MemoryRows]]()


def choose_actions(agent: Agent, batch: BatchEnv) -> Any:
    """The agent's action in every game, in the batch's suit order and on its device, ready for `batch.step`.

    The agent is given views only. The compiled baselines run on the batch's device; other agents run on the CPU.
    A model with memory has a row for each seat of each of the batch's games, which lasts for the episode.
    """
    (backend, states), count = raw_games(batch), batch.num_games
    if isinstance(agent, Baseline):
        views = backend.empty((count,), states.dtype)
        backend.run(view_games, count, states, backend.arange(count), views)
        actions = agent.act_on_backend(backend, views, count)
    else:
        actions = backend.put(_actions(agent, batch, np.arange(count), batch.views()))
    return encoded_actions(states, actions, batch.encoding, backend)


def _actions(agent: Agent, batch: BatchEnv, games: Array, views: Views) -> Array:
    if isinstance(agent, Lineup):
        actions = np.empty(len(games), np.int64)
        for part, rows in agent.shares(views):
            actions[rows] = _actions(part, batch, games[rows], views[rows])
        return actions
    if not isinstance(agent, RecurrentAgent):
        return act_batch(agent, views)
    (backend, states), slots = raw_games(batch), raw_slots(batch)
    if agent not in (memories := _MEMORIES.setdefault(batch, WeakKeyDictionary())):
        memories[agent] = agent.new_rows()
    return agent.act_in_games(memories[agent], backend.get(states), backend.get(slots), games, views)
