"""Running range kernels on the CPU."""

import os
from collections import deque
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from functools import cache
from operator import attrgetter
from typing import Any

import numpy as np

from belote_env.backends.cpu_kernels import are_legal, expand_games, step_and_expand
from belote_env.backends.protocol import Kind, check_actions
from belote_env.checks import whole_number
from belote_env.engine.batch import Stepping
from belote_env.engine.jit import entry_point
from belote_env.engine.state import Array, copy_states, take_states

_PIECES_A_THREAD = 8  # A thread that starts late, or shares its core, then takes fewer.
_ID = np.dtype(np.int64)
_KIND, _IS_PLAIN_MEMORY = attrgetter("shape", "dtype"), attrgetter("flags.carray")
# By the type of record and the length of the packing, which are the only types that vary.
_STEPS: dict[tuple[Any, int], Callable[..., bool]] = {}


@cache
def _thread_pool(threads: int) -> ThreadPoolExecutor:
    return ThreadPoolExecutor(threads, thread_name_prefix="belote")


if hasattr(os, "register_at_fork"):  # A forked child inherits the pools but not their threads, and would wait for ever.
    os.register_at_fork(after_in_child=_thread_pool.cache_clear)


def usable_cores() -> int:
    return len(os.sched_getaffinity(0)) if hasattr(os, "sched_getaffinity") else os.cpu_count() or 1


class CpuBackend:
    """Runs kernels on NumPy arrays, on one thread or several. Each thread gets at least `least_share` games."""

    name = "cpu"
    empty: Any = staticmethod(np.empty)
    overlap: Any = staticmethod(np.may_share_memory)  # It compares bounds, which is exact for contiguous arrays.

    def __init__(self, threads: int = 1, least_share: int = 1) -> None:
        self.threads, self._least_share = whole_number("threads", threads, 1, 1024), least_share

    def put(self, array: Array) -> Any:
        return copy_states(array) if array.dtype.names else array.copy()

    def get(self, array: Any) -> Array:
        return np.asarray(self.put(array))

    def share(self, tensor: Any) -> Any:
        return tensor.numpy()

    def take(self, records: Any, index: Any) -> Any:
        return take_states(records, index)

    def actions(self, actions: Any, count: int) -> Any:
        if type(actions) is np.ndarray and actions.dtype is _ID and actions.shape == (count,) and actions.flags.carray:
            return actions
        array = np.asarray(actions)
        check_actions(array.shape, array.dtype, array.dtype.kind in "iu" or not count, count)
        return np.require(array, np.int64, ["C", "W"])

    def are_buffers(self, arrays: Sequence[Any], kinds: list[Kind]) -> bool:
        try:
            return list(map(_KIND, arrays)) == kinds and all(map(_IS_PLAIN_MEMORY, arrays))
        except AttributeError:
            return False

    def view(self, array: Any, dtype: Any) -> Any:
        return array.view(dtype)

    def arange(self, count: int) -> Any:
        return np.arange(count)

    def indices(self, flags: Any) -> Any:
        return np.flatnonzero(flags)

    def run(self, kernel: Callable[..., Any], count: int, *arguments: Any) -> None:
        if self.threads == 1 or count < 2 * self._least_share:
            kernel(0, count, *arguments)
            return
        threads = min(self.threads, count // self._least_share)
        size = -(-count // (threads * _PIECES_A_THREAD))
        starts = deque([*range(0, count, size), *[None] * threads])  # Each thread stops at a `None`.

        def take_pieces() -> None:
            for start in iter(starts.popleft, None):
                kernel(start, min(start + size, count), *arguments)

        jobs = [_thread_pool(self.threads - 1).submit(take_pieces) for _ in range(threads - 1)]
        take_pieces()
        for job in jobs:
            if not job.cancel():
                job.result()

    def expand(self, words: Any, legal: Any, observation: Any, masks: Any) -> None:
        self.run(expand_games, len(legal), words, legal, observation, masks)

    def step(self, states: Any, stepping: Stepping, words: Any, observation: Any, masks: Any) -> bool:
        if (step := _STEPS.get(kind := (states.dtype, len(stepping[2])))) is None:
            step = _STEPS[kind] = entry_point(step_and_expand, 0, 0, states, stepping, words, observation, masks)
        if (count := len(masks)) < 2 * self._least_share or self.threads == 1:
            return step(0, count, states, stepping, words, observation, masks)
        if legal := are_legal(stepping[0], stepping[1]):  # Each thread checks only its own games.
            self.run(step, count, states, stepping, words, observation, masks)
        return legal


CPU = CpuBackend()
