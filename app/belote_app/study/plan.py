"""Who plays what in a study, and the folder that keeps it: study.json, and a file of games for each guest."""

import json
import os
import re
import secrets
from collections.abc import Iterator, Mapping, Sequence
from contextlib import chdir, contextmanager, suppress
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from typing import Any, Literal

from pydantic import BaseModel, ConfigDict, ValidationError, model_validator

from belote_agents.registry.built_ins import using_meanings
from belote_agents.registry.contents import changed_contents, file_hashes
from belote_agents.registry.specs import meanings_for, runs_code
from belote_agents.table.players import Player, enter
from belote_app.playing.match import LiveMatch
from belote_app.playing.saving import SavedGames
from belote_env import Deal, GameRecord, Rules, read_records
from belote_env.checks import whole_number
from belote_env.seeding import checked_seed, derive_seed
from belote_env.storage.files import write_atomically
from belote_env.storage.parsing import brief, first_problem, read_document
from belote_env.storage.versions import Format

STUDY_FILE = "study.json"
MOST_DECKS = MOST_GUESTS = 1000
_CODE_LETTERS, _CODE_LENGTH = "ACDEFHJKMNPRTWXY3479", 8  # None is easily taken for another.


def _digits_for(guests: object) -> int:
    return max(2, len(str(len(guests)))) if isinstance(guests, list) else 2


STUDY = Format("belote-study", (lambda fields: fields | {"digits": _digits_for(fields.get("guests"))},))


class Plan(BaseModel):
    """What study.json holds.

    Attributes:
        opponents: Each deck, a guest meets one of these at both opposing seats.
        guests: Their labels.
        meanings: The version that each bare name of a bot stood for when the study began.
        sha256: The hash of each file of the bots.
        working_folder: Where the paths in the bots' specs start from, as a path from the study's folder.
        digits: The least number of digits in the name of a guest's file. It stays as it is when guests are added.
        welcome: The researcher's text for the first page, by language.
        code: What a guest is given after the last deck, if anything.
        redirect: Where a guest is sent then, if anywhere. `{guest}` stands for their label.
    """

    model_config = ConfigDict(strict=True, extra="forbid")

    rules: str | dict[str, Any]
    seed: int
    decks: int
    partner: str
    opponents: list[str]
    guests: list[str]
    meanings: dict[str, str]
    sha256: dict[str, str] = {}
    working_folder: str = ".."
    digits: int
    welcome: dict[Literal["en", "fr"], str] = {}
    code: str = ""
    redirect: str = ""

    @model_validator(mode="after")
    def _check(self) -> "Plan":
        Rules.of(self.rules)
        checked_seed(self.seed)
        whole_number("The number of guests", len(self.guests), 1, MOST_GUESTS)
        whole_number("The number of decks", self.decks, 1, MOST_DECKS)
        whole_number("The number of digits", self.digits, 2, 4)
        if not self.code.isprintable():
            raise ValueError(f"The completion code is a line of text, not {brief(self.code)}.")
        if self.redirect and not re.fullmatch(r"https?://[\w\[][!-~]*", self.redirect, re.ASCII | re.IGNORECASE):
            raise ValueError(
                f"The redirect begins with https:// and has no space or accent, unlike {brief(self.redirect)}."
            )
        if not 1 <= len(self.opponents) <= self.decks:
            raise ValueError("A study needs an opponent, and at least one deck for each opponent.")
        for label in self.guests:
            if not label.strip() or not label.isprintable() or "(cheating)" in label:
                raise ValueError(f"A guest's label is a line of text that marks no cheat, not {brief(label)}.")
        for names in ([*self.guests, *self.bots], self.opponents):
            if twice := next((name for place, name in enumerate(names) if name in names[:place]), None):
                raise ValueError(f"{brief(twice)} is named twice. Every guest and opponent needs a name of its own.")
        return self

    @property
    def bots(self) -> list[str]:
        return list(dict.fromkeys([self.partner, *self.opponents]))

    def changed(self, **fields: Any) -> "Plan":
        return _checked(self.model_dump() | fields)


def new_plan(
    rules: Rules, seed: int | None, decks: int, partner: str, opponents: Sequence[str], guests: Sequence[str]
) -> Plan:
    names = {"partner": partner.strip(), "opponents": [spec.strip() for spec in opponents], "guests": list(guests)}
    deals = {
        "rules": rules.to_json(),
        "seed": checked_seed(seed),
        "decks": decks,
        "meanings": meanings_for([partner, *opponents]),
    }
    code = "".join(secrets.choice(_CODE_LETTERS) for _ in range(_CODE_LENGTH))
    return _checked(deals | names | {"digits": _digits_for(names["guests"]), "code": code})


def numbered_labels(count: int) -> list[str]:
    return [f"guest-{number:02}" for number in range(1, count + 1)]


def _checked(fields: Mapping[str, Any]) -> Plan:
    try:
        return Plan.model_validate(fields)
    except ValidationError as error:
        raise ValueError(first_problem(error).removeprefix(": ")) from None


