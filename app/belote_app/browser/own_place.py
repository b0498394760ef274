"""The place of whoever started the table, with the requests that a study's guest cannot make."""

import asyncio
from concurrent.futures import Future, ThreadPoolExecutor
from typing import Any

from aiohttp import web

from belote_app.browser.messages import AtFrame, InMatch, json_reply, read_body, require_turn
from belote_app.browser.places import Place, Routes
from belote_app.playing.folder import MatchFolder
from belote_app.playing.hints import hint
from belote_env import View


class OwnPlace(Place):
    def __init__(self, folder: MatchFolder) -> None:
        super().__init__(folder, "The match", None)
        self._folder, self._hinter = folder, ThreadPoolExecutor(1, "hint")
        self._hint: tuple[View, Future[list[tuple[int, float]]]] | None = None

    @property
    def may_review(self) -> bool:
        return True

    def terms(self) -> dict[str, Any]:
        return super().terms() | {"players": self.game.players}

    def routes(self) -> Routes:
        return {("POST", "hint"): self._give_hint, ("POST", "next-match"): self._begin_next_match}

    def close(self) -> None:
        self._hinter.shutdown(wait=False, cancel_futures=True)
        super().close()

    async def _give_hint(self, request: web.Request) -> web.Response:
        """However often it is asked for, a position's hint is worked out once."""
        require_turn(self.game, await read_body(request, AtFrame))
        view = self.game.seen.view
        assert view
        if self._hint is None or self._hint[0] != view:
            if self._hint:
                self._hint[1].cancel()
            self._hint = view, self._hinter.submit(hint, self._folder.adviser, view)
        ranked = await asyncio.shield(asyncio.wrap_future(self._hint[1]))
        return json_reply({"hint": [{"action": action, "chance": round(chance, 2)} for action, chance in ranked]})

    async def _begin_next_match(self, request: web.Request) -> web.Response:
        asked, game = await read_body(request, InMatch), self.game
        if asked.match != game.number or game.is_busy or game.in_trouble or not game.seen.is_over:
            raise web.HTTPConflict(text="That match has not just ended.")
        game.reopen(self._folder.begin_next)
        return web.Response(status=204)
