"""Running the engine's range kernels on a GPU, over PyTorch tensors."""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from functools import cache, lru_cache
from typing import Any

import numpy as np

from belote_env.backends.cpu import CPU
from belote_env.backends.protocol import check_actions
from belote_env.engine.batch import spread_bits, step_games
from belote_env.engine.cards import NUM_ACTIONS
from belote_env.engine.jit import jit
from belote_env.engine.state import Array, as_bytes
from belote_env.errors import import_extra

torch: Any = import_extra("torch", "cuda", "device='cuda'")

_THREADS_PER_BLOCK = 128


def numba_cuda() -> Any:
    if not hasattr(np, "row_stack"):
        setattr(np, "row_stack", np.vstack)  # noqa: B010 - numba-cuda 0.30 looks up this name, which NumPy 2.5 removed.
    import_extra("numba_cuda", "cuda", "device='cuda'")
    return import_extra("numba.cuda", "cuda", "device='cuda'")


def one_thread_each(kernel: Callable[..., None]) -> Callable[..., None]:
    """The body of a CUDA kernel that gives each item of a range kernel its own thread."""
    cuda = numba_cuda()

    def launch(count: int, arguments: tuple[Any, ...]) -> None:
        item = cuda.grid(1)
        if item < count:
            kernel(item, item + 1, *arguments)

    return launch


@cache
def _compiled(kernel: Callable[..., None]) -> Any:
    return numba_cuda().jit(one_thread_each(kernel))


@jit
def write_mask_entries(start: int, stop: int, legal: Array, masks: Array) -> None:
    """Like `write_masks`, but over entries, so that neighbouring threads write neighbouring bytes."""
    for entry in range(start, stop):
        game = entry // NUM_ACTIONS
        masks[entry] = (legal[game] >> (entry - game * NUM_ACTIONS)) & 1


@dataclass(frozen=True)
class Records:
    """Engine records on the GPU: a byte tensor with one row each."""

    tensor: Any
    dtype: np.dtype[Any]


@lru_cache(maxsize=1024)
def _numba_array(pointer: int, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
    """Numba's handle on memory that PyTorch owns. It is only an address, so it can be kept and reused."""
    description = {"shape": shape, "typestr": dtype, "data": (pointer, False), "version": 3}
    return numba_cuda().from_cuda_array_interface(description, sync=False)


def _kernel_argument(value: Any) -> Any:
    if isinstance(value, Records):
        return _numba_array(value.tensor.data_ptr(), (len(value.tensor),), value.dtype)
    if isinstance(value, torch.Tensor):
        return _numba_array(value.data_ptr(), tuple(value.shape), np.dtype(str(value.dtype).removeprefix("torch.")))
    return value


class CudaBackend:
    """Launches on PyTorch's current stream, so its kernels and the caller's tensor operations stay in order."""

    def __init__(self, name: str) -> None:
        if not torch.cuda.is_available():
            raise ValueError(
                f"The device {name!r} needs an NVIDIA GPU and a CUDA build of PyTorch, but PyTorch "
                f"{torch.__version__} finds no GPU here. Use the device 'cpu'."
            )
        number, count = name.partition(":")[2] or str(torch.cuda.current_device()), torch.cuda.device_count()
        if not number.isdecimal() or int(number) >= count:
            raise ValueError(f"There is no device {name!r}. This machine has cuda:0 to cuda:{count - 1}.")
        self.name, self._number = f"cuda:{int(number)}", int(number)
        numba_cuda()

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        dtype = np.dtype(dtype)
        if dtype.names:
            return Records(self.empty((*shape, dtype.itemsize), np.uint8), dtype)
        return torch.empty(shape, dtype=getattr(torch, dtype.name), device=self.name)

    def put(self, array: Array) -> Any:
        if array.dtype.names:
            return Records(self.put(as_bytes(array)), array.dtype)
        return torch.tensor(array, device=self.name)

    def get(self, array: Any) -> Array:
        if isinstance(array, Records):
            return self.get(array.tensor).view(array.dtype).reshape(-1)
        return np.asarray(array.cpu())

    def share(self, tensor: Any) -> Any:
        return tensor

    def take(self, records: Any, index: Any) -> Any:
        return Records(records.tensor.view(torch.int64)[index].view(torch.uint8), records.dtype)

    def actions(self, actions: Any, count: int) -> Any:
        if not isinstance(actions, torch.Tensor):
            return self.put(CPU.actions(actions, count))
        is_integer = not (actions.is_floating_point() or actions.is_complex() or actions.dtype == torch.bool)
        check_actions(tuple(actions.shape), actions.dtype, is_integer, count)
        return actions.to(self.name, torch.int64).contiguous()

    def arange(self, count: int) -> Any:
        return torch.arange(count, device=self.name)

    def indices(self, flags: Any) -> Any:
        return flags.nonzero().reshape(-1)

    def run(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        if not count:
            return
        cuda = numba_cuda()
        with torch.cuda.device(self._number), cuda.gpus[self._number], warnings.catch_warnings():
            warnings.filterwarnings("ignore", "Grid size")  # A small batch is slow, not wrong.
            stream = cuda.external_stream(torch.cuda.current_stream().cuda_stream)
            blocks = -(-count // _THREADS_PER_BLOCK)
            _compiled(kernel)[blocks, _THREADS_PER_BLOCK, stream](count, tuple(map(_kernel_argument, arguments)))

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        if len(legal):
            packed = words.view(-1).view(torch.uint8)
            self.run(spread_bits, len(packed), packed, observation.view(-1).view(torch.int64))
            self.run(write_mask_entries, masks.numel(), legal, masks.view(-1))

    def step(self, stepping: tuple[Any, ...], words: Any, legal: Any, observation: Any, masks: Any) -> None:
        self.run(step_games, len(legal), *stepping, words, legal)
        self.expand(words, legal, observation, masks)
