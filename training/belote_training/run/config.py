"""Training settings: their meaning, their limits, and reading them from TOML."""

import os
from collections.abc import Mapping
from pathlib import Path
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, ValidationError, field_validator, model_validator

from belote_agents.networks.policy_file import Architecture
from belote_agents.registry.specs import split_spec
from belote_env import Encoding, Rules
from belote_env.errors import unknown
from belote_env.seeding import MAX_SEED
from belote_env.storage.parsing import read_toml
from belote_env.storage.versions import Format

SETTINGS = Format("belote-settings")
SELF, SNAPSHOTS = "self", "snapshots"
PRESETS = Path(__file__).parents[1] / "presets"


def _whole(value: Any) -> Any:
    """TOML reads 1e6 as a float."""
    return int(value) if isinstance(value, float) and value.is_integer() else value


Count = Annotated[int, Field(ge=1), BeforeValidator(_whole)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class NetworkSettings(_Section):
    kind: str
    hidden: list[Count]
    critic_hidden: list[Count]
    encoding: Literal["compact", "history"]
    suit_order: Literal["absolute", "trump_first", "sorted"]


class WarmStartSettings(_Section):
    share: Share
    teacher: str
    learning_rate: Positive
    batch: Count


class PpoSettings(_Section):
    games: Annotated[int, Field(ge=2)]
    horizon: Count
    batch: Annotated[int, Field(ge=2)]
    learning_rate: Positive
    entropy_start: NotNegative
    entropy_end: NotNegative
    gae_lambda: Share
    clip: Positive


class PoolSettings(_Section):
    size: Count
    every: Annotated[float, Field(gt=0, le=1)]


class EvaluationSettings(_Section):
    opponents: Annotated[list[str], Field(min_length=1)]
    count: Annotated[int, Field(ge=1, le=1000)]
    deals: Annotated[int, Field(ge=2)]
    final_deals: Annotated[int, Field(ge=2)]


class TrainConfig(_Section):
    """Every setting of a run. docs/training.md explains each; `presets/` holds the defaults."""

    version: int
    learner: Literal["native", "sb3"]
    seed: Annotated[int, Field(ge=0, le=MAX_SEED >> 1)]
    minutes: Positive | None = None
    steps: Count | None = None
    device: str
    threads: Annotated[int, Field(ge=0)]
    checkpoint_seconds: Annotated[float, Field(ge=0, le=60)]
    rules: str | dict[str, Any]
    episode: Literal["deal", "match"]
    learn: Literal["both", "bidding", "play"]
    fixed: str
    start_from: str | None = None
    opponents: dict[str, NotNegative]
    partners: dict[str, NotNegative]
    network: NetworkSettings
    warm_start: WarmStartSettings
    ppo: PpoSettings
    pool: PoolSettings
    evaluation: EvaluationSettings

    @field_validator("rules")
    @classmethod
    def _valid_rules(cls, rules: str | dict[str, Any]) -> str | dict[str, Any]:
        return Rules.of(rules).to_json()

    @field_validator("opponents", "partners")
    @classmethod
    def _some_weight(cls, weights: dict[str, float]) -> dict[str, float]:
        if not any(weights.values()):
            raise ValueError("give at least one agent a weight above zero")
        return {spec: weight for spec, weight in sorted(weights.items()) if weight}

    @model_validator(mode="after")
    def _consistent(self) -> Self:
        if (self.minutes is None) == (self.steps is None):
            raise ValueError("set the budget in minutes or in steps, not both")
        Architecture(self.network.kind, tuple(self.network.hidden))
        Architecture(self.network.kind, tuple(self.network.critic_hidden))
        return self

    @property
    def game_rules(self) -> Rules:
        return Rules.of(self.rules)

    @property
    def encoding(self) -> Encoding:
        return Encoding(self.network.encoding, self.network.suit_order, scores=self.episode == "match")

    @property
    def reward(self) -> str:
        return "win" if self.episode == "match" else "margin"

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.network.kind, tuple(self.network.hidden))

    @property
    def critic_architecture(self) -> Architecture:
        return Architecture(self.network.kind, tuple(self.network.critic_hidden))

    @property
    def fixed_part(self) -> str:
        """The spec that does what is not learned: `fixed`, or the relevant half if that is a pair."""
        return split_spec(self.fixed)[-1 if self.learn == "bidding" else 0]

    @property
    def agent_specs(self) -> list[str]:
        """Every agent that the settings name."""
        seated = [spec for spec in (*self.opponents, *self.partners) if spec not in (SELF, SNAPSHOTS)]
        return list(dict.fromkeys([*seated, self.fixed, self.warm_start.teacher, *self.evaluation.opponents]))

    def to_toml(self) -> str:
        return tomli_w.dumps(self.model_dump(exclude_none=True))


SECTIONS = {
    name: field.annotation
    for name, field in TrainConfig.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, _Section)
}


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return read_toml(Path(path))
    except ValueError as error:
        raise ValueError(f"Cannot read the settings in {path}: {error}.") from error


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Sections merge key by key. Anything else, the tables of agents included, is replaced whole."""
    merged = dict(base)
    if "minutes" in changes or "steps" in changes:
        merged = {key: value for key, value in merged.items() if key not in ("minutes", "steps")}
    for key, value in changes.items():
        in_section = key in SECTIONS and isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = {**merged[key], **value} if in_section else value
    return merged


def build_config(settings: Mapping[str, Any]) -> TrainConfig:
    """Fill in the defaults for the chosen learner and device, and validate the result."""
    defaults = read_settings(PRESETS / "default.toml")
    if settings.get("learner") == "sb3":
        defaults = merge(defaults, read_settings(PRESETS / "sb3.toml"))
    elif str(settings.get("device")).startswith("cuda"):
        defaults = merge(defaults, read_settings(PRESETS / "cuda.toml"))
    return validate(merge(defaults, settings))


def validate(settings: Mapping[str, Any]) -> TrainConfig:
    try:
        current = SETTINGS.read({**settings, "format": SETTINGS.name})
    except ValueError as error:
        raise ValueError(f"Cannot read the settings: {error}.") from None
    try:
        return TrainConfig.model_validate({key: current[key] for key in current if key != "format" or key in settings})
    except ValidationError as error:
        raise ValueError(" ".join(map(_explain, error.errors()))) from None


def _explain(fault: Any) -> str:
    place = [str(part) for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        homes = [f"{name}.{place[-1]}" for name, model in SECTIONS.items() if place[-1] in model.model_fields]
        if place[-1] in TrainConfig.model_fields:
            return f"Unknown setting {'.'.join(place)}. In a file, put {place[-1]} above the first [table]."
        if homes:
            return f"Unknown setting {'.'.join(place)}. Did you mean {' or '.join(homes)}?"
        section: Any = SECTIONS[place[0]] if len(place) > 1 else TrainConfig
        return str(unknown(f"{place[0]} setting" if len(place) > 1 else "setting", place[-1], section.model_fields))
    reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = "" if fault["type"] in ("value_error", "missing") else f", not {fault['input']!r}"
    return f"Bad setting{' ' if place else 's'}{'.'.join(place)}: {reason}{given}."
