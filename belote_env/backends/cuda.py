"""Running the engine's range kernels on a GPU, over PyTorch tensors."""

from collections.abc import Sequence
from functools import cache
from typing import Any

import numpy as np

from belote_env.backends.cpu import CPU
from belote_env.backends.cuda_kernels import BLOCK, expand_blocks, flag_illegal, step_in_stages
from belote_env.backends.cuda_launch import Form, Kernel, Records, blocks_for, in_stages, launch, one_thread_each
from belote_env.backends.protocol import Kind, check_actions
from belote_env.engine.batch import Stepping
from belote_env.engine.state import Array, as_bytes
from belote_env.extras import import_extra

torch: Any = import_extra("torch", "cuda", "device='cuda'")


def gpu_name(name: str) -> str:
    """`cuda` or `cuda:N` as the full name of a GPU that PyTorch can use."""
    if not torch.cuda.is_available():
        raise ValueError(
            f"The device {name!r} needs an NVIDIA GPU and a CUDA build of PyTorch, but PyTorch "
            f"{torch.__version__} finds no GPU here. Use the device 'cpu'."
        )
    number, count = name.partition(":")[2] or str(torch.cuda.current_device()), torch.cuda.device_count()
    if not number.isdecimal() or int(number) >= count:
        raise ValueError(f"There is no device {name!r}. This machine has cuda:0 to cuda:{count - 1}.")
    return f"cuda:{int(number)}"


@cache
def _torch_type(dtype: Any) -> Any:
    return getattr(torch, np.dtype(dtype).name)


class CudaBackend:
    """Launches on PyTorch's current stream, so its kernels and the caller's tensor operations stay in order."""

    def __init__(self, name: str) -> None:
        self.name, self._device = name, torch.device(name)
        self._checks, self._last_refused = 0, self.put(np.zeros(1, np.int64))

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        dtype = np.dtype(dtype)
        if dtype.names:
            return Records(self.empty((*shape, dtype.itemsize), np.uint8), dtype)
        return torch.empty(shape, dtype=_torch_type(dtype), device=self._device)

    def view(self, array: Any, dtype: Any) -> Any:
        return array.view(_torch_type(dtype))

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

    def are_buffers(self, arrays: Sequence[Any], kinds: list[Kind]) -> bool:
        return all(self._is_buffer(array, *kind) for array, kind in zip(arrays, kinds, strict=True))

    def _is_buffer(self, array: Any, shape: tuple[int, ...], dtype: np.dtype[Any]) -> bool:
        wanted = shape, _torch_type(dtype), self._device
        fits = isinstance(array, torch.Tensor) and (array.shape, array.dtype, array.device) == wanted
        word = 8 if shape[-1] % 8 == 0 and len(shape) > 1 else 1  # Observations are written a word at a time.
        return bool(fits and array.is_contiguous() and array.data_ptr() % word == 0)

    def overlap(self, first: Any, second: Any) -> bool:
        return bool(-second.nbytes < second.data_ptr() - first.data_ptr() < first.nbytes)

    def arange(self, count: int) -> Any:
        return torch.arange(count, device=self.name)

    def indices(self, flags: Any) -> Any:
        return flags.nonzero().reshape(-1)

    def run(self, kernel: Kernel, count: int, *arguments: Any) -> None:
        if count:
            self._launch(one_thread_each, kernel, count, arguments)

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        if len(legal):
            self.run(expand_blocks, BLOCK * blocks_for(len(legal)), *_expanding(words, legal, observation, masks))

    def step(self, states: Any, stepping: Stepping, words: Any, observation: Any, masks: Any) -> bool:
        actions, legal = stepping[:2]
        self._checks += 1
        self.run(flag_illegal, len(legal), actions, legal, self._checks, self._last_refused)
        if self._last_refused.item() == self._checks:  # The one wait for the GPU.
            return False
        arguments = (
            states,
            states.tensor.view(torch.int64),
            stepping,
            words,
            _expanding(words, legal, observation, masks),
        )
        self._launch(in_stages(states.dtype), step_in_stages, len(legal), arguments)
        return True

    def _launch(self, form: Form, kernel: Kernel, count: int, arguments: tuple[Any, ...]) -> None:
        launch(self._device.index or 0, form, kernel, count, arguments)


def _expanding(words: Any, legal: Any, observation: Any, masks: Any) -> tuple[Any, ...]:
    if not (width := observation.shape[1] // 8):
        words = observation = legal  # Left untouched. A launch takes neither `None` nor an empty array.
    spreading = width, words.view(-1).view(torch.uint8), observation.view(-1).view(torch.int64)
    return *spreading, masks.shape[1], legal, masks.view(-1)
