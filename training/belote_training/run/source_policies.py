"""The policies that a run begins from: its starting policy and its teacher, and what they bring with them."""

from typing import Any

from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.specs import policy_file_of
from belote_training.run.config import TrainConfig


def starting_policy(spec: str, game: str) -> PolicyFile:
    """`game` chooses among the files of a shipped policy."""
    path = policy_file_of(spec, game)
    if path is None:
        raise ValueError(f"start_from must be a policy file, a run folder or pretrained; {spec!r} is none of these.")
    return PolicyFile.load(path)


def game_of_policy(policy: PolicyFile | OnnxPolicy) -> dict[str, Any]:
    """The rules and the episode that a policy was trained on, as settings."""
    notes = policy.notes if isinstance(policy, PolicyFile) else {}
    in_matches = policy.encoding.scores or notes.get("episode") == "match"
    return {"rules": policy.rules, "episode": "match" if in_matches else "deal"}


def network_of(policy: PolicyFile) -> dict[str, Any]:
    return {
        "kind": policy.architecture.kind,
        "hidden": list(policy.architecture.hidden),
        "encoding": policy.encoding.name,
        "suit_order": policy.encoding.suit_order,
    }


def suits_policy(spec: str, game: str) -> PolicyFile | None:
    """The weights behind a spec, if they alone decide its moves and compiled code can play them exactly."""
    path = policy_file_of(spec, game) if "=" not in spec else None
    policy = read_policy(path) if path else None
    is_suits = isinstance(policy, PolicyFile) and policy.architecture.kind == "suits" and policy.learned == "both"
    return policy if is_suits else None  # type: ignore[return-value]


def teacher_policy(config: TrainConfig) -> PolicyFile:
    """The policy that the native learner's warm start distils."""
    spec = config.warm_start.teacher
    path = policy_file_of(spec, config.game_rules.game)
    if path is None:
        raise ValueError(f"The native learner's teacher must be random, basic, heuristic or a policy, not {spec!r}.")
    policy = PolicyFile.load(path)
    if policy.learned not in ("both", config.learn):
        raise ValueError(
            f"The teacher {spec} learned only the {policy.learned}, so it cannot teach the rest. "
            f"Add --learn {policy.learned}, or choose another."
        )
    if policy.encoding.suit_order != config.network.suit_order:
        raise ValueError(f"The teacher {spec} needs network.suit_order = {policy.encoding.suit_order!r}.")
    return policy
