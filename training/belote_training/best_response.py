"""Training a best response to a frozen agent."""

import os
from collections.abc import Mapping
from typing import Any

from belote_agents.networks.policy_file import PolicyFile, is_onnx
from belote_agents.registry.specs import policy_file_of
from belote_training.run.config import SELF, SNAPSHOTS
from belote_training.run.settings import game_named, merge, read_settings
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
    run may win more. Against a policy, the response starts as a copy of it, unless the settings choose `start_from`,
    a `network` or a teacher.
    """
    spec = os.fspath(agent)
    if spec in (SELF, SNAPSHOTS):
        raise ValueError(f"{spec!r} is not a frozen agent. Name a bot or a policy file; write ./{spec} for a folder.")
    given = read_settings(settings) if isinstance(settings, str | os.PathLike) else dict(settings or {})
    for name, table in (("opponents", given), ("evaluation.opponents", given.get("evaluation"))):
        if isinstance(table, Mapping) and "opponents" in table and table["opponents"] not in ([spec], {spec: 1}):
            raise ValueError(f"A best response meets {spec} alone, so leave the setting {name} out.")
    against: dict[str, Any] = {"opponents": {spec: 1.0}, "evaluation": {"opponents": [spec]}}
    if not resume and not _chooses_its_start(given):
        path = policy_file_of(spec, game_named(given))
        if path is not None and not is_onnx(path) and PolicyFile.load(path).learned == "both":
            against["start_from"] = spec
    return train(out, merge(against, given), resume=resume, allow_code=allow_code, quiet=quiet)


def _chooses_its_start(settings: Mapping[str, Any]) -> bool:
    sections = (settings.get(name) for name in ("warm_start", "iteration"))
    has_teacher = any(isinstance(section, Mapping) and "teacher" in section for section in sections)
    return has_teacher or "start_from" in settings or "network" in settings
