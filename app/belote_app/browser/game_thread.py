"""One link's game, kept going in the background while requests come and go."""

import asyncio
import sys
from collections.abc import Callable, Sequence
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Protocol

from belote_app.browser.frames import Seen
from belote_app.playing.match import LiveMatch
from belote_app.study.pace import CommonPace
from belote_env import Deal

_BOTS_HEAD_START = 0.03  # Seconds. Quick bots then need one reply between them, and not one each.


class GameStore(Protocol):
    """Where a link's games are kept. `number` tells one match from the next."""

    @property
    def number(self) -> int: ...

    def open(self) -> LiveMatch: ...


class _Step(NamedTuple):
    live: LiveMatch
    seen: Seen  # Before the step.
    waits: Sequence[float] = ()  # For each move that bots have made, the seconds to hold it back.


class GameThread:
    """Only its own thread touches the game, so a slow bot or disk holds up nobody else. Requests read `seen`.

    A move is shown only after it has been saved. After any failure, play goes on from the saved file.
    """

    def __init__(self, games: GameStore, name: str, pace: CommonPace | None = None) -> None:
        self._games, self._name, self._pace, self._thread = games, name, pace, ThreadPoolExecutor(1, "game")
        self._live: LiveMatch | None = None
        self._work: asyncio.Task[None] | None = None
        self._changed, self._resting = asyncio.Event(), asyncio.Event()
        self.number, self.seen, self.in_trouble = games.number, Seen(), False
        self.players, self.finished = tuple[str, ...](), list[Deal]()

    @property
    def mark(self) -> str:
        """It changes whenever there is something new to tell."""
        return f"{self.number}-{self.seen.at}-{self.in_trouble:d}"

    @property
    def is_busy(self) -> bool:
        return self._work is not None and not self._resting.is_set()

    @property
    def is_open(self) -> bool:
        """Whether there is a position, or trouble, to tell of."""
        return bool(self.seen.frames) or self.in_trouble

    def wake(self) -> None:
        """Open the game at its first visit."""
        if self._work is None:
            self.reopen()

    async def next_change(self) -> None:
        await self._changed.wait()

    def reopen(self, first: Callable[[], None] = lambda: None) -> None:
        """Read the game from its file, after `first`."""

        def opened() -> _Step:
            self._close_game()
            first()
            self._live = self._games.open()
            return _Step(self._live, Seen())

        self._begin(opened)

    async def play(self, action: int, seconds: float | None) -> None:
        """Make a legal move of the person's. This returns once it is saved, or has failed."""
        self._begin(lambda: self._after(lambda live: live.play(action, seconds)))
        await self.next_change()

    async def wait_for_news(self, mark: str | None, seconds: float) -> bool:
        """Whether there is more to tell than there was at `mark`, by the time that these seconds are up."""
        with suppress(TimeoutError):
            if mark == self.mark or not self.is_open:
                await asyncio.wait_for(self._changed.wait(), seconds)
            await asyncio.wait_for(self._resting.wait(), _BOTS_HEAD_START)
        return mark != self.mark and self.is_open

    def close(self) -> None:
        if self._work:
            self._work.cancel()
            self._thread.submit(self._close_game)
        self._thread.shutdown(wait=False)

    def _close_game(self) -> None:
        live, self._live = self._live, None
        if live:
            live.close()

    def _after(self, move: Callable[[LiveMatch], Sequence[float] | None]) -> _Step:
        assert self._live
        return _Step(self._live, self.seen, move(self._live) or ())

    def _move_bots(self) -> _Step:
        return self._after(self._pace.move_bots if self._pace else LiveMatch.move_bots)

    def _begin(self, step: Callable[[], _Step]) -> None:
        assert not self.is_busy
        self._resting.clear()
        self._work = asyncio.create_task(self._go_on(step))

    async def _go_on(self, step: Callable[[], _Step]) -> None:
        """Take a step, and then let the bots move until the person must."""
        while not self._resting.is_set():
            try:
                seen, players, finished, waits = await asyncio.wrap_future(self._thread.submit(self._taken, step))
                await self._hold_back(seen, waits)
                self.seen, self.players, self.finished = seen, players, finished
                self.number, self.in_trouble = self._games.number, False
            except (Exception, SystemExit) as error:  # A user's bot may raise anything. The browser is not told what.
                print(f"{self._name} is held up: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
                self.in_trouble = True
            if self.in_trouble or self.seen.legal or self.seen.is_over:
                self._resting.set()
            self._tell()
            step = self._move_bots

    def _taken(self, step: Callable[[], _Step]) -> tuple[Seen, tuple[str, ...], list[Deal], Sequence[float]]:
        live, seen, waits = step()
        if live.is_over:
            live.close()
        known = len(seen.scores)
        finished = self.finished[:known] + [deal for deal in live.deals_from(known) if deal.is_over]
        return seen.brought_up_to(live), live.players, finished, waits

    async def _hold_back(self, seen: Seen, waits: Sequence[float]) -> None:
        """Show each move after its wait. The caller shows the last, with the next deal if that move ends one."""
        for move, seconds in enumerate(waits):
            if move:
                self.seen = seen.until(self.seen.at + 1)
                self._tell()
            await asyncio.sleep(seconds)

    def _tell(self) -> None:
        changed, self._changed = self._changed, asyncio.Event()
        changed.set()
