"""Refusing work that cannot fit in memory before any of it is done, aligning blocks, and using large ones again."""

import math
import os
import weakref
from collections import defaultdict
from collections.abc import Mapping
from pathlib import Path
from typing import Any

import numpy as np

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_TOO_SMALL_TO_CHECK = 1 << 26
_CACHE_LINE = 64


def require_memory(needs: Mapping[str, float]) -> None:
    """`needs` gives the bytes that each setting calls for. The error names the largest."""
    total = int(sum(needs.values()))
    if total > _TOO_SMALL_TO_CHECK and not _fits(total):
        raise ValueError(
            f"This needs about {total / 1e9:,.1f} GB of memory, which is more than this process can have. "
            f"Lower {max(needs, key=lambda name: needs[name])}."
        )


def _fits(size: int) -> bool:
    limits = [text for path in _CONTAINER_LIMITS if path.exists() and (text := path.read_text().strip()).isdecimal()]
    installed = os.sysconf("SC_PHYS_PAGES") * os.sysconf("SC_PAGE_SIZE") if hasattr(os, "sysconf") else math.inf
    if size > min([installed, *map(int, limits)]):
        return False
    try:
        np.empty(size, np.uint8)  # Reserves addresses and touches nothing, which tests the process's own cap.
    except MemoryError:
        return False
    return True


def aligned_bytes(size: int) -> np.ndarray:
    """Zeros that start on a cache line, so that no vector load or store straddles two."""
    block = np.zeros(size + _CACHE_LINE, np.uint8)
    return block[-block.ctypes.data % _CACHE_LINE :][:size]


class Recycler:
    """Makes new arrays in the memory of earlier ones that nothing refers to any more.

    The allocator gives large blocks back to the system, which would then clear them again for every step.
    """

    _MOST_KEPT = 8  # Of each size.

    def __init__(self) -> None:
        self._blocks: dict[int, list[tuple[memoryview, weakref.ref[Any]]]] = defaultdict(list)

    def __reduce__(self) -> tuple[type, tuple[()]]:
        return Recycler, ()

    def empty(self, shape: tuple[int, ...], dtype: np.dtype[Any]) -> Any:
        size = math.prod(shape) * dtype.itemsize
        blocks = self._blocks[size]
        free = next((number for number, (_, user) in enumerate(blocks) if user() is None), None)
        memory = aligned_bytes(size).data if free is None else blocks.pop(free)[0]
        array = np.frombuffer(memory, dtype)  # Every view of this, however it was made, keeps it alive.
        blocks[:] = *blocks[1 - self._MOST_KEPT :], (memory, weakref.ref(array))
        return array.reshape(shape)
