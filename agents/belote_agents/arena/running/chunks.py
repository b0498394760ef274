"""Playing a chunk, in any process, while noting which files its bots open."""

from contextlib import nullcontext
from typing import NamedTuple

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally, play_chunk
from belote_agents.protocol.file_use import FileUse, listening
from belote_agents.registry.contents import child_file_use
from belote_agents.table.players import Player

IN_PROCESS = ""
"""Stands for the spec of whichever bot opened a file inside the arena's own processes."""


class Chunk(NamedTuple):
    tally: Tally
    records: bytes
    file_use: dict[str, FileUse]  # By spec.


def _runs_users_code_here(bot: Player) -> bool:
    """A policy has further files when its network is the user's own."""
    return any(part.kind == "object" or (part.kind == "policy" and len(part.hashes) > 1) for part in bot.parts)


def has_users_code(bot: Player) -> bool:
    return bot.has("outside") or _runs_users_code_here(bot)


def play(pairing: Pairing, start: int, keep_records: bool) -> Chunk:
    uses = {IN_PROCESS: FileUse()} if any(map(_runs_users_code_here, pairing.players)) else {}
    with listening(uses[IN_PROCESS]) if uses else nullcontext():
        tally, records = play_chunk(pairing, start, None, keep_records)
    specs = [part.spec for bot in pairing.players for part in bot.parts if part.kind == "outside"]
    return Chunk(tally, records, uses | {spec: child_file_use(spec) for spec in specs})
