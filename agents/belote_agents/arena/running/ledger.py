"""What a contest has finished so far, kept on disk so that a killed one can resume."""

import gzip
import hashlib
import itertools
import json
import logging
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path
from typing import Any, BinaryIO

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.running.identity import entrants_of, identity, require_same
from belote_agents.registry.built_ins import meanings
from belote_env.storage.files import held_lock, require_folder, write_atomically
from belote_env.storage.parsing import read_document
from belote_env.storage.records import is_compressed, read_records
from belote_env.storage.versions import Format, fields_checksum


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had no checksums, and hashed only each bot's main file."""
    contest = dict(stored["contest"])
    bots = zip(itertools.chain(*contest["bots"]), itertools.chain(*contest["bot files"]), strict=True)
    contest["bot contents"] = list({tuple(bot): hashes for bot, hashes in bots}.values())
    tallies = [tally | {"differing": None} for tally in stored["tallies"]]
    return stored | {"contest": contest, "tallies": tallies, "record_sha256": None, "checksum": None}


CHECKPOINT = Format("belote-checkpoint", (_from_version_1,))


def meanings_of_checkpoint(path: str | os.PathLike[str] | None) -> object:
    """What bare names meant when this checkpoint's contest began, or else what they mean now."""
    with suppress(OSError, ValueError, TypeError, AttributeError):  # The ledger explains a damaged one.
        return read_document(Path(path)).get("meanings") if path else meanings()
    return meanings()


class Ledger:
    """The tallies, the record file and the checkpoint, which advance together one chunk at a time."""

    def __init__(self, pairings: Sequence[Pairing], checkpoint: Path | None, record: Path | None) -> None:
        self.tallies = [Tally() for _ in pairings]
        self._pairings, self._checkpoint, self._record = pairings, checkpoint, record
        self._contest = identity(pairings, record) if checkpoint else {}
        self._record_bytes, self._record_hash = 0, hashlib.sha256()
        self._file: BinaryIO | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        for path in filter(None, (self._checkpoint, self._record)):
            require_folder(path)
        with ExitStack() as stack:
            if self._checkpoint:
                lock = self._checkpoint.with_name(f".{self._checkpoint.name}.lock")
                busy = f"Another contest is running on {self._checkpoint}. Wait for it, or choose another name."
                stack.enter_context(held_lock(lock, busy))
                if os.name == "posix":
                    stack.callback(lock.unlink, missing_ok=True)
            resuming = self._checkpoint is not None and self._checkpoint.exists()
            if self._checkpoint and resuming:
                self._resume(self._checkpoint)
            elif self._record and self._record.exists():
                raise FileExistsError(f"{self._record} already exists. Choose another name for the records.")
            if self._record:
                self._file = stack.enter_context(self._record.open("ab" if resuming else "xb"))
            stack.callback(self._remove_if_empty)
            self._save()
            yield

    def _remove_if_empty(self) -> None:
        """A contest that fails before its first chunk leaves nothing in the way of the next try."""
        if not any(tally.decks for tally in self.tallies):
            if self._checkpoint:
                self._checkpoint.unlink(missing_ok=True)
            if self._record and self._record.exists() and not self._record.stat().st_size:
                self._record.unlink()

    def add(self, index: int, tally: Tally, lines: bytes) -> None:
        self.tallies[index].add(tally)
        if self._record and self._file:
            # Gzip members can be joined, so the file is whole after every chunk.
            content = gzip.compress(lines, 6, mtime=0) if is_compressed(self._record) else lines
            self._record_bytes += self._file.write(content)
            self._record_hash.update(content)
            self._file.flush()
            if not (self._record.exists() and os.path.samestat(self._record.stat(), os.fstat(self._file.fileno()))):
                raise ValueError(f"{self._record} was removed or replaced during the contest, so its games are lost.")
            if self._checkpoint:
                os.fsync(self._file.fileno())
        self._save()

    def _save(self) -> None:
        if self._checkpoint:
            stored = CHECKPOINT.header | {"contest": self._contest, "tallies": [t.to_json() for t in self.tallies]}
            stored |= {"meanings": meanings()}
            stored |= {"record_bytes": self._record_bytes, "record_sha256": self._record_hash.hexdigest()}
            write_atomically(self._checkpoint, json.dumps(stored | {"checksum": fields_checksum(stored)}).encode())

    def _resume(self, checkpoint: Path) -> None:
        try:
            stored = CHECKPOINT.read(read_document(checkpoint))
            if stored["checksum"] not in (None, fields_checksum(stored)):
                raise ValueError("it is damaged (its checksum differs)")
            require_same(stored["contest"], self._contest, entrants_of(self._pairings))
            self.tallies = [Tally.from_json(tally) for _, tally in zip(self.tallies, stored["tallies"], strict=True)]
            if self._record:
                self._resume_records(self._record, int(stored["record_bytes"]), stored["record_sha256"])
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            reason = str(error).rstrip(".") if isinstance(error, ValueError) else "it is damaged"
            raise ValueError(f"Cannot resume from {checkpoint}: {reason}. Delete it to start again.") from error

    def _resume_records(self, path: Path, written: int, digest: str | None) -> None:
        """Go on after the counted records, once the file is known to be the one that holds them."""
        size = path.stat().st_size if path.exists() else 0
        if size < written:
            raise ValueError(f"the records in {path} have been removed or cut short")
        if not size:
            return
        with path.open("r+b") as file:
            while file.tell() < written:
                self._record_hash.update(file.read(min(1 << 20, written - file.tell())))
            is_ours = self._record_hash.hexdigest() == digest if digest else self._begins_as_ours(path)
            if not (written and is_ours):
                raise ValueError(f"{path} holds other records than those that it counted. Move that file away")
            if size > written:  # Usually a chunk that was written but not yet counted. It could be anyone's.
                aside = next(p for n in itertools.count(1) if not (p := Path(f"{path}.uncounted-{n}")).exists())
                write_atomically(aside, file.read(), replace=False)
                file.truncate(written)
                logging.getLogger(__name__).warning("Warning: the uncounted end of %s was moved to %s.", path, aside)
        self._record_bytes = written

    def _begins_as_ours(self, path: Path) -> bool:
        first, pairing = next(read_records(path)), self._pairings[0]
        return first.info.get("seed") == pairing.terms.seed and first.players == pairing.players(0)
