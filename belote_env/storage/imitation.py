"""Game records as arrays for imitation learning."""

import os
import shutil
import tempfile
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from contextlib import ExitStack
from dataclasses import replace
from itertools import groupby, islice
from pathlib import Path
from typing import Any

import numpy as np

from belote_env.checks import unknown
from belote_env.encoding.layouts import Encoding, in_game, options_of
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.state import Array
from belote_env.game.deal import positions
from belote_env.game.raw import game_in, records_of, views_from
from belote_env.game.rules import Rules
from belote_env.game.view import View, Views
from belote_env.storage.circumstances import deck_key, forfeiting_seat, has_cheat, margin_of, rules_text, thinking_time
from belote_env.storage.files import move_to_new, require_new
from belote_env.storage.records import ONCE_ONLY, GameRecord, PlayedGames, records_in
from belote_env.storage.versions import Format

# Version 2 adds arrays and scores a forfeit, and version 3 adds `deck`. NumPy opens each, and the package reads none.
ARRAYS = Format("belote-arrays", (dict, dict))
_RECORDS_AT_ONCE = 256
_FACTS = np.dtype(
    [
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
        kinds = []
        for states, facts in decisions.read(records):
            kinds.append((states.dtype, len(states)))
            waiting.writelines([states.tobytes(), facts.tobytes()])
        if not decisions.count:
            raise ValueError("The records hold no decisions.")
        encoding = decisions.fitted(encoding, encoding.declarations or declarations)
        empty = decisions.columns(*_no_decisions(encoding), encoding)
        columns = {name: stack.enter_context((scratch / name).open("w+b")) for name in empty}
        waiting.seek(0)
        for kind, count in kinds:
            states, facts = (np.fromfile(waiting, dtype, count) for dtype in (kind, _FACTS))
            for name, array in decisions.columns(states, facts, encoding).items():
                columns[name].write(array.tobytes())
        with zipfile.ZipFile(scratch / "all.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, value in _labels(encoding, decisions.rule_names).items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(value))
            for name, column in columns.items():
                header = np.lib.format.header_data_from_array_1_0(empty[name])
                header["shape"] = decisions.count, *empty[name].shape[1:]
                column.seek(0)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header)
                    shutil.copyfileobj(column, member)
        move_to_new(scratch / "all.npz", path)
    return decisions.count


def _labels(encoding: Encoding, rule_names: list[str]) -> Mapping[str, Any]:
    renamed = {"name": "encoding", "game": "encoding_game"}  # A column is called `game`.
    options = {renamed.get(name, name): value for name, value in options_of(encoding).items()}
    return ARRAYS.header | options | {"rule_names": rule_names}


def _no_decisions(encoding: Encoding) -> tuple[Array, Array]:
    return np.empty(0, GAMES_BY_NAME[encoding.game].record), np.empty(0, _FACTS)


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
        """Batches of views' records, each with its `_FACTS`."""
        numbered = enumerate(records)
        while batch := list(islice(numbered, _RECORDS_AT_ONCE)):
            rows = (row for number, record in batch for row in self._rows(number, record))
            for _, run in groupby(rows, lambda row: game_in(row[0])):
                views, facts = zip(*run, strict=True)
                self.count += len(views)
                known = np.array(list(facts), _FACTS)
                self._any_timed |= bool(np.isfinite(known["seconds"]).any())
                yield records_of(Views(views)), known
        self._check_player()

    def _rows(self, number: int, record: GameRecord) -> Iterator[tuple[View, tuple[float, ...]]]:
        self._tables[tuple(sorted(record.player_names))] += 1
        if self._player not in (None, *record.player_names):
            return
        rules = self._rules.setdefault(record.game.rules, len(self._rules))
        if len(games := {each.game for each in self._rules}) > 1:
            raise ValueError(f"The records mix the games {' and '.join(sorted(games))}. Export each on its own.")
        for place, played in enumerate(record.deals):
            margins = [margin_of(record, played, side) or 0 for side in range(2)]
            of_deal = (
                played.is_over,
                forfeiting_seat(record, played) is not None,
                has_cheat(record),
                rules,
                deck_key(played),
            )
            for move, (deal, action) in enumerate(zip(positions(played), played.actions, strict=False)):
                seat = deal.to_act
                if self._player is None or record.players_at(move, deal=place)[seat] == self._player:
                    seconds = thinking_time(record, place, move)
                    yield deal.view(seat), (action, seat, number, margins[seat % 2], *of_deal, seconds)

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

    def columns(self, states: Array, facts: Array, encoding: Encoding) -> dict[str, Array]:
        observations, masks = views_from(states).encode(encoding)
        columns = {name: facts[name].copy() for name in _FACTS.names or () if name != "seconds" or self._any_timed}
        columns["action"] = encoded_actions(states, columns["action"], encoding)
        columns["rules"] = np.searchsorted(self.rule_names, list(map(rules_text, self._rules)))[facts["rules"]]
        return {"observation": observations, "action_mask": masks, **columns}
