"""Creating the agent that a spec names."""

import os
from functools import partial
from pathlib import Path
from typing import Any

from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.networks.policy import PolicyAgent, read_policy
from belote_agents.networks.policy_file import PolicyFile, PolicyFileError
from belote_agents.outside import CODE_PREFIXES, make_outside
from belote_agents.protocol.agent import Agent
from belote_agents.protocol.paired import Paired, with_fixed_part
from belote_agents.protocol.traits import traits_of
from belote_agents.registry.built_ins import BUILT_INS, NEWEST, BuiltIn, built_in_name
from belote_agents.registry.specs import policy_path, split_spec
from belote_env.errors import unknown
from belote_env.seeding import checked_seed, derive_seed
from belote_env.typed import read_whole, split_options


def make(
    spec: str | os.PathLike[str], seed: int = 0, *, allow_code: bool = False, allow_cheating: bool = False
) -> Agent:
    """Create an agent.

    Args:
        spec: A built-in name with options (`"pimc:worlds=20"`), a policy (`.safetensors`, `.onnx`) or run folder,
            `"BIDDER+PLAYER"`, or an outside bot (`"py:..."`, `"cmd:..."`). An existing file wins over the others.
        seed: Seeds the agent's own choices.
        allow_code: Let a policy file import its custom network.
        allow_cheating: Allow `oracle`, which sees every hand.
    """
    seed = checked_seed(seed)
    agents = [
        _make_one(part, derive_seed(seed, "agent", role), allow_code, allow_cheating)
        for role, part in enumerate(split_spec(spec))
    ]
    return agents[0] if len(agents) == 1 else Paired(*agents)


def _make_one(spec: str, seed: int, allow_code: bool, allow_cheating: bool) -> Agent:
    if path := policy_path(spec):
        return load_policy(path, seed=seed, allow_code=allow_code)
    if spec.startswith(CODE_PREFIXES):
        return make_outside(spec, seed)
    name = built_in_name(spec)
    if name is None:
        raise _unknown_agent(spec)
    bot = BUILT_INS[name]
    if bot.cheats and not allow_cheating:
        raise ValueError(
            f"{spec} cheats: it sees every hand. To seat it, pass --allow-cheating (allow_cheating=True in Python)."
        )
    agent: Agent = bot.load()(*bot.fixed, seed=seed, **_options(spec, bot))
    return agent


def _unknown_agent(spec: str) -> ValueError:
    if ".py:" in spec:
        return ValueError(f"Cannot read {spec!r}. To run a Python class, write py:{spec}.")
    if os.path.isdir(spec):  # noqa: PTH112
        return ValueError(
            f"The folder {spec!r} holds no policy.safetensors. Name a run's own folder, or a file. "
            "Only `compare` takes a folder of seeds."
        )
    if ":" in spec and policy_path(spec.rpartition(":")[0]):
        return ValueError(f"A policy file takes no options, so remove {spec.rpartition(':')[2]!r}.")
    if spec.endswith((".safetensors", ".onnx", ".zip", ".pt", ".pth")) or "/" in spec:
        return ValueError(f"There is no policy file {spec!r}. Check the path.")
    return unknown("agent", spec.partition(":")[0], NEWEST)


def _options(spec: str, bot: BuiltIn) -> dict[str, Any]:
    name, _, listed = spec.partition(":")
    options: dict[str, Any] = {}
    for item in filter(str.strip, split_options(listed)):
        key, _, value = (text.strip().lower() for text in item.partition("="))
        if not bot.options:
            raise ValueError(f"{name} takes no options, so remove {listed!r}.")
        if key not in bot.options:
            raise unknown(f"{name} option", key, bot.options)
        if key in options:
            raise ValueError(f"The option {key} appears twice in {spec!r}.")
        try:
            options[key] = read_whole(value) if bot.options[key] is int else bot.options[key](value)
        except ValueError:
            kind = "a whole number" if bot.options[key] is int else "a number"
            raise ValueError(f"In {spec!r}, {key} must be {kind}, as in {name}:{key}=20.") from None
    return options


def load_policy(
    path: Path, *, seed: int, allow_code: bool = False, policy: PolicyFile | OnnxPolicy | None = None
) -> Agent:
    """The agent in a policy file. Pass `policy` if it has already been read."""
    policy = policy or read_policy(path)
    agent = PolicyAgent(policy, seed, allow_code=allow_code)
    if policy.fallback is None:
        return agent
    # The header is a stranger's text, so it may name a built-in bot and nothing else.
    if not isinstance(policy.fallback, str) or not built_in_name(policy.fallback) or policy_path(policy.fallback):
        raise PolicyFileError(f"Cannot load the policy {path}: {policy.fallback!r} is not a built-in bot.")
    rest = partial(_make_one, policy.fallback, derive_seed(seed, "fallback"), allow_code=False, allow_cheating=False)
    return with_fixed_part(agent, policy.learned, rest)


def make_adviser(spec: str | os.PathLike[str] | Agent, seed: int, *, allow_code: bool) -> Agent:
    """An agent that gives an opinion without holding a seat."""
    agent = spec if isinstance(spec, Agent) else make(spec, seed, allow_code=allow_code, allow_cheating=True)
    if traits_of(agent).cheats:
        raise ValueError(f"{spec} needs to see every hand, but advice is given from one seat's view. Choose another.")
    return agent
