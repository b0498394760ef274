"""Refusing work that cannot fit in memory before any of it is done."""

import math
import os
from collections.abc import Mapping
from pathlib import Path

import numpy as np

_CONTAINER_LIMITS = (Path("/sys/fs/cgroup/memory.max"), Path("/sys/fs/cgroup/memory/memory.limit_in_bytes"))
_TOO_SMALL_TO_CHECK = 1 << 26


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
