"""What a checkpoint stores about its bots, and refusing to resume with others."""

from collections.abc import Sequence
from typing import Any

import belote_env
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.bot_files import BotFiles, Findings
from belote_agents.arena.running.identity import players_of
from belote_agents.arena.running.object_hashes import object_hashes
from belote_agents.arena.running.replay import require_same_moves, save_games
from belote_agents.arena.running.workers import Workers
from belote_agents.registry.contents import changed_contents

Hashes = dict[str, str | None]


def describe_bots(pairings: Sequence[Pairing], workers: Workers) -> dict[str, Any]:
    files, data = _hashes(pairings)
    games = save_games(pairings, workers)
    # What differs from one build to the next, such as a start time or a shared counter, is no part of a bot.
    again = _hashes(pairings)[1]
    steady = {name: digest for name, digest in data.items() if digest == again.get(name)}
    return {"package version": belote_env.__version__, "files": files, "data": steady, "saved games": games}


def require_same_bots(
    stored: dict[str, Any], found_since: Findings, loaded: BotFiles, pairings: Sequence[Pairing], workers: Workers
) -> None:
    files, data = _hashes(pairings)
    before = stored["files"] | {name: digest for each in found_since.values() for name, digest in each.items()}
    changed = changed_contents(before, files | loaded.hashes())
    # Another release may lay its agents' data out anew, and give the bots other random numbers.
    is_this_release = stored["package version"] == belote_env.__version__
    if changed := changed + (changed_contents(stored["data"], data) if is_this_release else []):
        raise ValueError(f"a bot has changed since, in: {', '.join(changed)}. Put back what the contest began with")
    if is_this_release:
        require_same_moves(stored["saved games"], pairings, workers)


def _hashes(pairings: Sequence[Pairing]) -> tuple[Hashes, Hashes]:
    bots = players_of(pairings)
    source, data = object_hashes(bots)
    return {name: digest for bot in bots for name, digest in bot.hashes.items()} | source, data
