"""Comparing two set-ups, each trained with one seed or several."""

import os
import tomllib
from collections.abc import Iterator, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any, TypeAlias

import numpy as np

from belote_agents.arena.contests import ANCHOR, checked_count
from belote_agents.arena.play.entrants import Bot, Entrant
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.results.figures import Estimate
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_agents.arena.results.studies import ComparisonResult
from belote_agents.arena.running.runner import Runner, running
from belote_agents.arena.summary import common_fields, score, too_few_differ
from belote_agents.registry.built_ins import built_in_name
from belote_agents.registry.run_folders import runs_in, set_up_differences
from belote_agents.registry.specs import policy_path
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
        opponent = runner.enter(against)
        pairings = [Pairing(entrant, opponent, count, terms) for side in sides for entrant in side]
        tallies = runner.play(pairings)
    first, second = np.split(np.array([tally.bins for tally in tallies]) / 2, [len(sides[0])])
    difference, interval = over_seeds_and_decks([first, -second], count, 2 * terms.worst_margin)
    paired = first.mean(axis=0, keepdims=True) - second.mean(axis=0)
    means = [over_seeds_and_decks([group], count, terms.worst_margin) for group in (first, second)]
    doubts = [doubt for label, side in zip(labels, sides, strict=True) for doubt in _doubts(label, side)]
    if max(map(len, sides)) > 1 and any(_identity(bot) in map(_identity, sides[1]) for bot in sides[0]):
        doubts.append("An agent is in both set-ups, but the interval takes their seeds as independent.")
    if too_few_differ(differing := int(np.count_nonzero(paired.round(9))), count):
        doubts.append(
            f"The two scored differently on only {differing:,} of {count:,} decks, too few to trust the interval."
        )
    return ComparisonResult(
        **common_fields([*sides[0], *sides[1], opponent], pairings, tallies, doubts),
        a=labels[0],
        b=labels[1],
        deals=count,
        scores=tuple(map(score, pairings, tallies)),
        opponent=opponent.label,
        difference=difference,
        ci95=interval,
        decks_only_ci95=over_seeds_and_decks([paired], count, 2 * terms.worst_margin)[1],
        seeds=(len(first), len(second)),
        means=(_named(labels[0], sides[0], *means[0]), _named(labels[1], sides[1], *means[1])),
    )


def _named(label: str, side: list[Entrant], value: float, interval: tuple[float, float]) -> Estimate:
    return Estimate(name=label + " (cheating)" * any(bot.cheats for bot in side), value=value, ci95=interval)


def _labels(a: SetUp, b: SetUp) -> list[str]:
    labels = [
        os.fspath(set_up) if isinstance(set_up, str | os.PathLike) else getattr(set_up, "__name__", letter)
        for set_up, letter in ((a, "A"), (b, "B"))
    ]
    return labels if labels[0] != labels[1] else [f"{labels[0]} (A)", f"{labels[1]} (B)"]


def _entered(runner: Runner, set_up: SetUp, label: str) -> list[Entrant]:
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


def _identity(bot: Entrant) -> tuple[object, ...]:
    return (
        (id(bot.parts[0].source),)
        if bot.has("object")
        else (*bot.hashes.values(), *(p.spec for p in bot.parts if p.kind != "policy"))
    )


def _doubts(label: str, side: list[Entrant]) -> Iterator[str]:
    if len(side) == 1:
        yield f"{label} is a single agent, so the interval does not cover the luck of its training seed."
    elif len(set(map(_identity, side))) < len(side):
        yield f"{label} holds the same agent more than once, so the spread between its seeds looks too small."
    runs = [Path(bot.spec) for bot in side if bot.has("policy") and os.path.isfile(Path(bot.spec, "config.toml"))]  # noqa: PTH113
    for run in runs:
        if not (run / "result.json").exists():
            yield f"The run {run} has not finished, so its policy is not its last."
    with suppress(ValueError):  # Playing a policy does not need its settings, so damaged ones stop nothing.
        settings = [tomllib.loads((run / "config.toml").read_text(encoding="utf-8-sig")) for run in runs]
        if names := {name: None for other in settings for name in set_up_differences(settings[0], other)}:
            yield f"The runs of {label} are not seeds of one set-up: they differ in {', '.join(names)}."
