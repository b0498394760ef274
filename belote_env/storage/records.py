"""Game records: one deal or match on each line of a JSON Lines file."""

import gzip
import os
from collections.abc import Iterable, Iterator, Mapping, Sequence
from contextlib import nullcontext, suppress
from dataclasses import dataclass, field, replace
from functools import lru_cache
from itertools import chain, groupby, islice, pairwise
from pathlib import Path
from typing import Any, BinaryIO, NamedTuple, TypeAlias

import numpy as np

from belote_env.checks import checked_switch, whole_number
from belote_env.errors import located
from belote_env.game.deal import Deal, positions
from belote_env.game.match import Match
from belote_env.game.notation import names
from belote_env.game.raw import decks_to_come, match_slots, records_of
from belote_env.game.rules import Rules
from belote_env.storage.files import require_folder, writing_atomically
from belote_env.storage.parsing import brief, check_depth, is_gzipped, numbered_lines, parse_object
from belote_env.storage.quick_reading import Opening, quick_records
from belote_env.storage.record_text import deal_entries, entries, match_entries, whole
from belote_env.storage.versions import Format

RECORD = Format("belote-game", (dict,))  # Version 2 only adds keys: `substitutions` and `next_decks`.
MAX_RECORD_BYTES = 1 << 24
_BYTES_AT_ONCE = 1 << 17

ONCE_ONLY = "An iterator, such as that of read_records, can be read only once."
_ONE_A_LINE = "Each line should hold one whole game, as `--record` writes it. A saved result holds none"


class Substitution(NamedTuple):
    """The four players from action number `action` of deal number `deal` on. Both count from 0."""

    deal: int
    action: int
    players: tuple[str, ...]


@dataclass(frozen=True)
class GameRecord:
    """A deal or a match, finished or not, with who played it.

    Attributes:
        game: The `Deal` or `Match`, after its last recorded action.
        players: The names at seats 0 to 3 when the game began, or none.
        info: Any other JSON data. The arena stores `seed`, `deck`, `half` and, after a fault, `forfeit`.
        substitutions: Each later change of players, in order. `players_at` says who sat where at any move.
    """

    game: Deal | Match
    players: tuple[str, ...] = ()
    info: dict[str, Any] = field(default_factory=dict)
    substitutions: tuple[Substitution, ...] = ()

    def __post_init__(self) -> None:
        if not isinstance(self.game, Deal | Match):
            raise ValueError(f"A record holds a Deal or a Match, not {brief(self.game)}.")
        if not isinstance(self.info, dict):
            raise ValueError(f"The info is a mapping, not {brief(self.info)}.")
        object.__setattr__(self, "players", _checked_players(self.players, (0, 4)))
        if self.substitutions:
            object.__setattr__(self, "substitutions", self._checked_substitutions())

    def _checked_substitutions(self) -> tuple[Substitution, ...]:
        deals, checked = self.deals, []
        for deal, action, players in self.substitutions:
            deal = whole_number("A substitution's deal", deal, 0, len(deals) - 1)
            action = whole_number("A substitution's action", action, 0, len(deals[deal].actions))
            checked.append(Substitution(deal, action, _checked_players(players, (4,))))
        if not self.players or any(first[:2] >= second[:2] for first, second in pairwise(checked)):
            raise ValueError("Substitutions need the players who began, and must be in the order of play.")
        return tuple(checked)

    @property
    def deals(self) -> tuple[Deal, ...]:
        """The one deal, or every deal of the match."""
        return self.game.deals if isinstance(self.game, Match) else (self.game,)

    @property
    def player_names(self) -> set[str]:
        """Everyone who held a seat at any time."""
        return set(self.players).union(*(change.players for change in self.substitutions))

    def players_at(self, action: int = 0, *, deal: int = 0) -> tuple[str, ...]:
        """The names at seats 0 to 3 for action number `action` of deal number `deal`. Both count from 0."""
        earlier = (change.players for change in reversed(self.substitutions) if change[:2] <= (deal, action))
        return next(earlier, self.players)

    def players_in(self, deal: int = 0) -> tuple[str, ...]:
        """A name for each seat in deal number `deal`, such as "basic, then pimc" if the seat changed hands."""
        tables = [self.players_at(0, deal=deal), *(each.players for each in self.substitutions if each.deal == deal)]
        return tuple(", then ".join(name for name, _ in groupby(seat)) for seat in zip(*tables, strict=True))

    def continued_by(self, players: Sequence[str]) -> "GameRecord":
        """The record of the same game, in which these players make the moves from now on."""
        now = len(self.deals) - 1, len(self.deals[-1].actions)
        if now == (0, 0):
            return replace(self, players=tuple(players), substitutions=())
        earlier = [change for change in self.substitutions if change[:2] < now]
        is_change = tuple(players) != (earlier[-1].players if earlier else self.players)
        return replace(self, substitutions=(*earlier, *[Substitution(*now, tuple(players))] * is_change))

    def position(self, actions: int = 0, *, deal: int = 0) -> Deal:
        """A new `Deal` to play on from: deal number `deal`, from 0, after its first `actions` bids and cards."""
        played = self.deals[whole_number("The deal number", deal, 0, len(self.deals) - 1)]
        return list(positions(played))[whole_number("The number of actions", actions, 0, len(played.actions))]

    def to_json(self) -> str:
        """The record as one line, without its newline."""
        return _readable_line(game_entries(self, [deal_entries(records_of(deal))[0] for deal in self.deals]), self.info)

    @classmethod
    def from_json(cls, line: str | bytes) -> "GameRecord":
        """Read one line, replaying every action and checking the stored result."""
        from belote_env.storage.record_fields import read_game  # Importing pydantic would slow every start.

        with located(""):
            return cls(*read_game(RECORD.read(_parse(line.encode() if isinstance(line, str) else line))))


