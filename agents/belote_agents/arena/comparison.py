"""Comparing two set-ups, each trained with one seed or several."""

import os
from collections.abc import Sequence
from functools import partial
from typing import Any

import numpy as np

from belote_agents.arena.contests import ANCHOR, checked_count
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.results.figures import Estimate
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_agents.arena.results.studies import ComparisonResult
from belote_agents.arena.running.runner import running
from belote_agents.arena.scoring import score
from belote_agents.arena.set_ups import SetUp, entered, require_independent
from belote_agents.arena.summary import common_fields
from belote_agents.table.players import Bot, Player
from belote_env.game.rules import RulesLike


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
        a: A bot or a run; a folder with a run or a policy file for each seed; or a list with a bot for each seed. A run
            that handed back its start counts as the network that it trained.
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
        sides = [entered(runner, set_up, label) for set_up, label in zip((a, b), labels, strict=True)]
        require_independent(labels, sides)
        opponent = runner.enter(against)
        pairings = [Pairing(player, opponent, count, terms) for side in sides for player in side]
        tallies = runner.play(pairings)
    first, second = np.split(np.array([tally.bins for tally in tallies]) / 2, [len(sides[0])])
    alike = len(pairings) == 2 and sides[0][0].is_same_bot(sides[1][0])
    measured = partial(over_seeds_and_decks, erratic=any(pairing.is_erratic for pairing in pairings))
    difference, interval = measured([first, -second], count, 2 * terms.worst_margin, alike=alike)
    paired = first.mean(axis=0, keepdims=True) - second.mean(axis=0)
    means = [
        measured([group], count, terms.worst_margin, alike=all(map(opponent.is_same_bot, side)))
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
        decks_only_ci95=measured([paired], count, 2 * terms.worst_margin, alike=alike)[1],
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
