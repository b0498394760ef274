"""The place of whoever started the table, with the requests that a study's guest cannot make."""

import asyncio
import sys
from concurrent.futures import Future, ThreadPoolExecutor
from dataclasses import replace
from functools import partial
from typing import Any

from aiohttp import web

from belote_app.browser.messages import AtFrame, InMatch, json_reply, read_body, require_turn
from belote_app.browser.places import Place, Routes
from belote_app.pages.score_sheet import rules_name
from belote_app.playing.folder import MatchFolder
from belote_app.playing.hints import hint
from belote_env import Rules, View

_GAMES = ("standard", "ffb", "ffb-declarations", "contree", "contree,no_trump=yes")
_TARGETS = (500, 1000, 1500, 2000, 3000)


class _NextMatch(InMatch):
    game: str
    target: int


class OwnPlace(Place):
    def __init__(self, folder: MatchFolder) -> None:
        super().__init__(folder, "The match", None)
        self._folder, self._worker = folder, ThreadPoolExecutor(1, "table")
        first = folder.bots.rules  # Those that the command chose stay on offer.
        self._games = {name: Rules.of(name) for name in _GAMES} | {rules_name(first): first}
        self._targets = sorted({*_TARGETS, first.target})
        self._hint: tuple[View, Future[list[tuple[int, float]]]] | None = None

    @property
    def may_review(self) -> bool:
        return True

    def terms(self) -> dict[str, Any]:
        rules = self._folder.bots.rules
        offer = {"games": [*self._games], "targets": self._targets, "game": rules_name(rules), "target": rules.target}
        return super().terms() | {"players": self.game.players, "offer": offer}

    def routes(self) -> Routes:
        return {("POST", "hint"): self._give_hint, ("POST", "next-match"): self._begin_next_match}

    def close(self) -> None:
        self._worker.shutdown(wait=False, cancel_futures=True)
        super().close()

    async def _give_hint(self, request: web.Request) -> web.Response:
        """However often it is asked for, a position's hint is worked out once."""
        require_turn(self.game, await read_body(request, AtFrame))
        view = self.game.seen.view
        assert view
        if self._hint is None or self._hint[0] != view:
            if self._hint:
                self._hint[1].cancel()
            self._hint = view, self._worker.submit(hint, self._folder.bots.adviser, view)
        ranked = await asyncio.shield(asyncio.wrap_future(self._hint[1]))
        return json_reply({"hint": [{"action": action, "chance": round(chance, 2)} for action, chance in ranked]})

    async def _begin_next_match(self, request: web.Request) -> web.Response:
        """The current match stays in its file, finished or not."""
        asked, game = await read_body(request, _NextMatch), self.game
        if asked.game not in self._games or asked.target not in self._targets:
            raise web.HTTPBadRequest(text="Choose a game and a target from those on offer.")
        rules = replace(self._games[asked.game], target=asked.target)
        try:
            bots = await asyncio.wrap_future(self._worker.submit(self._folder.bots_for, rules))
        except ValueError as error:
            print(f"No match of {asked.game} was begun: {error}", file=sys.stderr, flush=True)
            raise web.HTTPUnprocessableEntity(text="The bots at this table cannot play that game.") from None
        if asked.match != game.number:
            raise web.HTTPConflict(text="Another match has already begun.")
        if game.is_busy:
            raise web.HTTPServiceUnavailable(text="A bot is moving. Ask again.")
        game.reopen(partial(self._folder.begin_next, bots))
        await game.next_change()  # Another game may have to be compiled, and meanwhile the old match takes no move.
        return web.Response(status=204)
