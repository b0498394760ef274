"""What a record says about the worth of its scores: its deck, its rules, a forfeit, any cheat, and time to think."""

import hashlib
import json
import math
from functools import cache

from belote_env.game.deal import Deal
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
    start = Deal(deal.deck, deal.dealer, deal.rules)
    cards = [card for place in range(4) for card in sorted(start.hands[(deal.dealer + place) % 4])]
    turned = [] if start.turned is None else [start.turned]
    return int.from_bytes(hashlib.sha256(bytes(cards + turned)).digest()[:6])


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
