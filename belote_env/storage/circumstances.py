"""What a record says about the worth of its scores: its deck, its rules, a forfeit, any cheat, and time to think."""

import hashlib
import json
import math
from functools import cache

import numpy as np

from belote_env.engine.cards import NUM_CARDS
from belote_env.engine.state import NOBODY, Array
from belote_env.game.deal import Deal
from belote_env.game.raw import records_of
from belote_env.game.rules import Rules, worst_margin
from belote_env.storage.records import GameRecord


@cache
def rules_text(rules: Rules) -> str:
    """A preset's name, or else the switches that differ, as JSON."""
    stored = rules.to_json()
    return stored if isinstance(stored, str) else json.dumps(stored)


def deck_key(deal: Deal) -> int:
    """A number that is equal wherever the same cards were dealt, and has few enough digits for a spreadsheet.

    It hashes the hands that were bid on, from the dealer's onward, since a seat cannot tell two such deals apart by
    its number or by the order in which its cards came.
    """
    return deck_keys(records_of(deal))[0]


def deck_keys(states: Array) -> list[int]:
    """The same for engine records, of which there is at least one."""
    hands = np.take_along_axis(states["opening"], (states["dealer"][:, None] + np.arange(4)) % 4, axis=1)
    cards = np.nonzero(hands[:, :, None] >> np.arange(NUM_CARDS) & 1)[2].reshape(len(states), -1)
    if states["turned"][0] != NOBODY:
        cards = np.column_stack([cards, states["turned"]])
    return [int.from_bytes(hashlib.sha256(row.tobytes()).digest()[:6]) for row in cards.astype(np.uint8)]


def forfeiting_seat(record: GameRecord, deal: Deal) -> int | None:
    """The seat whose fault cut this deal of the record short. The arena notes it, but `info` may hold anything."""
    forfeit = record.info.get("forfeit")
    seat = forfeit.get("seat") if isinstance(forfeit, dict) else None
    return seat if type(seat) is int and 0 <= seat < 4 and not deal.is_over else None


def margin_of(record: GameRecord, deal: Deal, side: int) -> int | None:
    """A side's margin as the arena scores it: a forfeit is the worst possible loss. `None` if it is unfinished."""
    if (offender := forfeiting_seat(record, deal)) is not None:
        return worst_margin(deal.rules) * (-1 if offender % 2 == side else 1)
    return deal.scores[side] - deal.scores[1 - side] if deal.is_over else None


def thinking_time(record: GameRecord, deal: int, action: int) -> float:
    """The seconds that a person took over action number `action` of deal number `deal`, or NaN if it was not timed."""
    found = record.info.get("seconds")
    for place in (deal, action):
        found = found[place] if isinstance(found, list) and place < len(found) else None
    return float(found) if type(found) in (int, float) and found is not None and 0 <= found < 1e9 else math.nan


def has_cheat(record: GameRecord) -> bool:
    """Whether any player saw every hand, as the arena marks it in that player's name."""
    return any("(cheating)" in name for name in record.player_names)
