"""The requests that a page can make. Every address starts with a link's secret, and none names a bot or a file."""

import asyncio
import logging
import re
import signal
from collections.abc import AsyncIterator, Awaitable, Callable
from contextlib import asynccontextmanager, suppress
from typing import Annotated, Any

from aiohttp import web
from aiohttp.http import HttpProcessingError
from pydantic import Field

from belote_app.browser.guard import MOST_BYTES, Guard, refusal
from belote_app.browser.links import Links
from belote_app.browser.messages import AtFrame, InMatch, file_reply, json_reply, read_body, require_turn
from belote_app.browser.places import Place
from belote_app.pages.page import render
from belote_env.engine.jit import is_compiling

_NEWS_SECONDS = 3  # A reply with no news tells the page that the server is still there.
_REVIEW_SECONDS = 2
_MOST_LISTENERS = 16
_POLICY = "default-src 'none'; img-src data:; base-uri 'none'; form-action 'none'; frame-ancestors 'none'"
_HEADERS = {
    "Cache-Control": "no-store",
    "Content-Security-Policy": f"{_POLICY}; script-src 'self'; style-src 'self'; connect-src 'self'",
    "Referrer-Policy": "same-origin",
    "Server": "belote-env",
    "X-Content-Type-Options": "nosniff",
}
_INLINE = {"Content-Security-Policy": f"{_POLICY}; script-src 'unsafe-inline'; style-src 'unsafe-inline'"}


class _Move(AtFrame):
    action: int
    seconds: Annotated[float, Field(ge=0, lt=1e9)] | None = None


async def _add_slash(request: web.Request, _place: Place) -> web.Response:
    raise web.HTTPPermanentRedirect(f"./{request.match_info['secret']}/")  # A proxy may have cut the path short.


async def _static(request: web.Request, place: Place) -> web.Response:
    return file_reply(request, request.match_info.get("name", place.front_page))


async def _table(request: web.Request, _place: Place) -> web.Response:
    return file_reply(request, "table.html")


async def _news(request: web.Request, place: Place) -> web.Response:
    """What has happened since the reply that gave the mark `after`. If nothing has, the reply waits.

    It waits only a second while the engine compiles, so that the page can give that as the reason.
    """
    game, mark = place.game, request.query.get("after")
    if place.listeners >= _MOST_LISTENERS:
        raise refusal(request, "rate")
    place.listeners += 1
    try:
        for _ in range(_NEWS_SECONDS):
            has_news = await game.wait_for_news(mark, 1)
            if (compiling := not has_news and is_compiling()) or has_news:
                break
    finally:
        place.listeners -= 1
    known = re.fullmatch(rf"{game.number}-([0-9]{{1,9}})-(0|{game.in_trouble:d})", mark or "")
    state = {"mark": game.mark, "match": game.number, "over": game.seen.is_over, "heldUp": game.in_trouble}
    frames = game.seen.since(int(known[1]) if known else None)
    return json_reply(state | {"compiling": compiling} | place.terms() | frames)


async def _move(request: web.Request, place: Place) -> web.Response:
    require_turn(place.game, move := await read_body(request, _Move))
    if move.action not in place.game.seen.legal:
        raise web.HTTPUnprocessableEntity(text="The rules do not allow that move.")
    await place.game.play(move.action, move.seconds)
    if place.game.seen.at == move.at:
        raise web.HTTPInternalServerError(text="The move could not be saved.")
    return web.Response(status=204)


async def _retry(request: web.Request, place: Place) -> web.Response:
    await read_body(request, InMatch)
    if place.game.in_trouble and not place.game.is_busy:
        place.game.reopen()
    return web.Response(status=204)


