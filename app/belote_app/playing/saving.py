"""The file that holds a person's match. It is rewritten after every move, so however the game stops, it is kept."""

import gzip
import itertools
from pathlib import Path

from belote_app.terminal.screen import PERSON
from belote_env import Match
from belote_env.storage.files import write_atomically
from belote_env.storage.records import GameRecord, is_compressed, read_records, write_records

PERSON_NAME = "you"


class SavedMatch:
    def __init__(self, path: Path, record: GameRecord) -> None:
        self.path, self._record, self._written = path, record, path.read_bytes()

    @classmethod
    def create(cls, path: Path | None, record: GameRecord) -> "SavedMatch":
        """Start a new file; without a path, the first match-N.jsonl that is free."""
        path = path or next(p for n in itertools.count(1) if not (p := Path(f"match-{n}.jsonl")).exists())
        if path.exists():
            raise ValueError(f"{path} already exists. Give --out another name, or continue it with --resume {path}.")
        path.parent.mkdir(parents=True, exist_ok=True)
        write_records(path, [record])
        return cls(path, record)

    def save(self) -> None:
        if self.path.exists() and self.path.read_bytes() != self._written:
            raise ValueError(f"Something else has changed {self.path}. Is it open in another game? This one stops.")
        line = f"{self._record.to_json()}\n".encode()
        self._written = gzip.compress(line) if is_compressed(self.path) else line
        write_atomically(self.path, self._written)


def read_unfinished(path: Path) -> tuple[Match, GameRecord]:
    """Any other file of records is refused, since playing on would rewrite it."""
    records = list(itertools.islice(read_records(path), 2))
    match = records[0].game if len(records) == 1 else None
    if not isinstance(match, Match) or not records[0].players or records[0].players[PERSON] != PERSON_NAME:
        raise ValueError(f"{path} is not a match saved by belote-env play, so it cannot be resumed.")
    if match.is_over:
        raise ValueError(f"The match in {path} is over. Look back at it with: belote-env replay {path}")
    return match, records[0]
