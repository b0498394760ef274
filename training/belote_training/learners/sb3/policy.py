"""The shared networks as a MaskablePPO policy."""

from typing import Any

import torch
from sb3_contrib.common.maskable.distributions import MaskableCategorical, MaskableDistribution
from sb3_contrib.common.maskable.policies import MaskableActorCriticPolicy
from stable_baselines3.common.type_aliases import Schedule
from torch import Tensor, nn

from belote_training.models.hardware import Hardware
from belote_training.models.muon import Muon


class ActorAndCritic(nn.Module):
    """The critic reads the whole state. The actor reads only its start, which is the seat's observation."""

    def __init__(self, actor: nn.Module, critic: nn.Module, observation_size: int, hardware: Hardware) -> None:
        super().__init__()
        self.actor, self.critic, self._observation_size, self._hardware = actor, critic, observation_size, hardware

    def forward(self, states: Tensor) -> tuple[Tensor, Tensor]:
        return self.forward_actor(states), self.forward_critic(states)

    def forward_actor(self, states: Tensor) -> Tensor:
        logits = self._hardware.forward(self.actor, states[:, : self._observation_size].contiguous())
        if not logits.sum().isfinite():
            raise FloatingPointError("the policy's output is not finite")
        return logits

    def forward_critic(self, states: Tensor) -> Tensor:
        return self._hardware.forward(self.critic, states)


class MuonOptimizer(torch.optim.Optimizer):
    """The native learner's optimiser, behind the interface that SB3 calls."""

    def __init__(self, muon: Muon, learning_rate: float) -> None:
        super().__init__(muon.parameters, {"lr": learning_rate})
        self._muon = muon

    def step(self, closure: Any = None) -> Any:
        self._muon.step(self.param_groups[0]["lr"])


class AllHandsCriticPolicy(MaskableActorCriticPolicy):
    """A policy around networks that already end in logits and a value, so SB3 adds no layers of its own."""

    def __init__(self, *args: Any, networks: ActorAndCritic, muon: Muon, **options: Any) -> None:
        self._muon = muon
        self._networks = (networks,)  # In a tuple, because a module cannot be assigned before Module.__init__.
        super().__init__(*args, **options)

    def _build(self, lr_schedule: Schedule) -> None:
        parts: dict[str, nn.Module] = {"mlp_extractor": self._networks[0], "value_net": nn.Identity()}
        for name, part in parts.items():
            self.add_module(name, part)
        self.optimizer = MuonOptimizer(self._muon, lr_schedule(1))

    def extract_features(self, obs: Any, features_extractor: Any = None) -> Any:
        """Keep the bytes as they are: the networks convert them to their own precision."""
        return obs

    def predict_values(self, obs: Any) -> Tensor:
        return self._networks[0].forward_critic(obs)

    def _get_action_dist_from_latent(self, latent_pi: Tensor) -> MaskableDistribution:
        distribution: Any = self.action_dist
        distribution.distribution = MaskableCategorical(logits=latent_pi, validate_args=False)
        return self.action_dist
