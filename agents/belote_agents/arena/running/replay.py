"""Games that a checkpoint saves, so that a resume can require the same moves of the user's bots.

They catch what no hash does: an object's weights, a library, a global, a file that the bot does not list.
"""

import hashlib
import warnings
from collections.abc import Sequence
from dataclasses import replace
from typing import Any

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.workers import Workers
from belote_agents.protocol.traits import Pace
from belote_agents.table.players import Player
from belote_env import GameRecord

_FEWEST_DECKS, _MOST_DECKS = 4, 50
_SEEDING = 2  # Games with no such mark were played when a bot's own generators were seeded before each move.
_QUICK_DECKS = 200  # Bots that play in batches save this many, so that a small change of weights shows.
_SHARE = 50  # Beyond the fewest, one deck in this many of a pairing is saved.


def _has_users_code(bot: Player) -> bool:
    return any(part.runs_user_code for part in bot.parts)


def _first_decks(pairing: Pairing, count: int) -> Pairing:
    terms = replace(pairing.terms, solver_loss=False, keep_margins=False, reference=None, until=None)
    return replace(pairing, count=count, terms=terms)


def save_games(pairings: Sequence[Pairing], workers: Workers) -> list[dict[str, Any]]:
    """Each is played twice. Bots that cannot repeat their moves, such as those on a time budget, save none."""
    saved = []
    for index in _one_for_each_bot(pairings):
        pairing = pairings[index]
        wanted = max(1 if pairing.terms.matches else _FEWEST_DECKS, min(pairing.count // _SHARE, _MOST_DECKS))
        is_quick = all(bot.pace <= Pace.BATCHED for bot in pairing.players)
        count = min(_QUICK_DECKS if is_quick else wanted, pairing.count, pairing.chunk_size)
        games, again = (_moves(pairing, count, workers) for _ in range(2))
        if games == again:
            saved.append({"pairing": index, "games": games, "seeding": _SEEDING})
    return saved


def require_same_moves(saved: list[dict[str, Any]], pairings: Sequence[Pairing], workers: Workers) -> None:
    for stored in saved:
        pairing, before = pairings[stored["pairing"]], stored["games"]
        is_seeded = any(part.seeding == "declared" for bot in pairing.players for part in bot.parts)
        games = _moves(pairing, len(before) // 2, workers)
        pairs = enumerate(zip(games, before, strict=True))
        differing = [game for game, (now, then) in pairs if now and then and now != then]
        # A bot that seemed to repeat its moves may have done so by chance. A changed one differs in the same way again.
        if differing and games == _moves(pairing, len(before) // 2, workers):
            names = " or ".join(dict.fromkeys(bot.name for bot in pairing.players if _has_users_code(bot)))
            if is_seeded and "seeding" not in stored:
                warnings.warn(
                    f"{names} drew other random numbers when this checkpoint was saved, so only its files can show "
                    "that it is the same bot.",
                    stacklevel=1,
                )
                continue
            raise ValueError(
                f"the bot {names} has changed since: it plays deck {differing[0] // 2} with other moves. "
                "Put it back as it was"
            )


def _one_for_each_bot(pairings: Sequence[Pairing]) -> list[int]:
    """Where there is a choice, a bot meets a quick built-in opponent, which surely repeats its moves."""
    chosen: dict[int, int] = {}
    users = {index: [bot for bot in each.players if _has_users_code(bot)] for index, each in enumerate(pairings)}
    candidates = [index for index, bots in users.items() if bots]
    for index in sorted(candidates, key=lambda index: (len(users[index]), -pairings[index].chunk_size)):
        for bot in users[index]:
            chosen.setdefault(id(bot), index)
    return sorted(set(chosen.values()))


def _moves(pairing: Pairing, count: int, workers: Workers) -> list[str | None]:
    """A hash of each game's moves, or `None` for one that was decided by the clock."""
    hashes: list[str | None] = []
    for line in workers.submit(_first_decks(pairing, count), 0, True)().records.splitlines():
        record = GameRecord.from_json(line)
        stalled = record.info.get("forfeit", {}).get("kind") in ("timeout", "startup", "retired")
        moves = str([list(deal.actions) for deal in record.deals]).encode()
        hashes.append(None if stalled else hashlib.sha256(moves).hexdigest()[:12])
    return hashes
