"""Reading a spec such as `heuristic`, `pimc:worlds=20` or `basic+run/policy.safetensors`."""

import os
from pathlib import Path

from belote_agents.networks.pretrained import shipped_file
from belote_agents.outside import CODE_PREFIXES
from belote_agents.protocol.agent import refuse_bare_model
from belote_agents.protocol.traits import Pace, declared_pace
from belote_agents.registry.built_ins import BUILT_INS, built_in_name


def split_spec(spec: str | os.PathLike[str]) -> list[str]:
    """The spec alone, or its bidder and its card player."""
    if not isinstance(spec, str | os.PathLike):
        refuse_bare_model(spec)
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


def built_in_spec(spec: str) -> str | None:
    """A spec that names one built-in bot, rewritten with its version so that it keeps its meaning."""
    name = None if "+" in spec or policy_path(spec) else built_in_name(spec)
    return name and name + "".join(spec.partition(":")[1:])


def policy_file_of(spec: str, game: str) -> Path | None:
    """The weights behind a spec: its policy file, or the one that is shipped for this game."""
    weights = (name := built_in_name(spec)) and BUILT_INS[name].weights
    return policy_path(spec) or (shipped_file(weights, game) if weights else None)


def searches(spec: str) -> bool:
    """Whether a spec names a built-in search bot, which is thousands of times slower than the others."""
    names = [built_in_name(part) for part in split_spec(spec) if not policy_path(part)]
    return any(declared_pace(BUILT_INS[name].load()) is Pace.SEARCH for name in names if name)


def runs_code(spec: str) -> bool:
    """Whether a spec names outside code, which a config or tournament file may do only with --allow-code."""
    return any(part.startswith(CODE_PREFIXES) and not policy_path(part) for part in split_spec(spec))
