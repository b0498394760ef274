"""Bots as a contest holds them: checked once, pinned to a version or a hash, and cheap to build for each seat."""

import copy
import os
from collections.abc import Callable
from dataclasses import dataclass, field, replace
from functools import cache
from pathlib import Path
from typing import Any, Literal, TypeAlias

import numpy as np

from belote_agents.driver.player import Player
from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.scoring import FunctionAgent
from belote_agents.outside import CODE_PREFIXES, make_isolated
from belote_agents.outside.programs import check_loads
from belote_agents.outside.python_bots import instantiate
from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_agents.protocol.inspection import inspect_agent, shared_luck
from belote_agents.protocol.paired import Paired, parts_of
from belote_agents.protocol.traits import Pace, only_game, require_game, traits_of
from belote_agents.registry.built_ins import built_in_name
from belote_agents.registry.contents import file_hashes, hashes_of, with_neighbours
from belote_agents.registry.making import load_policy, make
from belote_agents.registry.specs import policy_path, split_spec
from belote_env import Deal, Rules
from belote_env.game.raw import records_of
from belote_env.seeding import derive_seed

Bot: TypeAlias = str | os.PathLike[str] | Callable[..., Agent] | Agent
"""A spec, a class or function that builds an agent from a seed, or an agent to copy."""


@dataclass(frozen=True)
class Part:
    """A whole bot, or the bidder or the card player of a pair."""

    kind: Literal["built_in", "policy", "outside", "object"]
    spec: str
    source: Any = None  # A policy's weights, which travel to the workers, or the caller's own object.
    hashes: dict[str, str] = field(default_factory=dict)

    def build(self, seed: int, timeout: float) -> Agent:
        # `enter` has already refused code and cheats that the user did not allow.
        if self.kind == "built_in":
            return make(self.spec, seed, allow_cheating=True)
        if self.kind == "policy":
            return load_policy(Path(self.spec), seed=seed, allow_code=True, policy=self.source)
        if self.kind == "outside":
            return make_isolated(self.spec, seed, timeout)
        is_factory = isinstance(self.source, type) or not isinstance(self.source, Agent)
        return instantiate(self.source, seed) if is_factory else copy.deepcopy(self.source)


@dataclass(frozen=True)
class Entrant:
    """A bot in a contest. `pace` says how much work a deck is."""

    name: str
    parts: tuple[Part, ...]
    cheats: bool = False
    pace: Pace = Pace.BATCHED
    caution: str | None = None

    @property
    def spec(self) -> str:
        return "+".join(part.spec for part in self.parts)

    @property
    def label(self) -> str:
        return f"{self.name} (cheating)" if self.cheats else self.name

    @property
    def hashes(self) -> dict[str, str]:
        return {name: digest for part in self.parts for name, digest in part.hashes.items()}

    @property
    def runs_user_code_here(self) -> bool:
        return any(
            p.kind == "object" or (isinstance(p.source, PolicyFile) and p.source.architecture.is_custom)
            for p in self.parts
        )

    def contents(self) -> dict[str, str | None]:
        """A hash of each thing that the bot is made of, or `None` for one that cannot be read."""
        if not self.has("object"):
            return dict(self.hashes)
        source = inspect_agent(self.parts[0].source)
        # What differs between two builds from one seed, such as a start time, is not part of the bot.
        built, again = (inspect_agent(self.build(0, 1.0)) for _ in range(2))
        files = with_neighbours([*source.files, *built.files])
        hashes = {name: digest for file in files for name, digest in hashes_of(os.path.relpath(file), [file]).items()}
        return {"its code": source.digest, "its data": built.digest if built.digest == again.digest else None, **hashes}

    def is_same_bot(self, other: "Entrant") -> bool:
        return self.spec == other.spec and (not self.has("object") or self.parts[0].source is other.parts[0].source)

    def has(self, kind: str) -> bool:
        return any(part.kind == kind for part in self.parts)

    def warm_up(self, rules: Rules) -> None:
        for part in self.parts:
            if part.kind == "built_in":
                _warm_up(part.spec, rules)

    def build(self, seed: int, timeout: float) -> Agent:
        agents = [part.build(derive_seed(seed, role), timeout) for role, part in enumerate(self.parts)]
        return agents[0] if len(agents) == 1 else Paired(*agents)


@cache
def _warm_up(spec: str, rules: Rules) -> None:
    """Have a spare copy bid and play a card, once in each process, so that compiling is not timed as a decision."""
    player, deal = Player(make(spec, allow_cheating=True), allow_cheating=True), Deal.from_seed(0, rules=rules)
    while not deal.is_over:
        if not deal.actions or len(deal.plays) == 24:
            player.act(records_of(deal), np.zeros(1, np.int64))
        deal.apply(deal.legal_actions()[-1])


def enter(
    bot: Bot, name: str | None, rules: Rules, *, allow_code: bool, allow_cheating: bool, timeout: float
) -> Entrant:
    """Check that a bot can be seated, before any deal is played."""
    refuse_bare_model(bot)
    if isinstance(bot, str | os.PathLike):
        parts = tuple(_part(spec, allow_code, allow_cheating) for spec in split_spec(bot))
        entrant = Entrant(name or os.fspath(bot).strip(), parts)
    elif callable(bot) or isinstance(bot, Agent):
        title = getattr(bot, "__name__", type(bot).__name__)
        entrant = Entrant(name or title, (Part("object", f"<{title}>", bot),))
    else:
        raise ValueError(f"A bot is a spec such as 'heuristic', an agent, or a function that builds one, not {bot!r}.")
    agent = entrant.build(0, timeout)
    if entrant.has("outside"):
        for member in parts_of(agent):
            check_loads(member)
    require_game(entrant.name, only_game(agent), rules.game)
    traits = traits_of(agent)
    if traits.cheats and not allow_cheating:
        raise ValueError(f"{entrant.name} cheats: it sees every hand. To seat it, pass allow_cheating=True.")
    return replace(entrant, cheats=traits.cheats, pace=traits.pace, caution=_caution(entrant, agent, rules, timeout))


def _caution(entrant: Entrant, agent: Agent, rules: Rules, timeout: float) -> str | None:
    if isinstance(agent, FunctionAgent):
        return agent.try_out(rules)
    if not entrant.has("object") or (other := entrant.build(1, timeout)) is agent:  # One generator does not repeat.
        return None
    caution = shared_luck(entrant.name, agent, other)
    return caution and f"{caution} Enter a built-in bot by its name, and your own as a class that takes a `seed`."


def _part(spec: str, allow_code: bool, allow_cheating: bool) -> Part:
    if path := policy_path(spec):
        policy = read_policy(path)
        load_policy(path, seed=0, allow_code=allow_code, policy=policy)
        return Part("policy", spec, policy, file_hashes(spec))
    if spec.startswith(CODE_PREFIXES):
        make_isolated(spec, 0, 1.0)  # Starts nothing, and explains a command that cannot be read.
        return Part("outside", spec, hashes=file_hashes(spec))
    make(spec, allow_cheating=allow_cheating)
    _, colon, options = spec.partition(":")
    return Part("built_in", f"{built_in_name(spec)}{colon}{options}")
