"""Game records as arrays for imitation learning."""

import os
import shutil
import tempfile
import warnings
import zipfile
from collections import Counter
from collections.abc import Iterable, Iterator
from contextlib import ExitStack
from itertools import chain, groupby, islice
from pathlib import Path

import numpy as np

from belote_env.encoding.layouts import Encoding, encoding_for, in_game, options_of
from belote_env.encoding.raw import encoded_actions
from belote_env.engine.deal import GAMES_BY_NAME
from belote_env.engine.state import Array
from belote_env.errors import unknown
from belote_env.game.deal import positions
from belote_env.game.raw import game_in, records_of, views_from
from belote_env.game.view import View, Views
from belote_env.storage.files import move_to_new, require_new
from belote_env.storage.records import ONCE_ONLY, GameRecord
from belote_env.storage.versions import Format

ARRAYS = Format("belote-arrays")
_RECORDS_AT_ONCE = 256


def record_arrays(
    records: Iterable[GameRecord], encoding: Encoding | None = None, *, player: str | None = None
) -> dict[str, Array]:
    """One row for each decision: `observation`, `action_mask`, `action`, `seat`, `game` and `margin`.

    The first three are what an environment with this encoding would give and take. `game` numbers the records from 0.
    `margin` is the acting side's score for the deal minus the other side's, and 0 if the deal is unfinished.
    `player` keeps only the decisions of the player with that name.
    """
    if not isinstance(records, Iterable):
        raise ValueError(
            f"The records are a list or an iterator, not a {type(records).__name__}. Write [record] for one."
        )
    if not isinstance(encoding, Encoding | None):
        raise ValueError(f"The encoding is an Encoding, as in Encoding('history'), not {encoding!r}.")
    records = list(records)
    arrays = _arrays(enumerate(records), _fitted(encoding, records[:1]), player)
    players = sorted({name for record in records for name in record.players})
    if player is not None and player not in players and str(player).strip().lower() in map(str.lower, players):
        raise unknown("player", player, players)
    if not len(arrays["action"]):
        cause = f"The players are: {players[:20]}." if records and player else "" if records else ONCE_ONLY
        warnings.warn(f"The records hold no decisions{f' by {player!r}' * bool(player)}. {cause}", stacklevel=2)
    else:
        _warn_of_doubts(Counter(_doubt(record, player) for record in records), player)
    return arrays


def _doubt(record: GameRecord, player: str | None) -> str | None:
    """Why a record that gives no rows might have been meant to."""
    if player is None or player in record.players:
        return None
    alike = (name for name in record.players if player.lower() in name.lower() or name.lower() in player.lower())
    return next((f"name {name!r}" for name in alike), None if record.players else "name no players")


def _warn_of_doubts(doubts: Counter[str | None], player: str | None) -> None:
    for doubt in filter(None, doubts):
        warnings.warn(f"{doubts[doubt]:,} records {doubt}, so they give no rows for {player!r}.", stacklevel=3)


def _fitted(encoding: Encoding | None, first: list[GameRecord]) -> Encoding:
    """The encoding in the game of the first record, if there is one."""
    if not first or not isinstance(first[0], GameRecord):
        return encoding or Encoding()
    game = game_in(first[0].deals[0])
    return in_game(encoding, game) if encoding else encoding_for(game)


def _arrays(records: Iterable[tuple[int, GameRecord]], encoding: Encoding, player: str | None) -> dict[str, Array]:
    rows = [(view, action, game, margin) for game, record in records for view, action, margin in _steps(record, player)]
    if others := {row[0].rules.game for row in rows} - {encoding.game}:
        raise ValueError(f"The records mix the games {encoding.game} and {min(others)}. Export each on its own.")
    runs = [list(run) for _, run in groupby(rows, lambda row: game_in(row[0]))]
    blank = views_from(np.empty(0, GAMES_BY_NAME[encoding.game].record))
    parts = [_columns(Views([row[0] for row in run]), run, encoding) for run in runs] or [_columns(blank, [], encoding)]
    return {name: np.concatenate([part[name] for part in parts]) for name in parts[0]}


def _columns(views: Views, rows: list[tuple[View, int, int, int]], encoding: Encoding) -> dict[str, Array]:
    absolute, games, margins = np.array([row[1:] for row in rows], np.int64).reshape(-1, 3).T
    observations, masks = views.encode(encoding)
    return {
        "observation": observations,
        "action_mask": masks,
        "action": encoded_actions(records_of(views), absolute.copy(), encoding),
        "seat": views.to_act.astype(np.int8),
        "game": games.copy(),
        "margin": margins.astype(np.int16),
    }


def _steps(record: GameRecord, player: str | None) -> Iterator[tuple[View, int, int]]:
    if not isinstance(record, GameRecord):
        raise ValueError(
            f"Expected game records, not a {type(record).__name__}. Use read_records(path) or GameRecord(game)."
        )
    for played in record.deals:
        for deal, action in zip(positions(played), played.actions, strict=False):
            seat, scores = deal.to_act, played.scores
            if player is None or (record.players and record.players[seat] == player):
                yield deal.view(seat), action, scores[seat % 2] - scores[1 - seat % 2]


def export_arrays(
    records: Iterable[GameRecord], path: str | os.PathLike[str], encoding: Encoding, player: str | None = None
) -> int:
    """Write `record_arrays` to a new `.npz` file, with memory that does not grow. Returns the number of rows."""
    path, rows, doubts = Path(path), 0, Counter[str | None]()
    require_new(path)
    first = list(islice(records := iter(records), 1))
    encoding, numbered = _fitted(encoding, first), enumerate(chain(first, records))
    empty, players = _arrays([], encoding, player), set[str]()
    with ExitStack() as stack:
        scratch = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent, prefix=".export-")))
        columns = {name: stack.enter_context((scratch / name).open("w+b")) for name in empty}
        while batch := list(islice(numbered, _RECORDS_AT_ONCE)):
            arrays = _arrays(batch, encoding, player)
            rows += len(arrays["action"])
            doubts.update(_doubt(record, player) for _, record in batch)
            players |= set() if rows else {name for _, record in batch for name in record.players}
            for name, array in arrays.items():
                columns[name].write(array.tobytes())
        if not rows:
            whose = f" by {player!r}. The players are: {sorted(players)[:20]}" if player else ""
            raise ValueError(f"The records hold no decisions{whose}.")
        _warn_of_doubts(doubts, player)
        renamed = {"name": "encoding", "game": "encoding_game"}  # A column is called `game`.
        labels = ARRAYS.header | {renamed.get(name, name): value for name, value in options_of(encoding).items()}
        with zipfile.ZipFile(scratch / "all.npz", "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
            for name, value in labels.items():
                with archive.open(f"{name}.npy", "w") as member:
                    np.save(member, np.array(value))
            for name, column in columns.items():
                header = np.lib.format.header_data_from_array_1_0(empty[name])
                column.seek(0)
                with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                    np.lib.format.write_array_header_1_0(member, header | {"shape": (rows, *empty[name].shape[1:])})
                    shutil.copyfileobj(column, member)
        move_to_new(scratch / "all.npz", path)
    return rows
