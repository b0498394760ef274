"""One link's game, kept going in the background while requests come and go."""

import asyncio
import sys
from collections.abc import Callable
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from typing import NamedTuple, Protocol

from belote_app.browser.frames import Seen
from belote_app.playing.match import LiveMatch
from belote_env import Deal

_BOTS_HEAD_START = 0.03  # Seconds. Quick bots then need one reply between them, and not one each.


class GameStore(Protocol):
    """Where a link's games are kept. `number` tells one match from the next."""

    @property
    def number(self) -> int: ...

    def open(self) -> LiveMatch: ...


class FinishedDeal(NamedTuple):
    deal: Deal
    players: tuple[str, ...]


class GameThread:
    """Only its own thread touches the game, so a slow bot or disk holds up nobody else. Requests read `seen`.

    A move is shown only after it has been saved. After any failure, play goes on from the saved file.
    """

    def __init__(self, games: GameStore, name: str) -> None:
        self._games, self._name, self._thread = games, name, ThreadPoolExecutor(1, "game")
        self._live: LiveMatch | None = None
        self._work: asyncio.Task[None] | None = None
        self._changed, self._resting = asyncio.Event(), asyncio.Event()
        self.number, self.seen, self.in_trouble = games.number, Seen(), False
        self.players, self.finished = tuple[str, ...](), list[FinishedDeal]()

    @property
    def mark(self) -> str:
        """It changes whenever there is something new to tell."""
        return f"{self.number}-{self.seen.at}-{self.in_trouble:d}"

    @property
    def is_busy(self) -> bool:
        return self._work is not None and not self._resting.is_set()

    async def wake(self) -> None:
        """Open the game at its first visit."""
        if self._work is None:
            self.reopen()
        if not (self.seen.frames or self.in_trouble):
            await self._changed.wait()

    def reopen(self, first: Callable[[], None] = lambda: None) -> None:
        """Read the game from its file, after `first`."""

        def opened() -> tuple[LiveMatch, Seen]:
            self._close_game()
            first()
            self._live = self._games.open()
            return self._live, Seen()

        self._begin(opened)

    async def play(self, action: int, seconds: float | None) -> None:
        """Make a legal move of the person's. This returns once it is saved, or has failed."""
        self._begin(lambda: self._after(lambda live: live.play(action, seconds)))
        await self._changed.wait()

    async def wait_for_news(self, mark: str | None, seconds: float) -> None:
        """Until there is more to tell than there was at `mark`, or the time is up."""
        with suppress(TimeoutError):
            if mark == self.mark:
                await asyncio.wait_for(self._changed.wait(), seconds)
            await asyncio.wait_for(self._resting.wait(), _BOTS_HEAD_START)

    def close(self) -> None:
        if self._work:
            self._work.cancel()
            self._thread.submit(self._close_game)
        self._thread.shutdown(wait=False)

    def _close_game(self) -> None:
        live, self._live = self._live, None
        if live:
            live.close()

    def _after(self, move: Callable[[LiveMatch], None]) -> tuple[LiveMatch, Seen]:
        assert self._live
        move(self._live)
        return self._live, self.seen

    def _begin(self, step: Callable[[], tuple[LiveMatch, Seen]]) -> None:
        assert not self.is_busy
        self._resting.clear()
        self._work = asyncio.create_task(self._go_on(step))

    async def _go_on(self, step: Callable[[], tuple[LiveMatch, Seen]]) -> None:
        """Take a step, and then let the bots move until the person must."""
        while not self._resting.is_set():
            try:
                self.seen, self.players, self.finished = await asyncio.wrap_future(self._thread.submit(_taken, step))
                self.number, self.in_trouble = self._games.number, False
            except (Exception, SystemExit) as error:  # A user's bot may raise anything. The browser is not told what.
                print(f"{self._name} is held up: {type(error).__name__}: {error}", file=sys.stderr, flush=True)
                self.in_trouble = True
            if self.in_trouble or self.seen.legal or self.seen.is_over:
                self._resting.set()
            changed, self._changed = self._changed, asyncio.Event()
            changed.set()
            step = self._move_bots

    def _move_bots(self) -> tuple[LiveMatch, Seen]:
        return self._after(LiveMatch.move_bots)


def _taken(step: Callable[[], tuple[LiveMatch, Seen]]) -> tuple[Seen, tuple[str, ...], list[FinishedDeal]]:
    live, seen = step()
    if live.is_over:
        live.close()
    finished = [
        FinishedDeal(deal, record.players_in(number))
        for record in live.records
        for number, deal in enumerate(record.deals)
        if deal.is_over
    ]
    return seen.brought_up_to(live), live.players, finished