def game_entries(record: GameRecord, deals: Sequence[str]) -> list[str]:
    """All of a record's line but its info, given the entries of each of its deals."""
    game, parts = record.game, [opening_entries(record.game.rules, record.players)]
    if record.substitutions:
        parts.append(entries({"substitutions": [change._asdict() for change in record.substitutions]}))
    if isinstance(game, Deal):
        return [*parts, *deals]
    slot = match_slots(game)[0]
    parts.append(match_entries(game.seed, slot["index"], slot["episode"], deals))
    if decks := decks_to_come(game):
        parts.append(entries({"next_decks": [names(deck) for deck in decks]}))
    return parts


def opening_entries(rules: Rules, players: Sequence[str]) -> str:
    """What every line begins with."""
    return entries(RECORD.header | {"rules": rules.to_json()} | ({"players": players} if players else {}))


def read_records(path: str | os.PathLike[str]) -> Iterator[GameRecord]:
    """Stream the records of a plain or gzipped file. A bad line raises `RecordError` when it is reached."""
    with located(""):
        for batch in _in_batches(numbered_lines(Path(path), MAX_RECORD_BYTES)):
            quick = dict(quick_records([line for _, line in batch], _read_opening))
            for index, (number, line) in enumerate(batch):
                yield GameRecord(*quick[index]) if index in quick else _read_line(line, f"{path}, line {number}: ")


def _read_line(line: bytes, place: str) -> GameRecord:
    with located(place):
        return GameRecord.from_json(line)


def _in_batches(lines: Iterator[tuple[int, bytes]]) -> Iterator[list[tuple[int, bytes]]]:
    """The lines before any damage to the file come first, and then its error."""
    batch, size = [], 0
    try:
        for number, line in lines:
            batch.append((number, line))
            if (size := size + len(line)) > _BYTES_AT_ONCE:
                yield batch
                batch, size = [], 0
    except (ValueError, OSError):
        yield batch
        raise
    yield batch


@lru_cache(maxsize=256)
def _read_opening(text: str) -> Opening | None:
    """The reverse of `opening_entries`, for the start of a line."""
    with suppress(ValueError, KeyError):
        fields = parse_object(f"{text}}}".encode())
        opening = Opening(Rules.of(fields["rules"]), _checked_players(fields.get("players", ()), (0, 4)))
        if text == f"{{{opening_entries(*opening)}":
            return opening
    return None


