"""The native learner. Each iteration plays a round of games, then makes one pass over its decisions.

The warm start learns from a teacher; after it, PPO learns from self-play with a critic that sees every hand.
"""

import copy
from enum import Enum, auto

import torch
from torch import Tensor, nn

from belote_env.engine.cards import NUM_ACTIONS
from belote_training.config import TrainConfig
from belote_training.learner import Tensors, between, prefixed, section, self_play_progress
from belote_training.native import losses
from belote_training.native.games import RIVAL_KINDS, Games
from belote_training.native.hardware import Hardware
from belote_training.native.kernels import LEARNER, SNAPSHOT
from belote_training.native.muon import Muon
from belote_training.native.seating import Seating, baseline_number
from belote_training.networks import build_actor, build_critic, build_network, load_weights
from belote_training.pool import SnapshotPool
from belote_training.preflight import teacher_policy
from belote_training.ranks import Ranks

_CRITIC_JOINS_AT = 0.8  # The share of the warm start after which the critic starts to learn.
_CRITIC_SPEED = 10  # Its learning rate over the actor's in PPO. It starts from nothing, and the actor does not.
_LEARNING_RATE_RAMP = 0.02


class Lesson(Enum):
    """What the actor learns from in an iteration."""

    ROLLOUTS = auto()
    DISTILLATION = auto()
    NOTHING = auto()  # A starting policy waits while its critic catches up.
    PPO = auto()


