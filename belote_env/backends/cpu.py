"""Running range kernels on the CPU."""

import os
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from itertools import pairwise
from typing import Any

import numpy as np

from belote_env.backends.cpu_kernels import step_and_expand
from belote_env.backends.protocol import check_actions
from belote_env.engine.batch import spread_bits, write_masks
from belote_env.engine.state import Array, copy_states, take_states
from belote_env.errors import whole_number


@cache
def _thread_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="belote")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pools but not their threads, and would wait for ever.
    os.register_at_fork(after_in_child=_thread_pool.cache_clear)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class CpuBackend:
    """Runs kernels on NumPy arrays, on one thread or several."""

    name = "cpu"

    def __init__(self, threads: int = 1) -> None:
        self.threads = whole_number("threads", threads, 1, 1024)

    def empty(self, shape: tuple[int, ...], dtype: Any) -> Any:
        return np.empty(shape, dtype)

    def put(self, array: Array) -> Any:
        return copy_states(array) if array.dtype.names else array.copy()

    def get(self, array: Any) -> Array:
        return np.asarray(self.put(array))

    def share(self, tensor: Any) -> Any:
        return tensor.numpy()

    def take(self, records: Any, index: Any) -> Any:
        return take_states(records, index)

    def actions(self, actions: Any, count: int) -> Any:
        array = np.asarray(actions)
        check_actions(array.shape, array.dtype, array.dtype.kind in "iu" or not count, count)
        return np.require(array, np.int64, ["C", "W"])

    def arange(self, count: int) -> Any:
        return np.arange(count)

    def indices(self, flags: Any) -> Any:
        return np.flatnonzero(flags)

    def run(self, kernel: Callable[..., None], count: int, *arguments: Any) -> None:
        if self.threads == 1:
            return kernel(0, count, *arguments)
        own, *others = pairwise(count * part // self.threads for part in range(self.threads + 1))
        jobs = [_thread_pool(self.threads - 1).submit(kernel, *games, *arguments) for games in others]
        kernel(*own, *arguments)
        for job in jobs:
            job.result()

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        self.run(spread_bits, words.nbytes, _flat(words, np.uint8), _flat(observation, np.int64))
        self.run(write_masks, len(legal), legal, masks)

    def step(self, stepping: tuple[Any, ...], words: Any, legal: Any, observation: Any, masks: Any) -> None:
        self.run(step_and_expand, len(legal), stepping, words, legal, observation, masks)


CPU = CpuBackend()


def _flat(array: Array, dtype: Any) -> Array:
    return np.asarray(array.reshape(-1).view(dtype))
