"""What an agent chooses in every game of a batch."""

import os
from collections.abc import Iterator
from typing import Any
from weakref import WeakKeyDictionary

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.batches.games import Games
from belote_agents.networks.memory_rows import MemoryRows
from belote_agents.networks.recurrent import RecurrentAgent, scorers_of
from belote_agents.protocol.agent import Agent, act_batch, probabilities, refuse_bare_model
from belote_agents.protocol.lineup import Lineup
from belote_agents.registry.making import make
from belote_env import BatchEnv, Snapshot, Views
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.batch import view_games
from belote_env.engine.state import Array
from belote_env.envs.batch import raw_games

_MEMORIES = WeakKeyDictionary[object, WeakKeyDictionary[RecurrentAgent, MemoryRows]]()


def choose_actions(agent: Agent, batch: BatchEnv) -> Any:
    """The agent's action in every game, in the batch's suit order and on its device, ready for `batch.step`.

    The agent is given views only. The compiled baselines run on the batch's device; other agents run on the CPU.
    A model with memory has a row for each seat of each of the batch's games, which lasts for the episode.
    """
    _require_agent(agent)
    if not isinstance(batch, BatchEnv):
        raise ValueError(f"choose_actions takes a BatchEnv, not a {type(batch).__name__}.")
    (backend, states), count = raw_games(batch), batch.num_games
    if isinstance(agent, Baseline):
        views = backend.empty((count,), states.dtype)
        backend.run(view_games, count, states, backend.arange(count), views)
        return encoded_actions(states, agent.act_on_backend(backend, views, count), batch.encoding, backend)
    games, actions = Games(batch, "choose_actions"), np.empty(count, np.int64)
    for part, rows, views in _shares(agent, np.arange(count), games.views):
        if isinstance(part, RecurrentAgent):
            actions[rows] = part.scorer.choose(views, _remembered_logits(part, batch, games, rows))
        else:
            actions[rows] = act_batch(part, views)
    return encoded_actions(states, backend.put(actions), batch.encoding, backend)


def action_probabilities(agent: str | os.PathLike[str] | Agent, batch: BatchEnv | Snapshot) -> Any:
    """`(N, actions)`: the agent's chance of each action in every game, in the batch's suit order and on its device.

    A policy gives the softmax of its logits, at its temperature or else at 1. An agent that has no probabilities gives
    1 for the action that it picks. A model with memory has the same rows as in `choose_actions`.
    """
    games = Games(batch, "action_probabilities")
    if is_spec := isinstance(agent, str | os.PathLike):
        agent = make(agent)
    agent = _require_agent(agent)
    if is_spec or isinstance(batch, Snapshot):
        require_whole_memory(agent, games)
    for scorer in scorers_of(agent):
        scorer.require_output()
    chances = np.empty((games.count, games.num_actions), np.float32)
    for part, rows, views in _shares(agent, np.arange(games.count), games.views):
        if isinstance(part, RecurrentAgent):
            chances[rows] = part.scorer.chances(views, _remembered_logits(part, batch, games, rows))
        else:
            chances[rows] = probabilities(part, views)
    return games.result(chances)


def require_whole_memory(agent: Agent, games: Games) -> None:
    """Memory can be worked out afresh only from the deal that is in play."""
    for scorer in scorers_of(agent):
        if scorer.first_memory and scorer.memory_lasts == "episode" and games.states["totals"].any():
            raise ValueError(
                f"{scorer.__name__} remembers a whole match, and the earlier deals of these games are gone. Use "
                "episode='deal' or memory_lasts='deal', or keep one agent and ask it at every step of the batch."
            )


def _require_agent(agent: object) -> Agent:
    refuse_bare_model(agent)
    if not isinstance(agent, Agent) or isinstance(agent, type):
        raise ValueError(
            f"A {type(agent).__name__} is not an agent. Build one from a spec with make(spec), or from a function of "
            "observations and masks with from_function(f, batch.encoding)."
        )
    return agent


def _shares(agent: Agent, rows: Array, views: Views) -> Iterator[tuple[Agent, Array, Views]]:
    """Each single agent that has to act, with its games and their views."""
    if isinstance(agent, Lineup):
        for part, own in agent.shares(views):
            yield from _shares(part, rows[own], views[own])
    elif len(rows):
        yield agent, rows, views


def _remembered_logits(agent: RecurrentAgent, batch: object, games: Games, rows: Array) -> Array:
    if agent not in (memories := _MEMORIES.setdefault(batch, WeakKeyDictionary())):
        memories[agent] = agent.new_rows()
    return memories[agent].logits(agent.scorer.step, games.states, games.slots, rows)
