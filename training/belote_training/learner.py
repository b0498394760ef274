"""What the training loop needs from a learner, and helpers for saving one."""

from collections.abc import Mapping
from typing import Protocol

import torch
from torch import Tensor, nn

from belote_training.config import TrainConfig

Tensors = dict[str, Tensor]


class Learner(Protocol):
    """Built as `Learner(config, pool, ranks, allow_code)`, with `actor` from `networks.build_actor`.

    The loop seeds PyTorch's global generator before each iteration, and saves `actor` and the pool itself.
    """

    actor: nn.Module

    def compile(self) -> None:
        """Do the one-off compilation, which comes before the budget. It must leave the learner as it was."""

    def iterate(self, progress: float, seed: int) -> dict[str, float]:
        """Collect one round of games and learn from it.

        `progress` runs from 0 to 1, and drives every schedule. Any other randomness comes from `seed`, which is new
        each time. Returns metrics, where `"steps"` counts the decisions learned from.
        """

    def state(self) -> Tensors:
        """Everything but the actor that a resumed run needs. Every rank calls this."""

    def load_state(self, state: Tensors) -> None:
        """Restore what `state` returned, perhaps on another device."""


def between(start: float, end: float, share: float) -> float:
    return start + (end - start) * min(1.0, max(0.0, share))


def self_play_progress(config: TrainConfig, progress: float) -> float:
    """How far the stage after the warm start has come, from 0 to 1."""
    share = config.warm_start.share
    return max(0.0, progress - share) / (1 - share) if share < 1 else 0.0


def prefixed(prefix: str, tensors: Mapping[str, Tensor]) -> Tensors:
    return {f"{prefix}/{name}": tensor for name, tensor in tensors.items()}


def section(prefix: str, tensors: Mapping[str, Tensor]) -> Tensors:
    """The reverse of `prefixed`."""
    return {name.removeprefix(f"{prefix}/"): value for name, value in tensors.items() if name.startswith(f"{prefix}/")}


def optimizer_state(optimizer: torch.optim.Optimizer) -> Tensors:
    moments = optimizer.state_dict()["state"]
    return {f"{index}/{name}": tensor for index, entry in moments.items() for name, tensor in entry.items()}


def load_optimizer_state(optimizer: torch.optim.Optimizer, tensors: Tensors) -> None:
    indices = {int(name.partition("/")[0]) for name in tensors}
    moments = {index: section(str(index), tensors) for index in indices}
    optimizer.load_state_dict({"state": moments, "param_groups": optimizer.state_dict()["param_groups"]})
