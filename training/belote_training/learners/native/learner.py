"""The native learner: a warm start from a teacher, then PPO self-play."""

from belote_training.learners.native.lessons import CriticAlone, Distillation, Lesson, PlayOuts, Ppo
from belote_training.learners.native.pupil import Pupil
from belote_training.learners.seating import baseline_kind
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors, prefixed, section
from belote_training.run.config import TrainConfig
from belote_training.run.learner import rehearse, self_play_progress
from belote_training.run.pool import SnapshotPool


class NativeLearner:
    def __init__(self, config: TrainConfig, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._pupil = config, Pupil(config, pool, ranks, allow_code)
        self.actor = self._pupil.actor
        self._warm_start, self._ppo = self._first_lesson(), Ppo(config, self._pupil)

    def _first_lesson(self) -> Lesson:
        config, baseline = self._config, baseline_kind(self._config.warm_start.teacher)
        if config.start_from:
            return CriticAlone(config, self._pupil)
        return Distillation(config, self._pupil) if baseline is None else PlayOuts(config, self._pupil, baseline)

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        share = self._config.warm_start.share
        if progress < share:
            return self._warm_start.teach(progress / share, seed)
        return self._ppo.teach(self_play_progress(self._config, progress), seed)

    def compile(self) -> None:
        share = self._config.warm_start.share
        rehearse(self, {0.99 * share, min(share, 0.99)})

    def state(self) -> Tensors:
        pupil = self._pupil
        return (
            prefixed("critic", pupil.critic.state_dict())
            | prefixed("actor_optimizer", pupil.actor_optimizer.state())
            | prefixed("critic_optimizer", pupil.critic_optimizer.state())
            | prefixed("games", pupil.round.games.save())
        )

    def load_state(self, state: Tensors) -> None:
        pupil = self._pupil
        pupil.critic.load_state_dict(section("critic", state))
        pupil.actor_optimizer.load_state(section("actor_optimizer", state))
        pupil.critic_optimizer.load_state(section("critic_optimizer", state))
        pupil.round.games.load(section("games", state))
