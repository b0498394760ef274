"""Frozen benchmarks. Once released, a suite's rules, decks and opponents never change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from typing import Any

import numpy as np

from belote_agents.arena.contests import check_names, enter_all
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.results.figures import Rating
from belote_agents.arena.results.kinds import SuiteResult, partial_scores
from belote_agents.arena.results.statistics import estimate
from belote_agents.arena.running.runner import running
from belote_agents.arena.scoring import score
from belote_agents.arena.summary import common_fields
from belote_agents.protocol.traits import Pace
from belote_agents.registry.built_ins import BUILT_INS, meanings
from belote_agents.table.players import Bot
from belote_env.checks import unknown, whole_number


@dataclass(frozen=True)
class Suite:
    rules: str
    seed: int
    deals: int  # At most `tally.BINS`, so that each deck keeps its own total.
    opponents: tuple[str, ...]


SUITES = {
    "classic-v1": Suite("standard", 1_000_162_252, 1000, ("basic-v1", "heuristic-v1")),
    "contree-v1": Suite("contree", 2_000_160_250, 1000, ("basic-v1", "heuristic-v1")),
}


def run_suite(
    bots: Bot | Iterable[Bot] | Mapping[str, Bot],
    *,
    suite: str = "classic-v1",
    deals: int | None = None,
    search_deals: int | None = None,
    **options: Any,
) -> SuiteResult:
    """Score one bot or several on a frozen suite: the mean duplicate margin over its opponents.

    Args:
        bots: A bot, a list of them, or a mapping from names to bots.
        suite: The suite's name.
        deals: Play only this many of its decks, from the first. The result is then marked as partial.
        search_deals: The same, for the built-in search bots alone.
        **options: The arguments of `head_to_head` from `solver_loss` on.
    """
    name = suite.strip().lower()
    if name not in SUITES:
        raise unknown("suite", suite, SUITES)
    frozen = SUITES[name]
    count = whole_number("The number of deals", frozen.deals if deals is None else deals, 1, frozen.deals)
    search_count = count if search_deals is None else whole_number("The search deals", search_deals, 1, frozen.deals)
    with running(frozen.rules, **options) as runner:
        terms = runner.terms(frozen.seed)
        players, opponents = enter_all(runner, bots), [runner.enter(spec) for spec in frozen.opponents]
        if not players:
            raise ValueError("Name at least one bot to score.")
        check_names(players)
        pairings = [
            Pairing(player, opponent, search_count if player.pace is Pace.SEARCH else count, terms)
            for player in players
            for opponent in opponents
        ]
        tallies = runner.play(pairings)
    each = len(opponents)
    ratings = [
        _rating(bot.label, tallies[row * each : (row + 1) * each], terms.worst_margin)
        for row, bot in enumerate(players)
    ]
    ratings.sort(key=lambda rating: -rating.rating)
    return SuiteResult(
        **common_fields(players, pairings, tallies, partial_scores(ratings, frozen.deals)),
        ratings=tuple(ratings),
        scores=tuple(map(score, pairings, tallies)),
        suite=name,
        opponents=frozen.opponents,
        deals=frozen.deals,
    )


def built_in_bots(allow_cheating: bool) -> list[str]:
    """The newest version of every built-in bot."""
    return [name for name in meanings().values() if allow_cheating or not BUILT_INS[name].cheats]


def _rating(name: str, tallies: list[Tally], worst: int) -> Rating:
    decks, plays = tallies[0].decks, 2 * len(tallies)
    by_deck = np.sum([tally.bins for tally in tallies], axis=0)[:decks] / plays
    rating, interval = estimate(by_deck, worst)
    return Rating(name=name, rating=rating, ci95=interval, deals=decks)
