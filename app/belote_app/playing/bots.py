"""The bots that a person plays with: those that were asked for, or else those of the saved match."""

from dataclasses import dataclass, replace

from belote_agents.registry.built_ins import meanings, using_meanings
from belote_agents.registry.specs import runs_code
from belote_agents.table.advisers import Adviser
from belote_agents.table.players import Player, enter, require_one_seat
from belote_app.playing.saving import PERSON_NAME
from belote_env import GameRecord, Match
from belote_env.seeding import derive_seed

DEFAULT_BOT = "pretrained"


def new_record(match: Match) -> GameRecord:
    return GameRecord(match, (PERSON_NAME, *[DEFAULT_BOT] * 3), {"meanings": meanings()})


@dataclass(frozen=True)
class BotChoices:
    opponents: str | None = None
    partner: str | None = None
    hints: str = DEFAULT_BOT
    allow_code: bool = False
    allow_cheating: bool = False

    def join(self, record: GameRecord) -> tuple[GameRecord, dict[str, Player]]:
        """The record in which these bots play from now on, and each bot under its name there."""
        seated = record.players_at(len(record.deals[-1].actions), deal=len(record.deals) - 1)
        asked = self.opponents, self.partner, self.opponents
        specs = [spec or self._stored(name) for spec, name in zip(asked, seated[1:], strict=True)]
        with using_meanings(record.info.get("meanings")):
            bots = {
                spec: enter(spec, record.game.rules, allow_code=self.allow_code, allow_cheating=self.allow_cheating)
                for spec in dict.fromkeys(specs)
            }
            record = replace(record, info=record.info | {"meanings": meanings()})  # With the commits of any branches.
        require_one_seat(bots[specs[1]], "your partner")
        names = PERSON_NAME, *(bots[spec].label for spec in specs)
        return record.continued_by(names), {bot.label: bot for bot in bots.values()}

    def adviser(self, match: Match) -> Adviser:
        return Adviser(self.hints, match.rules, derive_seed(match.seed, "hints"), allow_code=self.allow_code)

    def _stored(self, name: str) -> str:
        if runs_code(spec := name.removesuffix(" (cheating)")) and not self.allow_code:
            raise ValueError(f"The saved match names the outside bot {spec!r}. If you trust it, pass --allow-code.")
        return spec
