"""Who the learner meets: its earlier snapshots, and each agent's share of the games."""

from collections.abc import Mapping

import numpy as np
import torch
from torch import nn

from belote_env.engine.state import Array
from belote_training.config import PoolSettings
from belote_training.learner import Tensors, prefixed, section


class SnapshotPool:
    """The last few copies of the actor, taken at fixed shares of the budget."""

    def __init__(self, settings: PoolSettings) -> None:
        self._settings = settings
        self._snapshots: list[Tensors] = []
        self._taken = 0

    def update(self, actor: nn.Module, progress: float) -> None:
        """Take a snapshot if one is due."""
        due = int(progress / self._settings.every) + 1
        if due > self._taken:
            weights = {name: tensor.detach().clone() for name, tensor in actor.state_dict().items()}
            self._snapshots = [*self._snapshots, weights][-self._settings.size :]
            self._taken = due

    def draw(self, seed: int, actor: nn.Module) -> Tensors:
        """One snapshot's weights, or the actor's own while the pool is empty."""
        return self._snapshots[seed % len(self._snapshots)] if self._snapshots else actor.state_dict()

    def state(self) -> Tensors:
        tensors = {"counts": torch.tensor([self._taken, len(self._snapshots)])}
        for index, weights in enumerate(self._snapshots):
            tensors |= prefixed(str(index), weights)
        return tensors

    def load_state(self, state: Tensors, device: torch.device) -> None:
        self._taken, kept = state["counts"].tolist()
        on_device = {name: tensor.to(device) for name, tensor in state.items()}
        self._snapshots = [section(str(index), on_device) for index in range(kept)]


def share_out(weights: Mapping[str, float], positions: Array) -> Array:
    """For each position from 0 to 1, the index of the agent whose share of the weight covers it."""
    bounds = np.cumsum(list(weights.values()))
    return np.searchsorted(bounds / bounds[-1], positions, side="right").clip(max=len(weights) - 1)
