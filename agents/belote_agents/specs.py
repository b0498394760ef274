"""From a spec such as `heuristic`, `pimc:worlds=20` or `basic+run/policy.safetensors` to an agent."""

import importlib
import os
from collections.abc import Callable
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from belote_agents.agent import Agent, Paired
from belote_env.errors import unknown
from belote_env.seeding import checked_seed, derive_seed

CODE_PREFIXES = ("py:", "cmd:")
PRETRAINED_FILE = Path(__file__).with_name("weights") / "pretrained-v1.safetensors"


@dataclass(frozen=True)
class BuiltIn:
    """A released bot. `factory` names a callable that takes `fixed`, then `seed=` and the options."""

    factory: str
    fixed: tuple[Any, ...] = ()
    options: dict[str, Callable[[str], Any]] = field(default_factory=dict)
    cheats: bool = False


_BASELINE = "belote_agents.baselines.agents:Baseline"

# A name with its version plays the same for ever. The bare name means the last version listed.
BUILT_INS = {
    "random-v1": BuiltIn(_BASELINE, ("random",)),
    "basic-v1": BuiltIn(_BASELINE, ("basic",)),
    "heuristic-v1": BuiltIn(_BASELINE, ("heuristic",)),
    "pimc-v1": BuiltIn("belote_agents.search.pimc:Pimc", options={"worlds": int, "ms": float}),
    "ismcts-v1": BuiltIn("belote_agents.search.ismcts:Ismcts", options={"iterations": int, "ms": float}),
    "pretrained-v1": BuiltIn("belote_agents.pretrained:pretrained", options={"temperature": float}),
    "oracle-v1": BuiltIn("belote_agents.search.oracle:Oracle", cheats=True),
    "expert-v1": BuiltIn("belote_agents.search.expert:Expert", options={"worlds": int, "ms": float}),
}
NEWEST = {name.rpartition("-v")[0]: name for name in BUILT_INS}


