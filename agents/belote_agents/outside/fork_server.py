"""Starting a fresh process for a Python bot in milliseconds.

A contest needs new processes for every seat and chunk, and importing the engine takes about a second. So one server
imports it and forks on demand. It is a new interpreter that never sees a card or a seed, nor loads a bot itself.
"""

import atexit
import json
import os
import socket
import subprocess
import sys
import threading
from pathlib import Path

from belote_agents.protocol.loading import path_without_helpers

MAX_REQUEST_BYTES = 1 << 16


def child_environment() -> dict[str, str]:
    """With a fixed hash seed, a Python bot that goes through a set of names does so in one order."""
    hash_seed = os.environ.get("PYTHONHASHSEED", "")
    return {**os.environ, "PYTHONHASHSEED": hash_seed if hash_seed.isdigit() else "0"}


class ForkServer:
    """The arena's end of the server that `belote_agents.outside.host` runs."""

    def __init__(self) -> None:
        self._lock = threading.RLock()
        self._running: tuple[subprocess.Popen[bytes], socket.socket] | None = None

    def fork(self, reference: str, group: int, pipes: list[int]) -> None:
        """Start a host for the bot, in a process group and on these three standard streams."""
        request = {"reference": reference, "group": group, "folder": str(Path.cwd()), "path": path_without_helpers()}
        with self._lock:
            if self._running is None or self._running[0].poll() is not None:
                self.stop()
                self._running = self._start()
            connection = self._running[1]
            socket.send_fds(connection, [f"{json.dumps(request)}\n".encode()], pipes)
            if not connection.recv(1):
                raise OSError("The process that starts Python bots stopped unexpectedly.")

    @staticmethod
    def _start() -> tuple["subprocess.Popen[bytes]", socket.socket]:
        ours, theirs = socket.socketpair()
        with theirs:
            command = [sys.executable, "-P", "-m", "belote_agents.outside.host"]
            environment = {"OMP_NUM_THREADS": "1", "OPENBLAS_NUM_THREADS": "1", **child_environment()}
            server = subprocess.Popen(
                command, stdin=theirs.fileno(), stdout=subprocess.DEVNULL, env=environment, process_group=0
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


FORK_SERVER = ForkServer()
atexit.register(FORK_SERVER.stop)
