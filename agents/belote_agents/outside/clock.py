"""Charging a bot only for the time in which it could run."""

import time
from collections.abc import Callable
from typing import NamedTuple

_LONGEST_TICK = 0.025
_MOST_FORGIVEN = 300.0
"""Seconds, so that a bot that has stopped itself cannot hold a contest for ever."""


class Usage(NamedTuple):
    """What a group of processes has done so far."""

    processor_seconds: float
    wants_processor: bool  # Some thread is running, queueing for a core, or suspended.


class Clock:
    """Runs down `seconds` for a bot. Wait up to `tick` for the bot, then call `charge`, and so on.

    A bot pays for computing and for sleeping. It does not pay while it queues for a core, or while it, the arena or the
    machine is suspended. Where the system does not tell, a bot looks idle, and pays whenever the arena is awake.
    """

    def __init__(self, usage: Callable[[], Usage], seconds: float) -> None:
        self._usage_now, self._left, self._forgiven = usage, seconds, 0.0
        self.tick = min(_LONGEST_TICK, seconds / 4)
        self._last = time.perf_counter()
        self._usage: Usage | None = None

    @property
    def has_run_out(self) -> bool:
        return self._left <= 0 or self._forgiven > _MOST_FORGIVEN

    def charge(self, *, for_free: bool = False) -> None:
        elapsed = time.perf_counter() - self._last
        if elapsed < self.tick:
            return  # Most replies come sooner, and never cost a look at the processes.
        before, self._usage = self._usage, self._usage_now()
        awake = min(elapsed, 2 * self.tick)  # If this process woke far too late, the bot may have been held up too.
        if before is None or for_free:
            charged = 0.0
        elif self._usage.wants_processor:
            charged = min(elapsed, max(self._usage.processor_seconds - before.processor_seconds, 0))
        else:
            charged = awake
        self._left, self._forgiven = self._left - charged, self._forgiven + max(awake - charged, 0)
        self._last = time.perf_counter()
