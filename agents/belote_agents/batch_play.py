"""Letting an agent choose for every game of a `BatchEnv`."""

from typing import Any

import numpy as np

from belote_agents.agent import Agent, act_batch
from belote_agents.baselines.agents import Baseline
from belote_env.batch import BatchEnv
from belote_env.engine.batch import view_games
from belote_env.engine.cards import lowest
from belote_env.engine.jit import jit
from belote_env.engine.observation import ORDER_BITS
from belote_env.engine.state import STATE, Array
from belote_env.engine.suit_order import reorder_actions, suit_order


@jit
def _encode_actions(start: int, stop: int, states: Array, layout: int, actions: Array) -> None:
    for game in range(start, stop):
        order = suit_order(states[game], states[game].to_act, layout & ORDER_BITS)
        actions[game] = lowest(reorder_actions(1 << actions[game], order))


def choose_actions(agent: Agent, batch: BatchEnv) -> Any:
    """The agent's action in every game, in the batch's suit order and on its device, ready for `batch.step`.

    The agent is given views only. The compiled baselines run on the batch's device; other agents run on the CPU.
    """
    batch._require_reset()
    device, count = batch._device, batch.num_games
    if isinstance(agent, Baseline):
        views = device.empty((count,), STATE)
        device.run(view_games, count, batch._states, device.arange(count), views)
        actions = agent.act_on_device(device, views, count)
    else:
        actions = device.put(np.asarray(act_batch(agent, batch.views())))
    device.run(_encode_actions, count, batch._states, batch.encoding._layout, actions)
    return actions
