"""The native learner's actor and critic, and the steps that its stages are made of."""

import copy
from collections import defaultdict
from collections.abc import Callable, Iterator

import torch
from torch import Tensor, nn

from belote_agents.table.kernels import LEARNER, SNAPSHOT
from belote_env.encoding.raw import layout_of
from belote_training.learners.games import TrainingGames
from belote_training.learners.native.round import RIVAL_KINDS, Round
from belote_training.learners.policies import build_actor, build_critic
from belote_training.learners.pool import SnapshotPool
from belote_training.learners.ppo_settings import NativeConfig
from belote_training.models import losses
from belote_training.models.hardware import Hardware
from belote_training.models.muon import Muon
from belote_training.models.ranks import Ranks

_ROWS_AT_ONCE = 64

Gain = Callable[[Tensor, Tensor], Tensor]
"""What a stage maximises in each decision, given the actor's log-chances and the decisions' numbers."""


def pick(buffer: Tensor, rows: Tensor) -> Tensor:
    """Decisions by their number, counting along ticks and then games."""
    return buffer.flatten(0, 1).index_select(0, rows)


class ActorCritic:
    """Every stage uses the same two optimisers, so their momentum carries over from one to the next."""

    def __init__(self, config: NativeConfig, pool: SnapshotPool, ranks: Ranks, allow_code: bool) -> None:
        self._config, self._pool, self._ranks = config, pool, ranks
        self.hardware = hardware = Hardware(config.device, ranks)
        self.actor = build_actor(config).to(hardware.device)
        self.critic = build_critic(config, 1 + RIVAL_KINDS).to(hardware.device)
        self._snapshot = copy.deepcopy(self.actor).requires_grad_(False)
        self.actor_optimizer = Muon(self.actor.parameters(), hardware.dtype)
        self.critic_optimizer = Muon(self.critic.parameters(), hardware.dtype)
        games = TrainingGames(config, config.ppo.games, layout_of(config.encoding), hardware.backend, ranks, allow_code)
        self.round, self._inputs = Round(games, config.ppo.horizon, config.encoding), config.encoding.size
        self.advantage, self._target = torch.zeros_like(self.round.reward), torch.zeros_like(self.round.reward)
        self._choose, self._value = hardware.compiled(self._sample_actions), hardware.compiled(self._critic_value)
        self._actor_loss, self._critic_loss = hardware.compiled(self._objective), hardware.compiled(self._critic_error)
        self._figures: dict[str, list[Tensor]] = defaultdict(list)
        self._times: dict[str, float] = {}

    @torch.no_grad()
    def play(self, seed: int, label: Callable[[int], None] | None = None) -> None:
        """Play a round. `label(tick)` sees each tick's decisions before they are applied."""
        began, buffers = self.hardware.clock(), self.round
        seats_snapshots = SNAPSHOT in buffers.games.table.seating.codes
        self._snapshot.load_state_dict(self._pool.draw(seed, self.actor))
        uniform = torch.rand(buffers.action.shape, device=self.hardware.device)
        buffers.begin()
        for tick in range(buffers.horizon):
            state, mask = buffers.state[tick], buffers.mask[tick]
            buffers.action[tick], buffers.log_chance[tick] = self._choose(self.actor, state, mask, uniform[tick])
            if seats_snapshots and (rivals := self._rows_around(buffers.code[tick] == SNAPSHOT)) is not None:
                theirs, _ = self._choose(self._snapshot, state[rivals], mask[rivals], uniform[tick, rivals])
                is_theirs = buffers.code[tick, rivals] == SNAPSHOT
                buffers.action[tick, rivals] = torch.where(is_theirs, theirs, buffers.action[tick, rivals])
            if label is not None:
                label(tick)
            buffers.play(tick)
        self._own = (buffers.code[:-1] == LEARNER).float()
        self._times = {"time/play": self.hardware.clock() - began, "time/value": 0.0}

    def _rows_around(self, wanted: Tensor) -> Tensor | slice | None:
        """Rows that include the wanted ones, in few different numbers: PyTorch builds a kernel for each batch size."""
        if self.hardware.is_gpu:
            return slice(None)  # Counting them would wait for the device.
        count = -(-int(wanted.sum()) // _ROWS_AT_ONCE) * _ROWS_AT_ONCE
        return torch.argsort(wanted, descending=True, stable=True)[:count] if count else None

    @torch.no_grad()
    def estimate_advantages(self) -> None:
        """Work out the round's normalised advantages, and the critic's targets."""
        began, buffers = self.hardware.clock(), self.round
        value = torch.stack([self._value(*row) for row in zip(buffers.state, buffers.rival, strict=True)])
        advantage = losses.advantages(value, buffers.reward, buffers.ended, buffers.mover, self._config.ppo.gae_lambda)
        self.advantage, self._target = advantage / (advantage.square().mean().sqrt() + 1e-8), advantage + value[:-1]
        self._times["time/value"] = self.hardware.clock() - began

    def batches(self, size: int) -> Iterator[Tensor]:
        """The numbers of the round's decisions, shuffled."""
        began, order = self.hardware.clock(), torch.randperm(self._own.numel(), device=self.hardware.device)
        size = min(size, len(order))
        yield from order[: len(order) // size * size].view(-1, size)
        self._times["time/learn"] = self.hardware.clock() - began

    def improve_actor(self, rows: Tensor, gain: Gain, rate: float, entropy_weight: float = 0.0) -> None:
        loss, figures = self._actor_loss(gain, rows, torch.tensor(entropy_weight, device=rows.device))
        loss.backward()  # type: ignore[no-untyped-call]
        self._ranks.step(self.actor_optimizer, rate)
        for name, figure in zip(("policy_loss", "entropy", "kl"), figures, strict=True):
            self._figures[name].append(figure)

    def improve_critic(self, rows: Tensor, rate: float) -> None:
        loss = self._critic_loss(rows)
        loss.backward()  # type: ignore[no-untyped-call]
        self._ranks.step(self.critic_optimizer, rate)
        self._figures["value_loss"].append(loss.detach())

    def report(self, rate: float) -> dict[str, float]:
        """The iteration's metrics."""
        means = {name: float(torch.stack(self._figures.pop(name)).mean()) for name in list(self._figures)}
        return means | {"steps": float(self._own.sum()), **self._times, "learning_rate": rate}

    # From here on, everything runs fused on a GPU.

    def log_chances(self, network: nn.Module, state: Tensor, mask: Tensor) -> Tensor:
        return losses.log_chances(self.hardware.forward(network, state[:, : self._inputs]), mask)

    def log_ratio(self, log_chance: Tensor, rows: Tensor) -> Tensor:
        """How much likelier the actions that were played have become. It is zero for other agents' actions."""
        now = log_chance.gather(1, pick(self.round.action, rows)[:, None])[:, 0]
        return (now - pick(self.round.log_chance, rows)) * pick(self._own, rows)

    def _sample_actions(self, actor: nn.Module, state: Tensor, mask: Tensor, uniform: Tensor) -> tuple[Tensor, Tensor]:
        return losses.sample(self.log_chances(actor, state, mask), mask, uniform)

    def _objective(self, gain: Gain, rows: Tensor, entropy_weight: Tensor) -> tuple[Tensor, Tensor]:
        log_chance = self.log_chances(self.actor, pick(self.round.state, rows), pick(self.round.mask, rows))
        entropy, log_ratio, gained = (
            losses.entropy(log_chance),
            self.log_ratio(log_chance, rows),
            gain(log_chance, rows),
        )
        weight = pick(self._own, rows) / pick(self._own, rows).sum().clamp(min=1)
        figures = torch.stack([-gained, entropy, log_ratio.square() / 2]).detach()
        return -((gained + entropy_weight * entropy) * weight).sum(), (figures * weight).sum(-1)

    def _critic_value(self, state: Tensor, rival: Tensor) -> Tensor:
        """A shared value, plus a term for the kind of opponent.

        Without it, the edge over weak opponents would be credited to whoever is to act, in self-play too.
        """
        outputs = self.hardware.forward(self.critic, state)
        return outputs[:, 0] + outputs.gather(1, 1 + rival[:, None])[:, 0]

    def _critic_error(self, rows: Tensor) -> Tensor:
        value = self._critic_value(pick(self.round.state, rows), pick(self.round.rival, rows))
        return (value - pick(self._target, rows)).square().mean()
