"""The iteration learner's settings."""

from collections import defaultdict
from collections.abc import Collection
from dataclasses import replace
from typing import Annotated, Any, Literal, Self

from pydantic import Field, model_validator

from belote_agents.networks.policy import knows_no_trump
from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.registry.specs import baseline_kind, single_specs
from belote_env import Encoding, Rules
from belote_env.envs.episodes import MAX_GAMES
from belote_env.game.rules import read_rules
from belote_training.learners.config import A_START, TrainConfig
from belote_training.learners.schema import Count, Needs, NotNegative, Positive, Section, Share, Whole, Widths
from belote_training.learners.source_policies import suits_policy

SMALLEST_BATCH = 512

Steps = Annotated[Whole, Field(ge=0, le=10**15)]
Blur = Annotated[float, Field(ge=0, le=6)]

_NO_SMALL_NETWORK = "the network itself plays the deals out. Set iteration.rollouts to small"
_SMALL_NETWORK = Needs(lambda run: run.has_rollout_policies, _NO_SMALL_NETWORK)
_FIRST_STAGE = Needs(lambda run: run.has_rollout_policies or not run.start_from, _NO_SMALL_NETWORK)
_TEACHING = Needs(
    lambda run: run.iteration.guided_steps or (run.iteration.teacher_steps and not run.start_from),
    "the teacher never plays. Set iteration.guided_steps above 0",
)
_CARDS = Needs(
    lambda run: run.learn != "bidding", "it is for cards, and the run learns only bids. Set iteration.bid_blur"
)
_BIDS = Needs(lambda run: run.learn != "play", "it is for bids, and the run learns only cards. Set iteration.blur")
_BOTH_HALVES = Needs(
    lambda run: run.learn == "both", "it moves time from bids to cards, and the run learns only one. Add --learn both"
)
_MATCHES = Needs(lambda run: run.episode == "match", "every game is a single deal already. Add --episode match")


class IterationSettings(Section):
    teacher: Annotated[str, _TEACHING]
    teacher_steps: Annotated[Steps, _FIRST_STAGE]
    guided_steps: Steps
    gentle_steps: Annotated[Count, A_START]
    games: Annotated[Whole, Field(ge=1, le=MAX_GAMES)]
    horizon: Count
    batch: Count
    learning_rate: Positive
    temperature: NotNegative
    blur: Annotated[Blur, _CARDS]
    bid_blur: Annotated[Blur, _BIDS]
    bid_share: Annotated[Share, Field(gt=0), _BOTH_HALVES]
    rollouts: Literal["small", "mixed", "network"]
    rollout_hidden: Annotated[Widths, Field(min_length=2, max_length=2), _SMALL_NETWORK]
    variants: dict[str, Share]
    single_deals: Annotated[Share, _MATCHES]


class IterationConfig(TrainConfig):
    implementation = "belote_training.learners.iteration.learner", "IterationLearner"
    presets = ("iteration",)
    round_table, teacher_setting = "iteration", "iteration.teacher"

    iteration: IterationSettings

    @model_validator(mode="after")
    def _variants_can_be_learned(self) -> Self:
        if sum(self.iteration.variants.values()) >= 1:
            raise ValueError(
                "the shares of iteration.variants must add up to less than 1, to leave some to the run's own rules"
            )
        if other := next((rules.game for rules in self.rule_shares if rules.game != self.game_rules.game), None):
            raise ValueError(
                f"a network learns one game, so iteration.variants cannot add {other} to {self.game_rules.game}"
            )
        if self.iteration.variants and not self.encoding.is_situated:
            raise ValueError("iteration.variants needs a network that sees the rules. Set network.encoding to situated")
        return self

    def other_networks(self) -> dict[str, Architecture]:
        return {"iteration.rollout_hidden": self.rollout_architecture}

    def fine_tuning(self, start: PolicyFile | None, chosen: Collection[str]) -> dict[str, Any]:
        if start is None:  # A network that was just distilled has less to lose than one that was trained for long.
            stages = {"learning_rate": 0.002, "gentle_steps": 1_000_000, "teacher_steps": 500_000, "guided_steps": 0}
            return {"iteration": stages}
        settings: dict[str, Any] = {"learning_rate": 0.001}
        if self._can_play_itself_out() and {"iteration.rollout_hidden", "iteration.teacher_steps"}.isdisjoint(chosen):
            settings = {"rollouts": "network", "learning_rate": 0.002, "batch": 8192}
        has_new_strains = any(rules.no_trump for rules in self.rule_shares) and not knows_no_trump(start)
        return {"iteration": settings | ({} if has_new_strains else {"guided_steps": 0})}

    def check_new_run(self) -> None:
        if self.iteration.rollouts != "small" and not self._can_play_itself_out():
            raise ValueError(
                "The network can play deals out only if it is a suits network, and every other player is a baseline or "
                "a suits policy. Set iteration.rollouts to small."
            )

    def _can_play_itself_out(self) -> bool:
        others, game = [half for spec in self.seated_specs for half in single_specs(spec)], self.game_rules.game
        are_compiled = (baseline_kind(spec) is not None or suits_policy(spec, game) for spec in others)
        return self.network.kind == "suits" and all(are_compiled)

    @property
    def rule_shares(self) -> dict[Rules, float]:
        variants = self.iteration.variants
        shares = defaultdict(float, {self.game_rules: 1 - sum(variants.values())})
        for text, share in sorted(variants.items()):
            shares[read_rules(text, self.game_rules)] += share
        return {rules: share for rules, share in shares.items() if share}

    @property
    def single_deals(self) -> float:
        return self.iteration.single_deals

    @property
    def rows_at_once(self) -> int:
        return min(self.iteration.batch, SMALLEST_BATCH)

    @property
    def has_rollout_policies(self) -> bool:
        return self.iteration.rollouts != "network"

    @property
    def rollout_architecture(self) -> Architecture:
        return Architecture("mlp", tuple(self.iteration.rollout_hidden))

    @property
    def rollout_encoding(self) -> Encoding:
        """It has the actor's suit order, so that both networks number the actions alike."""
        return replace(self.encoding, name="compact")
