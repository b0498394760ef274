"""Which files a bot is seen to read and write, through Python's audit events.

A `cmd:` program's own interpreter runs this file too, so it imports nothing but the standard library.
"""

from __future__ import annotations

import os
import sys
import threading
from collections import defaultdict
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from importlib.util import source_from_cache
from pathlib import Path
from types import FrameType
from typing import Any

OUR_PACKAGES = ("belote_env", "belote_agents", "belote_training", "belote_app")
REPORT_VARIABLE = "BELOTE_FILE_REPORT"
_SYSTEM = ("/dev/", "/proc/", "/sys/")
_BOOKKEEPERS = ("linecache", "numba.", "importlib.metadata")  # They read for tracebacks, caches and entry points.


def stamp(path: str | Path) -> tuple[int, ...] | None:
    """What changes whenever a file is written or replaced."""
    with suppress(OSError):
        status = Path(path).stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None


class FileUse:
    """Absolute paths. Each file that was read has the stamp that it had then."""

    def __init__(self) -> None:
        self.read: dict[str, tuple[int, ...] | None] = {}
        self.written: set[str] = set()

    def note(self, path: str, written: bool) -> None:
        if written:
            self.written.add(path)
        elif path not in self.read:
            self.read[path] = stamp(path)

    def inputs(self) -> list[Path]:
        """What a bot writes, such as its log, is not part of it, even if it reads that back."""
        return [Path(path) for path in sorted(self.read.keys() - self.written)]

    def is_outdated(self) -> bool:
        return any(stamp(path) != self.read[str(path)] for path in self.inputs())


FILE_USE: defaultdict[str, FileUse] = defaultdict(FileUse)
"""By package for the code that this process has loaded, and by spec for the bots in its children."""

_listeners: list[tuple[Callable[[str, bool], None], str, bool]] = []
_is_hooked = False


def is_library(path: str | Path, own_package: str = "") -> bool:
    """Whether a file is Python's, ours, or installed and outside `own_package`."""
    path = Path(path)
    if any(folder.name in OUR_PACKAGES and (folder / "__init__.py").exists() for folder in path.parents):
        return True
    if {"site-packages", "dist-packages"} & set(path.parts):
        return own_package not in (*path.parts, path.stem)
    return Path(os.__file__).parent in path.parents


def listen(note: Callable[[str, bool], None], own_package: str = "", *, to_it_alone: bool = False) -> None:
    """Call `note(path, written)` for each of the user's files that is opened, or only those that a package opens."""
    global _is_hooked
    _listeners.append((note, own_package, to_it_alone))
    if not _is_hooked:
        _is_hooked = True
        sys.addaudithook(_on_event)


@contextmanager
def listening(use: FileUse) -> Iterator[None]:
    """Note what this thread opens. Another may be training, and saving as it goes."""
    thread = threading.get_ident()

    def note(path: str, written: bool) -> None:
        if threading.get_ident() == thread:
            use.note(path, written)

    listen(note)
    try:
        yield
    finally:
        _listeners.remove((note, "", False))


def report_to(report: str, own_package: str = "") -> None:
    """Tell the parent process, which reads this file with `read_report`."""
    descriptor, told = os.open(report, os.O_WRONLY | os.O_APPEND), set()

    def tell(path: str, written: bool) -> None:
        if (path, written) not in told:
            told.add((path, written))
            os.write(descriptor, (b"w" if written else b"r") + os.fsencode(path) + b"\0")

    listen(tell, own_package)


def read_report(report: Path, use: FileUse) -> None:
    with suppress(FileNotFoundError):
        for entry in report.read_bytes().split(b"\0")[:-1]:
            use.note(os.fsdecode(entry[1:]), entry.startswith(b"w"))


def _on_event(event: str, arguments: tuple[Any, ...]) -> None:
    if event == "open":
        path, written = arguments[0], bool(arguments[2] & (os.O_WRONLY | os.O_RDWR))
    elif event in ("os.rename", "os.remove"):
        path, written = arguments[event == "os.rename"], True
    else:
        return
    if _listeners and not isinstance(path, int):
        with suppress(OSError, ValueError):  # An error here would pass for one in opening the file.
            _announce(os.fsdecode(path), written, sys._getframe().f_back)  # noqa: SLF001


def _announce(path: str, written: bool, frame: FrameType | None) -> None:
    path = os.path.realpath(source_from_cache(path) if path.endswith(".pyc") and not written else path)
    if path.startswith(_SYSTEM) or not (written or Path(path).is_file()):
        return
    callers, importing = set(), []
    while frame is not None:
        module = str(frame.f_globals.get("__name__"))
        if module.startswith(_BOOKKEEPERS):
            return
        callers.add(module.partition(".")[0])
        if frame.f_code.co_name == "<module>" and module != "__main__":
            importing.append(frame.f_code.co_filename)
        frame = frame.f_back
    for note, package, to_it_alone in list(_listeners):
        # What a library reads as it is imported is the library's.
        if (package in callers or not to_it_alone) and not any(is_library(f, package) for f in (path, *importing)):
            note(path, written)
