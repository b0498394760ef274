"""The folder of a person's matches at the browser table: match-1.jsonl, match-2.jsonl and so on."""

import re
from pathlib import Path

from belote_app.playing.bots import BotChoices, new_record
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import SavedGames, read_match
from belote_env import GameRecord, Match, Rules


class MatchFolder:
    """It starts at the latest match that has the rules and the seed that were asked for, or else at a new one.

    Nothing is written until `open`.
    """

    def __init__(self, path: Path, choices: BotChoices, rules: Rules | None, seed: int | None) -> None:
        self._path, self._seed = path, seed
        for number in reversed(self._numbers()):
            match, record = read_match(self._file(number))
            if rules in (None, match.rules) and seed in (None, match.seed):
                break
        else:
            number = self._free_number()
            record = new_record(match := self._new_match(number, rules or Rules()))
        self._record, self._bots = choices.join(record)
        self._names = self._record.players_at(0, deal=len(record.deals))
        self.number, self.adviser = number, choices.adviser(match)

    @property
    def file(self) -> Path:
        return self._file(self.number)

    def open(self) -> LiveMatch:
        """The current match, as far as it has been saved."""
        file = SavedGames(self.file)
        record = read_match(self.file)[1] if self.file.exists() else self._record
        live = LiveMatch(file, [record if record.game.is_over else record.continued_by(self._names)], self._bots)
        live.save()
        return live

    def begin_next(self) -> None:
        """Make the current match a new one, with the same rules and bots."""
        before, self.number = self._record, self._free_number()
        match = self._new_match(self.number, before.game.rules)
        self._record = GameRecord(match, self._names, {"meanings": before.info.get("meanings")})

    def _new_match(self, number: int, rules: Rules) -> Match:
        return Match(self._seed, rules, episode=number - 1)

    def _file(self, number: int) -> Path:
        return self._path / f"match-{number}.jsonl"

    def _numbers(self) -> list[int]:
        names = (re.fullmatch(r"match-([1-9][0-9]*)\.jsonl", file.name) for file in self._path.glob("match-*"))
        return sorted(int(name[1]) for name in names if name)

    def _free_number(self) -> int:
        return max(self._numbers(), default=0) + 1
