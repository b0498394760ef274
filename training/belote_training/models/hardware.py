"""The choices that differ between a CPU and a GPU: precision, compilation and clocks."""

import logging
import time
from collections.abc import Callable
from functools import cached_property
from typing import Any, TypeVar, cast

import torch
from torch import Tensor, nn
from torch.utils._triton import has_triton

from belote_env.backends import device_name, open_backend
from belote_env.backends.protocol import Backend
from belote_training.models.ranks import Ranks
from belote_training.models.suits import SuitNetwork

F = TypeVar("F", bound=Callable[..., Any])


class Hardware:
    def __init__(self, device: str, ranks: Ranks) -> None:
        if device.startswith("cuda:") and ranks.local_count > 1:
            raise ValueError(
                f"The device {device!r} would put all {ranks.local_count} processes of this machine on one GPU. "
                "Use --device cuda, which gives each its own, and choose the GPUs with CUDA_VISIBLE_DEVICES."
            )
        self._name = f"cuda:{ranks.local_rank}" if device == "cuda" and ranks.count > 1 else device
        self.device = torch.device(device_name(self._name))
        self.is_gpu = self.device.type == "cuda"
        if self.is_gpu:
            torch.cuda.set_device(self.device)
        has_bfloat16 = torch.cuda.is_bf16_supported(False) if self.is_gpu else torch.cpu._is_avx512_bf16_supported()  # noqa: SLF001
        self.dtype = torch.bfloat16 if has_bfloat16 else torch.float32

    @cached_property
    def backend(self) -> Backend:
        """For a learner whose games run on the device. The others need no numba-cuda."""
        return open_backend(self._name, torch.get_num_threads())

    @cached_property
    def fuses(self) -> bool:
        """On a CPU the gain would not repay the wait, or needing a compiler."""
        if self.is_gpu and not has_triton():
            logging.getLogger(__name__).warning("Warning: Triton cannot run here, so torch.compile is not used.")
        return self.is_gpu and has_triton()

    def forward(self, network: nn.Module, inputs: Tensor, **options: bool) -> Tensor:
        """Run a network on `int8` inputs, in bfloat16 where the hardware has it."""
        if network.training != torch.is_grad_enabled():  # Dropout and batch statistics belong to gradient steps.
            network.train(torch.is_grad_enabled())
        with torch.autocast(self.device.type, torch.bfloat16, enabled=self.dtype == torch.bfloat16):
            outputs: Tensor = network(inputs if isinstance(network, SuitNetwork) else inputs.to(self.dtype), **options)
        return outputs.float()

    def compiled(self, function: F) -> F:
        return cast(F, torch.compile(function, dynamic=False)) if self.fuses else function

    def clock(self) -> float:
        if self.is_gpu:
            torch.cuda.synchronize(self.device)
        return time.perf_counter()
