"""Game records as arrays for imitation learning."""

import os
import shutil
import tempfile
import warnings
import zipfile
import zlib
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack, contextmanager
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import IO, Any, NamedTuple

import numpy as np

from belote_env.checks import unknown
from belote_env.encoding.layouts import Encoding, in_game, options_of
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.deal import GAMES_BY_NAME, game_of
from belote_env.engine.state import OVER, Array
from belote_env.game.deal import Deal
from belote_env.game.raw import game_in, joined_records, records_of, views_from
from belote_env.game.replaying import decisions_in
from belote_env.game.rules import Rules
from belote_env.storage.circumstances import deck_keys, forfeiting_seat, has_cheat, margin_of, rules_text, thinking_time
from belote_env.storage.files import move_to_new, require_new
from belote_env.storage.records import ONCE_ONLY, GameRecord, PlayedGames, records_in
from belote_env.storage.versions import Format

# Version 2 adds arrays and scores a forfeit, and version 3 adds `deck`. NumPy opens each, and the package reads none.
ARRAYS = Format("belote-arrays", (dict, dict))
_RECORDS_AT_ONCE = 256
_FACTS = np.dtype(
    [
        ("position", np.int32),  # Among those of its batch of deals. It is the one fact that is no column.
        ("action", np.int64),
        ("seat", np.int8),
        ("game", np.int64),
        ("margin", np.int16),
        ("finished", np.bool_),
        ("forfeited", np.bool_),
        ("cheating", np.bool_),
        ("rules", np.int64),
        ("deck", np.int64),
        ("seconds", np.float32),
    ]
)


