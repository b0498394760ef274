"""What a contest has finished so far, kept on disk so that a killed one can resume."""

import os
import time
from collections.abc import Iterator, Sequence
from contextlib import ExitStack, contextmanager
from pathlib import Path

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.running.bot_files import BotFiles
from belote_agents.arena.running.checkpoint import Checkpoint, pack_tally, unpack_tally
from belote_agents.arena.running.identity import require_same_settings, settings_of
from belote_agents.arena.running.record_file import RecordFile
from belote_agents.arena.running.same_bots import describe_bots, require_same_bots
from belote_agents.arena.running.workers import Workers
from belote_agents.registry.built_ins import meanings
from belote_env.storage.files import held_lock, remove, require_folder

SECONDS_BETWEEN_SAVES = 1.0
"""Quick chunks are saved together, since waiting for the disk can take longer than playing one."""
_MOST_UNSAVED_BYTES, _MOST_UNSAVED_CHUNKS = 1 << 20, 100


class Ledger:
    """The tallies, the record file and the checkpoint, which advance together."""

    def __init__(
        self, pairings: Sequence[Pairing], files: BotFiles, checkpoint: Path | None, record: Path | None
    ) -> None:
        self.tallies = [Tally() for _ in pairings]
        self._pairings, self._files = pairings, files
        self._checkpoint = Checkpoint(checkpoint) if checkpoint else None
        self._record = RecordFile(record) if record else None
        self._unsaved: list[tuple[int, Tally, bytes]] = []
        self._next_save = 0.0

    @contextmanager
    def opened(self, workers: Workers) -> Iterator[None]:
        checkpoint, record = self._checkpoint, self._record
        for path in [file.path for file in (checkpoint, record) if file]:
            require_folder(path)
        with ExitStack() as stack:
            if checkpoint:
                lock = checkpoint.path.with_name(f".{checkpoint.path.name}.lock")
                busy = f"Another contest is running on {checkpoint.path}. Wait for it, or choose another name."
                stack.enter_context(held_lock(lock, busy))
                if os.name == "posix":
                    stack.callback(lock.unlink, missing_ok=True)
            resuming = checkpoint is not None and checkpoint.path.exists()
            if checkpoint and resuming:
                self._resume(checkpoint, workers)
            elif record and record.path.exists():
                raise FileExistsError(f"{record.path} already exists. Choose another name for the records.")
            if record:
                stack.enter_context(record.opened(resuming=resuming))
            if checkpoint:
                stack.callback(self._remove_if_empty, checkpoint)
                if self._is_empty():
                    bots = describe_bots(self._pairings, workers)
                    checkpoint.begin({"contest": self._settings(), "meanings": meanings(), "bots": bots})
            stack.callback(self._save)
            yield

    def _settings(self) -> dict[str, object]:
        return settings_of(self._pairings, self._record.path if self._record else None)

    def _is_empty(self) -> bool:
        return not any(tally.decks for tally in self.tallies)

    def _remove_if_empty(self, checkpoint: Checkpoint) -> None:
        """A contest that fails before its first chunk leaves nothing in the way of the next try."""
        if self._is_empty():
            remove(checkpoint.path)

    def add(self, index: int, tally: Tally, records: bytes) -> None:
        self.tallies[index].add(tally)
        self._unsaved.append((index, tally, records if self._record else b""))
        size = sum(len(records) + 8 * len(tally.kept) for _, tally, records in self._unsaved)
        is_due = time.monotonic() >= self._next_save or len(self._unsaved) >= _MOST_UNSAVED_CHUNKS
        if not self._checkpoint or is_due or size >= _MOST_UNSAVED_BYTES:
            self._save()

    def _save(self) -> None:
        unsaved, self._unsaved = self._unsaved, []
        if self._record:
            for _, _, records in unsaved:
                self._record.write(records)
        if self._checkpoint and unsaved:
            totals: dict[int, Tally] = {}
            for index, tally, _ in unsaved:
                if totals.setdefault(index, tally) is not tally:
                    totals[index].add(tally)
            save = {"tallies": [pack_tally(*each) for each in totals.items()]}
            self._checkpoint.append(save | {"records": self._record.synced() if self._record else None})
            self._next_save = time.monotonic() + SECONDS_BETWEEN_SAVES

    def _resume(self, checkpoint: Checkpoint, workers: Workers) -> None:
        """Nothing on disk changes until every check has passed."""
        with _explained(checkpoint.path):
            header, records = checkpoint.read_header(), (0, None)
            require_same_settings(header["contest"], self._settings())
            for save in checkpoint.read_saves(header):
                for index, tally in map(unpack_tally, save["tallies"]):
                    self.tallies[index].add(tally)
                for hashes in save.get("files", {}).values():  # Version 3 added files here, and marked outputs.
                    header["bots"]["files"] |= hashes
                records = save["records"]
        with _explained(checkpoint.path, (ValueError,)):
            if not self._is_empty():
                require_same_bots(header["bots"], self._pairings, workers)
                self._files.keep_only(header["bots"]["files"].values())
            if self._record:
                self._record.resume(records[0], records[1], self._pairings[0])
        checkpoint.reopen(header)


@contextmanager
def _explained(
    path: Path, kinds: tuple[type[Exception], ...] = (ValueError, LookupError, TypeError, AttributeError)
) -> Iterator[None]:
    try:
        yield
    except kinds as error:
        reason = str(error).rstrip(".") if isinstance(error, ValueError) else "it is damaged"
        raise ValueError(
            f"Cannot resume from {path}: {reason}. The file is left as it is; a new contest needs another name."
        ) from error
