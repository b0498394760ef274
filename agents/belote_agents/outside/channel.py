"""Lines to and from a child process that can neither block its parent nor outlive it."""

import os
import sys
import weakref
from collections import deque
from typing import Any

from belote_agents.outside.clock import Clock
from belote_agents.outside.fault import BotFault

if sys.platform == "win32":
    from belote_agents.outside.windows import Process
else:
    from belote_agents.outside.posix import Process

MAX_REPLY_BYTES = 1 << 16
COMPILING, COMPILED = b"compiling", b"compiled"
"""The lines with which our host for Python bots stops and starts the clock."""
_LOG_BYTES = 2000
_EXIT_GRACE = 0.5


def child_environment() -> dict[str, str]:
    """With a fixed hash seed, a Python bot that goes through a set of names does so in one order."""
    hash_seed = os.environ.get("PYTHONHASHSEED", "")
    return {**os.environ, "PYTHONHASHSEED": hash_seed if hash_seed.isdigit() else "0"}


class Channel:
    """A process, with a deadline on every read and write. `kill()` ends it and all that it has started."""

    def __init__(self, command: Any, environment: dict[str, str], *, is_our_host: bool = False) -> None:
        self._log = log = deque[int](maxlen=_LOG_BYTES)
        self._process = Process(command, environment, lambda written: log.extend(written[-_LOG_BYTES:]))
        self.kill = weakref.finalize(self, self._process.kill)
        self._unsent, self._unread = b"", b""
        self._is_our_host, self._is_compiling = is_our_host, False

    @property
    def log(self) -> str:
        """The end of what the process wrote to standard error. It is complete once the process is killed."""
        return bytes(self._log.copy()).decode(errors="replace").replace("\r\n", "\n").strip()

    def tell(self, lines: bytes) -> None:
        """Send lines that have no reply, in front of the next request."""
        self._unsent += lines

    def ask(self, request: bytes, seconds: float) -> bytes:
        """Send `request`, and return the next line that is not blank."""
        clock, allowance = Clock(self._process.usage, seconds), MAX_REPLY_BYTES
        request, self._unsent = self._unsent + request, b""
        while True:
            request = request and self._process.send(request)
            line, newline, rest = self._unread.lstrip().partition(b"\n")
            if newline and self._is_our_host and line in (COMPILING, COMPILED):
                clock.charge(for_free=self._is_compiling)
                self._unread, self._is_compiling, allowance = rest, line == COMPILING, allowance + len(line) + 1
                continue
            if newline and not request:
                self._unread = rest
                return line
            if allowance < 0:
                raise BotFault("protocol", f"it wrote over {MAX_REPLY_BYTES:,} bytes without giving one reply")
            if clock.has_run_out:
                raise BotFault("timeout", f"no reply within {seconds:g} s. Is its output flushed after each line?")
            clock.charge(for_free=self._is_compiling)
            received = self._process.receive(clock.tick)
            if received is None:
                self.kill()
                raise BotFault("exit", f"it exited or closed its output. {self.log[-400:]}".strip())
            self._unread += received
            allowance -= len(received)

    def close(self) -> bool:
        """Close its input, give it a moment to leave, and kill what remains. Returns whether it left by itself."""
        if not self.kill.alive:
            return False
        self._process.close_input()
        clock, left = Clock(self._process.usage, _EXIT_GRACE), False
        try:
            while not left and not clock.has_run_out:
                left = self._process.receive(clock.tick) is None
                clock.charge()
        finally:
            self.kill()
        return left
