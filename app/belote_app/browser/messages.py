"""What a page may send, and the replies that carry numbers or a file."""

import asyncio
import json
from importlib.resources import files
from typing import Any, TypeVar

from aiohttp import web
from pydantic import BaseModel, ConfigDict, ValidationError

from belote_app.browser.game_thread import GameThread
from belote_app.browser.guard import refusal

_BODY_SECONDS = 5
_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}
_PACKAGE = files("belote_app")
_FILES = {
    **{file.name: file for file in _PACKAGE.joinpath("browser", "static").iterdir()},
    **{file.name: file for file in _PACKAGE.joinpath("pages", "templates").iterdir() if file.name.startswith("felt")},
}


class InMatch(BaseModel):
    model_config = ConfigDict(strict=True, extra="forbid", allow_inf_nan=False)

    match: int


class AtFrame(InMatch):
    at: int


_Body = TypeVar("_Body", bound=InMatch)


async def read_body(request: web.Request, kind: type[_Body]) -> _Body:
    if request.content_type != "application/json":
        raise web.HTTPUnsupportedMediaType(text="Send JSON.")
    try:
        return kind.model_validate_json(await asyncio.wait_for(request.read(), _BODY_SECONDS))
    except ValidationError:
        raise web.HTTPBadRequest(text=f"Send these numbers, and no more: {', '.join(kind.model_fields)}.") from None
    except TimeoutError:
        raise web.HTTPRequestTimeout from None


def json_reply(content: dict[str, Any]) -> web.Response:
    return web.json_response(text=json.dumps(content, separators=(",", ":")))


def file_reply(request: web.Request, name: str) -> web.Response:
    if name not in _FILES or (kind := _TYPES.get(name.rpartition(".")[2])) is None:
        raise refusal(request, "page")
    return web.Response(body=_FILES[name].read_bytes(), content_type=kind, charset="utf-8")


def require_turn(game: GameThread, asked: AtFrame) -> None:
    """A request says which position it answers. So one that comes twice, or from a tab that is behind, does nothing."""
    is_current = (asked.match, asked.at) == (game.number, game.seen.at)
    if not is_current or game.is_busy or game.in_trouble or not game.seen.legal:
        raise web.HTTPConflict(text="The game is not waiting for you at that position.")
