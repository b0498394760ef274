"""A note of the task on an observation space. Stable-Baselines3 saves that space with a model, and not the task."""

import json
from typing import NamedTuple

from gymnasium.spaces import Box

from belote_agents.gym.games import Task
from belote_agents.networks.policy_file import encoding_fields, encoding_from
from belote_agents.registry.contents import file_hash
from belote_agents.registry.halves import other_half
from belote_agents.registry.specs import built_in_spec, policy_path
from belote_env import Encoding, Rules
from belote_env.game.rules import switches_of
from belote_env.storage.versions import Format

TASK_LABEL = Format("belote-task")
_ATTRIBUTE = "belote_task"


class Label(NamedTuple):
    """A `Task`, with its fallback pinned to a bot's version or to the hash of a policy's file."""

    encoding: Encoding
    rules: Rules
    learn: str
    fallback: str | None = None
    fallback_sha256: str | None = None


def policy_sha256(spec: str) -> str | None:
    path = policy_path(spec)
    return file_hash(path) if path else None


def label_of(task: Task) -> Label:
    label, spec = Label(task.encoding, task.rules, task.learn), task.fallback
    if task.learn == "both" or spec is None:
        return label
    half = other_half(spec, task.learn)
    return label._replace(fallback=built_in_spec(half) or half, fallback_sha256=policy_sha256(half))


def labelled(space: Box, task: Task) -> Box:
    """The label is text, so that a saved model needs none of this package's classes to load."""
    label = label_of(task)
    fields = label._asdict() | {"encoding": encoding_fields(label.encoding), "rules": switches_of(label.rules)}
    setattr(space, _ATTRIBUTE, json.dumps(TASK_LABEL.header | fields))
    return space


def label_on(space: object) -> Label | None:
    if (text := getattr(space, _ATTRIBUTE, None)) is None:
        return None
    fields = TASK_LABEL.read(json.loads(text))
    encoding, rules = encoding_from(fields["encoding"]), Rules.of(fields["rules"])
    return Label(encoding, rules, fields["learn"], fields["fallback"], fields["fallback_sha256"])
