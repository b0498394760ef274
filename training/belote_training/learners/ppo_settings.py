"""The settings of the two learners that run PPO after a warm start."""

from collections.abc import Collection
from typing import Annotated, Any

from pydantic import Field

from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.registry.specs import policy_file_of
from belote_env.envs.episodes import MAX_GAMES
from belote_training.learners.config import NetworkSettings, TrainConfig
from belote_training.learners.schema import Count, Needs, NotNegative, Positive, Section, Share, Whole, Widths
from belote_training.learners.source_policies import refuse_options

_NO_TEACHER = "a run that starts from a policy has no teacher. Drop --start-from"
_NO_PPO = "the warm start takes the whole budget. Set warm_start.share below 1"
_WARM_START = Needs(lambda run: run.warm_start.share > 0, "there is no warm start. Set warm_start.share above 0")
_PPO = Needs(lambda run: run.has_ppo, _NO_PPO)


class NetworksWithCritic(NetworkSettings):
    critic_hidden: Widths


class WarmStartSettings(Section):
    share: Share
    teacher: Annotated[str, Needs(lambda run: not run.start_from, _NO_TEACHER), _WARM_START]
    learning_rate: Annotated[Positive, Needs(lambda run: not run.warms_up_at_ppos_rate, _NO_TEACHER), _WARM_START]
    batch: Annotated[Count, _WARM_START]


class PpoSettings(Section):
    games: Annotated[Whole, Field(ge=2, le=MAX_GAMES)]
    horizon: Count
    batch: Annotated[Whole, Field(ge=2, le=10**15), _PPO]
    learning_rate: Annotated[Positive, Needs(lambda run: run.has_ppo or run.warms_up_at_ppos_rate, _NO_PPO)]
    entropy_start: Annotated[NotNegative, _PPO]
    entropy_end: Annotated[NotNegative, _PPO]
    gae_lambda: Annotated[Share, Needs(lambda run: run.fits_critic, _NO_PPO)]
    clip: Annotated[Positive, _PPO]


class PpoConfig(TrainConfig):
    round_table, teacher_setting = "ppo", "warm_start.teacher"

    network: NetworksWithCritic
    warm_start: WarmStartSettings
    ppo: PpoSettings

    def other_networks(self) -> dict[str, Architecture]:
        return {"network.critic_hidden": self.critic_architecture}

    def fine_tuning(self, start: PolicyFile | None, chosen: Collection[str]) -> dict[str, Any]:
        critic = {} if start is None or self.network.kind == "suits" else {"critic_hidden": self.network.hidden}
        return {"warm_start": {"share": 0.1}, "network": critic}

    def unread(self) -> dict[str, str]:
        return ({} if self.has_ppo else dict.fromkeys(("pool.size", "pool.every"), _NO_PPO)) | super().unread()

    @property
    def critic_architecture(self) -> Architecture:
        kind = "mlp" if self.network.kind == "suits" else self.network.kind
        return Architecture(kind, tuple(self.network.critic_hidden))

    @property
    def snapshots_from(self) -> float:
        return max(super().snapshots_from, self.warm_start.share)

    @property
    def has_ppo(self) -> bool:
        return self.warm_start.share < 1

    @property
    def warms_up_at_ppos_rate(self) -> bool:
        return False

    @property
    def fits_critic(self) -> bool:
        return True

    def ppo_progress(self, progress: float) -> float:
        """How far the stage after the warm start has come, from 0 to 1."""
        share = self.warm_start.share
        return max(0.0, progress - share) / (1 - share) if self.has_ppo else 0.0


class NativeConfig(PpoConfig):
    implementation = "belote_training.learners.native.learner", "NativeLearner"
    presets = ("ppo",)

    def check_new_run(self) -> None:
        if policy_file_of(self.teacher, self.game_rules.game):
            refuse_options(self.teacher_setting, self.teacher)

    @property
    def warms_up_at_ppos_rate(self) -> bool:
        return self.start_from is not None  # Only the critic learns then.

    @property
    def fits_critic(self) -> bool:
        return self.has_ppo or self.start_from is not None


class Sb3Config(PpoConfig):
    implementation = "belote_training.learners.sb3.learner", "Sb3Learner"
    presets = ("ppo", "sb3")
