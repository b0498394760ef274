"""What decides a run's result, so that a resume can tell whether it continues the same work."""

import logging
from collections.abc import Iterator
from contextlib import contextmanager, suppress
from typing import Any

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.runner import running
from belote_agents.arena.running.same_bots import describe_bots, require_same_bots
from belote_agents.arena.running.workers import Workers, in_this_process
from belote_agents.networks.fallback import OTHER_PART
from belote_agents.registry.built_ins import meanings
from belote_agents.registry.contents import changed_contents, code_files, file_hashes, hashes_of
from belote_agents.registry.specs import built_in_spec, runs_code, single_specs
from belote_agents.table.players import Player
from belote_training.learners.config import TrainConfig
from belote_training.run.checkpoint import load_checkpoint
from belote_training.run.folder import RunFolder, differences
from belote_training.run.settings import validate

_SAVED_DECKS = 4


def run_identity(config: TrainConfig) -> dict[str, Any]:
    contents = hashes_of(config.network.kind, code_files(config.network.kind)) if config.architecture.is_custom else {}
    for spec in config.agent_specs:
        contents |= file_hashes(spec)
        contents |= {part: name for part in single_specs(spec) if (name := built_in_spec(part))}
    start = {}
    with suppress(ValueError):  # Once a run has begun, its starting policy may be anything.
        start = file_hashes(config.start_from) if config.start_from else {}
    return {"settings": config.settings(), "contents": contents, "start": start, "meanings": meanings()}


def require_same_agents(begun: list[RunFolder]) -> None:
    """A further seed must meet the agents, and start from the policy, that the first one did."""
    if (first := next((folder for folder in begun if folder.checkpoint_file.exists()), None)) is None:
        return
    stored, now = load_checkpoint(first.checkpoint_file).identity or {}, run_identity(first.read_config())
    if changed := [name for key in ("contents", "start") for name in changed_contents(stored.get(key, {}), now[key])]:
        raise ValueError(
            f"Since {first.path} began, this has changed: {', '.join(changed)}. The seeds would not be comparable. "
            "Put it back, then go on with --resume."
        )


def meanings_of_run(folder: RunFolder) -> object:
    """What bare names meant when this run began, or else what they mean now."""
    with suppress(OSError, ValueError):  # Resuming explains a damaged checkpoint.
        return (load_checkpoint(folder.checkpoint_file).identity or {}).get("meanings")
    return meanings()


def require_same_run(stored: dict[str, Any] | None, config: TrainConfig, folder: RunFolder) -> None:
    """Refuse what has changed since the checkpoint, and say what cannot be known."""
    now, log = run_identity(config), logging.getLogger(__name__)
    if stored is None:
        log.warning(
            "Warning: a checkpoint this old cannot tell whether its settings or its agents' files have changed."
        )
        return
    if conflicts := differences(validate(stored["settings"]).settings(), now["settings"]):
        raise ValueError(
            f"The checkpoint does not fit {folder.config_file}: {'; '.join(conflicts)}. Was that file edited? "
            "Undo the change, or start a new run with --start-from."
        )
    if changed := changed_contents(stored["contents"], now["contents"]):
        raise ValueError(
            f"Since the checkpoint in {folder.path}, this has changed: {', '.join(changed)}. "
            "Put back what the run began with, or start a new run with --start-from."
        )
    if (bots := stored.get("saved games")) and any(map(runs_code, config.agent_specs)):
        bots = {"files": {}, "saved games": bots.get("games")} | bots  # Earlier runs stored only `games`.
        try:
            with _trial_pairings(config) as (pairings, workers):
                require_same_bots(bots, pairings, workers)
        except ValueError as error:
            raise ValueError(f"Cannot resume {folder.path}: {error}, or start a new run with --start-from.") from error


def saved_games(config: TrainConfig) -> dict[str, Any]:
    """The files that each outside bot lists, and a few of its games, which catch the changes that no hash shows."""
    if not any(map(runs_code, config.agent_specs)):
        return {}
    with _trial_pairings(config) as (pairings, workers):
        return describe_bots(pairings, workers)


@contextmanager
def _trial_pairings(config: TrainConfig) -> Iterator[tuple[list[Pairing], Workers]]:
    with running(config.game_rules, allow_code=True) as runner, in_this_process() as workers:
        terms, basic = runner.terms(0), runner.enter("basic-v1")
        duties = {config.fixed: OTHER_PART.get(config.learn, "both")}
        outside = filter(runs_code, config.agent_specs)
        bots = {spec: runner.enter(spec, duty=duties.get(spec, "both")) for spec in outside}
        if config.learn != "both" and (fixed := bots.get(config.fixed)):  # It is asked for its own part alone.
            bots[config.fixed] = Player.pair(
                fixed.name, *((basic, fixed) if config.learn == "bidding" else (fixed, basic))
            )
        yield [Pairing(bot, basic, _SAVED_DECKS, terms) for bot in bots.values()], workers
