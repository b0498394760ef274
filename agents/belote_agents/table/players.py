"""A bot that is ready to be seated: checked once, pinned to a version or a hash, and cheap to build for each seat."""

import copy
import os
import sys
from collections.abc import Callable, Sequence
from contextlib import ExitStack, closing, suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from typing import Any, Literal, TypeAlias

from belote_agents.baselines.agents import Baseline
from belote_agents.networks.functions import FunctionAgent
from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.networks.recurrent import RecurrentAgent, scorers_of
from belote_agents.outside import CODE_PREFIXES, make_isolated, make_outside
from belote_agents.outside.fault import BotFault
from belote_agents.outside.programs import ChildAgent, HostedAgent
from belote_agents.outside.python_bots import Seeding, find_factory, instantiate, listed_files, seeding_of
from belote_agents.protocol.agent import Agent, refuse_bare_model
from belote_agents.protocol.asking import asks_model
from belote_agents.protocol.lineup import MEMBER_AT, PAIR, Holders, Lineup, lined_up, team_holders
from belote_agents.protocol.randomness import seeded_globals
from belote_agents.protocol.traits import Pace, Traits, only_game, refuse_cheat, require_game, require_honest, traits_of
from belote_agents.registry.contents import file_hash, file_hashes, label_of
from belote_agents.registry.halves import require_whole
from belote_agents.registry.making import load_policy, make
from belote_agents.registry.specs import (
    is_team,
    members_of,
    searched_policy,
    split_spec,
    weights_path,
    with_commit,
    with_versions,
)
from belote_agents.table.trial_moves import require_own_streams
from belote_env import Rules
from belote_env.seeding import derive_seed


@dataclass(frozen=True)
class Part:
    """A whole bot, or the bidder or the card player of a pair.

    Attributes:
        kind: An `object` is copied or called for each seat. A `live` one sits as it is, so its owner may update it.
        duty: `"bidding"` or `"play"` if it is asked for no more, so that a policy needs no other half.
        source: A policy's weights, which travel to the workers, or the caller's own object.
        timeout: With one, a `py:` bot runs in a child process.
        baseline: Its kind, if compiled code plays it.
        in_child: Whether its spec starts a process for each instance.
        with_torch: Whether PyTorch was loaded once it had been built.
        asks_model: Whether it is `from_text`'s agent, whose service may go down.
    """

    kind: Literal["built_in", "policy", "outside", "object", "live"]
    spec: str
    duty: str = "both"
    source: Any = None
    hashes: dict[str, str] = field(default_factory=dict)
    timeout: float | None = None
    traits: Traits = field(default=Traits(Pace.BATCHED, batches=True, remembers=False, cheats=False))
    baseline: int | None = None
    seeding: Seeding = "ours"
    in_child: bool = False
    with_torch: bool = False
    asks_model: bool = False

    @property
    def runs_user_code(self) -> bool:
        is_custom = isinstance(self.source, PolicyFile) and self.source.architecture.is_custom
        return is_custom or self.kind not in ("built_in", "policy")

    @property
    def is_built_for_each_seat(self) -> bool:
        return self.kind in ("object", "outside") and not isinstance(self.source, FunctionAgent | RecurrentAgent)

    def build(self, seed: int) -> Agent:
        # `enter` has already refused code and cheats that the user did not allow.
        if self.kind == "built_in":
            return make(self.spec, seed, allow_cheating=True)
        if self.kind == "policy":
            return load_policy(self.spec, seed=seed, allow_code=True, policy=self.source, part=self.duty)
        if self.kind == "outside":
            return make_isolated(self.spec, seed, self.timeout) if self.timeout else make_outside(self.spec, seed)
        if is_factory(self.source):
            return instantiate(self.source, seed)
        try:
            agent: Agent = self.source if self.kind == "live" else copy.deepcopy(self.source)
        except TypeError as error:
            raise ValueError(
                f"Every seat needs its own {type(self.source).__name__}, but it cannot be copied ({error}). "
                "Give it a __deepcopy__ method, or pass its class, or a function that builds it."
            ) from error
        return agent


