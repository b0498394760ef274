"""The learners by name. Everything else about one follows from its settings' class."""

from collections.abc import Mapping
from typing import Any

from belote_env.checks import unknown
from belote_training.learners.config import TrainConfig
from belote_training.learners.iteration.settings import IterationConfig
from belote_training.learners.ppo_settings import NativeConfig, Sb3Config

LEARNERS: dict[str, type[TrainConfig]] = {"iteration": IterationConfig, "native": NativeConfig, "sb3": Sb3Config}


def learner_named(settings: Mapping[str, Any]) -> str:
    """The first is the default."""
    if str(name := settings.get("learner", next(iter(LEARNERS)))) not in LEARNERS:
        raise unknown("learner", name, LEARNERS)
    return str(name)


def schema_of(settings: Mapping[str, Any]) -> type[TrainConfig]:
    return LEARNERS[learner_named(settings)]