@dataclass
class Study:
    folder: Path
    plan: Plan

    def __post_init__(self) -> None:
        self.folder = self.folder.resolve()

    @classmethod
    def read(cls, folder: Path) -> "Study":
        if not (path := folder / STUDY_FILE).is_file():
            raise ValueError(f"{folder} has no {STUDY_FILE}. Name the folder that belote-env study was given as --out.")
        try:
            fields = STUDY.read(read_document(path))
            return cls(folder, _checked({key: value for key, value in fields.items() if key not in STUDY.header}))
        except ValueError as error:
            raise ValueError(f"Cannot read the study {path}: {str(error).rstrip('.')}.") from None

    def create(self, bots: Mapping[str, Player]) -> None:
        self.plan.sha256 = {name: digest for bot in bots.values() for name, digest in bot.hashes.items()}
        self.plan = self._worked_from_here(self.plan)
        self._write(replace=False)

    def update(self, plan: Plan) -> None:
        if (plan := self._worked_from_here(plan)) != self.plan:
            self.plan = plan
            self._write(replace=True)

    def _worked_from_here(self, plan: Plan) -> Plan:
        if not plan.sha256:
            return plan
        try:
            return plan.changed(working_folder=Path(os.path.relpath(Path.cwd(), self.folder)).as_posix())
        except ValueError:  # On Windows, it is on another drive.
            return plan.changed(working_folder=str(Path.cwd()))

    def _write(self, *, replace: bool) -> None:
        content = json.dumps(STUDY.header | self.plan.model_dump(), indent=2)
        write_atomically(self.folder / STUDY_FILE, f"{content}\n".encode(), replace=replace)

    @contextmanager
    def beside_its_bots(self) -> Iterator[bool]:
        """Work where the bots' files are: in the current folder, for which it gives `True`, or in the plan's."""
        here = Path.cwd()
        with chdir(found := max(here, self.folder / self.plan.working_folder, key=self._files_in)):
            yield found is here

    def _files_in(self, folder: Path) -> tuple[int, int]:
        """How many of the bots' files are as they were, and how many are there at all."""
        hashes: dict[str, str] = {}
        with suppress(OSError, ValueError), chdir(folder), using_meanings(self.plan.meanings):
            hashes = {name: digest for spec in self.plan.bots for name, digest in file_hashes(spec).items()}
        return len(hashes.items() & self.plan.sha256.items()), len(hashes.keys() & self.plan.sha256.keys())

    @cached_property
    def rules(self) -> Rules:
        return Rules.of(self.plan.rules)

    def enter(self, specs: Sequence[str], *, allow_code: bool, trusted: Sequence[str] = ()) -> dict[str, Player]:
        """The bots, which must be as they were. An outside bot is `trusted` if the user has just typed its spec."""
        for spec in specs:
            if runs_code(spec) and not (allow_code or spec in trusted):
                raise ValueError(f"The study names the outside bot {spec!r}. If you trust it, pass --allow-code.")
        with using_meanings(self.plan.meanings):
            bots = {spec: enter(spec, self.rules, allow_code=allow_code, allow_cheating=True) for spec in specs}
        if cheats := [spec for spec, bot in bots.items() if bot.cheats]:
            raise ValueError(f"{cheats[0]} cheats: it sees every hand, so a study cannot seat it. Choose another bot.")
        now = {name: digest for bot in bots.values() for name, digest in bot.hashes.items()}
        before = {name: digest for name, digest in self.plan.sha256.items() if name in now}
        if changed := changed_contents(before, now):
            raise ValueError(f"{changed[0]} has changed since the study began. Put it back as it was.")
        return bots

    def opponent(self, guest: int, deck: int) -> str:
        """Each guest meets every opponent about equally often, in an order that shows no pattern. So does each deck."""
        return self.plan.opponents[(guest + self._deck_ranks[deck]) % len(self.plan.opponents)]

    @cached_property
    def _deck_ranks(self) -> list[int]:
        return sorted(range(self.plan.decks), key=lambda deck: derive_seed(self.plan.seed, "opponents", deck))

    def unplayed(self, guest: int, deck: int) -> GameRecord:
        plan, opponent = self.plan, self.opponent(guest, deck)
        deal = Deal.from_seed(plan.seed, deck, rules=self.rules)
        info = {"seed": plan.seed, "deck": deck, "meanings": plan.meanings}
        return GameRecord(deal, (plan.guests[guest], opponent, plan.partner, opponent), info)

    def file(self, guest: int) -> Path:
        """A label may be any text, so files go by number."""
        return self.folder / f"guest-{guest + 1:0{self.plan.digits}}.jsonl"

    def games(self, guest: int) -> list[GameRecord]:
        """A guest's deals so far, of which the last may be unfinished."""
        path = self.file(guest)
        records = list(read_records(path)) if path.exists() else []
        for deck, record in enumerate(records):
            if not self._is_planned(record, guest, deck) or not (record.game.is_over or record is records[-1]):
                raise ValueError(f"Game {deck + 1} of {path} is not the one that this study deals to that guest.")
        return records

    def _is_planned(self, record: GameRecord, guest: int, deck: int) -> bool:
        if deck >= self.plan.decks or not isinstance(record.game, Deal):
            return False
        planned = self.unplayed(guest, deck)
        has_its_info = all(record.info.get(key) == value for key, value in planned.info.items())
        return has_its_info and record.position() == planned.game and record.players == planned.players


@dataclass(frozen=True)
class GuestGames:
    study: Study
    guest: int
    bots: Mapping[str, Player]
    number: int = 1

    def open(self) -> LiveMatch:
        file, played = SavedGames(self.study.file(self.guest)), self.study.games(self.guest)
        return LiveMatch(file, played, self.bots, self._from(len(played)))

    def _from(self, first: int) -> Iterator[GameRecord]:
        return (self.study.unplayed(self.guest, deck) for deck in range(first, self.study.plan.decks))
