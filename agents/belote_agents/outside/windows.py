"""A bot's processes on Windows: a job object, and a thread for each pipe, since pipes cannot be polled there."""

import ctypes
import queue
import subprocess
import sys
import threading
from collections.abc import Callable, Mapping
from contextlib import suppress
from ctypes import wintypes
from typing import IO

from belote_agents.outside.clock import Usage
from belote_agents.outside.command_lines import windows_line

assert sys.platform == "win32"

_READ_BYTES = 1 << 16
_SECONDS_TO_DIE = 2.0
_CREATE_SUSPENDED, _EXTENDED_LIMITS = 0x4, 9
_NO_CRASH_DIALOG, _KILL_ON_CLOSE = 0x400, 0x2000
_kernel32, _ntdll = ctypes.WinDLL("kernel32", use_last_error=True), ctypes.WinDLL("ntdll")
_kernel32.CreateJobObjectW.restype = wintypes.HANDLE


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION on 64-bit Windows, of which only the flags are set."""

    _fields_ = (("times", ctypes.c_int64 * 2), ("flags", wintypes.DWORD), ("sizes", ctypes.c_int64 * 15))


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result


class Process:
    """A child and all that it starts. `log` is given what they write to standard error."""

    def __init__(self, command: list[str], environment: Mapping[str, str], log: Callable[[bytes], None]) -> None:
        # Only this process holds the job. However this process ends, Windows then closes it and kills what is in it.
        self._job = wintypes.HANDLE(_checked(_kernel32.CreateJobObjectW(None, None)))
        try:
            self._child = child = self._start(command, environment)
        except BaseException:
            _kernel32.CloseHandle(self._job)
            raise
        self._requests = queue.SimpleQueue[bytes | None]()
        self._replies = queue.SimpleQueue[bytes | None]()
        self._taken, self._is_killed = queue.SimpleQueue[None](), False
        self._logging = threading.Thread(target=_read, args=(child.stderr, log), daemon=True)
        self._logging.start()
        threading.Thread(target=self._write_requests, args=(child.stdin,), daemon=True).start()
        threading.Thread(target=self._read_replies, args=(child.stdout,), daemon=True).start()

    def _start(self, command: list[str], environment: Mapping[str, str]) -> "subprocess.Popen[bytes]":
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_CRASH_DIALOG)
        size, pipe = ctypes.sizeof(limits), subprocess.PIPE
        _checked(_kernel32.SetInformationJobObject(self._job, _EXTENDED_LIMITS, ctypes.byref(limits), size))
        # It joins the job before it runs, since a launcher such as a venv's python.exe starts a child at once.
        # With a hidden console of its own, it is not sent the arena's Ctrl-C.
        flags = _CREATE_SUSPENDED | subprocess.CREATE_NO_WINDOW
        child = subprocess.Popen(
            windows_line(command), 0, stdin=pipe, stdout=pipe, stderr=pipe, env=environment, creationflags=flags
        )
        try:
            handle = wintypes.HANDLE(vars(child)["_handle"])
            _checked(_kernel32.AssignProcessToJobObject(self._job, handle))
            _ntdll.NtResumeProcess(handle)  # Popen has closed the handle that ResumeThread needs.
        except BaseException:
            child.kill()
            raise
        return child

    def _write_requests(self, pipe: IO[bytes]) -> None:
        with suppress(OSError), pipe:  # Reading will find out why it is closed.
            for request in iter(self._requests.get, None):
                pipe.write(request)

    def _read_replies(self, pipe: IO[bytes]) -> None:
        def hand_over(received: bytes) -> None:
            if not self._is_killed:
                self._replies.put(received)
                self._taken.get()  # So that a flood fills the pipe, and not our memory.

        _read(pipe, hand_over)
        self._replies.put(None)

    def send(self, request: bytes) -> bytes:
        """Returns what is still to be sent."""
        self._requests.put(request)
        return b""

    def receive(self, seconds: float) -> bytes | None:
        """What it writes next, if anything, or `None` at the end of its output."""
        try:
            received = self._replies.get(timeout=seconds)
        except queue.Empty:
            return b""
        self._taken.put(None)
        return received

    def close_input(self) -> None:
        self._requests.put(None)

    def kill(self) -> None:
        self._is_killed = True
        _kernel32.TerminateJobObject(self._job, 1)
        _kernel32.CloseHandle(self._job)
        self._child.wait()
        self._taken.put(None)
        self.close_input()
        if self._logging is not threading.current_thread():  # The garbage collector may kill from any thread.
            self._logging.join(_SECONDS_TO_DIE)

    def usage(self) -> Usage:
        """A job does not tell whether it is queueing for a core, so a bot looks idle."""
        return Usage(0.0, wants_processor=False)


def _read(pipe: IO[bytes], take: Callable[[bytes], None]) -> None:
    with suppress(OSError), pipe:
        while received := pipe.read(_READ_BYTES):
            take(received)
