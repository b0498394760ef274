"""Training settings: their meaning and their limits."""

import math
from collections import defaultdict
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

import tomli_w
from pydantic import BaseModel, BeforeValidator, ConfigDict, Field, field_validator, model_validator

from belote_agents.arena.contests import MAX_DEALS
from belote_agents.networks.policy_file import Architecture
from belote_agents.registry.specs import split_spec
from belote_env import Encoding, Rules
from belote_env.encoding.layouts import encoding_for
from belote_env.envs.episodes import MAX_GAMES
from belote_env.game.rules import game_for, read_rules
from belote_env.seeding import MAX_SEED
from belote_env.typed import whole_if_exact
from belote_training.run.unread import unread_by, without

SELF, SNAPSHOTS = "self", "snapshots"


Whole = Annotated[int, BeforeValidator(whole_if_exact)]
Count = Annotated[Whole, Field(ge=1, le=10**15)]
Widths = Annotated[list[Annotated[Whole, Field(ge=1, le=1 << 20)]], Field(max_length=1000)]
Games = Annotated[Whole, Field(ge=1, le=MAX_GAMES)]
Deals = Annotated[Whole, Field(ge=2, le=MAX_DEALS)]
Seed = Annotated[Whole, Field(ge=0, le=MAX_SEED >> 1)]
Positive = Annotated[float, Field(gt=0)]
NotNegative = Annotated[float, Field(ge=0)]
Share = Annotated[float, Field(ge=0, le=1)]
Blur = Annotated[float, Field(ge=0, le=6)]


class _Section(BaseModel):
    model_config = ConfigDict(extra="forbid", frozen=True, strict=True, allow_inf_nan=False)


class NetworkSettings(_Section):
    kind: str
    hidden: Widths
    critic_hidden: Widths
    encoding: Literal["compact", "history", "per_suit", "situated"]
    suit_order: Literal["absolute", "trump_first", "sorted"]


class IterationSettings(_Section):
    teacher: str
    teacher_steps: Annotated[Whole, Field(ge=0, le=10**15)]
    guided_steps: Annotated[Whole, Field(ge=0, le=10**15)]
    gentle_steps: Count
    games: Games
    horizon: Count
    batch: Count
    learning_rate: Positive
    temperature: NotNegative
    blur: Blur
    bid_blur: Blur
    rollouts: Literal["copy", "mixed", "network"]
    copy_hidden: Annotated[Widths, Field(min_length=2, max_length=2)]
    variants: dict[str, Share]
    single_deals: Share


class WarmStartSettings(_Section):
    share: Share
    teacher: str
    learning_rate: Positive
    batch: Count


class PpoSettings(_Section):
    games: Annotated[Whole, Field(ge=2, le=MAX_GAMES)]
    horizon: Count
    batch: Annotated[Whole, Field(ge=2, le=10**15)]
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
    count: Annotated[Whole, Field(ge=1, le=1000)]
    deals: Deals
    final_deals: Deals
    seed: Seed | None = None


class TrainConfig(_Section):
    """Every setting of a run. docs/training.md explains each; `presets/` holds the defaults."""

    version: int
    learner: Literal["iteration", "native", "sb3"]
    seed: Seed
    minutes: Positive | None = None
    steps: Count | None = None
    device: str
    threads: Annotated[Whole, Field(ge=0, le=1024)]
    checkpoint_seconds: Annotated[float, Field(ge=0, le=60)]
    rules: str | dict[str, Any]
    episode: Literal["deal", "match"]
    learn: Literal["both", "bidding", "play"]
    fixed: str
    start_from: str | None = None
    opponents: dict[str, NotNegative]
    partners: dict[str, NotNegative]
    network: NetworkSettings
    iteration: IterationSettings
    warm_start: WarmStartSettings
    ppo: PpoSettings
    pool: PoolSettings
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
        if self.iteration.variants:
            self._check_variants()
        if self.learner != "iteration":
            self.critic_architecture  # noqa: B018 - Building it checks it.
        return self

    def _check_variants(self) -> None:
        if sum(self.iteration.variants.values()) >= 1:
            raise ValueError(
                "the shares of iteration.variants must add up to less than 1, to leave some to the run's own rules"
            )
        if other := next((rules.game for rules in self.rule_shares if rules.game != self.game_rules.game), None):
            raise ValueError(
                f"a network learns one game, so iteration.variants cannot add {other} to {self.game_rules.game}"
            )
        if not self.encoding.is_situated:
            raise ValueError("iteration.variants needs a network that sees the rules. Set network.encoding to situated")

    @property
    def rule_shares(self) -> dict[Rules, float]:
        """The share of the games under each set of rules. The run's own come first."""
        variants = self.iteration.variants
        shares = defaultdict(float, {self.game_rules: 1 - sum(variants.values())})
        for text, share in sorted(variants.items()):
            shares[read_rules(text, self.game_rules)] += share
        return {rules: share for rules, share in shares.items() if share}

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
    def copy_encoding(self) -> Encoding:
        """What a rollout policy reads. It has the actor's suit order, so that both number the actions alike."""
        return replace(self.encoding, name="compact")

    @property
    def reward(self) -> str:
        return "win" if self.episode == "match" else "margin"

    @property
    def architecture(self) -> Architecture:
        return Architecture(self.network.kind, tuple(self.network.hidden))

    @property
    def critic_architecture(self) -> Architecture:
        kind = "mlp" if self.network.kind == "suits" else self.network.kind
        return Architecture(kind, tuple(self.network.critic_hidden))

    @property
    def teacher(self) -> str:
        return self.iteration.teacher if self.learner == "iteration" else self.warm_start.teacher

    @property
    def snapshots_from(self) -> float:
        """The share of the budget from which the pool is filled."""
        if SNAPSHOTS not in (*self.opponents, *self.partners):
            return math.inf
        return 0.0 if self.learner == "iteration" else self.warm_start.share

    @property
    def fixed_part(self) -> str:
        """The spec that does what is not learned: `fixed`, or the relevant half if that is a pair."""
        return split_spec(self.fixed)[-1 if self.learn == "bidding" else 0]

    @property
    def agent_specs(self) -> list[str]:
        """Every agent that the settings name."""
        seated = [spec for spec in (*self.opponents, *self.partners) if spec not in (SELF, SNAPSHOTS)]
        return list(dict.fromkeys([*seated, self.fixed, self.teacher, *self.evaluation.opponents]))

    def settings(self) -> dict[str, Any]:
        """Every setting that this run reads."""
        every = self.model_dump(exclude_none=True)
        return without(every, unread_by(every))

    def to_toml(self) -> str:
        return tomli_w.dumps(self.settings())
