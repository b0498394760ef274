"""Cross-play: how well bots play beside each other, and not only beside copies of themselves."""

import os
from collections.abc import Mapping
from typing import Any

import numpy as np

from belote_agents.arena.contests import ANCHOR, check_names, checked_count, enter_all
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.results.figures import Estimate
from belote_agents.arena.results.partners import FEWEST_SEEDS, CrossPlayResult
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_agents.arena.running.runner import Runner, running
from belote_agents.arena.scoring import score
from belote_agents.arena.set_ups import SetUp, entered, require_distinct, require_independent
from belote_agents.arena.summary import common_fields
from belote_agents.table.players import Bot, Player
from belote_env.engine.state import Array
from belote_env.game.rules import RulesLike

_NAMES = "Self-play", "Cross-play", "Gap"


def cross_play(
    bots: SetUp | Mapping[str, Bot],
    *,
    against: Bot = ANCHOR,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    rules: RulesLike = "standard",
    bidder: Bot | None = None,
    player: Bot | None = None,
    **options: Any,
) -> CrossPlayResult:
    """Seat every pair of some bots as partners, in both orders, against one opponent on the same decks.

    The other arguments are those of `head_to_head`.

    Args:
        bots: A folder with a run or a policy file for each seed, a list of bots, or a mapping from names to bots.
        against: The bot at both opposing seats.
    """
    count = checked_count(deals, matches)
    with running(rules, **options) as runner:
        terms = runner.terms(seed, matches is not None, bidder=bidder, player=player)
        members, opponent = _members(runner, bots), runner.enter(against)
        teams = [Player.team(f"{a.name} with {b.name}", a, b) for a in members for b in members]
        pairings = [Pairing(team, opponent, count, terms) for team in teams]
        tallies = runner.play(pairings)
    matrix = np.array([tally.bins for tally in tallies]).reshape(len(members), len(members), -1) / 2
    erratic = any(pairing.is_erratic for pairing in pairings)
    over_seeds, decks_only = estimates_of(matrix, count, terms.worst_margin, erratic=erratic)
    return CrossPlayResult(
        **common_fields([*teams, opponent], pairings, tallies),
        members=tuple(member.label for member in members),
        opponent=opponent.label,
        deals=count,
        scores=tuple(map(score, pairings, tallies)),
        self_play=over_seeds[0],
        cross_play=over_seeds[1],
        gap=over_seeds[2],
        decks_only=(decks_only[0], decks_only[1], decks_only[2]),
    )


def _members(runner: Runner, bots: SetUp | Mapping[str, Bot]) -> list[Player]:
    is_folder = isinstance(bots, str | os.PathLike)
    label = os.fspath(bots) if isinstance(bots, str | os.PathLike) else "bot"
    members = enter_all(runner, bots) if isinstance(bots, Mapping) else entered(runner, bots, label)
    if len(members) < 2:
        raise ValueError("Cross-play needs two bots or more. List them, or give a folder with a run for each seed.")
    if teams := [member.name for member in members if member.members]:
        raise ValueError(f"Cross-play makes the teams itself, so list the members of {teams[0]} in its place.")
    if is_folder:
        require_independent([label], [members])
    require_distinct(members, {})
    check_names(members)
    return members


def _means(matrix: Array) -> Array:
    """Self-play, cross-play and the gap, each by bin of decks."""
    is_own = np.eye(len(matrix), dtype=bool)
    own, mixed = matrix[is_own].mean(axis=0), matrix[~is_own].mean(axis=0)
    return np.array([own, mixed, own - mixed])


def estimates_of(
    matrix: Array, decks: int, worst: int, *, erratic: bool = False
) -> tuple[list[Estimate], list[Estimate]]:
    """Over seeds and decks, and over decks alone. `matrix[lower, upper]` has a pair's margins, summed by bin.

    Pairs that share a seed are not independent, so the jackknife gives each seed one value: what it adds to the mean.
    """
    size, means = len(matrix), _means(matrix)
    by_seed = means[None]
    if size >= FEWEST_SEEDS:
        without = np.array([_means(np.delete(np.delete(matrix, seed, 0), seed, 1)) for seed in range(size)])
        by_seed = size * means - (size - 1) * without

    def estimates(values: Array) -> list[Estimate]:
        found = [
            over_seeds_and_decks([values[:, row]], decks, worst * times, erratic=erratic)
            for row, times in enumerate((1, 1, 2))
        ]
        return [Estimate(name=name, value=value, ci95=ends) for name, (value, ends) in zip(_NAMES, found, strict=True)]

    return estimates(by_seed), estimates(means[None])
