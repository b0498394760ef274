"""Game records: one deal or match on each line of a JSON Lines file."""

import gzip
import json
import os
import warnings
from collections.abc import Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from belote_env.errors import located, whole_number
from belote_env.game.deal import Deal, positions
from belote_env.game.match import Match
from belote_env.game.notation import names
from belote_env.game.raw import game_in, match_slots
from belote_env.storage.parsing import brief, numbered_lines, parse_object
from belote_env.storage.versions import Format

RECORD = Format("belote-game")

ONCE_ONLY = "An iterator, such as that of read_records, can be read only once."
_ONE_A_LINE = "Each line should hold one whole game, as `--record` writes it. A saved result holds none"


@dataclass(frozen=True)
class GameRecord:
    """A deal or a match, finished or not, with who played it.

    Attributes:
        game: The `Deal` or `Match`, after its last recorded action.
        players: The names at seats 0 to 3, or none.
        info: Any other JSON data. The arena stores `seed`, `deck`, `half` and, after a fault, `forfeit`.
    """

    game: Deal | Match
    players: tuple[str, ...] = ()
    info: dict[str, Any] = field(default_factory=dict)

    def __post_init__(self) -> None:
        if not isinstance(self.game, Deal | Match):
            raise ValueError(f"A record holds a Deal or a Match, not {brief(self.game)}.")
        listed = isinstance(self.players, list | tuple) and len(self.players) in (0, 4)
        if not listed or not all(isinstance(name, str) for name in self.players):
            raise ValueError(f"The players are four names, for seats 0 to 3, not {brief(self.players)}.")
        if not isinstance(self.info, dict):
            raise ValueError(f"The info is a mapping, not {brief(self.info)}.")
        object.__setattr__(self, "players", tuple(self.players))

    @property
    def deals(self) -> tuple[Deal, ...]:
        """The one deal, or every deal of the match."""
        return self.game.deals if isinstance(self.game, Match) else (self.game,)

    def position(self, actions: int = 0, *, deal: int = 0) -> Deal:
        """A new `Deal` to play on from: deal number `deal`, from 0, after its first `actions` bids and cards."""
        played = self.deals[whole_number("The deal number", deal, 0, len(self.deals) - 1)]
        return list(positions(played))[whole_number("The number of actions", actions, 0, len(played.actions))]

    def to_json(self) -> str:
        """The record as one line, without its newline."""
        fields: dict[str, Any] = RECORD.header | {"rules": self.game.rules.to_json()}
        if self.players:
            fields["players"] = self.players
        if isinstance(self.game, Match):
            slot = match_slots(self.game)[0]
            fields |= {"seed": self.game.seed, "slot": int(slot["index"]), "episode": int(slot["episode"])}
            fields["deals"] = [_deal_fields(deal) for deal in self.deals]
        else:
            fields |= _deal_fields(self.game)
        return json.dumps(fields | ({"info": self.info} if self.info else {}))

    @classmethod
    def from_json(cls, line: str | bytes) -> "GameRecord":
        """Read one line, replaying every action and checking the stored result."""
        from belote_env.storage.record_fields import read_game  # Importing pydantic would slow every start.

        with located(""):
            return cls(*read_game(RECORD.read(_parse(line.encode() if isinstance(line, str) else line))))


def read_records(path: str | os.PathLike[str]) -> Iterator[GameRecord]:
    """Stream the records of a plain or gzipped file. A bad line raises `RecordError` when it is reached."""
    number = 0
    with located(""):
        for number, line in numbered_lines(Path(path)):
            with located(f"{path}, line {number}: "):
                record = GameRecord.from_json(line)
            yield record
    if not number:
        warnings.warn(f"{path} holds no records.", stacklevel=2)


def write_records(
    path: str | os.PathLike[str], games: Iterable[GameRecord | Deal | Match], *, append: bool = False
) -> int:
    """Stream games to a file, gzipped if its name ends in `.gz`, and return how many were written.

    An existing file is refused, unless `append` is set.
    """
    path, count = Path(path), 0
    if not isinstance(games, Iterable) or isinstance(games, str | bytes | Mapping):
        raise ValueError(f"The games are a list or an iterator, not a {type(games).__name__}. Write [game] for one.")
    if path.exists() and not append:
        raise FileExistsError(f"{path} already exists. Choose another name, or pass append=True.")
    with (
        gzip.open(path, "ab" if append else "xb")
        if is_compressed(path)
        else path.open("a+b" if append else "xb") as file
    ):
        if not is_compressed(path) and file.tell():
            file.seek(-1, os.SEEK_END)
            file.write(b"" if file.read(1) == b"\n" else b"\n")  # An editor may have dropped the last newline.
        for game in games:
            record = game if isinstance(game, GameRecord) else GameRecord(game)
            file.write(f"{record.to_json()}\n".encode())
            count += 1
    if not count:
        warnings.warn(f"No games were written to {path}. {ONCE_ONLY}", stacklevel=2)
    return count


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _parse(line: bytes) -> dict[str, Any]:
    try:
        return parse_object(line)
    except ValueError as error:
        _, found, actions = line.rpartition(b'"actions": "')
        hint = f"It ends after action {len(actions.split())}" if found and b'"' not in actions else _ONE_A_LINE
        raise ValueError(f"{error}. {hint}") from None


def _deal_fields(deal: Deal) -> dict[str, Any]:
    fields: dict[str, Any] = {"dealer": deal.dealer, "deck": names(deal.deck)}
    if any(deal.totals) or deal.carried:
        fields |= {"totals": deal.totals, "carried": deal.carried}
    fields["actions"] = names(deal.actions, game_in(deal))
    return fields | ({"result": deal.result, "scores": deal.scores} if deal.is_over else {})
