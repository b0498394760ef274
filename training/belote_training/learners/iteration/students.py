"""The networks that learn: the actor, and the small rollout policies that imitate the players."""

from collections.abc import Callable, Iterable, Sequence
from dataclasses import replace

import numpy as np
import torch
from torch import Tensor, nn

from belote_agents.networks.policy_file import Architecture, PolicyFile
from belote_agents.networks.suit_model import SuitModel, suit_model
from belote_env import Encoding, Rules
from belote_training.models.gradients import Gradients, TorchGradients
from belote_training.models.hardware import Hardware
from belote_training.models.muon import LARGEST_NORM, Muon
from belote_training.models.networks import build_player
from belote_training.models.ranks import Ranks
from belote_training.models.sparse.gradients import PLANS, SparseGradients
from belote_training.models.tensors import Tensors, prefixed, section

_WIDEST_ROUGH = 1024  # The wider a layer, the more of its sums rounding takes.


def can_be_rough(architectures: Iterable[Architecture]) -> bool:
    """The models of one play-out must all be of one type."""
    return all(max(each.hidden) <= _WIDEST_ROUGH for each in architectures)


def play_out_model(policy: PolicyFile, *, is_rough: bool) -> SuitModel:
    """Exact ones must share a type too, so they are in half precision, as a run saves them."""
    if is_rough:
        return suit_model(policy, is_rough=True)
    return suit_model(replace(policy, weights={name: each.astype(np.float16) for name, each in policy.weights.items()}))


class Student:
    def __init__(self, architecture: Architecture, encoding: Encoding, rules: Rules, hardware: Hardware) -> None:
        self._described = architecture, encoding, rules
        self.network: nn.Module = build_player(architecture, encoding).to(hardware.device)
        self.optimizer = Muon(self.network.parameters(), hardware.dtype)
        # A custom network may draw random numbers or keep statistics, so its order matters.
        self.takes_threads = not hardware.is_gpu and not architecture.is_custom
        self.gradients: Gradients = (
            SparseGradients(self.network, architecture, encoding)
            if architecture.kind in PLANS and not hardware.is_gpu
            else TorchGradients(self.network, encoding, hardware)
        )

    def policy(self) -> PolicyFile:
        weights = {name: tensor.numpy(force=True) for name, tensor in self.network.state_dict().items()}
        if not all(np.isfinite(weight).all() for weight in weights.values()):
            raise FloatingPointError("a network's weights are not finite")
        return PolicyFile(weights, *self._described)

    def updates(self, gradients: Sequence[Tensor], rate: float, ranks: Ranks) -> list[Callable[[], None]]:
        """The jobs of one step down the sum of these gradients, which it uses up."""
        total, weights = gradients[0], self.optimizer.parameters
        for gradient in gradients[1:]:
            total += gradient
        ranks.average(total)
        total *= (LARGEST_NORM / torch.dot(total, total).sqrt()).clamp(max=1)
        for weight, gradient in zip(weights, total.split([each.numel() for each in weights]), strict=True):  # type: ignore[no-untyped-call]
            weight.grad = gradient.view_as(weight)
        return self.optimizer.updates(rate)

    def state(self) -> Tensors:
        return prefixed("network", self.network.state_dict()) | prefixed("optimizer", self.optimizer.state())

    def load_state(self, state: Tensors) -> None:
        self.network.load_state_dict(section("network", state))
        self.optimizer.load_state(section("optimizer", state))