def write_records(
    path: str | os.PathLike[str],
    games: Iterable[GameRecord | Deal | Match],
    *,
    append: bool = False,
    overwrite: bool = False,
) -> int:
    """Stream games to a file, gzipped if its name ends in `.gz`, and return how many were written.

    An existing file is refused, unless `append` adds to it, or `overwrite` replaces it once every game is written.
    """
    path = Path(path)
    if not isinstance(games, Iterable) or isinstance(games, str | bytes | Mapping):
        raise ValueError(f"The games are a list or an iterator, not a {type(games).__name__}. Write [game] for one.")
    if checked_switch("append", append) & checked_switch("overwrite", overwrite):
        raise ValueError("Pass append=True or overwrite=True, not both.")
    if path.exists() and not (append or overwrite):
        raise FileExistsError(f"{path} already exists. Choose another name, or pass append=True or overwrite=True.")
    require_folder(path)
    lines = (f"{(game if isinstance(game, GameRecord) else GameRecord(game)).to_json()}\n".encode() for game in games)
    first = list(islice(lines, 1))  # So that a mistake leaves no empty file in the way.
    if not first and isinstance(games, Iterator):
        raise ValueError(f"There are no games to write to {path}. {ONCE_ONLY}")
    if append and path.exists() and path.stat().st_size:
        return _append(path, chain(first, lines))
    with writing_atomically(path) if overwrite and path.exists() else path.open("ab" if append else "xb") as file:
        return _write(file, chain(first, lines), is_compressed(path))


_Source: TypeAlias = str | os.PathLike[str] | GameRecord | Deal | Match
PlayedGames: TypeAlias = _Source | Iterable[_Source]


def records_in(games: PlayedGames) -> Iterator[GameRecord]:
    """The records of one file or game, or of several."""
    files = set[Path]()
    for each in games if isinstance(games, Iterable) and not isinstance(games, str) else [games]:
        if isinstance(each, str | os.PathLike):
            if (file := Path(each).resolve()) in files:
                raise ValueError(f"The file {each} is named twice, so its games would count twice. Give it once.")
            files.add(file)
            yield from read_records(each)
        elif isinstance(each, GameRecord | Deal | Match):
            yield each if isinstance(each, GameRecord) else GameRecord(each)
        else:
            raise ValueError(f"Give files of records, or records, deals or matches, not a {type(each).__name__}.")


def _append(path: Path, lines: Iterable[bytes]) -> int:
    """The content decides whether to compress, since the file may have been renamed."""
    with path.open("rb") as old, path.open("ab") as file:
        if not (compressed := is_gzipped(old)):
            old.seek(-1, os.SEEK_END)
            file.write(b"" if old.read(1) == b"\n" else b"\n")  # An editor may have dropped the last newline.
        return _write(file, lines, compressed)


def _write(file: BinaryIO, lines: Iterable[bytes], compressed: bool) -> int:
    count = 0
    with gzip.GzipFile("", "wb", fileobj=file) if compressed else nullcontext(file) as stream:
        for line in lines:
            stream.write(line)
            count += 1
    return count


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


def _checked_players(players: object, counts: tuple[int, ...]) -> tuple[str, ...]:
    if isinstance(players, list | tuple) and len(players) in counts and all(isinstance(name, str) for name in players):
        return tuple(players)
    raise ValueError(f"The players are four names, for seats 0 to 3, not {brief(players)}.")


def _readable_line(parts: list[str], info: dict[str, Any]) -> str:
    """Whatever would not be read back as it is must be refused now, while its owner still has it."""
    try:
        line = whole(*parts, entries({"info": info} if info else {}, default=_from_numpy))
        _check_keys(info)
        check_depth(line)
        if len(line) >= MAX_RECORD_BYTES:
            raise ValueError(f"it is longer than the limit of {MAX_RECORD_BYTES:,} bytes")
    except (ValueError, TypeError, RecursionError) as error:
        raise ValueError(f"Cannot write this record: {error}. Change its info.") from None
    return line


def _from_numpy(value: object) -> Any:
    if not isinstance(value, np.ndarray | np.generic):
        raise ValueError(f"{brief(value)} is not JSON data")
    return value.tolist()


def _check_keys(value: object) -> None:
    if isinstance(value, dict):
        for key in value:
            if not isinstance(key, str):
                raise ValueError(f"the key {brief(key)} would come back as text")
        value = list(value.values())
    if isinstance(value, list | tuple):
        for item in value:
            _check_keys(item)


def _parse(line: bytes) -> dict[str, Any]:
    try:
        return parse_object(line, max_bytes=MAX_RECORD_BYTES)
    except ValueError as error:
        _, found, actions = line.rpartition(b'"actions": "')
        hint = f"It ends after action {len(actions.split())}" if found and b'"' not in actions else _ONE_A_LINE
        raise ValueError(f"{error}. {hint}") from None
