"""The files that a contest's bots load, which must stay as they are until it ends."""

from collections.abc import Container, Iterable
from contextlib import suppress
from pathlib import Path

from belote_agents.registry.contents import file_hash, labelled, source_files
from belote_agents.table.players import Player


class BotFiles:
    """Bots are built afresh for each chunk, so one that is edited during a contest would be two bots."""

    def __init__(self, players: Iterable[Player]) -> None:
        self._files: dict[str, tuple[Path, str]] = {}
        self._stamps: dict[Path, object] = {}
        for part in (part for bot in players for part in bot.parts if part.runs_user_code):
            named = {} if part.kind == "object" else labelled(part.spec, source_files(part.spec))
            for label, digest in part.hashes.items():
                if (part.kind, label) != ("policy", part.spec):  # A policy's own file is read only once.
                    self._files[label] = named.get(label, Path(label).resolve()), digest

    def keep_only(self, digests: Container[str]) -> None:
        """A file on a command line that was not there when the contest began is the program's output."""
        # Not by label, since such a file may have taken the main file's.
        self._files = {label: file for label, file in self._files.items() if file[1] in digests}

    def require_unchanged(self) -> None:
        for path, digest in self._files.values():
            if (stamp := _stamp(path)) != self._stamps.get(path, ()) and file_hash(path) != digest:
                raise ValueError(
                    f"{path} changed during the contest, so the result would mix two bots. Put it back and run the "
                    "contest again; one with a checkpoint resumes. If it is a program's own output, give it a name "
                    "that ends in .log or .out."
                )
            self._stamps[path] = stamp


def _stamp(path: Path) -> object:
    """What changes whenever a file is written or replaced."""
    with suppress(OSError):
        status = path.stat()
        return status.st_ino, status.st_size, status.st_mtime_ns, status.st_ctime_ns
    return None
