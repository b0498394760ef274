"""Lines to and from a child process that can neither block its parent nor outlive it."""

import os
import selectors
import signal
import subprocess
import weakref
from collections.abc import Callable
from contextlib import suppress

from belote_agents.outside.clock import Clock
from belote_agents.outside.fault import BotFault, BotNotFound

MAX_REPLY_BYTES = 1 << 16
COMPILING, COMPILED = b"compiling", b"compiled"
"""The lines with which our host for Python bots stops and starts the clock."""
_LOG_BYTES = 2000
_EXIT_GRACE = 0.5

Launcher = Callable[[int, int, int, int], "subprocess.Popen[bytes] | None"]
"""Starts a process, given its process group and its standard input, output and error."""


def _end(guard: "subprocess.Popen[bytes]", children: "list[subprocess.Popen[bytes]]", pipes: list[int]) -> None:
    with suppress(ProcessLookupError, PermissionError):
        os.killpg(guard.pid, signal.SIGKILL)
    guard.communicate()
    for child in children:
        child.kill()  # It may have left the group.
        child.wait()
    for pipe in pipes:
        os.close(pipe)


class Channel:
    """A process in a group of its own, with a deadline on every read and write."""

    def __init__(self, launch: Launcher, *, is_our_host: bool = False) -> None:
        if os.name != "posix":
            raise BotNotFound("Bots in child processes need Linux or macOS. On Windows, use WSL.")
        # The guard waits on a pipe from this process. However this process ends, the guard then kills the group.
        guard = subprocess.Popen(["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0)
        (their_input, self._input), (self._output, their_output), (self._errors, their_errors) = (
            os.pipe() for _ in range(3)
        )
        self._pipes = [self._input, self._output, self._errors]
        children: list[subprocess.Popen[bytes]] = []
        self.kill = weakref.finalize(self, _end, guard, children, self._pipes)
        try:
            if child := launch(guard.pid, their_input, their_output, their_errors):
                children.append(child)
        except BaseException:
            self.kill()
            raise
        finally:
            for pipe in (their_input, their_output, their_errors):
                os.close(pipe)
        for pipe in self._pipes:
            os.set_blocking(pipe, False)
        self._selector = selectors.PollSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._selector.register(self._errors, selectors.EVENT_READ)
        self._unread, self._log = b"", b""
        self._group, self._is_our_host, self._is_compiling = guard.pid, is_our_host, False

    @property
    def log(self) -> str:
        """The end of what the process wrote to standard error."""
        if self.kill.alive:  # It may have written since the last look.
            self._read_log()
        return self._log.decode(errors="replace").strip()

    def ask(self, request: bytes, seconds: float) -> bytes:
        """Send `request`, and return the next line that is not blank."""
        clock, allowance = Clock(self._group, seconds), MAX_REPLY_BYTES
        while True:
            request = self._send(request)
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
            received = self._receive(clock.tick)
            if received is None:
                self._read_log()
                raise BotFault("exit", f"it exited or closed its output. {self.log[-400:]}".strip())
            self._unread += received
            allowance -= len(received)

    def close(self) -> bool:
        """Close its input, give it a moment to leave, and kill what remains. Returns whether it left by itself."""
        if not self.kill.alive:
            return False
        self._pipes.remove(self._input)
        os.close(self._input)
        clock, left = Clock(self._group, _EXIT_GRACE), False
        try:
            while not left and not clock.has_run_out:
                left = self._receive(clock.tick) is None
                clock.charge()
        finally:
            self.kill()
        return left

    def _send(self, request: bytes) -> bytes:
        try:
            return request[os.write(self._input, request) :] if request else request
        except BlockingIOError:
            return request
        except BrokenPipeError:
            return b""  # Reading will find out why.

    def _receive(self, seconds: float) -> bytes | None:
        """What the process writes next, if anything, or `None` at the end of its output."""
        ready = [key.fd for key, _ in self._selector.select(seconds)]
        if self._errors in ready and not self._read_log():
            self._selector.unregister(self._errors)
        return (os.read(self._output, MAX_REPLY_BYTES) or None) if self._output in ready else b""

    def _read_log(self) -> bool:
        with suppress(BlockingIOError):
            written = os.read(self._errors, MAX_REPLY_BYTES)
            self._log = (self._log + written)[-_LOG_BYTES:]
            return bool(written)
        return True
