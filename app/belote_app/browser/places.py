"""What any link gives: a game, and reviews of its deals."""

from collections.abc import Awaitable, Callable
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any, TypeAlias

from aiohttp import web

from belote_app.browser.game_thread import GameStore, GameThread
from belote_app.pages.replay import review_page
from belote_app.study.pace import CommonPace

_REVIEWER = ThreadPoolExecutor(1, "review")  # One for all, so that reviews never take every core from the games.
_REVIEWS_KEPT = 8

Routes: TypeAlias = dict[tuple[str, str], Callable[[web.Request], Awaitable[web.Response]]]


class Place:
    """By itself it names no bot, gives no hint, and has reviews only after the last deal."""

    front_page = "table.html"

    def __init__(self, games: GameStore, name: str, decks: int | None, pace: CommonPace | None = None) -> None:
        self.game, self.decks, self.listeners = GameThread(games, name, pace), decks, 0
        self._reviews: dict[tuple[int, int], Future[str]] = {}

    @property
    def may_review(self) -> bool:
        return self.game.seen.is_over

    def terms(self) -> dict[str, Any]:
        """What the page is told about its place."""
        return {"decks": self.decks, "reviews": self.may_review}

    def routes(self) -> Routes:
        """The requests that only this kind of place answers, by their method and name."""
        return {}

    def review(self, deal: int) -> Future[str]:
        """The replay page of a finished deal, numbered from 1."""
        if (key := (self.game.number, deal)) not in self._reviews:
            if len(self._reviews) == _REVIEWS_KEPT:
                self._reviews.pop(next(iter(self._reviews))).cancel()
            finished = self.game.finished[deal - 1]
            self._reviews[key] = _REVIEWER.submit(review_page, finished, deal, in_match=self.decks is None)
        return self._reviews[key]

    def close(self) -> None:
        for review in self._reviews.values():
            review.cancel()
        self.game.close()
