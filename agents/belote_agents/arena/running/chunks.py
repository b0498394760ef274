"""Playing a chunk, in any process."""

from typing import NamedTuple

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally, play_chunk


class Chunk(NamedTuple):
    tally: Tally
    records: bytes


def play(pairing: Pairing, start: int, keep_records: bool, retired: int | None = None) -> Chunk:
    return Chunk(*play_chunk(pairing, start, retired, keep_records))