@dataclass(frozen=True)
class Player:
    """A bot under the name that results give it. As in a `Lineup`, its `holders` say which part decides where."""

    name: str
    parts: tuple[Part, ...]
    holders: Holders = PAIR
    member_names: tuple[str, ...] = ()  # A team's two.

    @classmethod
    def team(cls, name: str, lower: "Player", upper: "Player") -> "Player":
        """A member that is itself a team gives the one of its own that would hold that seat."""
        lower, upper = lower.at(0), upper.at(2)
        return cls(name, lower.parts + upper.parts, team_holders(len(lower.parts)), (lower.name, upper.name))

    @classmethod
    def pair(cls, name: str, bidder: "Player", card_player: "Player") -> "Player":
        if bidder.members or card_player.members:
            return cls.team(name, *(cls.pair(name, bidder.at(seat), card_player.at(seat)) for seat in (0, 2)))
        return cls(name, (bidder.parts[0], card_player.parts[-1]))

    def part_at(self, seat: int, phase: int) -> Part:
        return self.parts[self.holders[seat][phase]]

    @cached_property
    def members(self) -> tuple["Player", ...]:
        """A team's two, each as a player of its own."""
        upper = self.holders[2][0]
        return tuple(map(Player, self.member_names, (self.parts[:upper], self.parts[upper:])))

    def at(self, seat: int) -> "Player":
        """Who plays for it at this seat."""
        return self.members[MEMBER_AT[seat]] if self.members else self

    @property
    def spec(self) -> str:
        if self.members:
            return f"team:{self.members[0].spec},{self.members[1].spec}"
        return "+".join(part.spec for part in self.parts)

    @property
    def cheats(self) -> bool:
        return any(part.traits.cheats for part in self.parts)

    @property
    def pace(self) -> Pace:
        return max(part.traits.pace for part in self.parts)

    @property
    def label(self) -> str:
        return f"{self.name} (cheating)" if self.cheats else self.name

    @property
    def hashes(self) -> dict[str, str]:
        return {name: digest for part in self.parts for name, digest in part.hashes.items()}

    def is_same_bot(self, other: "Player") -> bool:
        if self.members or other.members:
            return all(self.at(seat).is_same_bot(other.at(seat)) for seat in (0, 2))
        return self.spec == other.spec and (not self.has("object") or self.parts[0].source is other.parts[0].source)

    def has(self, kind: str) -> bool:
        return any(part.kind == kind for part in self.parts)

    def build(self, seed: int) -> Agent:
        return lined_up([part.build(derive_seed(seed, at)) for at, part in enumerate(self.parts)], self.holders)


Bot: TypeAlias = str | os.PathLike[str] | Callable[..., Agent] | Agent | Player
"""A spec, a class or function that builds an agent from a seed, or an agent."""


def enter(
    bot: Bot,
    rules: Rules,
    *,
    name: str | None = None,
    duty: str = "both",
    allow_code: bool = False,
    allow_cheating: bool = False,
    timeout: float | None = None,
    as_adviser: bool = False,
) -> Player:
    """Check that a bot can be seated, before any deal is played.

    A contest gives a `timeout`, and then keeps every bot apart: `py:` bots run in child processes, and objects are
    copied. Elsewhere, only an object with `reset()` is copied, or an adviser without `act_batch`.
    """
    if isinstance(bot, Player):
        return bot
    refuse_bare_model(bot)
    if members := _members(bot):
        options: dict[str, Any] = {"duty": duty, "timeout": timeout, "as_adviser": as_adviser}
        lower, upper = (
            enter(member, rules, allow_code=allow_code, allow_cheating=allow_cheating, **options) for member in members
        )
        return Player.team(name or f"team:{lower.name},{upper.name}", lower, upper)
    if isinstance(bot, str | os.PathLike):
        name, halves = name or os.fspath(bot).strip(), split_spec(bot)
        duties = [duty] if len(halves) == 1 else ["bidding", "play"]
        parts = [_part(spec, asked, allow_code, timeout) for spec, asked in zip(halves, duties, strict=True)]
    elif callable(bot) or isinstance(bot, Agent):
        title = getattr(bot, "__name__", type(bot).__name__)
        is_live = timeout is None and isinstance(bot, Agent) and not is_factory(bot) and _may_be_shared(bot, as_adviser)
        name, parts = name or title, [Part("live" if is_live else "object", f"<{title}>", duty, bot)]
    else:
        raise ValueError(
            f"A bot is a spec such as 'heuristic', an object with act(view) or a function that builds one, not {bot!r}."
        )
    return Player(name, tuple(_tried(part, name, rules, allow_cheating, as_adviser) for part in parts))


