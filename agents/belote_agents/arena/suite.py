"""Frozen benchmarks. Once released, a suite's rules, decks and opponents never change."""

from collections.abc import Iterable, Mapping
from dataclasses import dataclass, replace
from typing import Any

import numpy as np

from belote_agents.arena.contests import check_names, enter_all
from belote_agents.arena.play.luck import with_luck_removed
from belote_agents.arena.play.pairing import Pairing, Terms
from belote_agents.arena.play.tally import Tally
from belote_agents.arena.results.figures import FEWEST_JUDGED_DECKS, Rating, Score
from belote_agents.arena.results.statistics import estimate
from belote_agents.arena.results.suites import SuiteResult, partial_scores
from belote_agents.arena.running.runner import Runner, running
from belote_agents.arena.scoring import score
from belote_agents.arena.summary import common_fields
from belote_agents.luck.known import UnknownChoicesError, known_agent
from belote_agents.networks.onnx_policy import OnnxPolicy
from belote_agents.protocol.traits import OtherGameError, Pace
from belote_agents.registry.built_ins import BUILT_INS, meanings
from belote_agents.table.players import Bot, Player
from belote_env.checks import checked_switch, unknown, whole_number


@dataclass(frozen=True)
class Suite:
    """A suite with a `stranger` removes luck, and has two further parts. Each part has a seed of its own."""

    rules: str
    seed: int
    deals: int  # With several opponents, at most `tally.BINS`, so that each deck keeps its own total.
    opponents: tuple[str, ...]
    stranger: str | None = None
    stranger_deals: int = 0
    matches: int = 0


SUITES = {
    "classic-v1": Suite("standard", 1_000_162_252, 1000, ("basic-v1", "heuristic-v1")),
    "contree-v1": Suite("contree", 2_000_160_250, 1000, ("basic-v1", "heuristic-v1")),
    "classic-v2": Suite("standard", 3_000_162_252, 1600, ("pretrained-v2",), "heuristic-v1", 200, 25),
    "contree-v2": Suite("contree", 4_000_160_250, 1600, ("pretrained-v2",), "heuristic-v1", 200, 25),
}


def run_suite(
    bots: Bot | Iterable[Bot] | Mapping[str, Bot],
    *,
    suite: str = "classic-v1",
    deals: int | None = None,
    search_deals: int | None = None,
    fast: bool = False,
    **options: Any,
) -> SuiteResult:
    """Score one bot or several on a frozen suite: the mean duplicate margin over its opponents.

    A `v2` suite removes luck from that score, and also plays the bot beside a stranger and in whole matches.

    Args:
        bots: A bot, a list of them, or a mapping from names to bots.
        suite: The suite's name.
        deals: Play only this many of its decks, from the first, and that share of its further parts. The result
            is then marked as partial.
        search_deals: The same, for the built-in search bots alone.
        fast: Say that your functions and ONNX files are fast enough for some 50 times as many moves. A `v2` suite
            then asks them about other deals, as it does a built-in network, which makes the interval much narrower.
        **options: The arguments of `head_to_head` from `solver_loss` on.
    """
    name = suite.strip().lower()
    if name not in SUITES:
        raise unknown("suite", suite, SUITES)
    frozen = SUITES[name]
    if fast and frozen.stranger is None:
        raise ValueError(f"fast is for the suites that remove luck, and {name} does not. Choose a v2 suite.")
    count = whole_number("The number of deals", frozen.deals if deals is None else deals, 1, frozen.deals)
    search_count = count if search_deals is None else whole_number("The search deals", search_deals, 1, frozen.deals)
    with running(frozen.rules, **options) as runner:
        players, opponents = _entered(runner, bots, name), [runner.enter(spec) for spec in frozen.opponents]
        if not players:
            raise ValueError("Name at least one bot to score.")
        check_names(players)
        parts = [(replace(terms, fast=checked_switch("fast", fast)), whole) for terms, whole in _parts(frozen, runner)]
        pairings = [
            _pairing(frozen, player, opponent, search_count if player.pace is Pace.SEARCH else count, *part)
            for part in parts
            for player in players
            for opponent in opponents
        ]
        tallies = runner.play(pairings)
    scores, each, met = tuple(map(score, pairings, tallies)), len(opponents), len(players) * len(opponents)
    ratings = [_rating(pairings[at], scores[at], tallies[at : at + each]) for at in range(0, met, each)]
    ratings.sort(key=lambda rating: -rating.rating)
    teams = [player for player in players if player.members and frozen.stranger]
    halved = [f"Beside the stranger, only {team.at(0).name} plays for {team.label}." for team in teams]
    return SuiteResult(
        **common_fields(players, pairings, tallies, [*partial_scores(ratings, frozen.deals), *halved]),
        ratings=tuple(ratings),
        scores=scores[:met],
        suite=name,
        opponents=frozen.opponents,
        deals=frozen.deals,
        stranger=frozen.stranger,
        beside_stranger=scores[met : 2 * met],
        matches=scores[2 * met :],
    )


def _entered(runner: Runner, bots: Any, suite: str) -> list[Player]:
    try:
        return enter_all(runner, bots)
    except OtherGameError as error:
        twin = f"{error.learned}-{suite.partition('-')[2]}"
        raise ValueError(f"{error.reason} Its suite is --name {twin} (suite= in Python).") from None


def _parts(suite: Suite, runner: Runner) -> list[tuple[Terms, int]]:
    """The terms of each, and its decks or matches."""
    if suite.stranger is None:
        return [(runner.terms(suite.seed), suite.deals)]
    return [
        (runner.terms(suite.seed), suite.deals),
        (runner.terms(suite.seed + 1, partner=suite.stranger), suite.stranger_deals),
        (runner.terms(suite.seed + 2, matches=True), suite.matches),
    ]


def _pairing(suite: Suite, player: Player, opponent: Player, deals: int, terms: Terms, whole: int) -> Pairing:
    pairing = Pairing(player, opponent, max(whole * deals // suite.deals, min(deals, FEWEST_JUDGED_DECKS)), terms)
    if suite.stranger is None or terms.matches or player.cheats:
        return pairing
    # Testing the opponent is far more precise, but asks the bot about many more deals. A user's model may be slow.
    may_be_slow = any(part.runs_user_code or isinstance(part.source, OnnxPolicy) for part in player.parts)
    if may_be_slow and terms.fast:
        for seat, phase in np.ndindex(4, 2):
            try:
                known_agent(player.at(seat), phase)
            except UnknownChoicesError as error:
                raise ValueError(
                    f"Leave out --fast (fast=True), which asks the bot about other deals. {error}"
                ) from error
    return with_luck_removed(pairing, None, tests_first=may_be_slow and not terms.fast)


def built_in_bots(allow_cheating: bool) -> list[str]:
    """The newest version of every built-in bot but `response`, which is made for one opponent."""
    bots = {name: BUILT_INS[name] for name in meanings().values() if name in BUILT_INS}
    return [name for name, bot in bots.items() if "to" not in bot.options and (allow_cheating or not bot.cheats)]


def _rating(pairing: Pairing, first: Score, tallies: list[Tally]) -> Rating:
    """From a bot's pairing and score against the first opponent, and its tallies against them all."""
    if len(tallies) == 1:
        rating, interval = first.best_estimate
    else:
        by_deck = np.sum([tally.bins for tally in tallies], axis=0)[: first.deals] / (2 * len(tallies))
        rating, interval = estimate(by_deck, pairing.terms.worst_margin, erratic=pairing.is_erratic)
    return Rating(name=first.a, rating=rating, ci95=interval, deals=first.deals)
