"""The native learner: a warm start from a teacher, then PPO self-play."""

from belote_agents.registry.specs import baseline_kind
from belote_training.learners.native.actor_critic import ActorCritic
from belote_training.learners.native.stages import CriticAlone, Distillation, PlayOuts, Ppo, Stage
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.ppo_settings import NativeConfig
from belote_training.learners.protocol import rehearse
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors, prefixed, section


class NativeLearner:
    def __init__(self, config: NativeConfig, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._actor_critic = config, ActorCritic(config, pool, ranks, allow_code)
        self.actor = self._actor_critic.actor
        self._warm_start, self._ppo = self._first_stage(), Ppo(config, self._actor_critic)

    def _first_stage(self) -> Stage:
        config, actor_critic = self._config, self._actor_critic
        if config.start_from:
            return CriticAlone(config, actor_critic)
        baseline = baseline_kind(config.warm_start.teacher)
        return Distillation(config, actor_critic) if baseline is None else PlayOuts(config, actor_critic, baseline)

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        share = self._config.warm_start.share
        if progress < share:
            return self._warm_start.train(progress / share, seed)
        return self._ppo.train(self._config.ppo_progress(progress), seed)

    def compile(self) -> None:
        share = self._config.warm_start.share
        rehearse(self, {0.99 * share, min(share, 0.99)})

    def state(self) -> Tensors:
        actor_critic = self._actor_critic
        return (
            prefixed("critic", actor_critic.critic.state_dict())
            | prefixed("actor_optimizer", actor_critic.actor_optimizer.state())
            | prefixed("critic_optimizer", actor_critic.critic_optimizer.state())
            | prefixed("games", actor_critic.round.games.save())
        )

    def load_state(self, state: Tensors) -> None:
        actor_critic = self._actor_critic
        actor_critic.critic.load_state_dict(section("critic", state))
        actor_critic.actor_optimizer.load_state(section("actor_optimizer", state))
        actor_critic.critic_optimizer.load_state(section("critic_optimizer", state))
        actor_critic.round.games.load(section("games", state))
