"""The learner's earlier snapshots, which it can meet as opponents or partners."""

import torch
from torch import nn

from belote_training.learners.config import PoolSettings
from belote_training.models.tensors import Tensors, prefixed, section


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
