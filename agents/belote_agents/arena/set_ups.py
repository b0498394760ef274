"""A set-up, which is one method with one choice of settings, as a bot for each of its training seeds."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

from belote_agents.arena.running.runner import Runner
from belote_agents.registry.built_ins import built_in_name
from belote_agents.registry.run_folders import as_trained, require_finished_seeds, run_of, runs_in
from belote_agents.registry.specs import policy_place, policy_spec, weights_place, with_searched_policy
from belote_agents.table.players import Bot, Player

SetUp: TypeAlias = Bot | Sequence[Bot] | Iterator[Bot]


def entered(runner: Runner, set_up: SetUp, label: str) -> list[Player]:
    """A run that handed back its start is entered as the network that it trained, or a failure would be no loss."""
    seeds: list[Any] = _seeds_in(set_up) if isinstance(set_up, str | os.PathLike) else [set_up]
    seeds = list(set_up) if isinstance(set_up, Iterator | list | tuple) else seeds
    if not seeds:
        raise ValueError(f"{label} has no agent. Give a bot, a list of bots, or a folder of runs or of policy files.")
    seeds = [as_trained(os.fspath(bot)) if isinstance(bot, str | os.PathLike) else bot for bot in seeds]
    if len(seeds) == 1:
        return [runner.enter(seeds[0], label)]
    return [
        runner.enter(bot, None if isinstance(bot, str | os.PathLike) else f"{label} {n}")
        for n, bot in enumerate(seeds, 1)
    ]


def _seeds_in(spec: str | os.PathLike[str]) -> list[Any]:
    text = os.fspath(spec)
    if policy_place(text) or built_in_name(text) or not os.path.isdir(text):  # noqa: PTH112
        return [spec]
    return runs_in(Path(text)) or sorted(
        file for kind in ("onnx", "safetensors") for file in Path(text).glob(f"[!.]*.{kind}")
    )


def _identity(bot: Player) -> tuple[object, ...]:
    """Equal for two copies of one policy file, wherever they are."""
    if bot.has("object"):
        return tuple(id(part.source) if part.kind == "object" else part.spec for part in bot.parts)
    return *bot.hashes.values(), *(_way_of_playing(part.spec) for part in bot.parts)


def _way_of_playing(spec: str) -> object:
    """What a part's hashes leave out: a policy's options, or any other bot's whole spec."""
    if policy := policy_spec(spec):
        return frozenset(policy.options.items())
    return with_searched_policy(spec, "") if weights_place(spec) else spec


def require_distinct(bots: Sequence[Player], seen: dict[tuple[object, ...], Player]) -> None:
    for bot in bots:
        if (twin := seen.setdefault(_identity(bot), bot)) is not bot:
            raise ValueError(
                f"{twin.name} and {bot.name} are the same agent, so they cannot count as two seeds. Give it once."
            )


def require_independent(labels: list[str], sides: list[list[Player]]) -> None:
    """The interval reads the spread between a side's agents as that of training, so they must be true seeds."""
    seen: dict[tuple[object, ...], Player] = {}
    for label, side in zip(labels, sides, strict=True):
        if len(side) == 1:
            continue
        require_distinct(side, seen)
        folders = [run for bot in side if (run := run_of(bot.spec)) and Path(as_trained(str(run))) == Path(bot.spec)]
        require_finished_seeds(label, folders)
