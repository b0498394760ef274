"""The messages of the bot protocol, which docs/outside-bots.md describes."""

import json
from typing import Any

from belote_agents.outside.channel import MAX_REPLY_BYTES
from belote_agents.outside.fault import BotFault, BotUnavailable
from belote_agents.protocol.asking import note_asked
from belote_env import View
from belote_env.engine.cards import STRAINS
from belote_env.engine.game import Game
from belote_env.game.notation import names
from belote_env.game.notation import read_action as read_name
from belote_env.game.raw import game_in
from belote_env.game.rules import switches_of
from belote_env.storage.parsing import brief, parse_object
from belote_env.storage.versions import Format

PROTOCOL = Format("belote-bot")
NEW_GAME = {"type": "new_game"}
_MOST_PROMPTS = 1000  # For one move.


def encode(message: dict[str, Any]) -> bytes:
    return f"{json.dumps(message)}\n".encode()


def hello(seed: int) -> dict[str, Any]:
    return {"type": "hello", "protocol": PROTOCOL.name, "version": PROTOCOL.version, "seed": seed % 2**31}


def act(request_id: int, seed: int) -> dict[str, Any]:
    """The start of a request for a move. Its seed is as small as hello's, so that any language's generator takes it."""
    return {"type": "act", "id": request_id, "seed": seed % 2**31}


def describe(view: View) -> dict[str, Any]:
    """All that a seat knows, as JSON. A key that only some rules have is sent only under those."""

    def named(actions: Any) -> list[str]:
        return [game_in(view).action_names[action] for action in actions]

    rules, contract = view.rules, view.contract
    stakes = {
        "contract": contract and contract._asdict() | {"strain": STRAINS[contract.strain]},
        "belote_callers": view.belote_callers,
    }
    declarations = {"announced": view.announced, "shown": list(map(named, view.shown)), "declared": view.declared}
    return {
        "seat": view.seat,
        "legal": named(view.legal_actions()),
        "hand": named(view.hand),
        "opening_hand": named(view.opening_hand),
        "phase": view.phase,
        "dealer": view.dealer,
        "turned": None if view.turned is None else named([view.turned])[0],
        "bids": named(view.bids),
        "taker": view.taker,
        "trump": None if view.trump is None else STRAINS[view.trump],
        "tricks": [{"leader": t.leader, "cards": named(t.cards), "winner": t.winner} for t in view.tricks],
        "trick": named(view.current_trick),
        "belote_caller": view.belote_caller,
        "points": view.points,
        "totals": view.totals,
        "carried": view.carried,
        "rules": switches_of(rules),
        **(stakes if game_in(view).has_values else {}),
        **(declarations if rules.declarations else {}),
    }


def read_reply(line: bytes) -> dict[str, Any]:
    try:
        reply = parse_object(line, max_bytes=MAX_REPLY_BYTES)
    except ValueError as error:
        raise BotFault("protocol", f"cannot read {brief(line)}: {error}. Send logs to standard error.") from None
    prompts, retries = reply.get("prompts"), reply.get("retries", 0)
    if type(prompts) is int and type(retries) is int and 0 <= retries <= prompts <= _MOST_PROMPTS:
        note_asked(prompts, retries)
    if reply.get("error") is not None:
        if reply.get("kind") == "unavailable":
            raise BotUnavailable(str(reply["error"]))
        raise BotFault("illegal" if reply.get("kind") == "illegal" else "error", str(reply["error"]))
    return reply


def check_greeting(reply: dict[str, Any]) -> None:
    try:
        PROTOCOL.read(reply | {"format": PROTOCOL.name})
    except ValueError:
        wanted = f'"version": {PROTOCOL.version}'
        raise BotFault("protocol", f"the reply to hello must hold {wanted}, but it was {brief(reply)}") from None


def read_action(reply: dict[str, Any], request_id: int, legal: list[int], game: Game) -> int:
    if type(reply.get("id")) is not int or reply["id"] != request_id or "action" not in reply:
        raise BotFault("protocol", f'expected {{"id": {request_id}, "action": ...}}, but the reply was {brief(reply)}')
    try:
        action = read_name(reply["action"], game)
    except ValueError:
        action = -1
    if action not in legal:
        raise BotFault("illegal", f"it chose {brief(reply['action'])}, but the legal actions were {names(legal, game)}")
    return action
