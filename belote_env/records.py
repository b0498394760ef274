"""Game records: one deal or match on each line of a JSON Lines file."""

import gzip
import json
import os
from collections.abc import Collection, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field
from pathlib import Path
from typing import Any

from belote_env.deal import Deal
from belote_env.errors import unknown, whole_number
from belote_env.jsonl import brief, check_format, lower_keys, numbered_lines, parse_object
from belote_env.match import Match
from belote_env.notation import names, split_names
from belote_env.rules import Rules

FORMAT = "belote-game"
VERSION = 1

_ONE_A_LINE = "Each line should hold one whole game"
_GAME_KEYS = ("format", "version", "rules", "players", "info")
_DEAL_KEYS = ("dealer", "deck", "totals", "carried", "actions", "result", "scores")
_MATCH_KEYS = ("seed", "slot", "episode", "deals")


class RecordError(ValueError):
    """A record that is damaged or breaks the rules. The message gives its line, and the action if one is at fault."""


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
        position = Deal(played.deck, played.dealer, played.rules, totals=played.totals, carried=played.carried)
        for action in played.actions[: whole_number("The number of actions", actions, 0, len(played.actions))]:
            position.apply(action)
        return position

    def to_json(self) -> str:
        """The record as one line, without its newline."""
        fields: dict[str, Any] = {"format": FORMAT, "version": VERSION, "rules": self.game.rules.to_json()}
        if self.players:
            fields["players"] = self.players
        if isinstance(self.game, Match):
            slot, episode = map(int, self.game._place)
            fields |= {"seed": self.game.seed, "slot": slot, "episode": episode}
            fields["deals"] = [_deal_fields(deal) for deal in self.deals]
        else:
            fields |= _deal_fields(self.game)
        return json.dumps(fields | ({"info": self.info} if self.info else {}))

    @classmethod
    def from_json(cls, line: str | bytes) -> "GameRecord":
        """Read one line, replaying every action and checking the stored result."""
        with _located(""):
            fields = _parse(line.encode() if isinstance(line, str) else line)
            check_format(fields, FORMAT, VERSION)
            is_match = "deals" in fields
            _check_keys(fields, _GAME_KEYS + (_MATCH_KEYS if is_match else _DEAL_KEYS))
            rules = _read_rules(fields.get("rules", "standard"))
            game = _read_match(fields, rules) if is_match else _read_deal(fields, rules)
            return cls(game, fields.get("players", ()), fields.get("info", {}))


def read_records(path: str | os.PathLike[str]) -> Iterator[GameRecord]:
    """Stream the records of a plain or gzipped file. A bad line raises `RecordError` when it is reached."""
    with _located(""):
        for number, line in numbered_lines(Path(path)):
            with _located(f"{path}, line {number}: "):
                record = GameRecord.from_json(line)
            yield record


def write_records(
    path: str | os.PathLike[str], games: Iterable[GameRecord | Deal | Match], *, append: bool = False
) -> int:
    """Stream games to a file, gzipped if its name ends in `.gz`, and return how many were written.

    An existing file is refused, unless `append` is set.
    """
    path, count = Path(path), 0
    if not isinstance(games, Iterable):
        raise ValueError(f"The games are a list or an iterator, not a {type(games).__name__}. Write [game] for one.")
    if path.exists() and not append:
        raise FileExistsError(f"{path} already exists. Choose another name, or pass append=True.")
    with gzip.open(path, "ab") if is_compressed(path) else path.open("a+b") as file:
        if not is_compressed(path) and file.tell():
            file.seek(-1, os.SEEK_END)
            file.write(b"" if file.read(1) == b"\n" else b"\n")  # An editor may have dropped the last newline.
        for game in games:
            record = game if isinstance(game, GameRecord) else GameRecord(game)
            file.write(f"{record.to_json()}\n".encode())
            count += 1
    return count


def is_compressed(path: Path) -> bool:
    return path.suffix.lower() == ".gz"


@contextmanager
def _located(place: str) -> Iterator[None]:
    try:
        yield
    except ValueError as error:
        raise RecordError(f"{place}{str(error)[:1000].rstrip('.')}.") from None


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
    fields["actions"] = names(deal.actions)
    return fields | ({"result": deal.result, "scores": deal.scores} if deal.is_over else {})


def _check_keys(fields: dict[str, Any], known: Collection[str]) -> None:
    for key in fields:
        if key not in known:
            raise unknown("key", key[:40], known)


def _required(fields: dict[str, Any], key: str, *kinds: type) -> Any:
    if key not in fields:
        raise ValueError(f'the key "{key}" is missing')
    if not isinstance(fields[key], kinds):
        raise ValueError(f'"{key}" cannot be {brief(fields[key])}')
    return fields[key]


def _read_rules(rules: Any) -> Rules:
    if isinstance(rules, dict):
        rules = {key: value.lower() if isinstance(value, str) else value for key, value in lower_keys(rules).items()}
    return Rules.of(rules)


def _read_deal(fields: dict[str, Any], rules: Rules) -> Deal:
    totals = _required(fields, "totals", list) if "totals" in fields else (0, 0)
    deck, dealer = _required(fields, "deck", str, list), _required(fields, "dealer", int)
    deal = Deal(deck, dealer, rules, totals=totals, carried=fields.get("carried", 0))
    _replay(deal, fields)
    return deal


def _read_match(fields: dict[str, Any], rules: Rules) -> Match:
    deals = [lower_keys(deal) for deal in _required(fields, "deals", list)]
    if not deals:
        raise ValueError("a match needs at least one deal")
    decks = []
    for number, stored in enumerate(deals, 1):
        with _located(f"deal {number}: "):
            _check_keys(stored, _DEAL_KEYS)
            decks.append(_read_deal(stored | {"actions": "", "result": None, "scores": None}, rules).deck)
    place = {"slot": fields.get("slot", 0), "episode": fields.get("episode", 0)}
    match = Match(fields.get("seed", 0), rules, dealer=deals[0]["dealer"], decks=decks, **place)
    for number, stored in enumerate(deals, 1):
        with _located(f"deal {number}: "):
            if len(match.deals) < number:
                raise ValueError("the match is already over" if match.is_over else "the deal before is unfinished")
            deal = match.deal
            _check_stored(stored, dealer=deal.dealer, totals=list(deal.totals), carried=deal.carried)
            _replay(deal, stored)
    return match


def _replay(deal: Deal, fields: dict[str, Any]) -> None:
    listed = _required(fields, "actions", str, list)
    for number, action in enumerate(split_names(listed) if isinstance(listed, str) else listed, 1):
        try:
            deal.apply(action)
        except ValueError as error:
            raise ValueError(f"action {number} ({brief(action, 20)}): {error}") from None
    if not deal.is_over and (fields.get("result") is not None or fields.get("scores") is not None):
        raise ValueError(
            f"action {len(deal.actions) + 1} is missing: the deal has a result, but its actions stop early"
        )
    _check_stored(fields, result=deal.result, scores=list(deal.scores))


def _check_stored(fields: dict[str, Any], **replayed: Any) -> None:
    for key, value in replayed.items():
        stored = fields.get(key)
        if stored is not None and (stored.strip().lower() if isinstance(stored, str) else stored) != value:
            raise ValueError(f'"{key}" is {brief(stored)}, but replaying the game gives {value!r}')
