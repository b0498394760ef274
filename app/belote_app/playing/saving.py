"""The file that holds a person's games. It is rewritten after every move, so however play stops, they are kept."""

import gzip
import json
from collections.abc import Sequence
from itertools import islice
from pathlib import Path
from typing import Any

from belote_env import GameRecord, Match, read_records
from belote_env.game.raw import records_of
from belote_env.storage.files import write_atomically
from belote_env.storage.record_text import deal_entries, whole
from belote_env.storage.records import game_entries, is_compressed

PERSON, PERSON_NAME = 0, "you"


class SavedGames:
    """It refuses to write over anything but what it found at first, or has written since."""

    def __init__(self, path: Path) -> None:
        self.path, self._written = path, path.read_bytes() if path.exists() else None
        self._finished: list[bytes] = []  # The lines of a series, but for its last.
        self._finished_deals: list[str] = []  # Likewise the deals of a match, and their thinking times.
        self._finished_times: list[str] = []

    def save(self, records: Sequence[GameRecord]) -> None:
        """The same games each time, as they go on. Only the last deal can still change, so the others' text is kept."""
        if self.path.exists() and self.path.read_bytes() != self._written:
            raise ValueError(f"Something else has changed {self.path}. Is it open in another game? This one stops.")
        self._finished += map(self._line, records[len(self._finished) : -1])
        lines = b"".join([*self._finished, self._line(records[-1])])
        content = gzip.compress(lines) if is_compressed(self.path) else lines
        write_atomically(self.path, content, replace=self._written is not None)
        self._written = content

    def _line(self, record: GameRecord) -> bytes:
        *new, last = (deal_entries(records_of(deal))[0] for deal in record.deals[len(self._finished_deals) :])
        self._finished_deals += new
        values = (f"{json.dumps(key)}: {self._info_value(key, value)}" for key, value in record.info.items())
        info = f'"info": {whole(*values)}' if record.info else ""
        return f"{whole(*game_entries(record, [*self._finished_deals, last]), info)}\n".encode()

    def _info_value(self, key: str, value: Any) -> str:
        if key != "seconds" or not isinstance(value, list):
            return json.dumps(value)
        kept = self._finished_times
        kept += map(json.dumps, value[len(kept) : len(self._finished_deals)])
        return f"[{', '.join([*kept, *map(json.dumps, value[len(kept) :])])}]"


def read_match(path: Path) -> tuple[Match, GameRecord]:
    """Any other file of records is refused, since playing on would rewrite it."""
    records = list(islice(read_records(path), 2))
    match = records[0].game if len(records) == 1 else None
    if not isinstance(match, Match) or not records[0].players or records[0].players[PERSON] != PERSON_NAME:
        raise ValueError(f"{path} is not a match saved by belote-env play or table, so it cannot be resumed.")
    return match, records[0]
