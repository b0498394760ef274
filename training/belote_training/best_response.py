"""Training a best response to a frozen agent."""

import os
from collections.abc import Mapping
from typing import Any

from belote_agents.networks.policy import read_policy
from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.built_ins import built_in_name
from belote_agents.registry.specs import policy_file_of, policy_path, split_spec, weights_path
from belote_training.run.config import SELF, SNAPSHOTS
from belote_training.run.settings import by_dotted_name, game_named, given_settings, merge
from belote_training.run.source_policies import game_of_policy
from belote_training.runs import TrainResult, train


def exploit(
    agent: str | os.PathLike[str],
    out: str | os.PathLike[str],
    settings: Mapping[str, Any] | str | os.PathLike[str] | None = None,
    *,
    resume: bool = False,
    allow_code: bool = False,
    quiet: bool = False,
) -> TrainResult:
    """Train a side against `agent` alone. The other arguments are those of `train`.

    The result holds one margin, measured on unseen deals. It is a lower bound on the agent's exploitability: a longer
    run may win more. Against a policy, the response keeps its rules and episode unless the settings change them. It
    starts as a copy of the policy, unless they choose `start_from`, a `network.kind` or a teacher.
    """
    spec = os.fspath(agent)
    if spec in (SELF, SNAPSHOTS):
        raise ValueError(f"{spec!r} is not a frozen agent. Name a bot or a policy file; write ./{spec} for a folder.")
    given = given_settings(settings)
    for name, table in (("opponents", given), ("evaluation.opponents", given.get("evaluation"))):
        if isinstance(table, Mapping) and "opponents" in table and table["opponents"] not in ([spec], {spec: 1}):
            raise ValueError(f"A best response meets {spec} alone, so leave the setting {name} out.")
    against: dict[str, Any] = {"opponents": {spec: 1.0}, "evaluation": {"opponents": [spec]}}
    if not resume:
        against |= _game_of_agent(spec, given)
        if (weights := _weights_of(spec, game_named(given))) and not _chooses_its_start(given):
            against["start_from"] = weights
    return train(out, merge(against, given), resume=resume, allow_code=allow_code, quiet=quiet)


def _game_of_agent(spec: str, given: Mapping[str, Any]) -> dict[str, Any]:
    """The rules and episode of the agent's policy files. If the two of a pair differ, the settings must choose."""
    games = [game_of_policy(read_policy(path)) for path in map(weights_path, split_spec(spec)) if path]
    for name in ("rules", "episode"):
        if name not in given and len({game[name] for game in games}) > 1:
            raise ValueError(f"The two halves of {spec} differ in their {name}. Choose with --set {name}=...")
    return games[0] if games else {}


def _weights_of(spec: str, game: str) -> str | None:
    """The agent without its options, if it is a whole policy that can be trained further."""
    path = policy_file_of(spec, game) if len(split_spec(spec)) == 1 else None
    if path is None or not isinstance(policy := read_policy(path), PolicyFile) or policy.learned != "both":
        return None
    return spec if os.path.exists(spec) else str(path) if policy_path(spec) else built_in_name(spec)  # noqa: PTH110


def _chooses_its_start(settings: Mapping[str, Any]) -> bool:
    choices = {"start_from", "network.kind", "warm_start.teacher", "iteration.teacher"}
    return not choices.isdisjoint(by_dotted_name(settings))
