"""Comparing two set-ups, each trained with one seed or several."""

import os
from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from belote_agents.arena.contests import ANCHOR, checked_count
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.results.figures import Estimate
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_agents.arena.results.studies import ComparisonResult
from belote_agents.arena.running.runner import Runner, running
from belote_agents.arena.scoring import score
from belote_agents.arena.summary import common_fields
from belote_agents.registry.built_ins import built_in_name
from belote_agents.registry.run_folders import require_finished_seeds, run_of, runs_in
from belote_agents.registry.specs import policy_path, policy_spec, weights_path, with_searched_policy
from belote_agents.table.players import Bot, Player
from belote_env.game.rules import RulesLike

SetUp: TypeAlias = Bot | Sequence[Bot] | Iterator[Bot]


def compare(
    a: SetUp,
    b: SetUp,
    *,
    against: Bot = ANCHOR,
    names: Sequence[str] | None = None,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    rules: RulesLike = "standard",
    partner: Bot | None = None,
    bidder: Bot | None = None,
    player: Bot | None = None,
    **options: Any,
) -> ComparisonResult:
    """Give the difference between two set-ups, with a 95% interval over both their seeds and the decks.

    Every agent of both plays one opponent on the same decks. The other arguments are those of `head_to_head`.

    Args:
        a: A bot or a run; a folder with a run or a policy file for each seed; or a list with a bot for each seed.
        b: The other set-up.
        against: The opponent.
        names: What to call the two.
    """
    count = checked_count(deals, matches)
    if names is not None and (isinstance(names, str) or len(names) != 2 or names[0] == names[1]):
        raise ValueError(f"Give two different names, one for each set-up, not {names!r}.")
    with running(rules, **options) as runner:
        terms = runner.terms(seed, matches is not None, partner=partner, bidder=bidder, player=player)
        labels = list(map(str, names)) if names else _labels(a, b)
        sides = [_entered(runner, set_up, label) for set_up, label in zip((a, b), labels, strict=True)]
        _require_independent(labels, sides)
        opponent = runner.enter(against)
        pairings = [Pairing(player, opponent, count, terms) for side in sides for player in side]
        tallies = runner.play(pairings)
    first, second = np.split(np.array([tally.bins for tally in tallies]) / 2, [len(sides[0])])
    alike = len(pairings) == 2 and sides[0][0].is_same_bot(sides[1][0])
    difference, interval = over_seeds_and_decks([first, -second], count, 2 * terms.worst_margin, alike=alike)
    paired = first.mean(axis=0, keepdims=True) - second.mean(axis=0)
    means = [
        over_seeds_and_decks([group], count, terms.worst_margin, alike=all(map(opponent.is_same_bot, side)))
        for group, side in zip((first, second), sides, strict=True)
    ]
    return ComparisonResult(
        **common_fields([*sides[0], *sides[1], opponent], pairings, tallies),
        a=labels[0],
        b=labels[1],
        deals=count,
        scores=tuple(map(score, pairings, tallies)),
        opponent=opponent.label,
        difference=difference,
        ci95=interval,
        decks_only_ci95=over_seeds_and_decks([paired], count, 2 * terms.worst_margin, alike=alike)[1],
        seeds=(len(first), len(second)),
        means=(_named(labels[0], sides[0], *means[0]), _named(labels[1], sides[1], *means[1])),
    )


def _named(label: str, side: list[Player], value: float, interval: tuple[float, float]) -> Estimate:
    return Estimate(name=label + " (cheating)" * any(bot.cheats for bot in side), value=value, ci95=interval)


def _labels(a: SetUp, b: SetUp) -> list[str]:
    labels = [
        os.fspath(set_up) if isinstance(set_up, str | os.PathLike) else getattr(set_up, "__name__", letter)
        for set_up, letter in ((a, "A"), (b, "B"))
    ]
    return labels if labels[0] != labels[1] else [f"{labels[0]} (A)", f"{labels[1]} (B)"]


def _entered(runner: Runner, set_up: SetUp, label: str) -> list[Player]:
    seeds: list[Any] = _seeds_in(set_up) if isinstance(set_up, str | os.PathLike) else [set_up]
    seeds = list(set_up) if isinstance(set_up, Iterator | list | tuple) else seeds
    if not seeds:
        raise ValueError(f"{label} has no agent. Give a bot, a list of bots, or a folder of runs or of policy files.")
    if len(seeds) == 1:
        return [runner.enter(seeds[0], label)]
    return [
        runner.enter(bot, None if isinstance(bot, str | os.PathLike) else f"{label} {n}")
        for n, bot in enumerate(seeds, 1)
    ]


def _seeds_in(spec: str | os.PathLike[str]) -> list[Any]:
    text = os.fspath(spec)
    if policy_path(text) or built_in_name(text) or not os.path.isdir(text):  # noqa: PTH112
        return [spec]
    return runs_in(Path(text)) or sorted(
        file for kind in ("onnx", "safetensors") for file in Path(text).glob(f"[!.]*.{kind}")
    )


def _identity(bot: Player) -> tuple[object, ...]:
    """Equal for two copies of one policy file, wherever they are."""
    if bot.has("object"):
        return (id(bot.parts[0].source),)
    return *bot.hashes.values(), *(_way_of_playing(part.spec) for part in bot.parts)


def _way_of_playing(spec: str) -> object:
    """What a part's hashes leave out: a policy's options, or any other bot's whole spec."""
    if policy := policy_spec(spec):
        return frozenset(policy.options.items())
    return with_searched_policy(spec, "") if weights_path(spec) else spec


def _require_independent(labels: list[str], sides: list[list[Player]]) -> None:
    """The interval reads the spread between a side's agents as the luck of training, so they must be true seeds."""
    seen: dict[tuple[object, ...], Player] = {}
    for label, side in zip(labels, sides, strict=True):
        if len(side) == 1:
            continue
        for bot in side:
            if (twin := seen.setdefault(_identity(bot), bot)) is not bot:
                raise ValueError(
                    f"{twin.name} and {bot.name} are the same agent, so they cannot count as two seeds. Give it once."
                )
        folders = [run for bot in side if (run := run_of(bot.spec)) and run == Path(bot.spec)]
        require_finished_seeds(label, folders)
