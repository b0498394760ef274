"""Writing files so that a crash or a full disk never leaves half of one, and nobody else's is lost."""

import logging
import os
import tempfile
from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path


def write_atomically(path: Path, content: bytes, *, replace: bool = True) -> None:
    """Without `replace`, a file that has appeared at `path` in the meantime is kept, and this is an error."""
    partial = path.with_name(f".{path.name}.partial")
    try:
        with partial.open("wb") as file:
            file.write(content)
            file.flush()
            os.fsync(file.fileno())
        partial.replace(path) if replace else move_to_new(partial, path)
    finally:
        partial.unlink(missing_ok=True)


def require_folder(path: Path) -> None:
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
    source.replace(path)


@contextmanager
def held_lock(path: Path, refusal: str) -> Iterator[None]:
    """Hold a lock file, or raise `refusal`. The operating system lets go if the process is killed."""
    from filelock import FileLock, Timeout

    if not _can_lock(path.parent):  # A marker file would stand in, and outlive a kill or a copy of the folder.
        logging.getLogger(__name__).warning(
            "Warning: the filesystem of %s has no file locks. Make sure that no other process works there.", path.parent
        )
        yield
        return
    try:
        held = FileLock(path).acquire(blocking=False)
    except Timeout:
        raise ValueError(refusal) from None
    with held:
        yield


def _can_lock(folder: Path) -> bool:
    if os.name != "posix":
        return True
    import fcntl

    with tempfile.TemporaryFile(dir=folder) as probe:
        try:
            fcntl.flock(probe, fcntl.LOCK_EX | fcntl.LOCK_NB)
        except OSError:
            return False
    return True
