"""The policies that a run begins from, and what they bring with them."""

from collections.abc import Mapping
from typing import Any

from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.specs import policy_file_of, policy_spec, single_specs, weights_path
from belote_env import Rules


def trainable_policy(spec: str, game: str) -> PolicyFile | None:
    """The weights behind a spec, if a run can go on from them. `game` chooses among the files of a shipped policy."""
    path = policy_file_of(spec, game) if len(single_specs(spec)) == 1 else None
    return policy if path and isinstance(policy := read_policy(path), PolicyFile) else None


def suits_policy(spec: str, game: str) -> PolicyFile | None:
    """The same, if they alone decide its moves and compiled code can play them exactly."""
    policy = trainable_policy(spec, game) if not _has_options(spec) else None
    return policy if policy and policy.architecture.kind == "suits" and policy.learned == "both" else None


def _has_options(spec: str) -> bool:
    named = policy_spec(spec)
    return bool(named.options) if named else "=" in spec


def refuse_options(name: str, spec: str) -> None:
    if _has_options(spec):
        policy, _, options = spec.rpartition(":")
        raise ValueError(f"{name} takes only the weights of {policy}, so {options} would change nothing. Leave it out.")


def game_of_policy(policy: PolicyFile | OnnxPolicy) -> dict[str, Any]:
    """The rules and the episode that a policy was trained on, as settings."""
    notes = policy.notes if isinstance(policy, PolicyFile) else {}
    in_matches = policy.encoding.scores or notes.get("episode") == "match"
    return {"rules": policy.rules, "episode": "match" if in_matches else "deal"}


def game_of_agent(spec: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The same for any agent's policy files. If the two of a pair differ, the settings must choose."""
    policies = [read_policy(path) for path in map(weights_path, single_specs(spec)) if path]
    games, widest = list(map(game_of_policy, policies)), Rules.of("contree,no_trump=true")
    if "rules" not in given and any(isinstance(each, OnnxPolicy) and each.rules == widest for each in policies):
        raise ValueError(
            f"{spec} may bid no-trump, as any file of contrée may that was saved with no rules. Say what it learned "
            "under, with --rules contree,no_trump=false or --rules contree,no_trump=true."
        )
    for name in ("rules", "episode"):
        if name not in given and len({game[name] for game in games}) > 1:
            raise ValueError(f"The two halves of {spec} differ in their {name}. Choose with --set {name}=...")
    return games[0] if games else {}


def network_of(policy: PolicyFile) -> dict[str, Any]:
    return {
        "kind": policy.architecture.kind,
        "hidden": list(policy.architecture.hidden),
        "encoding": policy.encoding.name,
        "suit_order": policy.encoding.suit_order,
    }
