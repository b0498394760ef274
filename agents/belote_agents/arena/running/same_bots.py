"""What a checkpoint stores about its bots, and refusing to resume with others."""

from collections.abc import Sequence
from typing import Any

import belote_env
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.identity import players_of
from belote_agents.arena.running.replay import require_same_moves, save_games
from belote_agents.arena.running.workers import Workers
from belote_agents.registry.contents import changed_contents


def describe_bots(pairings: Sequence[Pairing], workers: Workers) -> dict[str, Any]:
    games = save_games(pairings, workers)
    return {"package version": belote_env.__version__, "files": _hashes(pairings), "saved games": games}


def require_same_bots(stored: dict[str, Any], pairings: Sequence[Pairing], workers: Workers) -> None:
    if changed := changed_contents(stored["files"], _hashes(pairings)):
        raise ValueError(f"a bot has changed since, in: {', '.join(changed)}. Put back what it began with")
    if stored["package version"] == belote_env.__version__:  # Another release may give bots other random numbers.
        require_same_moves(stored["saved games"], pairings, workers)


def _hashes(pairings: Sequence[Pairing]) -> dict[str, str]:
    return {name: digest for bot in players_of(pairings) for name, digest in bot.hashes.items()}
