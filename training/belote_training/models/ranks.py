"""Data-parallel training under `torchrun`. With one process, everything here does nothing."""

import atexit
import os
import time
from collections.abc import Callable, Iterable
from dataclasses import dataclass
from typing import Any, TypeVar

import torch
import torch.distributed as dist
from torch import nn

from belote_training.models.muon import Muon

T = TypeVar("T")


@dataclass(frozen=True)
class Ranks:
    """This process's place among those that train together."""

    rank: int = 0
    count: int = 1
    local_rank: int = 0
    local_count: int = 1

    @property
    def is_first(self) -> bool:
        return self.rank == 0

    def gather(self, values: Iterable[float]) -> torch.Tensor:
        """Each rank's values, one row a rank."""
        row = torch.tensor(list(values), dtype=torch.float64)
        table = row.new_zeros(self.count, len(row))
        table[self.rank] = row
        if self.count > 1:
            dist.all_reduce(table)
        return table

    def from_first(self, work: Callable[[], T]) -> T:
        """Run `work` on the first rank alone. Every rank gets its result, or raises its error."""
        if self.count == 1:
            return work()
        outcome: list[Any] = [None, None]
        if self.is_first:
            try:
                outcome[0] = work()
            except (ValueError, OSError) as error:
                outcome[1] = error
        dist.broadcast_object_list(outcome, device=torch.device("cpu"))
        if outcome[1] is not None:
            raise outcome[1]
        result: T = outcome[0]
        return result

    def step(self, optimizer: Muon, rate: float) -> None:
        """Apply the gradients, averaged over the ranks."""
        self._average_gradients(optimizer.parameters)
        optimizer.step(rate)

    def average(self, values: torch.Tensor) -> None:
        """Over the ranks, in place."""
        if self.count > 1:
            dist.all_reduce(values.div_(self.count))

    def _average_gradients(self, parameters: Iterable[nn.Parameter]) -> None:
        if self.count == 1:
            return
        gradients = [parameter.grad for parameter in parameters if parameter.grad is not None]
        flat = torch.cat([gradient.reshape(-1) for gradient in gradients])
        self.average(flat)
        for gradient, part in zip(gradients, torch.split(flat, [g.numel() for g in gradients]), strict=True):
            gradient.copy_(part.view_as(gradient))


def _leave_group() -> None:
    if dist.is_initialized():
        # A thread of gloo may still be freeing the last tensor, and aborts the process if Python has ended by then.
        time.sleep(0.5)
        dist.destroy_process_group()


def join_ranks() -> Ranks:
    """Join the process group that `torchrun` describes in the environment, if it describes one.

    It lasts as long as the process: a second group would meet the first one's leftovers in their shared store.
    """
    count = int(os.environ.get("WORLD_SIZE", "1"))
    if count == 1:
        return Ranks()
    if not dist.is_initialized():
        has_nccl = torch.cuda.is_available() and dist.is_nccl_available()
        dist.init_process_group("cpu:gloo,cuda:nccl" if has_nccl else "gloo")  # gloo can move a GPU's tensors too.
        atexit.register(_leave_group)
    local = int(os.environ.get("LOCAL_RANK", "0")), int(os.environ.get("LOCAL_WORLD_SIZE", "1"))
    return Ranks(dist.get_rank(), count, *local)
