"""Starting, watching and interrupting real processes, in the same words on every system."""

import os
import signal
import subprocess
import sys
import time
from contextlib import contextmanager, suppress

import psutil
import pytest

IS_WINDOWS = sys.platform == "win32"

# A background job inherits Ctrl-C ignored.
_HEED = "import ctypes; ctypes.windll.kernel32.SetConsoleCtrlHandler(None, False)" if IS_WINDOWS else "pass"
_COMMAND = f"""
import signal; signal.signal(signal.SIGINT, signal.default_int_handler); {_HEED}
from belote_app.cli import main; main()
"""
_PRESS = """
import ctypes, sys
system = ctypes.windll.kernel32
system.FreeConsole()
if not system.AttachConsole(int(sys.argv[1])):
    raise ctypes.WinError()
system.SetConsoleCtrlHandler(None, True)
if not system.GenerateConsoleCtrlEvent(0, 0):
    raise ctypes.WinError()
"""


def not_on_windows(reason):
    return pytest.mark.skipif(IS_WINDOWS, reason=reason)


def only_on_windows(reason):
    return pytest.mark.skipif(not IS_WINDOWS, reason=reason)


@contextmanager
def in_a_terminal(*arguments):
    """A running `belote-env` with a session or a console of its own, and one pipe for all that it prints."""
    apart = {"creationflags": subprocess.CREATE_NO_WINDOW} if IS_WINDOWS else {"start_new_session": True}
    pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE, "stderr": subprocess.STDOUT}
    command = [sys.executable, "-c", _COMMAND, *map(str, arguments)]
    with subprocess.Popen(command, errors="replace", **pipes, **apart) as process:
        try:
            yield process
        finally:
            process.kill()


def press_ctrl_c(process):
    """As the key does, it reaches every process in that terminal."""
    if IS_WINDOWS:
        subprocess.run([sys.executable, "-S", "-c", _PRESS, str(process.pid)], check=True)
    else:
        os.killpg(process.pid, signal.SIGINT)


def descendants(process):
    return [child.pid for child in psutil.Process(process.pid).children(recursive=True)]


def is_running(pid):
    with suppress(psutil.NoSuchProcess):
        return psutil.Process(int(pid)).status() != psutil.STATUS_ZOMBIE
    return False


def eventually(condition, seconds=60):
    deadline = time.monotonic() + seconds
    while not condition() and time.monotonic() < deadline:
        time.sleep(0.02)
    return condition()
