"""Checks that run before a folder is created, so that a mistake leaves nothing behind."""

from collections.abc import Mapping
from typing import Any

from belote_agents.policy_file import PolicyFile
from belote_agents.specs import make, policy_file_of, runs_code
from belote_training.config import SELF, SNAPSHOTS, TrainConfig, build_config, merge


def starting_policy(spec: str) -> PolicyFile:
    path = policy_file_of(spec)
    if path is None:
        raise ValueError(f"start_from must be a policy file, a run folder or pretrained; {spec!r} is none of these.")
    return PolicyFile.load(path)


def new_config(settings: Mapping[str, Any]) -> TrainConfig:
    """Validated settings for a new run. A starting policy brings its own network."""
    config = build_config(settings)
    if config.start_from is None:
        return config
    policy = starting_policy(config.start_from)
    network = {
        "kind": policy.architecture.kind,
        "hidden": list(policy.architecture.hidden),
        "encoding": policy.encoding.name,
        "suit_order": policy.encoding.suit_order,
    }
    for name, value in settings.get("network", {}).items():
        if network.get(name, value) != value:
            raise ValueError(
                f"network.{name} is {network[name]!r} in {config.start_from}, not {value!r}. Leave it out."
            )
    inherited = {"network": network | {"critic_hidden": network["hidden"]}, "warm_start": {"share": 0.1}}
    return build_config(merge(inherited, settings))


def check_agents(config: TrainConfig, *, allow_code: bool) -> None:
    outside = [spec for spec in config.agent_specs if runs_code(spec)]
    outside += [config.network.kind] if config.architecture.is_custom else []
    if outside and not allow_code:
        raise ValueError(
            f"These settings run outside code: {', '.join(outside)}. "
            "If you trust it, pass --allow-code (allow_code=True in Python)."
        )
    for spec in config.agent_specs:
        try:
            make(spec, allow_code=allow_code)
        except ValueError as error:
            if spec in (*config.opponents, *config.partners) and str(error).startswith("Unknown agent"):
                raise ValueError(f"{error} Opponents and partners may also be {SELF} or {SNAPSHOTS}.") from error
            raise


def teacher_policy(config: TrainConfig) -> PolicyFile:
    """The policy that the native learner's warm start distils."""
    spec = config.warm_start.teacher
    path = policy_file_of(spec)
    if path is None:
        raise ValueError(f"The native learner's teacher must be random, basic, heuristic or a policy, not {spec!r}.")
    policy = PolicyFile.load(path)
    if (policy.encoding.name, policy.encoding.suit_order) != (config.network.encoding, config.network.suit_order):
        raise ValueError(
            f"The teacher {spec} needs network.encoding = {policy.encoding.name!r} "
            f"and network.suit_order = {policy.encoding.suit_order!r}."
        )
    return policy
