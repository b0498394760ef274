"""A bot's processes on Linux and macOS: a process group, and pipes that never block."""

import os
import selectors
import signal
import subprocess
from collections.abc import Callable, Mapping
from contextlib import suppress
from pathlib import Path

from belote_agents.outside.clock import Usage

_READ_BYTES = 1 << 16

Fork = Callable[[int, list[int]], None]
"""Starts a process, given its process group and its standard input, output and error."""


class Process:
    """A child and all that it starts. `log` is given what they write to standard error."""

    def __init__(self, command: list[str] | Fork, environment: Mapping[str, str], log: Callable[[bytes], None]) -> None:
        # The guard waits on a pipe from this process. However this process ends, the guard then kills the group.
        guard = subprocess.Popen(["/bin/sh", "-c", "read _; kill -s KILL 0"], stdin=subprocess.PIPE, process_group=0)
        (stdin, self._input), (self._output, stdout), (self._errors, stderr) = (os.pipe() for _ in range(3))
        self._guard, self._log, self._pipes = guard, log, [self._input, self._output, self._errors]
        self._child: subprocess.Popen[bytes] | None = None
        for pipe in self._pipes:
            os.set_blocking(pipe, False)
        try:
            if callable(command):
                command(guard.pid, [stdin, stdout, stderr])
            else:
                self._child = subprocess.Popen(
                    command, stdin=stdin, stdout=stdout, stderr=stderr, env=environment, process_group=guard.pid
                )
        except BaseException:
            self.kill()
            raise
        finally:
            for pipe in (stdin, stdout, stderr):
                os.close(pipe)
        self._selector = selectors.PollSelector()
        self._selector.register(self._output, selectors.EVENT_READ)
        self._selector.register(self._errors, selectors.EVENT_READ)

    def send(self, request: bytes) -> bytes:
        """Returns what is still to be sent."""
        try:
            return request[os.write(self._input, request) :]
        except BlockingIOError:
            return request
        except BrokenPipeError:
            return b""  # Reading will find out why.

    def receive(self, seconds: float) -> bytes | None:
        """What it writes next, if anything, or `None` at the end of its output."""
        ready = [key.fd for key, _ in self._selector.select(seconds)]
        if self._errors in ready and not self._read_log():
            self._selector.unregister(self._errors)
        return (os.read(self._output, _READ_BYTES) or None) if self._output in ready else b""

    def _read_log(self) -> bool:
        with suppress(BlockingIOError):
            self._log(written := os.read(self._errors, _READ_BYTES))
            return bool(written)
        return True

    def close_input(self) -> None:
        self._pipes.remove(self._input)
        os.close(self._input)

    def kill(self) -> None:
        with suppress(ProcessLookupError, PermissionError):
            os.killpg(self._guard.pid, signal.SIGKILL)
        self._guard.communicate()
        if self._child:
            self._child.kill()  # It may have left the group.
            self._child.wait()
        self._read_log()
        for pipe in self._pipes:
            os.close(pipe)

    def usage(self) -> Usage:
        """Only Linux tells. On macOS a bot looks idle."""
        ticks, states = 0, set[bytes]()
        for process in Path("/proc").iterdir() if Path("/proc/self/task").exists() else ():
            with suppress(OSError):  # It has just ended.
                if process.name.isdigit() and os.getpgid(int(process.name)) == self._guard.pid:
                    ticks += sum(map(int, _status(process)[11:15]))  # Its own, and its ended children's.
                    states.update(_status(thread)[0] for thread in (process / "task").iterdir())
        return Usage(ticks / os.sysconf("SC_CLK_TCK"), bool(states & {b"R", b"T"}))


def _status(task: Path) -> list[bytes]:
    return (task / "stat").read_bytes().rpartition(b")")[2].split()
