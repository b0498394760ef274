"""What a link allows: everything at one's own table, and far less to the guest of a study."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from belote_app.browser.game_thread import FinishedDeal, GameStore, GameThread
from belote_app.pages.replay import ShownDeal, replay_page
from belote_app.playing.folder import MatchFolder
from belote_app.playing.hints import hint
from belote_env import View

_REVIEWER = ThreadPoolExecutor(1, "review")  # One for all, so that reviews never take every core from the games.
_REVIEWS_KEPT = 8
_NAMELESS = ("you", "East", "North", "West")


class Place:
    """A guest's place. It names no bot, gives no hint, and has reviews only after the last deck."""

    def __init__(self, games: GameStore, name: str, decks: int | None) -> None:
        self.game, self.decks, self.listeners = GameThread(games, name), decks, 0
        self._reviews: dict[tuple[int, int], Future[str]] = {}

    @property
    def may_review(self) -> bool:
        return self.game.seen.is_over

    def terms(self) -> dict[str, Any]:
        """What the page is told about its place."""
        return {"decks": self.decks, "reviews": self.may_review}

    def review(self, deal: int) -> Future[str]:
        """The replay page of a finished deal, numbered from 1."""
        if (key := (self.game.number, deal)) not in self._reviews:
            if len(self._reviews) == _REVIEWS_KEPT:
                self._reviews.pop(next(iter(self._reviews))).cancel()
            self._reviews[key] = _REVIEWER.submit(_review, self._named(self.game.finished[deal - 1]), deal)
        return self._reviews[key]

    def close(self) -> None:
        for review in self._reviews.values():
            review.cancel()
        self.game.close()

    def _named(self, finished: FinishedDeal) -> FinishedDeal:
        return finished._replace(players=_NAMELESS)


class OwnPlace(Place):
    """The place of whoever started the table."""

    def __init__(self, folder: MatchFolder) -> None:
        super().__init__(folder, "The match", None)
        self._folder, self._hinter = folder, ThreadPoolExecutor(1, "hint")
        self._hint: tuple[View, Future[list[tuple[int, float]]]] | None = None

    @property
    def may_review(self) -> bool:
        return True

    def terms(self) -> dict[str, Any]:
        return super().terms() | {"players": self.game.players}

    async def hint(self, view: View) -> list[tuple[int, float]]:
        """However often it is asked for, a position's hint is worked out once."""
        if self._hint is None or self._hint[0] != view:
            if self._hint:
                self._hint[1].cancel()
            self._hint = view, self._hinter.submit(hint, self._folder.adviser, view)
        return await asyncio.shield(asyncio.wrap_future(self._hint[1]))

    def begin_next_match(self) -> None:
        self.game.reopen(self._folder.begin_next)

    def close(self) -> None:
        self._hinter.shutdown(wait=False, cancel_futures=True)
        super().close()

    def _named(self, finished: FinishedDeal) -> FinishedDeal:
        return finished


def _review(finished: FinishedDeal, number: int) -> str:
    shown = ShownDeal(finished.deal, f"Deal {number}", finished.players)
    return replay_page([shown], title=f"Review of deal {number}", note="", adviser_for=None, agent_name=None)
