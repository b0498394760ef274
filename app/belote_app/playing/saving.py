"""The file that holds a person's games. It is rewritten after every move, so however play stops, they are kept."""

import gzip
from collections.abc import Iterable
from itertools import islice
from pathlib import Path

from belote_env import GameRecord, Match, read_records
from belote_env.storage.files import write_atomically
from belote_env.storage.records import is_compressed

PERSON, PERSON_NAME = 0, "you"


class SavedGames:
    """It refuses to write over anything but what it found at first, or has written since."""

    def __init__(self, path: Path) -> None:
        self.path, self._written = path, path.read_bytes() if path.exists() else None

    def save(self, records: Iterable[GameRecord]) -> None:
        if self.path.exists() and self.path.read_bytes() != self._written:
            raise ValueError(f"Something else has changed {self.path}. Is it open in another game? This one stops.")
        lines = "".join(f"{record.to_json()}\n" for record in records).encode()
        content = gzip.compress(lines) if is_compressed(self.path) else lines
        write_atomically(self.path, content, replace=self._written is not None)
        self._written = content


def read_match(path: Path) -> tuple[Match, GameRecord]:
    """Any other file of records is refused, since playing on would rewrite it."""
    records = list(islice(read_records(path), 2))
    match = records[0].game if len(records) == 1 else None
    if not isinstance(match, Match) or not records[0].players or records[0].players[PERSON] != PERSON_NAME:
        raise ValueError(f"{path} is not a match saved by belote-env play or table, so it cannot be resumed.")
    return match, records[0]
