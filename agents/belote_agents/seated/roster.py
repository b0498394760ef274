"""The agents that an environment seats: reading a weighted mix, drawing from it, and making its members act."""

import copy
import math
import os
from collections.abc import Mapping, Sequence
from numbers import Real
from typing import Any, TypeAlias

import numpy as np

from belote_agents.agent import Agent, Paired, act_in_games, cheats, reset
from belote_agents.seated.kernels import LOT_RANGE
from belote_agents.specs import make, split_spec
from belote_env.engine.state import Array
from belote_env.seeding import derive_seed

AgentLike: TypeAlias = Agent | str | os.PathLike[str]
Mix: TypeAlias = AgentLike | Mapping[Any, float] | Sequence[AgentLike | tuple[AgentLike, float]]

MAX_GAMES_WITH_PROGRAMS = 32


def read_mix(role: str, mix: Mix) -> list[tuple[AgentLike, float]]:
    """The members and weights of one agent, a list of agents or (agent, weight) pairs, or a mapping to weights."""
    items: Any = mix.items() if isinstance(mix, Mapping) else mix if isinstance(mix, list | tuple) else [mix]
    members = [item if isinstance(item, tuple | list) and len(item) == 2 else (item, 1.0) for item in items]
    for agent, weight in members:
        if isinstance(agent, type):
            raise ValueError(f"{role} needs an instance, such as {agent.__name__}(), not the class.")
        if not isinstance(agent, str | os.PathLike | Agent):
            raise ValueError(f"{role} takes specs such as 'heuristic', or objects with act(view), not {agent!r}.")
        if isinstance(weight, bool) or not isinstance(weight, Real) or not 0 <= float(weight) < math.inf:
            raise ValueError(f"In {role}, the weight of {agent!r} must be a number from zero up, not {weight!r}.")
    if not any(weight for _, weight in members):
        raise ValueError(f"{role} needs at least one agent with a weight above zero.")
    return [(agent, float(weight)) for agent, weight in members if weight]


def _parts(agent: Agent) -> list[Agent]:
    return _parts(agent.bidder) + _parts(agent.player) if isinstance(agent, Paired) else [agent]


class Member:
    """One agent of a mix.

    An agent with `reset()` may remember things, so each seat of each game gets an instance of its own. Any other
    agent serves all its seats at once.
    """

    def __init__(self, source: AgentLike, seed: int, *, allow_code: bool, allow_cheating: bool) -> None:
        self._source, self._seed = source, seed
        self._allow_code, self._allow_cheating = allow_code, allow_cheating
        self._agent = self._create()
        self._instances: dict[tuple[int, int], Agent] = {}
        self.remembers = any(hasattr(part, "reset") for part in _parts(self._agent))
        self.is_program = isinstance(source, str) and any(part.startswith("cmd:") for part in split_spec(source))
        # An agent that is called one view at a time may be keeping notes, so it is shown its forced moves too.
        self.skips_forced = not self.remembers and all(hasattr(part, "act_batch") for part in _parts(self._agent))
        if cheats(self._agent) and not allow_cheating:
            raise ValueError(f"{type(source).__name__} sees every hand. To seat it, pass allow_cheating=True.")

    def _create(self, *place: int) -> Agent:
        if isinstance(self._source, str | os.PathLike):
            seed = derive_seed(self._seed, *place)
            return make(self._source, seed, allow_code=self._allow_code, allow_cheating=self._allow_cheating)
        try:
            return copy.deepcopy(self._source) if place else self._source
        except TypeError as error:
            raise ValueError(
                f"{type(self._source).__name__} has reset(), so every seat needs its own copy, but it cannot be "
                f"copied ({error}). Give it a __deepcopy__ method, or name it by a spec such as 'py:bot.py:Bot'."
            ) from error

    def reseed(self, seed: int) -> None:
        self.close()
        self._seed = seed
        self._agent = self._create()

    def sit(self, game: int, seat: int) -> None:
        """Get a remembering agent ready for an episode."""
        if (game, seat) not in self._instances:
            self._instances[game, seat] = self._create(game, seat)
        reset(self._instances[game, seat])

    def act(self, states: Array, games: Array) -> Array:
        if not self.remembers:
            return act_in_games(self._agent, states, games, allow_cheating=self._allow_cheating)
        agents = [self._instances[game, states["to_act"][game]] for game in games]
        return np.concatenate(
            [
                act_in_games(agent, states, games[row : row + 1], allow_cheating=self._allow_cheating)
                for row, agent in enumerate(agents)
            ]
        )

    def close(self) -> None:
        """Close the agents made from a spec. An object, and what its copies share, belongs to the caller."""
        if isinstance(self._source, str | os.PathLike):
            for agent in (self._agent, *self._instances.values()):
                for part in _parts(agent):
                    if hasattr(part, "close"):
                        part.close()
        self._instances.clear()


class Roster:
    """Every agent of an environment, in one list, with the odds of drawing each for its role."""

    def __init__(self, mixes: dict[str, Mix], seed: int, *, allow_code: bool, allow_cheating: bool) -> None:
        self.members: list[Member] = []
        self._roles: dict[str, tuple[int, Array]] = {}
        for role, mix in mixes.items():
            agents, weights = zip(*read_mix(role, mix), strict=True)
            self._roles[role] = len(self.members), np.cumsum(weights)[:-1] / sum(weights) * LOT_RANGE
            for agent in agents:
                own_seed = derive_seed(seed, "seated", len(self.members))
                self.members.append(Member(agent, own_seed, allow_code=allow_code, allow_cheating=allow_cheating))

    def check_programs(self, num_games: int) -> None:
        if num_games > MAX_GAMES_WITH_PROGRAMS and any(member.is_program for member in self.members):
            raise ValueError(
                f"A cmd: agent runs one process for each seat of each game, so it can sit in at most "
                f"{MAX_GAMES_WITH_PROGRAMS} games, not {num_games}. Use fewer games (ppo.games when training)."
            )

    def draw(self, role: str, lots: Array) -> Array:
        """The index of the member that each lot picks."""
        first, bounds = self._roles[role]
        return np.asarray(first + np.searchsorted(bounds, lots, side="right"))

    def reseed(self, seed: int, *, mid_game: bool = False) -> None:
        """Make the agents given as specs anew. In the middle of games, those that remember must stay."""
        for index, member in enumerate(self.members):
            if not (mid_game and member.remembers):
                member.reseed(derive_seed(seed, "seated", index))

    def close(self) -> None:
        for member in self.members:
            member.close()
