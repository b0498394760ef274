"""Luck-free margins of recorded games."""

from collections.abc import Iterable, Mapping, Sequence
from typing import NamedTuple

import numpy as np

from belote_agents.luck.fit import MisfitError
from belote_agents.luck.judge import Judge
from belote_agents.protocol.traits import with_fixed_rules
from belote_agents.table.players import Bot, Player, enter
from belote_env import Deal, GameRecord, Rules
from belote_env.checks import whole_number
from belote_env.engine.state import Array, as_bytes, side_of
from belote_env.game.raw import records_of
from belote_env.seeding import checked_seed
from belote_env.storage.circumstances import has_cheat, margin_of
from belote_env.storage.records import PlayedGames, records_in

REFERENCE = "pretrained-v2"


class PlayedDeal(NamedTuple):
    game: int  # The number of its record.
    deal: Deal
    margin: int | None  # Side 0's, as the arena scores it. `None` if it is unfinished.


class Judged(NamedTuple):
    """The tested side's figures for each deal. The reference finishes an unfinished one for the tested player."""

    plain: Array
    luck_free: Array
    departures: Array


def luck_free_margins(
    games: PlayedGames,
    seats: int | Iterable[int],
    others: Bot | Mapping[int, Bot],
    *,
    reference: Bot = REFERENCE,
    seed: int = 0,
    allow_code: bool = False,
) -> Array:
    """The tested side's margin in each recorded deal, with the luck of the cards taken out.

    Each value has the same expectation as the deal's real margin, and far less variance. So average them as you would
    real margins; one alone says little. No duplicate play is needed. The tested player may be a person or any bot,
    as long as it knew only what its seats were shown, and had not met the deck before.

    A value depends only on its own deal and the seed, so games can be judged as they come, though many at once are
    quicker. Different decks give independent values. Players who met the same deck share some noise, which counts as
    part of that deck's luck.

    Args:
        games: Record files, or records, deals or matches. A match gives a value for each of its deals.
        seats: The tested seat, or both seats of a side. If a person's partner is a search bot or a black box, name
            both seats: the value is the same side's margin, with less of its luck removed.
        others: The bot that played at all the other seats, or a mapping from each of them to its bot. Each must be a
            baseline, a pretrained bot, a policy file or `from_function`'s agent.
        reference: The bot that stands in for the tested seats, of the same kinds. The closer it is to the tested
            player, the more luck is removed.
        seed: Seeds the sampling.
        allow_code: Let a policy file import its custom network.

    Returns:
        A value for each deal, in order. A forfeit counts as the arena scores it. In any other unfinished deal, the
        reference plays on for the tested seats.

    Raises:
        UnknownChoicesError: If one of `others` is not of those kinds. To find that out before any game is played,
            pass a new `Deal` under the same rules.
        ValueError: If one of `others` would not have made a move that its seat made.
    """
    return judged_at(games, seats, others, reference, seed, allow_code=allow_code).luck_free


def judged_at(
    games: PlayedGames,
    seats: int | Iterable[int],
    others: Bot | Mapping[int, Bot],
    reference: Bot = REFERENCE,
    seed: int = 0,
    *,
    allow_code: bool = False,
) -> Judged:
    tested, seed = _checked_seats(seats), checked_seed(seed)
    bots = _bots_by_seat(others, tested)
    played = played_deals(records_in(games))
    figures = np.empty((len(Judged._fields), len(played)))
    for rules in dict.fromkeys(each.deal.rules for each in played):
        players = {id(bot): imagined(bot, rules, allow_code) for bot in (reference, *bots.values())}
        seated = [[players[id(bots[seat])] if seat in bots else None] * 2 for seat in range(4)]
        judge = Judge(seated, players[id(reference)], seed, duplicate=False)
        rows = [row for row, each in enumerate(played) if each.deal.rules == rules]
        figures[:, rows] = judged(judge, [played[row] for row in rows])
    return Judged(*figures)


@with_fixed_rules()
def imagined(bot: Bot, rules: Rules, allow_code: bool) -> Player:
    """A bot that the judge will ask about other deals."""
    if (player := enter(bot, rules, allow_code=allow_code, allow_cheating=True)).cheats:
        raise ValueError(f"Luck cannot be removed, because {player.name} sees every hand.")
    return player


def played_deals(records: Iterable[GameRecord]) -> list[PlayedDeal]:
    played = []
    for number, record in enumerate(records):
        if has_cheat(record):
            raise ValueError(f"Luck cannot be removed from game {number}: one of its players saw every hand.")
        played += [PlayedDeal(number, deal, margin_of(record, deal, 0)) for deal in record.deals]
    return played


def judged(judge: Judge, played: Sequence[PlayedDeal]) -> Judged:
    ends = np.concatenate([as_bytes(records_of(each.deal)) for each in played]).view(records_of(played[0].deal).dtype)
    try:
        judge.require_fit(ends[:, 0])
    except MisfitError as error:
        where = "these games" if error.deal is None else f"game {played[error.deal].game}"
        advice = "Name the bots that played, with their versions and any temperature (--others, or others= in Python)"
        raise ValueError(f"Luck cannot be removed from {where}: {error}. {advice}.") from None
    margins, departures, endings = judge.verdicts(ends[:, 0])
    sign = -1 if judge.side else 1
    plain = np.array(
        [end if each.margin is None else sign * each.margin for each, end in zip(played, endings, strict=True)]
    )
    return Judged(plain, margins + np.where([each.deal.is_over for each in played], 0, plain), departures)


def unfinished_deals(count: int, reference: str) -> str:
    """The condition that says so."""
    return f"Unfinished deals count, as {reference} would have played them on from where they were left: {count:,}."


def _checked_seats(seats: int | Iterable[int]) -> list[int]:
    listed = seats if isinstance(seats, Iterable) else [seats]
    tested = sorted({whole_number("A tested seat", seat, 0, 3) for seat in listed})
    if len(set(map(side_of, tested))) != 1:
        raise ValueError(f"Test one seat, or the two seats of a side, such as (0, 2), not {tested}.")
    return tested


def _bots_by_seat(others: Bot | Mapping[int, Bot], tested: list[int]) -> dict[int, Bot]:
    rest = [seat for seat in range(4) if seat not in tested]
    if not isinstance(others, Mapping):
        return dict.fromkeys(rest, others)
    if set(others) != set(rest):
        raise ValueError(f"Name a bot for each of the seats {rest}, which are not tested, and not for {list(others)}.")
    return dict(others)
