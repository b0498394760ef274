"""Games as flat rows, which `pandas.DataFrame` and `csv.DictWriter` take as they are."""

import math
from collections.abc import Iterable, Iterator, Sequence
from typing import Any, TypeAlias

from belote_agents.arena.results.kinds import Result
from belote_agents.solver.api import card_costs
from belote_env import Deal, GameRecord, action_name
from belote_env.engine.cards import STRAINS
from belote_env.game.deal import positions
from belote_env.game.notation import names
from belote_env.game.raw import game_in
from belote_env.storage.circumstances import deck_key, forfeiting_seat, margin_of, rules_text, thinking_time
from belote_env.storage.records import PlayedGames, records_in

GameSource: TypeAlias = Result | PlayedGames
Row: TypeAlias = dict[str, str | float | None]

_NOBODY = (None,) * 4
_LAST_COLUMNS = (
    "value",
    "doubled",
    "auction",
    "declared",
    "opponent_declared",
    "partner",
    "opponent_partner",
    "rules",
    "deck_number",
    "seconds",
)


def play_rows(games: GameSource) -> list[Row]:
    """One row for each deal that was played: who met, who took in what, the outcome and the margin.

    A row is written from the side of `bot`: a contest's first bot, or else seats 0 and 2.

    Args:
        games: A result that was played with `keep_games=True`, files of records, or records.
    """
    return _with_same_columns(list(each_play(games)))


def decision_rows(games: GameSource, *, cost: bool = False) -> list[Row]:
    """One row for each bid and card, forced ones included. `game` and `deal` join it to `play_rows`.

    Args:
        games: As for `play_rows`.
        cost: Add what each card gave up against the solver's best, as a margin in card points. This is slow.
    """
    return _with_same_columns(list(each_decision(games, cost)))


def each_play(games: GameSource) -> Iterator[Row]:
    """`play_rows` one at a time, each with the columns of its own game alone."""
    for place, record, deal in _plays(games):
        side, players = int(_whole(record.info, "half") == 1), record.players_in(place["deal"]) or _NOBODY
        partners: Row = {"partner": players[side + 2], "opponent_partner": players[3 - side]}
        last = partners | _last_columns(record, deal) | _time(record, place["deal"], range(len(deal.actions)))
        yield place | _play(record, deal, side, players) | _own_columns(deal, side) | last


def each_decision(games: GameSource, cost: bool) -> Iterator[Row]:
    for place, record, deal in _plays(games):
        last = {"outcome": _outcome(record, deal)} | _last_columns(record, deal)
        for number, (position, action) in enumerate(zip(positions(deal), deal.actions, strict=False)):
            costs: Row = {"cost": card_costs(position).get(action)} if cost else {}
            players = record.players_at(number, deal=place["deal"]) or _NOBODY
            yield (
                place
                | _decision(players, number, position, action)
                | costs
                | last
                | _time(record, place["deal"], [number])
            )


def in_column_order(names: Iterable[str]) -> list[str]:
    """The columns of rows from several games, in an order that does not depend on which came first."""
    return sorted(names, key=lambda name: _LAST_COLUMNS.index(name) if name in _LAST_COLUMNS else -1)


def _with_same_columns(rows: list[Row]) -> list[Row]:
    columns = in_column_order({name: None for row in rows for name in row})
    return [{name: row.get(name) for name in columns} for row in rows]


def _plays(games: GameSource) -> Iterator[tuple[dict[str, Any], GameRecord, Deal]]:
    if isinstance(games, Result) and not games.games:
        raise ValueError("This result holds no games. Play it with keep_games=True, or give the file of its record=.")
    for game, record in enumerate(records_in(games.games if isinstance(games, Result) else games)):
        for number, deal in enumerate(record.deals):
            yield (
                {"game": game, "deal": number, "seed": _whole(record.info, "seed"), "deck": deck_key(deal)},
                record,
                deal,
            )


def _last_columns(record: GameRecord, deal: Deal) -> Row:
    return {"rules": rules_text(deal.rules), "deck_number": _whole(record.info, "deck")}


def _time(record: GameRecord, deal: int, actions: Iterable[int]) -> Row:
    """How long a person thought over these actions. Games in which nobody was timed have no such column."""
    if "seconds" not in record.info:
        return {}
    times = [seconds for action in actions if not math.isnan(seconds := thinking_time(record, deal, action))]
    return {"seconds": round(sum(times), 2) if times else None}


def _whole(info: Any, key: str) -> int | None:
    """The arena writes these numbers, but a record's info may hold anything."""
    return info[key] if isinstance(info, dict) and type(info.get(key)) is int else None


def _role(deal: Deal, seat: int) -> str | None:
    return None if deal.taker is None else "taker" if deal.taker % 2 == seat % 2 else "defender"


def _trump(deal: Deal) -> str | None:
    return None if deal.trump is None else STRAINS[deal.trump]


def _outcome(record: GameRecord, deal: Deal) -> str:
    return deal.result or ("unfinished" if forfeiting_seat(record, deal) is None else "forfeit")


def _play(record: GameRecord, deal: Deal, side: int, players: Sequence[str | None]) -> Row:
    ours, theirs = (deal.scores[side], deal.scores[1 - side]) if deal.is_over else (None, None)
    return {
        "bot": players[side],
        "opponent": players[1 - side],
        "side": side,
        "dealer": deal.dealer,
        "turned": None if deal.turned is None else action_name(deal.turned),
        "taker": deal.taker,
        "taker_bot": None if deal.taker is None else players[deal.taker],
        "role": _role(deal, side),
        "round": None if deal.taker is None else 1 + max(game_in(deal).strains_named(deal.bids)) // 4,
        "trump": _trump(deal),
        "outcome": _outcome(record, deal),
        "score": ours,
        "opponent_score": theirs,
        "margin": margin_of(record, deal, side),
    }


def _own_columns(deal: Deal, side: int) -> Row:
    """Those that only contrée has, or only a game with declarations."""
    if game_in(deal).has_values:
        contract = deal.contract if deal.taker is not None else None
        stakes: Row = {"value": contract.value if contract else None, "doubled": contract.doubled if contract else None}
        return stakes | {"auction": names(deal.bids, game_in(deal))}
    ours, theirs = deal.declared[side], deal.declared[1 - side]
    return {"declared": ours, "opponent_declared": theirs} if deal.rules.declarations else {}


def _decision(players: Sequence[str | None], number: int, position: Deal, action: int) -> Row:
    seat, legal = position.to_act, position.legal_actions()
    return {
        "number": number,
        "seat": seat,
        "bot": players[seat],
        "phase": position.phase,
        "trick": None if position.trump is None else 1 + len(position.plays) // 4,
        "role": _role(position, seat),
        "trump": _trump(position),
        "hand": names(position.hands[seat]),
        "table": names(position.current_trick),
        "legal": names(legal, game_in(position)),
        "choices": len(legal),
        "action": action_name(action, position.rules),
    }
