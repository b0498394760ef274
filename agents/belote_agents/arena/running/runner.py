"""Playing the pairings of a contest, chunk by chunk and always counted in the same order."""

import os
from collections import deque
from collections.abc import Iterator, Sequence
from contextlib import AbstractContextManager, contextmanager
from dataclasses import dataclass
from functools import partial
from itertools import islice
from pathlib import Path
from typing import Any

from belote_agents.arena.play.pairing import Pairing, Terms
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.running.bot_files import BotFiles
from belote_agents.arena.running.checkpoint import meanings_of_checkpoint
from belote_agents.arena.running.chunks import Chunk, play
from belote_agents.arena.running.identity import players_of
from belote_agents.arena.running.ledger import Ledger
from belote_agents.arena.running.progress import progress_display
from belote_agents.arena.running.workers import Pending, Workers, in_processes, in_this_process
from belote_agents.arena.scoring import is_known, margin_so_far, require_answers
from belote_agents.outside import DEFAULT_TIMEOUT
from belote_agents.outside.hosts import HOSTS
from belote_agents.registry.built_ins import using_meanings
from belote_agents.table.players import Bot, Player, enter, require_one_seat
from belote_env import GameRecord
from belote_env.checks import whole_number
from belote_env.game.rules import Rules, RulesLike
from belote_env.seeding import checked_seed

MAX_WORKERS = 1024
MAX_TIMEOUT = 86_400
_DUTIES = {"partner": "both", "bidder": "bidding", "player": "play"}
MAX_KEPT = 500_000  # So that a result with its margins can still be read.


@dataclass(frozen=True, kw_only=True)
class Runner:
    """The options that every kind of contest takes. `head_to_head` describes them."""

    rules: Rules
    workers: int = 1
    ray: str | None = None
    timeout: float = DEFAULT_TIMEOUT
    solver_loss: bool = False
    keep_margins: bool = False
    keep_games: bool = False
    record: str | os.PathLike[str] | None = None
    checkpoint: str | os.PathLike[str] | None = None
    progress: bool = False
    allow_code: bool = False
    allow_cheating: bool = False

    def __post_init__(self) -> None:
        whole_number("The number of workers", self.workers, 1, MAX_WORKERS)
        if self.ray is not None and self.workers > 1:
            raise ValueError("Ray uses every core of its cluster, so give either workers or a Ray address.")
        check_timeout(self.timeout)
        if self.record and self.checkpoint and Path(self.record).resolve() == Path(self.checkpoint).resolve():
            raise ValueError("The records and the checkpoint need a file each.")
        if self.keep_games and self.checkpoint:
            raise ValueError(
                "A checkpoint holds no games, so keep_games cannot resume. Use record= and read that file."
            )

    def enter(self, bot: Bot, name: str | None = None, duty: str = "both") -> Player:
        allowed: dict[str, Any] = {"allow_code": self.allow_code, "allow_cheating": self.allow_cheating}
        return enter(bot, self.rules, name=name, duty=duty, timeout=self.timeout, **allowed)

    def terms(self, seed: int, matches: bool = False, **shared: Bot | None) -> Terms:
        bots: dict[str, Any] = dict.fromkeys(_DUTIES)
        bots |= {role: self.enter(bot, duty=_DUTIES[role]) for role, bot in shared.items() if bot is not None}
        if bots["bidder"] and bots["player"]:
            raise ValueError("With both a common bidder and a common player, nothing is left to compare. Give one.")
        if bots["partner"]:
            require_one_seat(bots["partner"], "a partner")
        settings = checked_seed(seed), self.rules, matches, float(self.timeout), self.solver_loss
        return Terms(*settings, keep_margins=self.keep_margins, **bots)

    def play(self, pairings: Sequence[Pairing]) -> list[Tally]:
        checkpoint, record = (Path(path) if path else None for path in (self.checkpoint, self.record))
        for bot in players_of(pairings) if pairings[0].terms.partner else ():
            require_one_seat(bot, "a bot beside a common partner")
        total = sum(pairing.count for pairing in pairings)
        if self.keep_margins and total > MAX_KEPT:
            raise ValueError(
                f"Margins are kept for at most {MAX_KEPT:,} decks over all pairings, not {total:,}. Play fewer."
            )
        files = BotFiles(players_of(pairings))
        ledger = Ledger(pairings, files, checkpoint, record)
        unit = "matches" if pairings[0].terms.matches else "decks"
        with self._workers(pairings) as workers, ledger.opened(workers):
            done, recording = sum(tally.decks for tally in ledger.tallies), self.keep_games or record is not None
            remark = partial(margin_so_far, pairings[0], ledger.tallies[0]) if len(pairings) == 1 else str
            may_stop = pairings[0].terms.until is not None
            with progress_display(self.progress, done, total, unit, remark, may_stop=may_stop) as show:
                for index, (tally, lines) in _chunks_in_order(pairings, ledger.tallies, workers, recording):
                    done += tally.decks
                    files.require_unchanged()
                    require_answers(pairings[index], ledger.tallies[index], tally)
                    ledger.add(index, tally, lines)
                    if self.keep_games:
                        ledger.tallies[index].games += map(GameRecord.from_json, lines.splitlines())
                    show(done)
        return ledger.tallies

    def _workers(self, pairings: Sequence[Pairing]) -> AbstractContextManager[Workers]:
        if self.ray is not None:
            from belote_agents.arena.running.cluster import on_ray

            return on_ray(self.ray)
        return in_this_process() if self.workers == 1 else in_processes(self.workers, pairings)


def check_timeout(timeout: float) -> None:
    if isinstance(timeout, bool) or not isinstance(timeout, int | float) or not 0 < timeout <= MAX_TIMEOUT:
        raise ValueError(f"The timeout is a number of seconds above 0 and up to {MAX_TIMEOUT}, not {timeout!r}.")


@contextmanager
def running(rules: RulesLike, /, **options: Any) -> Iterator[Runner]:
    """A runner, after which no process that it started is left."""
    if misplaced := [name for name in ("remove_luck", "reference", "until") if name in options]:
        raise ValueError(f"Only head_to_head takes {misplaced[0]}. Call it for each pair of bots.")
    runner = Runner(rules=Rules.of(rules), **options)
    try:
        with using_meanings(meanings_of_checkpoint(runner.checkpoint)):
            yield runner
    finally:
        HOSTS.stop()


def _chunks_in_order(
    pairings: Sequence[Pairing], tallies: Sequence[Tally], workers: Workers, keep_records: bool
) -> Iterator[tuple[int, Chunk]]:
    """The chunks that `tallies` lack. The caller adds each one before asking for the next."""
    stopped = list(map(is_known, pairings, tallies))

    def lacking() -> Iterator[tuple[int, int]]:
        for index, pairing in enumerate(pairings):
            for start in pairing.chunk_starts(tallies[index].decks):
                if stopped[index]:
                    break
                yield index, start

    waiting = lacking()
    out: deque[tuple[int, int, Pending | None]] = deque()
    while True:
        for index, start in islice(waiting, max(workers.window() - len(out), 0)):
            is_live = tallies[index].retired is None
            out.append((index, start, workers.submit(pairings[index], start, keep_records) if is_live else None))
        if not out:
            return
        index, start, pending = out.popleft()
        # A chunk that was sent off before a stop or a retirement is dropped, as one worker would never have played it.
        if stopped[index]:
            continue
        if pending is None or tallies[index].retired is not None:
            yield index, play(pairings[index], start, keep_records, tallies[index].retired)
        else:
            yield index, pending()
        stopped[index] = is_known(pairings[index], tallies[index])
