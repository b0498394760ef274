"""The agents that an environment seats: a mix for each role, drawn from anew in each episode."""

import copy
import os
import warnings

import numpy as np

from belote_agents.baselines.agents import Baseline
from belote_agents.driver.mixes import AgentLike, Mix, read_mix
from belote_agents.driver.player import Player
from belote_agents.protocol.agent import Agent, reset
from belote_agents.protocol.inspection import shared_luck
from belote_agents.protocol.paired import parts_of
from belote_agents.protocol.traits import only_game, require_game
from belote_agents.registry.making import make
from belote_agents.registry.specs import runs_code, split_spec
from belote_env.engine.jit import inline
from belote_env.engine.random import below, draw
from belote_env.engine.state import Array
from belote_env.seeding import derive_seed

MAX_GAMES_WITH_PROGRAMS = 32
ROLES = ("opponents", "fallback", "partner")
ASKED = -1  # In place of a baseline's kind: the member acts from Python.
_BOT = np.dtype([("kind", "i8"), ("key", "i8"), ("drawn", "i8")])


class Member(Player):
    """One agent of a mix.

    An agent with `reset()` may remember things, so each seat of each game gets an instance of its own. Any other
    agent serves all its seats at once.
    """

    def __init__(self, source: AgentLike, seed: int, *, allow_code: bool, allow_cheating: bool) -> None:
        self._source, self._seed = source, seed
        self._allow_code, self._allow_cheating = allow_code, allow_cheating
        super().__init__(self._create(), allow_cheating=allow_cheating)
        self._instances: dict[tuple[int, int], Player] = {}
        self.is_program = isinstance(source, str) and any(part.startswith("cmd:") for part in split_spec(source))
        is_copied = self.traits.remembers and not isinstance(source, str | os.PathLike)
        if is_copied and (caution := shared_luck(type(source).__name__, source, source)):
            warnings.warn(f"{caution} Name it by a spec such as 'py:bot.py:Bot', which is given a seed.", stacklevel=2)
        if self.traits.cheats and not allow_cheating:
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
        self.agent = self._create()

    def as_bot(self) -> tuple[int, int, int]:
        """Its `_BOT` record. A `random` that the caller's code made is asked: its count of draws may be shared."""
        agent, is_ours = self.agent, isinstance(self._source, str) and not runs_code(self._source)
        if type(agent) is Baseline and (is_ours or agent.key is None):
            return agent.kind, agent.key or 0, 0
        return ASKED, 0, 0

    def sit(self, game: int, seat: int) -> None:
        """Get a remembering agent ready for an episode."""
        if (game, seat) not in self._instances:
            self._instances[game, seat] = Player(self._create(game, seat), allow_cheating=self._allow_cheating)
        reset(self._instances[game, seat].agent)

    def act(self, states: Array, games: Array) -> Array:
        if not self.traits.remembers:
            return super().act(states, games)
        return np.concatenate([self._instances[g[0], states["to_act"][g[0]]].act(states, g) for g in games[:, None]])

    def close(self) -> None:
        """Close the agents made from a spec. An object, and what its copies share, belongs to the caller."""
        if isinstance(self._source, str | os.PathLike):
            for player in (self, *self._instances.values()):
                for part in parts_of(player.agent):
                    if hasattr(part, "close"):
                        part.close()
        self._instances.clear()


class Roster:
    """Every agent of an environment, in one list.

    Attributes:
        odds: For each of `ROLES` and each member, the share of the role's weight up to and with that member.
        bots: A record for each member, by which compiled code plays the baselines; `None` if there are none.
        asked: The other members' indices.
    """

    def __init__(self, mixes: dict[str, Mix], seed: int, game: str, *, allow_code: bool, allow_cheating: bool) -> None:
        self.members: list[Member] = []
        read = {role: read_mix(role, mix) for role, mix in mixes.items()}
        self.odds = np.zeros((len(ROLES), sum(map(len, read.values()))))
        for role, mix in read.items():
            agents, weights = zip(*mix, strict=True)
            bounds, first = np.cumsum(weights), len(self.members)
            self.odds[ROLES.index(role), first : first + len(mix)] = bounds / bounds[-1]
            for agent in agents:
                own_seed = derive_seed(seed, "seated", len(self.members))
                self.members.append(Member(agent, own_seed, allow_code=allow_code, allow_cheating=allow_cheating))
                require_game(agent, only_game(self.members[-1].agent), game)
        self._list_bots()

    def _list_bots(self) -> None:
        bots = np.array([member.as_bot() for member in self.members], _BOT)
        self.asked: list[int] = np.flatnonzero(bots["kind"] == ASKED).tolist()
        self.bots = bots if len(self.asked) < len(bots) else None

    def check_programs(self, num_games: int) -> None:
        if num_games > MAX_GAMES_WITH_PROGRAMS and any(member.is_program for member in self.members):
            raise ValueError(
                f"A cmd: agent runs one process for each seat of each game, so it can sit in at most "
                f"{MAX_GAMES_WITH_PROGRAMS} games, not {num_games}. Use fewer games (ppo.games when training)."
            )

    def reseed(self, seed: int, *, mid_game: bool = False) -> None:
        """Make the agents given as specs anew. In the middle of games, those that remember must stay."""
        for index, member in enumerate(self.members):
            if not (mid_game and member.traits.remembers):
                member.reseed(derive_seed(seed, "seated", index))
        self._list_bots()

    def close(self) -> None:
        for member in self.members:
            member.close()


@inline
def drawn_member(odds: Array, role: int, key: int) -> int:
    lot, member = below(draw(key, role), 2**30) / 2**30, 0
    while member < odds.shape[1] - 1 and lot >= odds[role, member]:
        member += 1
    return member
