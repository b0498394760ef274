"""The folder of a person's matches at the browser table: match-1.jsonl, match-2.jsonl and so on."""

import re
from pathlib import Path
from typing import NamedTuple

from belote_agents.table.advisers import Adviser
from belote_agents.table.players import Player
from belote_app.playing.bots import BotChoices, new_record
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import SavedGames, read_match
from belote_env import GameRecord, Match, Rules


class Bots(NamedTuple):
    """Those who play and the one who gives hints, ready for one set of rules."""

    rules: Rules
    players: dict[str, Player]
    adviser: Adviser


class MatchFolder:
    """It starts at the latest match that has the number, rules and seed that were asked for, or else at a new one.

    Nothing is written until `open`.
    """

    def __init__(
        self, path: Path, choices: BotChoices, rules: Rules | None, seed: int | None, wanted: int | None = None
    ) -> None:
        self._path, self._choices, self._seed = path, choices, seed
        if wanted is not None and not self._file(wanted).exists():
            raise ValueError(f"There is no {self._file(wanted)}. Leave out --match to go on with the latest match.")
        for number in reversed(self._numbers()) if wanted is None else [wanted]:
            match, record = read_match(self._file(number))
            if rules in (None, match.rules) and seed in (None, match.seed):
                break
        else:
            if wanted is not None:
                raise ValueError(f"{self._file(wanted)} has other rules or another seed. Leave out --rules and --seed.")
            number = self._free_number()
            record = new_record(match := self._new_match(number, rules or Rules()))
        self._record, bots = choices.join(record)
        self._names = self._record.players_at(0, deal=len(record.deals))
        self.number, self.bots = number, Bots(match.rules, bots, choices.adviser(match))
        self._bots_by_rules = {match.rules: self.bots}

    @property
    def file(self) -> Path:
        return self._file(self.number)

    def open(self) -> LiveMatch:
        """The current match, as far as it has been saved."""
        file, players = SavedGames(self.file), self.bots.players
        record = read_match(self.file)[1] if self.file.exists() else self._record
        live = LiveMatch(file, [record if record.game.is_over else record.continued_by(self._names)], players)
        live.save()
        return live

    def bots_for(self, rules: Rules) -> Bots:
        """The same bots under these rules. If one of them cannot play, it raises an error and changes nothing."""
        if rules not in self._bots_by_rules:
            record = self._new_record(match := self._new_match(self._free_number(), rules))
            self._bots_by_rules[rules] = Bots(rules, self._choices.join(record)[1], self._choices.adviser(match))
        return self._bots_by_rules[rules]

    def begin_next(self, bots: Bots) -> None:
        """Make the current match a new one."""
        self.number, self.bots = self._free_number(), bots
        self._record = self._new_record(self._new_match(self.number, bots.rules))

    def _new_record(self, match: Match) -> GameRecord:
        return GameRecord(match, self._names, {"meanings": self._record.info.get("meanings")})

    def _new_match(self, number: int, rules: Rules) -> Match:
        return Match(self._seed, rules, episode=number - 1)

    def _file(self, number: int) -> Path:
        return self._path / f"match-{number}.jsonl"

    def _numbers(self) -> list[int]:
        names = (re.fullmatch(r"match-([1-9][0-9]*)\.jsonl", file.name) for file in self._path.glob("match-*"))
        return sorted(int(name[1]) for name in names if name)

    def _free_number(self) -> int:
        return max(self._numbers(), default=0) + 1
