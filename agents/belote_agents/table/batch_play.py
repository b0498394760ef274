"""Letting an agent choose for every game of a `BatchEnv`."""

from typing import Any

from belote_agents.baselines.agents import Baseline
from belote_agents.protocol.agent import Agent, act_batch
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.batch import view_games
from belote_env.envs.batch import BatchEnv, raw_games


def choose_actions(agent: Agent, batch: BatchEnv) -> Any:
    """The agent's action in every game, in the batch's suit order and on its device, ready for `batch.step`.

    The agent is given views only. The compiled baselines run on the batch's device; other agents run on the CPU.
    """
    (backend, states), count = raw_games(batch), batch.num_games
    if isinstance(agent, Baseline):
        views = backend.empty((count,), states.dtype)
        backend.run(view_games, count, states, backend.arange(count), views)
        actions = agent.act_on_backend(backend, views, count)
    else:
        actions = backend.put(act_batch(agent, batch.views()))
    return encoded_actions(states, actions, batch.encoding, backend)
