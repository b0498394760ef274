"""The choices that differ between a CPU and a GPU: precision, compilation and clocks."""

import time
from collections.abc import Callable
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn

from belote_env.backends import open_backend
from belote_training.models.ranks import Ranks
from belote_training.models.suits import SuitNetwork

F = TypeVar("F", bound=Callable[..., Any])


class Hardware:
    def __init__(self, device: str, ranks: Ranks) -> None:
        name = f"cuda:{ranks.local_rank}" if device == "cuda" and ranks.count > 1 else device
        self.backend = open_backend(name, torch.get_num_threads())
        self.device = torch.device(self.backend.name)
        self.is_gpu = self.device.type == "cuda"
        if self.is_gpu:
            torch.cuda.set_device(self.device)
        has_bfloat16 = torch.cuda.is_bf16_supported(False) if self.is_gpu else torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001
        self.dtype = torch.bfloat16 if has_bfloat16 else torch.float32

    def forward(self, network: nn.Module, inputs: Tensor, **options: bool) -> Tensor:
        """Run a network on `int8` inputs, in bfloat16 where the hardware has it."""
        if network.training != torch.is_grad_enabled():  # Dropout and batch statistics belong to gradient steps.
            network.train(torch.is_grad_enabled())
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            outputs: Tensor = network(inputs if isinstance(network, SuitNetwork) else inputs.to(self.dtype), **options)
        return outputs.float()

    def compiled(self, function: F) -> F:
        """Fuse a function's kernels on a GPU. On a CPU the gain would not repay the wait, or needing a compiler."""
        return cast(F, torch.compile(function, dynamic=False)) if self.is_gpu else function

    def clock(self) -> float:
        if self.is_gpu:
            torch.cuda.synchronize(self.device)
        return time.perf_counter()