async def _review(request: web.Request, place: Place) -> web.Response:
    game, deal = place.game, int(request.match_info["deal"])
    if not place.may_review:
        raise refusal(request, "early review")
    if int(request.match_info["match"]) != game.number or not 1 <= deal <= len(game.finished):
        raise refusal(request, "review")
    done, _ = await asyncio.wait([asyncio.wrap_future(place.review(deal))], timeout=_REVIEW_SECONDS)
    if done and not (review := done.pop()).cancelled():
        page, status = review.result(), 200
    else:
        page, status = render("waiting.html", is_compiling=is_compiling()), 202
    body = page.encode(errors="replace")
    return web.Response(body=body, status=status, headers=_INLINE, content_type="text/html", charset="utf-8")


async def _of_the_place(request: web.Request, place: Place) -> web.Response:
    if (handler := place.routes().get((request.method, request.match_info["name"]))) is None:
        raise refusal(request, "page")
    return await handler(request)


_ROUTES: dict[tuple[str, str], Callable[[web.Request, Place], Awaitable[web.Response]]] = {
    ("GET", ""): _add_slash,
    ("GET", "/"): _static,
    ("GET", "/static/{name}"): _static,
    ("GET", "/table"): _table,
    ("GET", "/news"): _news,
    ("GET", "/review/{match:[0-9]{1,9}}/{deal:[0-9]{1,9}}"): _review,
    ("POST", "/move"): _move,
    ("POST", "/retry"): _retry,
    ("*", "/{name}"): _of_the_place,
}


def _application(links: Links, places: list[Place]) -> web.Application:
    guard = Guard(links.origin, dict(zip(links.secrets, places, strict=True)))

    def guarded(handler: Callable[[web.Request, Place], Awaitable[web.Response]]) -> Any:
        async def handle(request: web.Request) -> web.Response:
            place = guard.admit(request)
            if handler not in (_static, _table, _add_slash, unknown):
                place.game.wake()
                if handler is not _news and not place.game.is_open:
                    await place.game.next_change()
            return await handler(request, place)

        return handle

    async def unknown(request: web.Request, _place: Place) -> web.Response:
        raise refusal(request, "page")

    async def add_headers(_request: web.Request, response: web.StreamResponse) -> None:
        response.headers.update(
            _HEADERS | {name: response.headers[name] for name in _INLINE if name in response.headers}
        )

    application = web.Application(client_max_size=MOST_BYTES)
    for prefix in dict.fromkeys([links.path, ""]):  # Some proxies pass the path on, and others take it off.
        for (method, path), handler in _ROUTES.items():
            application.router.add_route(method, prefix + "/{secret}" + path, guarded(handler))
        application.router.add_route("*", prefix + "/{secret}/{rest:.*}", guarded(unknown))
    application.router.add_route("*", "/{rest:.*}", guarded(unknown))
    application.on_response_prepare.append(add_headers)
    return application


def _is_our_fault(entry: logging.LogRecord) -> bool:
    """A malformed request needs no traceback. No entry may hold a visitor's address."""
    entry.msg, entry.args = "A request failed:", ()
    return not isinstance(entry.exc_info and entry.exc_info[1], HttpProcessingError | ConnectionError)


@asynccontextmanager
async def serving(links: Links, places: list[Place]) -> AsyncIterator[None]:
    """Serve a place at each link. It keeps no log of visits."""
    (logger := logging.getLogger(__name__)).addFilter(_is_our_fault)
    runner = web.AppRunner(
        _application(links, places),
        access_log=None,
        logger=logger,
        auto_decompress=False,
        handler_cancellation=True,
        shutdown_timeout=0.1,
    )
    await runner.setup()
    try:
        await web.SockSite(runner, links.socket).start()
        yield
    finally:
        await runner.cleanup()
        for place in places:
            place.close()


def serve(links: Links, places: list[Place], when_ready: Callable[[], None]) -> None:
    """Until Ctrl-C, or a request to end the process."""

    async def run() -> None:
        stopped = asyncio.Event()
        with suppress(NotImplementedError):  # Windows.
            asyncio.get_running_loop().add_signal_handler(signal.SIGTERM, stopped.set)
        async with serving(links, places):
            when_ready()
            await stopped.wait()

    with suppress(KeyboardInterrupt):
        asyncio.run(run())
