"""Blocks of memory for kernels: aligned, and used again if they are large."""

import math
import weakref
from collections import defaultdict
from typing import Any

import numpy as np

_CACHE_LINE = 64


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