def make(
    spec: str | os.PathLike[str], seed: int = 0, *, allow_code: bool = False, allow_cheating: bool = False
) -> Agent:
    """Create an agent.

    Args:
        spec: A built-in name with options (`"pimc:worlds=20"`), a policy file or run folder, `"BIDDER+PLAYER"`,
            or an outside bot (`"py:..."`, `"cmd:..."`). An existing file wins over any other reading.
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


def split_spec(spec: str | os.PathLike[str]) -> list[str]:
    """The spec alone, or its bidder and its card player."""
    if not isinstance(spec, str | os.PathLike):
        raise ValueError(f"An agent spec is text or a path, such as 'heuristic', not {spec!r}.")
    text = os.fspath(spec)
    if policy_path(text):
        return [text]
    text = text.strip()
    splits = [(text[:at].strip(), text[at + 1 :].strip()) for at, mark in enumerate(text) if mark == "+"]
    for bidder, player in splits:
        if not text.startswith("cmd:") and _is_single(bidder) and _is_single(player):
            return [bidder, player]
    if splits and not text.startswith(CODE_PREFIXES):
        if len(splits) > 1:
            raise ValueError(f"Cannot read {text!r}: it is not a file, and a pair has the form BIDDER+PLAYER.")
        return list(splits[0])
    return [text]


def _is_single(spec: str) -> bool:
    return bool(policy_path(spec) or spec.startswith(CODE_PREFIXES) or ("+" not in spec and built_in_name(spec)))


def policy_path(spec: str) -> Path | None:
    """The policy file that a spec names, if it names one: a file, or a run folder that holds one."""
    for path in (spec, os.path.join(spec, "policy.safetensors")):  # noqa: PTH118
        # Unlike Path.is_file, this never raises on a command line that is too long to be a path.
        if spec and os.path.isfile(path) and (path == spec or not built_in_name(spec)):  # noqa: PTH113
            return Path(path)
    return None


def built_in_name(spec: str) -> str | None:
    """The versioned name of the built-in bot in a single spec."""
    name = spec.partition(":")[0].strip().lower()
    return name if name in BUILT_INS else NEWEST.get(name)


def built_in_spec(spec: str) -> str | None:
    """A spec that names one built-in bot, rewritten with its version so that it keeps its meaning."""
    name = None if "+" in spec or policy_path(spec) else built_in_name(spec)
    return name and name + "".join(spec.partition(":")[1:])


def policy_file_of(spec: str) -> Path | None:
    """The weights behind a spec: its policy file, or the shipped one."""
    return policy_path(spec) or (PRETRAINED_FILE if built_in_name(spec) == "pretrained-v1" else None)


def searches(spec: str) -> bool:
    """Whether a spec names a built-in search bot, which is thousands of times slower than the others."""
    names = [built_in_name(part) for part in split_spec(spec) if not policy_path(part)]
    return any(BUILT_INS[name].factory.startswith("belote_agents.search.") for name in names if name)


def runs_code(spec: str) -> bool:
    """Whether a spec names outside code, which a config or tournament file may do only with --allow-code."""
    return any(part.startswith(CODE_PREFIXES) and not policy_path(part) for part in split_spec(spec))


def _make_one(spec: str, seed: int, allow_code: bool, allow_cheating: bool) -> Agent:
    if path := policy_path(spec):
        return load_policy(path, seed=seed, allow_code=allow_code)
    if spec.startswith(CODE_PREFIXES):
        from belote_agents.outside import make_outside

        return make_outside(spec, seed)
    name = built_in_name(spec)
    if name is None:
        raise _unknown_agent(spec)
    bot = BUILT_INS[name]
    if bot.cheats and not allow_cheating:
        raise ValueError(
            f"{spec} cheats: it sees every hand. To seat it, pass --allow-cheating (allow_cheating=True in Python)."
        )
    module, _, factory = bot.factory.partition(":")
    agent: Agent = getattr(importlib.import_module(module), factory)(*bot.fixed, seed=seed, **_options(spec, bot))
    return agent


def _unknown_agent(spec: str) -> ValueError:
    if ".py:" in spec:
        return ValueError(f"Cannot read {spec!r}. To run a Python class, write py:{spec}.")
    if os.path.isdir(spec):  # noqa: PTH112
        return ValueError(f"The folder {spec!r} holds no policy.safetensors. Name a run's own folder, or a file.")
    if spec.endswith(".safetensors") or "/" in spec:
        return ValueError(f"There is no policy file {spec!r}. Check the path.")
    return unknown("agent", spec.partition(":")[0], NEWEST)


def _options(spec: str, bot: BuiltIn) -> dict[str, Any]:
    name, _, listed = spec.partition(":")
    options: dict[str, Any] = {}
    for item in filter(str.strip, listed.split(",")):
        key, _, value = (text.strip().lower() for text in item.partition("="))
        if not bot.options:
            raise ValueError(f"{name} takes no options, so remove {listed!r}.")
        if key not in bot.options:
            raise unknown(f"{name} option", key, bot.options)
        if key in options:
            raise ValueError(f"The option {key} appears twice in {spec!r}.")
        try:
            options[key] = bot.options[key](value)
        except ValueError:
            kind = "a whole number" if bot.options[key] is int else "a number"
            raise ValueError(f"In {spec!r}, {key} must be {kind}, as in {name}:{key}=20.") from None
    return options


def load_policy(
    path: Path, *, seed: int, allow_code: bool = False, temperature: float = 0.0, policy: Any = None
) -> Agent:
    """The agent in a policy file. Pass its `PolicyFile` as `policy` if it has already been read."""
    from belote_agents.policy import PolicyAgent
    from belote_agents.policy_file import PolicyFile, PolicyFileError

    policy = policy or PolicyFile.load(path)
    agent = PolicyAgent(policy, seed, temperature=temperature, allow_code=allow_code)
    if policy.fallback is None:
        return agent
    # The header is a stranger's text, so it may name a built-in bot and nothing else.
    if not isinstance(policy.fallback, str) or not built_in_name(policy.fallback) or policy_path(policy.fallback):
        raise PolicyFileError(f"Cannot load the policy {path}: {policy.fallback!r} is not a built-in bot.")
    rest = _make_one(policy.fallback, derive_seed(seed, "fallback"), allow_code=False, allow_cheating=False)
    return Paired(agent, rest) if policy.learned == "bidding" else Paired(rest, agent)
