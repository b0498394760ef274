"""What decides a contest's result, so that a resume can tell whether it is the same contest."""

import os
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.checkpoint import condensed
from belote_agents.table.players import Player
from belote_env.game.rules import switches_of


def settings_of(pairings: Sequence[Pairing], record: Path | None) -> dict[str, Any]:
    terms = pairings[0].terms
    return {
        "bots": condensed([[bot.name, bot.spec] for bot in pairing.players] for pairing in pairings),
        "shared bots": list(terms.shared),
        "deals": condensed(pairing.count for pairing in pairings),
        "matches": terms.matches,
        "seed": terms.seed,
        "rules": switches_of(terms.rules),
        "timeout": terms.timeout,
        "solver loss": terms.solver_loss,
        "record file": record and os.path.normpath(record),
        "kept margins": terms.keep_margins,
        "luck removal": terms.reference and [terms.reference.spec, *terms.reference.hashes.values()],
        "until": terms.until,
        "fast": terms.fast or None,
    }


def players_of(pairings: Sequence[Pairing]) -> list[Player]:
    return list({id(bot): bot for pairing in pairings for bot in pairing.players}.values())


def require_same_settings(stored: Mapping[str, Any], now: Mapping[str, Any]) -> None:
    if changed := [key for key, value in now.items() if stored.get(key) != value]:
        raise ValueError(
            f"it belongs to a contest that differs in: {', '.join(changed)}. Give the settings that it began with"
        )
