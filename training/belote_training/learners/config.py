"""The settings that every run has. Each learner adds its own in a subclass."""

import math
from collections.abc import Collection
from operator import attrgetter
from typing import Annotated, Any, ClassVar, Literal, Self

import tomli_w
from pydantic import Field, field_validator, model_validator

from belote_agents.arena.contests import MAX_DEALS
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.registry.specs import split_spec
from belote_env import Encoding, Rules
from belote_env.encoding.layouts import encoding_for
from belote_env.game.rules import game_for
from belote_env.seeding import MAX_SEED
from belote_training.learners.schema import Count, Needs, NotNegative, Positive, Section, Whole, Widths

SELF, SNAPSHOTS = "self", "snapshots"

Deals = Annotated[Whole, Field(ge=2, le=MAX_DEALS)]
Seed = Annotated[Whole, Field(ge=0, le=MAX_SEED >> 1)]

A_START = Needs(lambda run: run.start_from, "the run starts from nothing. Add --start-from")
_ONE_PART = Needs(
    lambda run: run.learn != "both", "the run learns both the bidding and the play. Add --learn bidding or --learn play"
)
_SNAPSHOTS = Needs(
    lambda run: run.snapshots_from < math.inf,
    "no snapshots are seated. Give snapshots a weight among the opponents or the partners",
)


class NetworkSettings(Section):
    kind: str
    hidden: Widths
    encoding: Literal["compact", "history", "per_suit", "situated"]
    suit_order: Literal["absolute", "trump_first", "sorted"]


class PoolSettings(Section):
    size: Count
    every: Annotated[float, Field(gt=0, le=1)]


class EvaluationSettings(Section):
    opponents: Annotated[list[str], Field(min_length=1)]
    count: Annotated[Whole, Field(ge=1, le=1000)]
    deals: Deals
    final_deals: Deals
    seed: Seed | None = None


class TrainConfig(Section):
    """Every setting of a run. docs/training.md explains each; `presets/` holds the defaults."""

    implementation: ClassVar[tuple[str, str]]
    """The learner's module and class. They are imported late, since reading settings needs no PyTorch."""
    presets: ClassVar[tuple[str, ...]]
    round_table: ClassVar[str]
    """The table that has the `games`, `horizon` and `batch` of a round."""
    teacher_setting: ClassVar[str]

    version: int
    learner: str
    seed: Seed
    minutes: Positive | None = None
    steps: Count | None = None
    device: str
    threads: Annotated[Whole, Field(ge=0, le=1024)]
    checkpoint_seconds: Annotated[float, Field(ge=0, le=60)]
    rules: str | dict[str, Any]
    episode: Literal["deal", "match"]
    learn: Literal["both", "bidding", "play"]
    fixed: Annotated[str, _ONE_PART]
    start_from: str | None = None
    distil_share: Annotated[Positive | None, A_START] = None
    opponents: dict[str, NotNegative]
    partners: dict[str, NotNegative]
    network: NetworkSettings
    pool: Annotated[PoolSettings, _SNAPSHOTS]
    evaluation: EvaluationSettings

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
        try:
            self.architecture.check_reads(self.encoding)
        except ValueError as error:
            if self.network.kind == "suits":
                raise ValueError(f"{error} For plain layers, add --network mlp.") from None
            raise
        self.other_networks()  # Building them checks them.
        return self

    def other_networks(self) -> dict[str, Architecture]:
        """Those that the learner trains beside the actor, by the setting that has their widths."""
        raise NotImplementedError

    def fine_tuning(self, start: PolicyFile | None, chosen: Collection[str]) -> dict[str, Any]:
        """The defaults that change after a start, which is `None` if it is distilled. The user set those `chosen`."""
        raise NotImplementedError

    def check_new_run(self) -> None:
        """Refuse what only the agents' files can show, before a run begins."""

    @property
    def rule_shares(self) -> dict[Rules, float]:
        """The share of the games under each set of rules. The run's own come first."""
        return {self.game_rules: 1.0}

    @property
    def single_deals(self) -> float:
        """The share of a run's matches that are single deals all the same."""
        return 0.0

    @property
    def snapshots_from(self) -> float:
        """The share of the budget from which the pool is filled."""
        return 0.0 if SNAPSHOTS in (*self.opponents, *self.partners) else math.inf

    @property
    def rows_at_once(self) -> int:
        """At least so many decisions go through a network together."""
        return int(getattr(self, self.round_table).batch)

    @property
    def game_rules(self) -> Rules:
        return Rules.of(self.rules)

    @property
    def encoding(self) -> Encoding:
        network = self.network
        return encoding_for(
            game_for(self.game_rules), network.encoding, network.suit_order, scores=self.episode == "match"
        )

    @property
    def reward(self) -> str:
        return "win" if self.episode == "match" else "margin"

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.network.kind, tuple(self.network.hidden))

    @property
    def teacher(self) -> str:
        return str(attrgetter(self.teacher_setting)(self))

    @property
    def exact_start(self) -> str | None:
        """The agent whose own weights the run begins with."""
        return None if self.distil_share else self.start_from

    @property
    def fixed_part(self) -> str:
        """The spec that does what is not learned: `fixed`, or the relevant half if that is a pair."""
        return split_spec(self.fixed)[-1 if self.learn == "bidding" else 0]

    @property
    def _mixed_specs(self) -> list[str]:
        return [spec for spec in (*self.opponents, *self.partners) if spec not in (SELF, SNAPSHOTS)]

    @property
    def seated_specs(self) -> list[str]:
        """The agents that play beside the learner or against it."""
        return self._mixed_specs + [self.fixed_part] * (self.learn != "both")

    @property
    def agent_specs(self) -> list[str]:
        """Every agent that the run needs from beginning to end."""
        return list(dict.fromkeys([*self._mixed_specs, self.fixed, self.teacher, *self.evaluation.opponents]))

    def unread(self) -> dict[str, str]:
        """By dotted name, why this run would not read a setting."""
        unmet = {name: [need for need in needs if not need.holds(self)] for name, needs in self.needs().items()}
        return {name: needs[0].otherwise for name, needs in unmet.items() if needs}

    def settings(self) -> dict[str, Any]:
        """Every setting that this run reads."""
        return without(self.model_dump(exclude_none=True), self.unread())

    def to_toml(self) -> str:
        return tomli_w.dumps(self.settings())


def without(settings: dict[str, Any], names: Collection[str]) -> dict[str, Any]:
    """Less the settings with these dotted names, and the tables that had no others."""
    kept = {name: value for name, value in settings.items() if name not in names}
    for table in {name.partition(".")[0] for name in names}:
        if isinstance(entries := kept.get(table), dict):
            kept[table] = {key: value for key, value in entries.items() if f"{table}.{key}" not in names}
            if not kept[table]:
                del kept[table]
    return kept