def require_one_seat(player: Player, role: str) -> None:
    if player.members:
        raise ValueError(f"{player.name} is a team, but {role} holds one seat. Name the member that should play.")


def _members(bot: Bot) -> Sequence[Bot]:
    if isinstance(bot, str) and is_team(bot):
        return members_of(bot)
    return bot.parts if isinstance(bot, Lineup) and bot.holders == team_holders() else ()


def _may_be_shared(agent: Agent, as_adviser: bool) -> bool:
    return traits_of(agent).batches if as_adviser else not traits_of(agent).remembers


def is_factory(source: object) -> bool:
    return isinstance(source, type) or not isinstance(source, Agent)


def _part(spec: str, duty: str, allow_code: bool, timeout: float | None) -> Part:
    if path := weights_path(spec := with_commit(spec)):
        policy, spec = read_policy(path), with_versions(spec) if searched_policy(spec) else spec
        load_policy(spec, seed=0, allow_code=allow_code, policy=policy, part=duty)
        return Part("policy", spec, duty, policy, file_hashes(spec))
    if spec.startswith(CODE_PREFIXES):
        make_isolated(spec, 0, 1.0)  # Starts nothing, and explains a command that cannot be read.
        return Part("outside", spec, duty, hashes=file_hashes(spec), timeout=timeout)
    make(spec, allow_cheating=True)
    return Part("built_in", with_versions(spec), duty)


def _tried(part: Part, name: str, rules: Rules, allow_cheating: bool, as_adviser: bool) -> Part:
    """The part with what a spare instance of it declares."""
    with ExitStack() as stack:
        if part.runs_user_code:
            stack.enter_context(seeded_globals(0))
        agent = part.build(0)
        if isinstance(agent, ChildAgent) and part.kind != "live":
            stack.enter_context(closing(agent))
        require_whole(agent, part.duty)
        require_game(name, only_game(agent), rules.game)
        if as_adviser:
            refuse_cheat(name, agent)
        require_honest(name, agent, allow_cheating)
        for scorer in scorers_of(agent):
            if isinstance(scorer, FunctionAgent):
                scorer.try_out(rules)
        seeding, files = _declared(part, agent)
        if seeding == "none" and agent is not part.source and not as_adviser:
            require_own_streams(name, agent, lambda: part.build(1), rules, part.duty)
    is_compiled = type(agent) is Baseline and (part.kind == "built_in" or isinstance(part.source, Baseline))
    return replace(
        part,
        hashes=part.hashes | {label_of(file): str(file_hash(file)) for file in files},
        traits=traits_of(agent),
        baseline=getattr(agent, "kind", None) if is_compiled else None,
        seeding=seeding,
        in_child=part.kind == "outside" and isinstance(agent, ChildAgent),
        with_torch=sys.modules.get("torch") is not None,
        asks_model=asks_model(agent),
    )


def _declared(part: Part, agent: Agent) -> tuple[Seeding, list[str]]:
    """How an agent is seeded, and the files that it lists."""
    if isinstance(agent, HostedAgent):
        with suppress(BotFault):  # A class that cannot be imported raises here. Any other fault is for the games.
            agent.start()
        return agent.greeting.get("seeding", "ours"), agent.greeting.get("files", [])
    factory = part.source if part.kind == "object" and is_factory(part.source) else None
    if part.kind == "outside" and part.spec.startswith("py:"):
        factory = find_factory(part.spec.removeprefix("py:").strip())
    return seeding_of(agent, factory), listed_files(agent)