def record_arrays(
    records: PlayedGames, encoding: Encoding | None = None, *, player: str | None = None
) -> dict[str, Array]:
    """One row for each decision, or for each of those that the named `player` made.

    Returns:
        `observation`, `action_mask` and `action`, as an environment with this encoding would give and take them.
        `seat`, and `game`, which numbers the records from 0. `margin`, the acting side's score for the deal minus the
        other side's. It is a true score only where `finished` is set: a deal that was `forfeited` is the worst possible
        loss, as in the arena, and any other has 0. `cheating`, whether a player of that game saw every hand. `rules`,
        which numbers the different rules among the records, in the order of their names. `deck`, which is equal
        wherever the same cards were dealt, in any file: split training and test data by it. If any of the decisions was
        timed at the browser table, `seconds` has each one's thinking time, and NaN for the others.
    """
    if not isinstance(encoding, Encoding | None):
        raise ValueError(f"The encoding is an Encoding, as in Encoding('history'), not {encoding!r}.")
    decisions = _Decisions(player)
    batches = list(decisions.read(records_in(records)))
    encoding = decisions.fitted(encoding, encoding.declarations) if encoding else decisions.fitted(Encoding(), None)
    parts = [decisions.columns(*batch, encoding) for batch in batches or [_no_decisions(encoding)]]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def export_arrays(
    records: Iterable[GameRecord],
    path: str | os.PathLike[str],
    encoding: Encoding,
    player: str | None = None,
    *,
    declarations: bool | None = None,
) -> int:
    """Write `record_arrays` to a new `.npz` file, with memory that does not grow. Returns the number of rows.

    By default, declarations are observed if any record has them.
    """
    path, decisions = Path(path), _Decisions(player)
    require_new(path)
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-")))
        waiting = stack.enter_context((scratch / "waiting").open("w+b"))  # The last record may change the encoding.
        sizes = []
        for deals, facts in decisions.read(records):
            sizes.append((deals.dtype, len(deals), len(facts)))
            waiting.writelines([deals.tobytes(), facts.tobytes()])
        if not decisions.count:
            raise ValueError("The records hold no decisions.")
        encoding = decisions.fitted(encoding, encoding.declarations or declarations)
        empty = decisions.columns(*_no_decisions(encoding), encoding)
        later = {name: stack.enter_context((scratch / name).open("w+b")) for name in empty if name != "observation"}
        waiting.seek(0)
        with zipfile.ZipFile(scratch / "all.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, value in _labels(encoding, decisions.rule_names).items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(value))
            # A zip takes one array at a time, so the largest goes straight in while the others wait.
            with _new_array(archive, "observation", empty["observation"], decisions.count) as member:
                for kind, count, rows in sizes:
                    deals, facts = np.fromfile(waiting, kind, count), np.fromfile(waiting, _FACTS, rows)
                    for name, array in decisions.columns(deals, facts, encoding).items():
                        later.get(name, member).write(array.data)
            for name, column in later.items():
                column.seek(0)
                with _new_array(archive, name, empty[name], decisions.count) as member:
                    shutil.copyfileobj(column, member)
        move_to_new(scratch / "all.npz", path)
    return decisions.count


@contextmanager
def _new_array(archive: zipfile.ZipFile, name: str, like: Array, rows: int) -> Iterator[IO[bytes]]:
    """An array in a deflated archive, which is ready for the bytes of its rows."""
    from isal import isal_zlib

    header = np.lib.format.header_data_from_array_1_0(like) | {"shape": (rows, *like.shape[1:])}
    with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
        # zlib would take half of an export's time. If a later `zipfile` ignores this, the file is still right.
        vars(member)["_compressor"] = isal_zlib.compressobj(1, wbits=-zlib.MAX_WBITS)
        np.lib.format.write_array_header_1_0(member, header)
        yield member


def _labels(encoding: Encoding, rule_names: list[str]) -> Mapping[str, Any]:
    renamed = {"name": "encoding", "game": "encoding_game"}  # A column is called `game`.
    options = {renamed.get(name, name): value for name, value in options_of(encoding).items()}
    return ARRAYS.header | options | {"rule_names": rule_names}


def _no_decisions(encoding: Encoding) -> tuple[Array, Array]:
    return np.empty(0, GAMES_BY_NAME[encoding.game].record), np.empty(0, _FACTS)


class _RecordedDeal(NamedTuple):
    number: int  # That of its record.
    record: GameRecord
    place: int  # Among the record's deals.
    deal: Deal


class _Decisions:
    """Reads the decisions out of records. They are encoded once all are read, so that their order does not matter."""

    def __init__(self, player: str | None) -> None:
        self._player, self.count, self._any_timed = player, 0, False
        self._rules: dict[Rules, int] = {}
        self._tables = Counter[tuple[str, ...]]()

    @property
    def rule_names(self) -> list[str]:
        return sorted(map(rules_text, self._rules))

    def read(self, records: Iterable[GameRecord]) -> Iterator[tuple[Array, Array]]:
        """Batches of deals' engine records, each with the `_FACTS` of its decisions."""
        numbered = enumerate(records)
        while batch := list(islice(numbered, _RECORDS_AT_ONCE)):
            recorded = (each for number, record in batch for each in self._deals(number, record))
            for _, run in groupby(recorded, lambda each: game_in(each.deal)):
                deals, facts = self._rows(list(run))
                self.count += len(facts)
                self._any_timed |= bool(np.isfinite(facts["seconds"]).any())
                if len(facts):
                    yield deals, facts
        self._check_player()

    def _deals(self, number: int, record: GameRecord) -> list[_RecordedDeal]:
        names = record.player_names
        self._tables[tuple(sorted(names))] += 1
        if self._player is not None and self._player not in names:
            return []
        return [_RecordedDeal(number, record, place, deal) for place, deal in enumerate(record.deals)]

    def _number_of(self, rules: Rules) -> int:
        number = self._rules.setdefault(rules, len(self._rules))
        if len(games := {each.game for each in self._rules}) > 1:
            raise ValueError(f"The records mix the games {' and '.join(sorted(games))}. Export each on its own.")
        return number

    def _facts_of_deals(self, run: list[_RecordedDeal], deals: Array) -> Array:
        """What all the decisions of each deal share, with side 0's margin."""
        facts, game = np.zeros(len(run), _FACTS), game_of(deals)
        switches = deals[[name for name in game.switches if name not in game.implied]].tolist()
        alike = dict(zip(switches, run, strict=True))
        numbers = {stored: self._number_of(each.deal.rules) for stored, each in alike.items()}
        facts["rules"], facts["deck"] = [numbers[stored] for stored in switches], deck_keys(deals)
        facts["game"], facts["cheating"] = [each.number for each in run], [has_cheat(each.record) for each in run]
        facts["margin"], facts["finished"] = deals["scores"][:, 0] - deals["scores"][:, 1], deals["phase"] == OVER
        for row in np.flatnonzero(~facts["finished"]):
            _, record, _, deal = run[row]
            facts["margin"][row] = margin_of(record, deal, 0) or 0
            facts["forfeited"][row] = forfeiting_seat(record, deal) is not None
        return facts

    def _rows(self, run: list[_RecordedDeal]) -> tuple[Array, Array]:
        deals = joined_records([records_of(each.deal) for each in run])
        states, actions, counts = decisions_in(deals)
        facts = self._facts_of_deals(run, deals).repeat(counts)
        facts["action"], facts["seat"], facts["seconds"] = actions, states["to_act"], np.nan
        facts["position"] = np.arange(len(facts))
        facts["margin"] *= 1 - 2 * (facts["seat"] % 2)
        kept, stops = np.ones(len(facts), bool), counts.cumsum()
        for (_, record, place, _), start, stop in zip(run, (stops - counts).tolist(), stops.tolist(), strict=True):
            if "seconds" in record.info:
                facts["seconds"][start:stop] = [thinking_time(record, place, move) for move in range(stop - start)]
            if self._player is not None:
                seats = enumerate(facts["seat"][start:stop].tolist())
                kept[start:stop] = [record.players_at(move, deal=place)[seat] == self._player for move, seat in seats]
        return deals, facts if kept.all() else facts[kept]

    def _check_player(self) -> None:
        player, names = self._player, sorted({name for table in self._tables for name in table})
        if not self._tables:
            raise ValueError(f"There are no records, so they hold no decisions. {ONCE_ONLY}")
        if player is None:
            return
        if player not in names:
            raise unknown("player", player, names) if names else ValueError("The records name no players.")
        left_out = Counter[str]()
        for table, count in self._tables.items():
            alike = (name for name in table if player.lower() in name.lower() or name.lower() in player.lower())
            if player not in table and (whom := next(map(repr, alike), None if table else "no players")):
                left_out[whom] += count
        for whom, count in left_out.items():
            warnings.warn(f"{count:,} records name {whom}, so they give no rows for {player!r}.", stacklevel=4)

    def fitted(self, encoding: Encoding, declarations: bool | None) -> Encoding:
        """The encoding in the records' game, with declarations as asked or else if any record has them."""
        if declarations is None:
            declarations = not encoding.is_situated and any(rules.declarations for rules in self._rules)
        encoding = replace(encoding, declarations=declarations)
        return in_game(encoding, GAMES_BY_NAME[next(iter(self._rules)).game]) if self._rules else encoding

    def columns(self, deals: Array, facts: Array, encoding: Encoding) -> dict[str, Array]:
        columns = {name: facts[name].copy() for name in _FACTS.names or () if name != "seconds" or self._any_timed}
        views = views_from(decisions_in(deals)[0], columns.pop("position").astype(np.int64))
        observations, masks = views.encode(encoding)
        columns["action"] = encoded_actions(records_of(views), columns["action"], encoding)
        columns["rules"] = np.searchsorted(self.rule_names, list(map(rules_text, self._rules)))[facts["rules"]]
        return {"observation": observations, "action_mask": masks, **columns}
