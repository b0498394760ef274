"""Launching compiled functions through numba-cuda, on PyTorch's memory and stream."""

import warnings
from collections.abc import Callable, Hashable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from belote_env.backends.cuda_kernels import BLOCK, STAGES, tile_shape
from belote_env.extras import import_extra

torch: Any = import_extra("torch", "cuda", "device='cuda'")

Kernel = Callable[..., None]
Form = Callable[[Kernel], Kernel]
"""Makes the body of a CUDA kernel, `body(count, arguments)`, around a compiled function."""

_SPECIALISED: dict[Hashable, Any] = {}


@dataclass(frozen=True)
class Records:
    """Engine records on the GPU: a byte tensor with one row each."""

    tensor: Any
    dtype: np.dtype[Any]


@cache
def numba_cuda() -> Any:
    if not hasattr(np, "row_stack"):
        setattr(np, "row_stack", np.vstack)  # noqa: B010 - numba-cuda 0.30 looks up this name, which NumPy 2.5 removed.
    import_extra("numba_cuda", "cuda", "device='cuda'")
    return import_extra("numba.cuda", "cuda", "device='cuda'")


def one_thread_each(kernel: Kernel) -> Kernel:
    """Gives each item of a range kernel its own thread."""
    cuda = numba_cuda()

    def body(count: int, arguments: tuple[Any, ...]) -> None:
        item = cuda.grid(1)
        if item < count:
            kernel(item, item + 1, *arguments)

    return body


@cache
def in_stages(record: np.dtype[Any]) -> Form:
    """The threads of a block share a tile of such records, and wait for each other after each stage."""

    def form(kernel: Kernel) -> Kernel:
        cuda, stages, shape = numba_cuda(), len(STAGES), tile_shape(record)

        def body(_count: int, arguments: tuple[Any, ...]) -> None:
            tile = cuda.shared.array(shape, np.int64)
            for stage in range(stages):
                kernel(stage, cuda.grid(1), tile, *arguments)
                cuda.syncthreads()

        return body

    return form


def blocks_for(count: int) -> int:
    return -(-count // BLOCK)


def launch(device: int, form: Form, kernel: Kernel, count: int, arguments: tuple[Any, ...]) -> None:
    """Numba would type every argument in Python at each launch, so this picks the compiled code by a cheaper key."""
    cuda = numba_cuda()
    with cuda.gpus[device]:
        handles, kinds = _converted(arguments)
        if (key := (device, form, kernel, kinds)) not in _SPECIALISED:
            _SPECIALISED[key] = cuda.jit(form(kernel)).specialize(count, handles)
        stream = torch.cuda.current_stream(device).cuda_stream
        _configured(_SPECIALISED[key], blocks_for(count), stream)(count, handles)


@lru_cache(maxsize=1024)
def _configured(specialised: Any, blocks: int, stream: int) -> Any:
    with warnings.catch_warnings():
        warnings.filterwarnings("ignore", ".*Grid size")  # A small batch is slow, not wrong.
        return specialised[blocks, BLOCK, numba_cuda().external_stream(stream)]


def _converted(value: Any) -> tuple[Any, Hashable]:
    """An argument as Numba takes it, and what tells its type from others."""
    if isinstance(value, torch.Tensor):
        return _handle(value.data_ptr(), value.shape, value.dtype), (value.dtype, value.ndim)
    if isinstance(value, Records):
        return _handle(value.tensor.data_ptr(), value.tensor.shape[:1], value.dtype), value.dtype
    if isinstance(value, tuple):
        parts = [_converted(part) for part in value]
        handles = getattr(value, "_make", tuple)(handle for handle, _ in parts)  # A named tuple keeps its names.
        return handles, (type(value), *(kind for _, kind in parts))
    return value, type(value).__name__


@lru_cache(maxsize=1024)
def _handle(pointer: int, shape: tuple[int, ...], dtype: Any) -> Any:
    """Numba's handle on memory that PyTorch owns. It is only an address, so it can be kept and reused."""
    kind = np.dtype(str(dtype).removeprefix("torch.")) if isinstance(dtype, torch.dtype) else dtype
    description = {"shape": tuple(shape), "typestr": kind, "data": (pointer, False), "version": 3}
    return numba_cuda().from_cuda_array_interface(description, sync=False)
