"""Charging a bot only for the time in which it could run."""

import os
import time
from contextlib import suppress
from pathlib import Path
from typing import NamedTuple

_LONGEST_TICK = 0.025
_MOST_FORGIVEN = 300.0
"""Seconds, so that a bot that has stopped itself cannot hold a contest for ever."""


class Usage(NamedTuple):
    """What a group of processes has done so far."""

    processor_seconds: float
    wants_processor: bool  # Some thread is running, queueing for a core, or suspended.


def usage_of(group: int) -> Usage:
    """Only Linux tells. Elsewhere a bot looks idle, and all of its time is charged."""
    ticks, states = 0, set[bytes]()
    for process in Path("/proc").iterdir() if Path("/proc/self/task").exists() else ():
        with suppress(OSError):  # It has just ended.
            if process.name.isdigit() and os.getpgid(int(process.name)) == group:
                ticks += sum(map(int, _status(process)[11:15]))  # Its own, and its ended children's.
                states.update(_status(thread)[0] for thread in (process / "task").iterdir())
    return Usage(ticks / os.sysconf("SC_CLK_TCK"), bool(states & {b"R", b"T"}))


def _status(task: Path) -> list[bytes]:
    return (task / "stat").read_bytes().rpartition(b")")[2].split()


class Clock:
    """Runs down `seconds` for a process group. Wait up to `tick` for the bot, then call `charge`, and so on.

    A bot pays for computing and for sleeping. It does not pay while it queues for a core, or while it, the arena or the
    machine is suspended.
    """

    def __init__(self, group: int, seconds: float) -> None:
        self._group, self._left, self._forgiven = group, seconds, 0.0
        self.tick = min(_LONGEST_TICK, seconds / 4)
        self._last = time.monotonic()
        self._usage: Usage | None = None

    @property
    def has_run_out(self) -> bool:
        return self._left <= 0 or self._forgiven > _MOST_FORGIVEN

    def charge(self, *, for_free: bool = False) -> None:
        elapsed = time.monotonic() - self._last
        if elapsed < self.tick:
            return  # Most replies come sooner, and never cost a look at the processes.
        before, self._usage = self._usage, usage_of(self._group)
        awake = min(elapsed, 2 * self.tick)  # If this process woke far too late, the bot may have been held up too.
        if before is None or for_free:
            charged = 0.0
        elif self._usage.wants_processor:
            charged = min(elapsed, max(self._usage.processor_seconds - before.processor_seconds, 0))
        else:
            charged = awake
        self._left, self._forgiven = self._left - charged, self._forgiven + max(awake - charged, 0)
        self._last = time.monotonic()
