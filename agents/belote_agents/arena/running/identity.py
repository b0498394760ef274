"""What decides a contest's result, so that a resume can tell whether it is the same contest."""

import logging
import os
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from belote_agents.arena.play.entrants import Entrant
from belote_agents.arena.play.pairing import Pairing
from belote_agents.registry.contents import changed_contents
from belote_env.game.rules import switches_of


def identity(pairings: Sequence[Pairing], record: Path | None) -> dict[str, Any]:
    terms = pairings[0].terms
    return {
        "bots": [[[bot.name, bot.spec] for bot in pairing.entrants] for pairing in pairings],
        "shared bots": list(terms.shared),
        "deals": [pairing.count for pairing in pairings],
        "matches": terms.matches,
        "seed": terms.seed,
        "rules": switches_of(terms.rules),
        "timeout": terms.timeout,
        "solver loss": terms.solver_loss,
        "record file": record and os.path.normpath(record),
        "bot contents": [bot.contents() for bot in entrants_of(pairings)],
    } | ({"kept margins": True} if terms.keep_margins else {})


def entrants_of(pairings: Sequence[Pairing]) -> list[Entrant]:
    return list({id(bot): bot for pairing in pairings for bot in pairing.entrants}.values())


def require_same(stored: dict[str, Any], now: dict[str, Any], entrants: list[Entrant]) -> None:
    """Refuse what has changed, and say what cannot be known."""
    if changed := [key for key, value in now.items() if key != "bot contents" and stored.get(key) != value]:
        raise ValueError(f"it belongs to a contest that differs in: {', '.join(changed)}")
    for bot, before, after in zip(entrants, stored["bot contents"], now["bot contents"], strict=True):
        if changed := changed_contents(before, after):
            raise ValueError(f"the bot {bot.name} has changed since, in: {', '.join(changed)}")
    for bot, before, after in zip(entrants, stored["bot contents"], now["bot contents"], strict=True):
        if not all(before.get(name) and digest for name, digest in after.items()):
            _warn(f"the checkpoint cannot tell whether {bot.name} is the same as before")
        elif bot.has("object") or bot.has("outside"):
            _warn(f"{bot.name} looks unchanged, but libraries, globals and files that it opens cannot all be checked")


def _warn(doubt: str) -> None:
    logging.getLogger(__name__).warning("Warning: %s. If it has changed, the result mixes two bots.", doubt)