class NativeLearner:
    def __init__(self, config: TrainConfig, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._pool, self._ranks = config, pool, ranks
        self._hardware = hardware = Hardware(config, ranks)
        self._inputs = config.encoding.size
        self.actor = build_actor(config).to(hardware.device)
        self._critic = build_critic(config, 1 + RIVAL_KINDS).to(hardware.device)
        self._snapshot = copy.deepcopy(self.actor).requires_grad_(False)
        self._actor_optimizer = Muon(self.actor.parameters(), hardware.dtype)
        self._critic_optimizer = Muon(self._critic.parameters(), hardware.dtype)
        self._seating = Seating(config, allow_code)
        self._games = Games(config, self._seating, hardware.engine, ranks)
        self._rollout_teacher = baseline_number(config.warm_start.teacher)
        self._warm_lesson = Lesson.NOTHING if config.start_from else Lesson.ROLLOUTS
        if self._warm_lesson is Lesson.ROLLOUTS and self._rollout_teacher is None:
            self._warm_lesson, policy = Lesson.DISTILLATION, teacher_policy(config)
            self._teacher = build_network(policy.architecture, self._inputs, NUM_ACTIONS).to(hardware.device)
            load_weights(self._teacher, policy)
        self._choose = hardware.compiled(self._sample_actions)
        self._value = hardware.compiled(self._critic_value)
        self._teach = hardware.compiled(self._teacher_chances)
        self._actor_loss = hardware.compiled(self._actor_objective)
        self._critic_loss = hardware.compiled(self._critic_error)

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        config, clock = self._config, self._hardware.clock
        warm_start, ppo = config.warm_start, config.ppo
        if progress < warm_start.share:
            stage_progress = progress / warm_start.share
            lesson, batch, peak = self._warm_lesson, warm_start.batch, warm_start.learning_rate
            with_critic = lesson is Lesson.NOTHING or (stage_progress >= _CRITIC_JOINS_AT and warm_start.share < 1)
        else:
            stage_progress = self_play_progress(config, progress)
            lesson, batch, peak, with_critic = Lesson.PPO, ppo.batch, ppo.learning_rate, True
        rate = peak if lesson is Lesson.NOTHING else between(peak, 0.0, stage_progress)
        rate *= between(0.1, 1.0, stage_progress / _LEARNING_RATE_RAMP)
        critic_rate = _CRITIC_SPEED * (rate if lesson is Lesson.PPO else ppo.learning_rate)
        entropy_weight = between(ppo.entropy_start, ppo.entropy_end, self_play_progress(config, progress))

        began = clock()
        self._play_round(lesson, seed)
        played = clock()
        advantage, target = self._judge_round() if with_critic else (self._games.reward, None)
        judged = clock()
        metrics = self._learn(lesson, batch, advantage, target, entropy_weight, rate, critic_rate)
        times = {"time/play": played - began, "time/value": judged - played, "time/learn": clock() - judged}
        return metrics | times | {"learning_rate": rate}

    @torch.no_grad()
    def _play_round(self, lesson: Lesson, seed: int) -> None:
        games, rivals = self._games, self._seating.snapshot_games
        self._snapshot.load_state_dict(self._pool.draw(seed, self.actor))
        uniform = torch.rand(games.action.shape, device=self._hardware.device)
        games.begin_round(seed)
        for tick in range(games.horizon):
            state, mask = games.state[tick], games.mask[tick]
            games.action[tick], games.log_chance[tick] = self._choose(self.actor, state, mask, uniform[tick])
            if rivals is not None:
                theirs, _ = self._choose(self._snapshot, state[rivals], mask[rivals], uniform[tick, rivals])
                is_theirs = games.controller[tick, rivals] == SNAPSHOT
                games.action[tick, rivals] = torch.where(is_theirs, theirs, games.action[tick, rivals])
            if lesson is Lesson.ROLLOUTS and self._rollout_teacher is not None:
                games.roll_out(tick, self._rollout_teacher, seed)
            elif lesson is Lesson.DISTILLATION:
                games.action_value[tick] = self._teach(state, mask)
            games.play(tick, seed)

    @torch.no_grad()
    def _judge_round(self) -> tuple[Tensor, Tensor]:
        """Normalised advantages, and the critic's targets."""
        games = self._games
        value = torch.stack([self._value(*row) for row in zip(games.state, games.rival, strict=True)])
        advantage = losses.advantages(value, games.reward, games.ended, games.mover, self._config.ppo.gae_lambda)
        return advantage / (advantage.square().mean().sqrt() + 1e-8), advantage + value[:-1]

    def _learn(
        self,
        lesson: Lesson,
        batch: int,
        advantage: Tensor,
        target: Tensor | None,
        entropy_weight: float,
        rate: float,
        critic_rate: float,
    ) -> dict[str, float]:
        games, device = self._games, self._hardware.device
        own = (games.controller[:-1] == LEARNER).float()
        order = torch.randperm(own.numel(), device=device)
        batch = min(batch, len(order))
        batches = order[: len(order) // batch * batch].view(-1, batch)
        entropy_term = torch.tensor(entropy_weight, device=device)
        totals = torch.zeros(4, device=device)
        for rows in batches:
            if lesson is not Lesson.NOTHING:
                loss, figures = self._actor_loss(lesson, rows, own, advantage, entropy_term)
                self._descend(loss, self._actor_optimizer, rate)
                totals[:3] += figures
            if target is not None:
                loss = self._critic_loss(rows, target)
                self._descend(loss, self._critic_optimizer, critic_rate)
                totals[3] += loss.detach()
        means = (totals / len(batches)).tolist()
        metrics = (
            dict(zip(("policy_loss", "entropy", "kl"), means, strict=False)) if lesson is not Lesson.NOTHING else {}
        )
        return metrics | ({} if target is None else {"value_loss": means[3]}) | {"steps": float(own.sum())}

    def _descend(self, loss: Tensor, optimizer: Muon, rate: float) -> None:
        loss.backward()  # type: ignore[no-untyped-call]
        self._ranks.average_gradients(optimizer.parameters)
        optimizer.step(rate)

    # From here to `compile`, everything runs fused on a GPU.

    def _log_chances(self, network: nn.Module, state: Tensor, mask: Tensor) -> Tensor:
        return losses.log_chances(self._hardware.forward(network, state[:, : self._inputs]), mask)

    def _sample_actions(
        self, network: nn.Module, state: Tensor, mask: Tensor, uniform: Tensor
    ) -> tuple[Tensor, Tensor]:
        return losses.sample(self._log_chances(network, state, mask), mask, uniform)

    def _critic_value(self, state: Tensor, rival: Tensor) -> Tensor:
        """A shared value, plus a term for the kind of opponent.

        Without it, the edge over weak opponents would be credited to whoever is to act, in self-play too.
        """
        outputs = self._hardware.forward(self._critic, state)
        return outputs[:, 0] + outputs.gather(1, 1 + rival[:, None])[:, 0]

    def _teacher_chances(self, state: Tensor, mask: Tensor) -> Tensor:
        return losses.chances(self._log_chances(self._teacher, state, mask))

    def _actor_objective(
        self, lesson: Lesson, rows: Tensor, own: Tensor, advantage: Tensor, entropy_weight: Tensor
    ) -> tuple[Tensor, Tensor]:
        games = self._games
        log_chance = self._log_chances(self.actor, _pick(games.state, rows), _pick(games.mask, rows))
        entropy = losses.entropy(log_chance)
        log_ratio = log_chance.gather(1, _pick(games.action, rows)[:, None])[:, 0] - _pick(games.log_chance, rows)
        if lesson is Lesson.DISTILLATION:
            gain = (_pick(games.action_value, rows) * log_chance).sum(-1)
        elif lesson is Lesson.ROLLOUTS:
            gain = -losses.rollout_error(log_chance, _pick(games.action_value, rows))
        else:
            gain = losses.clipped_gain(log_ratio * _pick(own, rows), _pick(advantage, rows), self._config.ppo.clip)
        bonus = entropy_weight * entropy if lesson is Lesson.PPO else 0.0
        weight = _pick(own, rows) / _pick(own, rows).sum().clamp(min=1)
        figures = torch.stack([-gain, entropy, log_ratio.square() / 2]).detach()
        return -((gain + bonus) * weight).sum(), (figures * weight).sum(-1)

    def _critic_error(self, rows: Tensor, target: Tensor) -> Tensor:
        value = self._critic_value(_pick(self._games.state, rows), _pick(self._games.rival, rows))
        return (value - _pick(target, rows)).square().mean()

    def compile(self) -> None:
        """Run each stage once, then undo it."""
        before = copy.deepcopy((self.actor.state_dict(), self.state()))
        share = self._config.warm_start.share
        for progress in dict.fromkeys((0.99 * share, min(share, 0.99))):
            self.iterate(progress, seed=0)
        self.actor.load_state_dict(before[0])
        self.load_state(before[1])

    def state(self) -> Tensors:
        return (
            prefixed("critic", self._critic.state_dict())
            | prefixed("actor_optimizer", self._actor_optimizer.state())
            | prefixed("critic_optimizer", self._critic_optimizer.state())
            | prefixed("games", self._games.save())
        )

    def load_state(self, state: Tensors) -> None:
        self._critic.load_state_dict(section("critic", state))
        self._actor_optimizer.load_state(section("actor_optimizer", state))
        self._critic_optimizer.load_state(section("critic_optimizer", state))
        self._games.load(section("games", state))


def _pick(buffer: Tensor, rows: Tensor) -> Tensor:
    """Decisions by their number, counting along ticks and then games."""
    return buffer.flatten(0, 1).index_select(0, rows)
