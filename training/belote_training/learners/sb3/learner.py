"""MaskablePPO after a warm start, against baselines, the current policy and its snapshots."""

import copy
from collections.abc import Iterator
from contextlib import contextmanager
from typing import cast

import numpy as np
import torch
from sb3_contrib import MaskablePPO
from stable_baselines3.common.logger import Logger
from stable_baselines3.common.utils import ConstantSchedule

from belote_agents.table.players import Player, enter
from belote_agents.table.seating import FALLBACK, OPPONENTS, PARTNER
from belote_env.seeding import derive_seed
from belote_training.learners.config import SELF, SNAPSHOTS
from belote_training.learners.policies import build_actor, build_critic
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.ppo_settings import Sb3Config
from belote_training.learners.protocol import between
from belote_training.learners.sb3.policy import ActorAndCritic, AllHandsCriticPolicy
from belote_training.learners.sb3.vec_env import TrainingVecEnv
from belote_training.learners.sb3.warm_start import collect_choices, study
from belote_training.learners.seating import mixes_of
from belote_training.models.hardware import Hardware
from belote_training.models.live_agent import NetworkAgent
from belote_training.models.muon import Muon
from belote_training.models.ranks import Ranks
from belote_training.models.tensors import Tensors, prefixed, section

_PPO_METRICS = {
    "policy_loss": "policy_gradient_loss",
    "value_loss": "value_loss",
    "entropy": "entropy_loss",
    "kl": "approx_kl",
}


@contextmanager
def _numpy_seeded(seed: int) -> Iterator[None]:
    """SB3 shuffles with NumPy's global generator, which belongs to the caller."""
    callers = np.random.get_state()
    np.random.seed(seed % 2**32)
    try:
        yield
    finally:
        np.random.set_state(callers)


class Sb3Learner:
    """Each game slot is one side, or one seat if other partners are seated. Only its decisions are learned from."""

    def __init__(self, config: Sb3Config, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        if ranks.count > 1:
            raise ValueError("The sb3 learner runs in one process. Under torchrun, use --learner native or iteration.")
        self._config, self._pool = config, pool
        hardware = Hardware(config.device, ranks)
        device = hardware.device
        self.actor = build_actor(config).to(device)
        self._networks = ActorAndCritic(self.actor, build_critic(config).to(device), config.encoding.size, hardware)
        self._muon = Muon(self._networks.parameters(), hardware.dtype)
        self._snapshot = copy.deepcopy(self.actor)
        rules = config.game_rules
        own = {
            name: enter(NetworkAgent(actor, config.encoding, device), rules)
            for name, actor in ((SELF, self.actor), (SNAPSHOTS, self._snapshot))
        }
        mixes = {
            role: [(Player.pair("", *cast(tuple[Player, Player], halves)), weight) for halves, weight in mix]
            for role, mix in mixes_of(config, own, allow_code).items()
        }
        teaches_itself = config.start_from is not None or config.warm_start.share == 0
        teacher = (
            own[SELF] if teaches_itself else enter(config.teacher, rules, duty=config.learn, allow_code=allow_code)
        )
        self._env = TrainingVecEnv(
            config.ppo.games,
            derive_seed(config.seed, "training deals"),
            teacher,
            rules=rules,
            opponents=mixes[OPPONENTS],
            partner=mixes.get(PARTNER),
            learn=config.learn,
            fallback=mixes.get(FALLBACK),
            episode=config.episode,
            reward=config.reward,
            encoding=config.network.encoding,
            suit_order=config.network.suit_order,
            skip_forced=True,
            critic_state=True,
            dtype="int8",  # The networks convert the bytes themselves.
        )
        self._env.reset()
        samples = config.ppo.games * config.ppo.horizon
        if samples % config.ppo.batch == 1:
            raise ValueError("ppo.batch leaves a last batch of one decision. Make it divide ppo.games * ppo.horizon.")
        self.model = MaskablePPO(
            AllHandsCriticPolicy,
            self._env,
            n_steps=config.ppo.horizon,
            batch_size=config.ppo.batch,
            n_epochs=1,
            gamma=1.0,
            gae_lambda=config.ppo.gae_lambda,
            clip_range=config.ppo.clip,
            policy_kwargs={"networks": self._networks, "muon": self._muon},
            device=device,
        )
        self.model.set_logger(Logger(None, []))

    def compile(self) -> None:
        games = self._env.games
        records = games.records()
        collect_choices(self.model, self._env, 0)
        games.restore(records)

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        self._snapshot.load_state_dict(self._pool.draw(seed, self.actor))
        with _numpy_seeded(seed):
            warming = progress < self._config.warm_start.share
            metrics = self._warm_start(progress, seed) if warming else self._reinforce(progress)
        rate = self.model.policy.optimizer.param_groups[0]["lr"]
        return metrics | {"learning_rate": rate, "steps": self.model.n_steps * self.model.n_envs}

    def _warm_start(self, progress: float, seed: int) -> dict[str, float]:
        """Imitate the teacher. A run that starts from a policy keeps it as it is, and only fits the critic."""
        settings, imitate = self._config.warm_start, self._config.start_from is None
        collect_choices(self.model, self._env, seed)
        for group in self.model.policy.optimizer.param_groups:
            group["lr"] = settings.learning_rate * between(1, 0.1, progress / settings.share)
        return study(self.model, self._networks, settings.batch, imitate=imitate)

    def _reinforce(self, progress: float) -> dict[str, float]:
        settings, model, share = self._config.ppo, self.model, self._config.ppo_progress(progress)
        model.lr_schedule = ConstantSchedule(between(settings.learning_rate, 0, share))
        model.ent_coef = between(settings.entropy_start, settings.entropy_end, share)
        # Without these, learn() would reset the games that the warm start or a checkpoint left in progress.
        model._last_obs, model._last_episode_starts = self._env.state(), np.zeros(model.n_envs, bool)  # noqa: SLF001
        model.learn(model.n_steps * model.n_envs, log_interval=None, reset_num_timesteps=False)  # type: ignore[arg-type]
        metrics = {name: float(model.logger.name_to_value[f"train/{key}"]) for name, key in _PPO_METRICS.items()}
        return metrics | {"entropy": -metrics["entropy"]}

    def state(self) -> Tensors:
        games = {name: torch.from_numpy(array) for name, array in self._env.games.records().items()}
        return (
            prefixed("critic", self._networks.critic.state_dict())
            | prefixed("optimizer", self._muon.state())
            | prefixed("games", games)
        )

    def load_state(self, state: Tensors) -> None:
        self._networks.critic.load_state_dict(section("critic", state))
        self._muon.load_state(section("optimizer", state))
        self._env.games.restore({name: tensor.numpy() for name, tensor in section("games", state).items()})
