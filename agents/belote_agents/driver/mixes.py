"""Weighted mixes of agents: reading one, and sharing seats out by it."""

import math
import os
from collections.abc import Iterable, Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_env.engine.state import Array

AgentLike: TypeAlias = Agent | str | os.PathLike[str]
Mix: TypeAlias = AgentLike | Mapping[Any, float] | Sequence[AgentLike | tuple[AgentLike, float]]


def read_mix(role: str, mix: Mix) -> list[tuple[AgentLike, float]]:
    """The members and weights of one agent, a list of agents or (agent, weight) pairs, or a mapping to weights."""
    items: Any = mix.items() if isinstance(mix, Mapping) else mix if isinstance(mix, list | tuple) else [mix]
    members = [item if isinstance(item, tuple | list) and len(item) == 2 else (item, 1.0) for item in items]
    for agent, weight in members:
        refuse_bare_model(agent)
        if isinstance(agent, type):
            raise ValueError(f"{role} needs an instance, such as {agent.__name__}(), not the class.")
        if not isinstance(agent, str | os.PathLike | Agent):
            raise ValueError(f"{role} takes specs such as 'heuristic', or objects with act(view), not {agent!r}.")
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise ValueError(f"In {role}, the weight of {agent!r} must be a number from zero up, not {weight!r}.")
    if not any(weight for _, weight in members):
        raise ValueError(f"{role} needs at least one agent with a weight above zero.")
    return [(agent, float(weight)) for agent, weight in members if weight]


def share_out(weights: Iterable[float], positions: Array) -> Array:
    """For each position from 0 to 1, the index of the member whose share of the weight covers it."""
    bounds = np.cumsum(list(weights))
    return np.searchsorted(bounds[:-1] / bounds[-1], positions, side="right")
