"""The file that a contest's games are written to, and picking it up again after a stop."""

import gzip
import hashlib
import itertools
import logging
import os
import shutil
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from pathlib import Path

from belote_agents.arena.play.pairing import Pairing
from belote_env.storage.files import remove
from belote_env.storage.records import is_compressed, read_records


class RecordFile:
    def __init__(self, path: Path) -> None:
        self.path, self._bytes, self._hash = path, 0, hashlib.sha256()

    @contextmanager
    def opened(self, *, resuming: bool) -> Iterator[None]:
        try:
            with self.path.open("ab" if resuming else "xb") as self._file:
                yield
        finally:
            if not self._bytes and self.path.exists() and not self.path.stat().st_size:
                remove(self.path)

    def write(self, lines: bytes) -> None:
        # Gzip members can be joined, so the file is whole after every chunk.
        content = gzip.compress(lines, 1, mtime=0) if is_compressed(self.path) else lines
        self._bytes += self._file.write(content)
        self._hash.update(content)
        self._file.flush()
        if not (self.path.exists() and os.path.samestat(self.path.stat(), os.fstat(self._file.fileno()))):
            raise ValueError(f"{self.path} was removed or replaced during the contest, so its games are lost.")

    def synced(self) -> tuple[int, str]:
        """Its length and hash, once it is safely on disk."""
        os.fsync(self._file.fileno())
        return self._bytes, self._hash.hexdigest()

    def resume(self, counted: int, digest: str | None, first: Pairing) -> None:
        """Go on after the counted bytes, once the file is known to be the one that holds them."""
        size = self.path.stat().st_size if self.path.exists() else 0
        if size < counted:
            raise ValueError(f"the records in {self.path} have been removed or cut short. Put that file back")
        if not size:
            return
        with self.path.open("r+b") as file:
            while file.tell() < counted:
                self._hash.update(file.read(min(1 << 20, counted - file.tell())))
            if not (self._hash.hexdigest() == digest if counted and digest else self._begins_with(first)):
                advice = "Put its own file back" if counted else "Move that file away"
                raise ValueError(f"{self.path} holds other records than those that it counted. {advice}")
            if size > counted:  # Usually chunks that were written but not yet counted. It could be anyone's.
                aside = next(p for n in itertools.count(1) if not (p := Path(f"{self.path}.uncounted-{n}")).exists())
                with aside.open("xb") as kept:
                    shutil.copyfileobj(file, kept)
                    kept.flush()
                    os.fsync(kept.fileno())
                file.truncate(counted)
                logging.getLogger(__name__).warning("The uncounted end of %s was moved to %s.", self.path, aside)
        self._bytes = counted

    def _begins_with(self, pairing: Pairing) -> bool:
        with suppress(ValueError, StopIteration):
            first = next(read_records(self.path))
            return first.info.get("seed") == pairing.terms.seed and first.players == pairing.names(0)
        return False
