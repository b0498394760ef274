"""The native learner's four lessons. Each plays a round of games, then makes one pass over its decisions.

`progress` runs from 0 to 1 within the lesson's own stage.
"""

from dataclasses import replace
from functools import partial

from torch import Tensor

from belote_training.learners.native.pupil import Pupil, pick
from belote_training.models import losses
from belote_training.models.networks import build_player, load_weights
from belote_training.run.config import TrainConfig
from belote_training.run.learner import between, ramped
from belote_training.run.preflight import teacher_policy

_CRITIC_JOINS_AT = 0.8  # The share of the warm start after which the critic starts to learn.
_CRITIC_SPEED = 10  # Its learning rate over the actor's in PPO. It starts from nothing, and the actor does not.


class Lesson:
    def __init__(self, config: TrainConfig, pupil: Pupil) -> None:
        self._config, self._pupil = config, pupil

    def teach(self, progress: float, seed: int) -> dict[str, float]:
        raise NotImplementedError


class _WarmStart(Lesson):
    """The actor learns from labels on every legal action. Near the end, the critic gets ready for PPO."""

    def teach(self, progress: float, seed: int) -> dict[str, float]:
        settings, pupil = self._config.warm_start, self._pupil
        rate = ramped(between(settings.learning_rate, 0.0, progress), progress)
        with_critic = progress >= _CRITIC_JOINS_AT and settings.share < 1
        pupil.play(seed, label=partial(self._label, seed=seed))
        if with_critic:
            pupil.judge()
        for rows in pupil.batches(settings.batch):
            pupil.improve_actor(rows, self._gain, rate)
            if with_critic:
                pupil.improve_critic(rows, _CRITIC_SPEED * self._config.ppo.learning_rate)
        return pupil.report(rate)

    def _label(self, tick: int, seed: int) -> None:
        raise NotImplementedError

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        raise NotImplementedError


class PlayOuts(_WarmStart):
    """The labels are the margins that a baseline reaches after each action."""

    def __init__(self, config: TrainConfig, pupil: Pupil, teacher: int) -> None:
        super().__init__(config, pupil)
        self._teacher = teacher

    def _label(self, tick: int, seed: int) -> None:
        self._pupil.round.play_out_options(tick, self._teacher, seed)

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        return -losses.play_out_error(log_chance, pick(self._pupil.round.action_value, rows))


class Distillation(_WarmStart):
    """The labels are a policy's probabilities."""

    def __init__(self, config: TrainConfig, pupil: Pupil) -> None:
        super().__init__(config, pupil)
        policy = teacher_policy(config)
        self._encoding = replace(config.encoding, name=policy.encoding.name)
        self._teacher = build_player(policy.architecture, self._encoding).to(pupil.hardware.device)
        load_weights(self._teacher, policy, self._encoding)
        self._ask = pupil.hardware.compiled(pupil.hardware.forward)

    def _label(self, tick: int, seed: int) -> None:
        buffers = self._pupil.round
        logits = self._ask(self._teacher, buffers.seen_as(tick, self._encoding))
        buffers.action_value[tick] = losses.chances(losses.log_chances(logits, buffers.mask[tick]))

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        return (pick(self._pupil.round.action_value, rows) * log_chance).sum(-1)


class CriticAlone(Lesson):
    """A starting policy waits while its critic catches up."""

    def teach(self, progress: float, seed: int) -> dict[str, float]:
        settings, pupil = self._config.warm_start, self._pupil
        pupil.play(seed)
        pupil.judge()
        for rows in pupil.batches(settings.batch):
            pupil.improve_critic(rows, _CRITIC_SPEED * self._config.ppo.learning_rate)
        return pupil.report(ramped(settings.learning_rate, progress))


class Ppo(Lesson):
    """Self-play, with a critic that sees every hand."""

    def teach(self, progress: float, seed: int) -> dict[str, float]:
        settings, pupil = self._config.ppo, self._pupil
        rate = ramped(between(settings.learning_rate, 0.0, progress), progress)
        entropy_weight = between(settings.entropy_start, settings.entropy_end, progress)
        pupil.play(seed)
        pupil.judge()
        for rows in pupil.batches(settings.batch):
            pupil.improve_actor(rows, self._gain, rate, entropy_weight)
            pupil.improve_critic(rows, _CRITIC_SPEED * rate)
        return pupil.report(rate)

    def _gain(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        pupil = self._pupil
        return losses.clipped_gain(
            pupil.log_ratio(log_chance, rows), pick(pupil.advantage, rows), self._config.ppo.clip
        )
