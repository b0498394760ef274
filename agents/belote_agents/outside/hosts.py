"""Starting a fresh process, or host, for a Python bot.

A contest needs new ones for every seat and chunk, and importing the engine takes about a second. So that is done ahead,
by an interpreter that has seen no card and no seed, and has loaded no bot.
"""

import atexit
import multiprocessing
import socket
import subprocess
import sys
import threading
from collections import deque
from pathlib import Path

from belote_agents.outside.channel import Channel, child_environment
from belote_agents.outside.protocol import encode
from belote_agents.protocol.loading import path_without_helpers
from belote_env.backends.cpu import usable_cores

_HOST = "belote_agents.outside.host"
_MOST_SPARES = 4  # Both seats, in both legs of a chunk.


def _python(code: str) -> list[str]:
    return [sys.executable, "-P", "-c", code]


def _environment() -> dict[str, str]:
    return {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **child_environment()}


class ForkedHosts:
    """One server imports the engine, and forks a host in milliseconds."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def take(self) -> Channel:
        return Channel(self._fork, {}, is_our_host=True)

    def _fork(self, group: int, pipes: list[int]) -> None:
        with self._lock:
            if self._running is None or self._running[0].poll() is not None:
                self.stop()
                self._running = self._start()
            connection = self._running[1]
            socket.send_fds(connection, [b"%d" % group], pipes)
            if not connection.recv(1):
                raise OSError("The process that starts Python bots stopped unexpectedly.")

    @staticmethod
    def _start() -> tuple["subprocess.Popen[bytes]", socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            command = _python(f"from {_HOST} import serve_forks; serve_forks()")
            server = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, env=_environment(), process_group=0
            )
        return server, ours

    def stop(self) -> None:
        """End the server. It also ends by itself when this process does."""
        with self._lock:
            if self._running is not None:
                (server, connection), self._running = self._running, None
                connection.close()
                server.kill()
                server.wait()


class SpawnedHosts:
    """Each host is a new interpreter. The next few start on other cores while these ones play."""

    def __init__(self) -> None:
        self._lock, self._spares, self._taken = threading.RLock(), deque[Channel](), 0

    def take(self) -> Channel:
        # Workers leave no core free. The first host starts alone, since it may have the engine to compile.
        free_cores = 0 if multiprocessing.parent_process() else usable_cores() // 2
        # The protocol's pipe is put aside before the imports, which may print.
        command = _python(f"import os; replies = os.dup(1); os.dup2(2, 1); from {_HOST} import host; host(replies)")
        with self._lock:
            while len(self._spares) <= min(self._taken, free_cores, _MOST_SPARES):
                self._spares.append(Channel(command, _environment(), is_our_host=True))
            self._taken += 1
            return self._spares.popleft()

    def stop(self) -> None:
        with self._lock:
            self._taken = 0
            while self._spares:
                self._spares.pop().kill()


# Windows cannot fork, and on macOS a forked child may crash in the system's libraries, as `urllib` does.
HOSTS = ForkedHosts() if sys.platform == "linux" else SpawnedHosts()
atexit.register(HOSTS.stop)


def host_for(reference: str) -> Channel:
    channel = HOSTS.take()
    channel.tell(encode({"reference": reference, "folder": str(Path.cwd()), "path": path_without_helpers()}))
    return channel
