"""Writing files so that a crash or a full disk never leaves half of one, and nobody else's is lost."""

import os
import re
import socket
import tempfile
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import BinaryIO

PATIENCE = 10.0
"""The seconds to wait for another program to close a file."""
_IN_USE = (5, 32)  # Windows' codes for a denied access and a sharing violation.
_IS_WINDOWS = os.name == "nt"


class FileInUseError(PermissionError):
    """Windows cannot replace or remove a file while another program has it open."""


@contextmanager
def writing_atomically(path: Path, *, replace: bool = True, wait: bool = True) -> Iterator[BinaryIO]:
    """A file to write to, which takes its name once it is whole.

    Without `replace`, a file that has appeared at `path` in the meantime is kept, and this is an error.
    Without `wait`, a file that is in use is an error at once.
    """
    _require_valid_name(path)
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            yield file
            file.flush()
            os.fsync(file.fileno())
        _once_closed(path, lambda: partial.replace(path), wait) if replace else move_to_new(partial, path)
    finally:
        remove(partial)


def write_atomically(path: Path, content: bytes, *, replace: bool = True, wait: bool = True) -> None:
    with writing_atomically(path, replace=replace, wait=wait) as file:
        file.write(content)


def remove(path: Path) -> None:
    _once_closed(path, lambda: path.unlink(missing_ok=True))


def _once_closed(path: Path, change: Callable[[], object], wait: bool = True) -> None:
    """A reader, a virus scanner or a backup soon lets go of a file. A spreadsheet does not."""
    deadline = time.monotonic() + PATIENCE * wait
    while True:
        try:
            change()
            return
        except PermissionError as error:
            if getattr(error, "winerror", None) not in _IN_USE:
                raise
            if time.monotonic() >= deadline:
                advice = "Close it in any other program, and check that it is not read-only."
                raise FileInUseError(f"Windows will not let {path} be changed. {advice}") from error
        time.sleep(0.02)


def _require_valid_name(path: Path) -> None:
    """Windows would take `games-12:30.jsonl` for a hidden stream of an empty file `games-12`."""
    if _IS_WINDOWS and (mark := re.search(r'[<>:"|?*]', path.name)):
        raise ValueError(f"Cannot write {path}: Windows allows no {mark[0]} in a file's name. Choose another.")


def require_folder(path: Path) -> None:
    _require_valid_name(path)
    if not path.parent.is_dir():
        raise ValueError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")


def require_new(path: Path) -> None:
    if path.exists():
        raise FileExistsError(f"{path} already exists. Choose another name.")
    require_folder(path)


def move_to_new(source: Path, path: Path) -> None:
    try:
        path.touch(exist_ok=False)  # Claims the name, on any filesystem.
    except FileExistsError:
        raise FileExistsError(f"{path} appeared in the meantime, and was left as it is. Choose another name.") from None
    _once_closed(path, lambda: source.replace(path))


@contextmanager
def held_lock(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file, or raise `refusal`. The operating system lets go if the process is killed."""
    from filelock import FileLock, Timeout

    if not _can_lock(path.parent):
        with _held_marker(path.with_name(f"{path.name}.holder"), refusal):
            yield
        return
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise ValueError(refusal) from None
    with held:
        yield


@contextmanager
def _held_marker(path: Path, refusal: str) -> Iterator[None]:
    """Stands in for a lock. It outlives a kill and is copied with its folder, so it says who holds which folder."""
    host, place = socket.gethostname(), str(path.resolve())
    if path.exists():
        match path.read_text(errors="replace").split("\n", 2):
            case [its_host, process, its_place] if process.isdecimal():
                if its_host == host and (its_place != place or not _is_running(int(process))):
                    path.unlink(missing_ok=True)
    try:
        with path.open("x", errors="replace") as marker:
            marker.write(f"{host}\n{os.getpid()}\n{place}")
    except FileExistsError:
        raise ValueError(f"{refusal} If no such process is left on any machine, delete {path}.") from None
    try:
        yield
    finally:
        path.unlink(missing_ok=True)


def _is_running(process: int) -> bool:
    try:
        os.kill(process, 0)  # Sends nothing.
    except (OSError, OverflowError) as error:
        return isinstance(error, PermissionError)
    return True


def _can_lock(folder: Path) -> bool:
    if _IS_WINDOWS:
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as probe:
        try:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
