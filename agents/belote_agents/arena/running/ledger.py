"""What a contest has finished so far, kept on disk so that a killed one can resume."""

import gzip
import json
import os
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from dataclasses import asdict
from pathlib import Path
from typing import Any, BinaryIO

import belote_env
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally
from belote_env.storage.files import held_lock, write_atomically
from belote_env.storage.parsing import read_document
from belote_env.storage.records import is_compressed
from belote_env.storage.versions import Format

CHECKPOINT = Format("belote-checkpoint")


class Ledger:
    """The tallies, the record file and the checkpoint, which advance together one chunk at a time."""

    def __init__(self, pairings: Sequence[Pairing], checkpoint: Path | None, record: Path | None) -> None:
        self.tallies = [Tally() for _ in pairings]
        self._checkpoint, self._record = checkpoint, record
        self._contest = _identity(pairings, record)
        self._record_bytes = 0
        self._file: BinaryIO | None = None

    @contextmanager
    def opened(self) -> Iterator[None]:
        for path in filter(None, (self._checkpoint, self._record)):
            if not path.parent.is_dir():
                raise ValueError(f"Cannot write {path}: there is no folder {path.parent}. Create it first.")
        with ExitStack() as stack:
            if self._checkpoint:
                lock = self._checkpoint.with_name(f".{self._checkpoint.name}.lock")
                busy = f"Another contest is running on {self._checkpoint}. Wait for it, or choose another name."
                stack.enter_context(held_lock(lock, busy))
                if os.name == "posix":
                    stack.callback(lock.unlink, missing_ok=True)
            if self._checkpoint and self._checkpoint.exists():
                self._resume(self._checkpoint)
            elif self._record and self._record.exists():
                raise FileExistsError(f"{self._record} already exists. Choose another name for the records.")
            stack.callback(self._remove_if_empty)
            self._save()
            if self._record:
                self._file = stack.enter_context(self._record.open("ab"))
                self._file.truncate(self._record_bytes)  # Drops a chunk that was written but not yet counted.
            yield

    def _remove_if_empty(self) -> None:
        """A contest that fails before its first chunk leaves nothing in the way of the next try."""
        if not any(tally.decks for tally in self.tallies):
            for path in filter(None, (self._record, self._checkpoint)):
                path.unlink(missing_ok=True)

    def add(self, index: int, tally: Tally, lines: bytes) -> None:
        self.tallies[index].add(tally)
        if self._record and self._file:
            # Gzip members can be joined, so the file is whole after every chunk.
            self._record_bytes += self._file.write(
                gzip.compress(lines, 6, mtime=0) if is_compressed(self._record) else lines
            )
            self._file.flush()
            if self._checkpoint:
                os.fsync(self._file.fileno())
        self._save()

    def _save(self) -> None:
        if self._checkpoint:
            stored = CHECKPOINT.header | {"contest": self._contest, "record_bytes": self._record_bytes}
            stored["tallies"] = [tally.to_json() for tally in self.tallies]
            write_atomically(self._checkpoint, json.dumps(stored).encode())

    def _resume(self, checkpoint: Path) -> None:
        try:
            stored = CHECKPOINT.read(read_document(checkpoint))
            if changed := [key for key, value in self._contest.items() if stored["contest"].get(key) != value]:
                raise ValueError(f"it belongs to a contest that differs in: {', '.join(changed)}")
            self.tallies = [Tally.from_json(tally) for _, tally in zip(self.tallies, stored["tallies"], strict=True)]
            self._record_bytes = int(stored["record_bytes"])
            if self._record and self._record_bytes > (self._record.stat().st_size if self._record.exists() else 0):
                raise ValueError(f"the records in {self._record} have been removed or cut short")
        except (ValueError, KeyError, TypeError, AttributeError) as error:
            reason = str(error).rstrip(".") if isinstance(error, ValueError) else "it is damaged"
            raise ValueError(f"Cannot resume from {checkpoint}: {reason}. Delete it to start again.") from error


def _identity(pairings: Sequence[Pairing], record: Path | None) -> dict[str, Any]:
    """Everything that decides the result."""
    terms = pairings[0].terms
    return {
        "bots": [[[bot.name, bot.spec] for bot in pairing.entrants] for pairing in pairings],
        "bot files": [[bot.hashes for bot in pairing.entrants] for pairing in pairings],
        "shared bots": list(terms.shared),
        "deals": [pairing.count for pairing in pairings],
        "matches": terms.matches,
        "seed": terms.seed,
        "rules": asdict(terms.rules),
        "timeout": terms.timeout,
        "solver loss": terms.solver_loss,
        "record file": record and os.path.normpath(record),
        "package version": belote_env.__version__,
    }
