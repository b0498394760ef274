"""The native learner's four stages. Each plays a round of games, then makes one pass over its decisions.

`progress` runs from 0 to 1 within the stage.
"""

from dataclasses import replace
from functools import partial

from torch import Tensor

from belote_agents.networks.policy_file import PolicyFile
from belote_agents.registry.specs import policy_file_of
from belote_training.learners.native.actor_critic import ActorCritic, pick
from belote_training.learners.ppo_settings import NativeConfig
from belote_training.learners.protocol import between, ramped
from belote_training.models import losses
from belote_training.models.networks import build_player, load_weights

_CRITIC_JOINS_AT = 0.8  # The share of the warm start after which the critic starts to learn.
_CRITIC_SPEED = 10  # Its learning rate over the actor's in PPO. It starts from nothing, and the actor does not.


class Stage:
    def __init__(self, config: NativeConfig, actor_critic: ActorCritic) -> None:
        self._config, self._actor_critic = config, actor_critic

    def train(self, progress: float, seed: int) -> dict[str, float]:
        raise NotImplementedError


class _WarmStart(Stage):
    """The actor learns from labels on every legal action. Near the end, the critic gets ready for PPO."""

    def train(self, progress: float, seed: int) -> dict[str, float]:
        settings, actor_critic = self._config.warm_start, self._actor_critic
        rate = ramped(between(settings.learning_rate, 0.0, progress), progress)
        with_critic = progress >= _CRITIC_JOINS_AT and settings.share < 1
        actor_critic.play(seed, label=partial(self._label, seed=seed))
        if with_critic:
            actor_critic.estimate_advantages()
        for rows in actor_critic.batches(settings.batch):
            actor_critic.improve_actor(rows, self._gain, rate)
            if with_critic:
                actor_critic.improve_critic(rows, _CRITIC_SPEED * self._config.ppo.learning_rate)
        return actor_critic.report(rate)

    def _label(self, tick: int, seed: int) -> None:
        raise NotImplementedError

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        raise NotImplementedError


class PlayOuts(_WarmStart):
    """The labels are the margins that a baseline reaches after each action."""

    def __init__(self, config: NativeConfig, actor_critic: ActorCritic, teacher: int) -> None:
        super().__init__(config, actor_critic)
        self._teacher = teacher

    def _label(self, tick: int, seed: int) -> None:
        self._actor_critic.round.play_out_options(tick, self._teacher, seed)

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        return -losses.play_out_error(log_chance, pick(self._actor_critic.round.action_value, rows))


class Distillation(_WarmStart):
    """The labels are a policy's probabilities."""

    def __init__(self, config: NativeConfig, actor_critic: ActorCritic) -> None:
        super().__init__(config, actor_critic)
        policy = _teacher_policy(config)
        is_whole = policy.encoding.is_situated or config.encoding.is_situated  # That one has no options to share.
        self._encoding = policy.encoding if is_whole else replace(config.encoding, name=policy.encoding.name)
        self._teacher = build_player(policy.architecture, self._encoding).to(actor_critic.hardware.device)
        load_weights(self._teacher, policy, self._encoding)
        self._ask = actor_critic.hardware.compiled(actor_critic.hardware.forward)

    def _label(self, tick: int, seed: int) -> None:
        buffers = self._actor_critic.round
        logits = self._ask(self._teacher, buffers.seen_as(tick, self._encoding))
        buffers.action_value[tick] = losses.chances(losses.log_chances(logits, buffers.mask[tick]))

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        return (pick(self._actor_critic.round.action_value, rows) * log_chance).sum(-1)


def _teacher_policy(config: NativeConfig) -> PolicyFile:
    spec = config.warm_start.teacher
    path = policy_file_of(spec, config.game_rules.game)
    if path is None:
        raise ValueError(f"The native learner's teacher must be random, basic, heuristic or a policy, not {spec!r}.")
    policy = PolicyFile.load(path)
    if policy.learned not in ("both", config.learn):
        raise ValueError(
            f"The teacher {spec} learned only the {policy.learned}, so it cannot teach the rest. "
            f"Add --learn {policy.learned}, or choose another."
        )
    if policy.encoding.suit_order != config.network.suit_order:
        raise ValueError(f"The teacher {spec} needs network.suit_order = {policy.encoding.suit_order!r}.")
    return policy


class CriticAlone(Stage):
    """A starting policy waits while its critic catches up."""

    def train(self, progress: float, seed: int) -> dict[str, float]:
        settings, actor_critic = self._config.warm_start, self._actor_critic
        actor_critic.play(seed)
        actor_critic.estimate_advantages()
        for rows in actor_critic.batches(settings.batch):
            actor_critic.improve_critic(rows, _CRITIC_SPEED * self._config.ppo.learning_rate)
        return actor_critic.report(ramped(settings.learning_rate, progress))


class Ppo(Stage):
    """Self-play, with a critic that sees every hand."""

    def train(self, progress: float, seed: int) -> dict[str, float]:
        settings, actor_critic = self._config.ppo, self._actor_critic
        rate = ramped(between(settings.learning_rate, 0.0, progress), progress)
        entropy_weight = between(settings.entropy_start, settings.entropy_end, progress)
        actor_critic.play(seed)
        actor_critic.estimate_advantages()
        for rows in actor_critic.batches(settings.batch):
            actor_critic.improve_actor(rows, self._gain, rate, entropy_weight)
            actor_critic.improve_critic(rows, _CRITIC_SPEED * rate)
        return actor_critic.report(rate)

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        actor_critic = self._actor_critic
        return losses.clipped_gain(
            actor_critic.log_ratio(log_chance, rows), pick(actor_critic.advantage, rows), self._config.ppo.clip
        )
