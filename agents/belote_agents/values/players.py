"""The players that compiled code can move in a play-out: the baselines, and small networks.

A seating, `seating[seat, phase]`, holds a baseline's `baseline_code`, or an index into a tuple of networks.
"""

from collections.abc import Sequence
from typing import NamedTuple, TypeAlias

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.baselines.kernels import baseline_action
from belote_agents.networks.player_model import PlayerModel, likeliest_action, sampled_action
from belote_agents.protocol.agent import Agent, BatchedAgent
from belote_agents.table.kernels import baseline_code
from belote_env import View
from belote_env.engine.cards import NUM_CARDS, without_lowest
from belote_env.engine.deal import count_bids, legal_actions
from belote_env.engine.jit import inline, jit
from belote_env.engine.random import draw
from belote_env.engine.state import PLAYING, Array, State, mover
from belote_env.game.raw import records_of
from belote_env.game.view import as_views
from belote_env.seeding import CountedDraws


class Network(NamedTuple):
    """At a temperature of zero, it plays the model's likeliest action."""

    model: PlayerModel
    temperature: float = 0.0


Networks: TypeAlias = tuple[Network, ...] | None
"""With `None`, no network is compiled in, and the play-outs can run on a GPU."""


@inline
def _network_action(state: State, network: Network, noise: int) -> int:
    if network.temperature and without_lowest(legal_actions(state)):
        return sampled_action(state, network.model, network.temperature, noise)
    return likeliest_action(state, network.model)


@inline
def _action_of(state: State, player: int, networks: Networks, noise: int) -> int:
    if networks is not None:  # noqa: SIM102 - Numba drops the branch only if the test stands alone.
        if player >= 0:
            return _network_action(state, networks[player], noise)
    return baseline_action(state, baseline_code(player), noise)


@inline
def seated_action(state: State, table: tuple[Array, Networks, int]) -> int:
    """The next action of a play-out, given its seating, the networks and its key. A seat reads only what it knows."""
    seating, networks, key = table
    move = state.num_played if state.phase == PLAYING else NUM_CARDS + count_bids(state)
    return _action_of(state, seating[mover(state), state.phase], networks, draw(key, move))


@jit
def _act(views: Array, network: Network, key: int, drawn: int, actions: Array) -> None:
    for row in range(len(views)):
        actions[row] = _network_action(views[row], network, draw(key, drawn + row))


class CompiledPolicy(BatchedAgent):
    """A network as an agent. It shares the model's working memory, so one thread may use it at a time."""

    def __init__(self, model: PlayerModel, temperature: float = 0.0) -> None:
        self.network, self._draws = Network(model, float(temperature)), CountedDraws(0)

    def act_batch(self, views: Sequence[View]) -> Array:
        actions = np.empty(len(views), np.int64)
        _act(records_of(as_views(views)), self.network, self._draws.key, self._draws.drawn, actions)
        self._draws.drawn += len(views)
        return actions


def compiled_players(agents: Sequence[Agent]) -> tuple[Array, Networks] | None:
    """What stands for each agent in a seating, and the networks among them. `None` if any must be asked from Python."""
    codes, networks = [], list[Network]()
    for agent in agents:
        if type(agent) is Baseline:
            codes.append(baseline_code(agent.kind))
        elif type(agent) is CompiledPolicy:
            codes.append(len(networks))
            networks.append(agent.network)
        else:
            return None
    return np.array(codes, np.int32), tuple(networks) or None
