"""Head-to-head contests and round-robin tournaments."""

import itertools
import math
import os
from collections import Counter
from collections.abc import Iterable, Mapping
from dataclasses import replace
from numbers import Real
from typing import Any, Literal

import numpy as np

from belote_agents.arena.play.luck import with_luck_removed
from belote_agents.arena.play.pairing import DECIDED, Pairing
from belote_agents.arena.play.tally import BINS
from belote_agents.arena.results import statistics
from belote_agents.arena.results.figures import Rating, Stop
from belote_agents.arena.results.kinds import HeadToHeadResult, TournamentResult
from belote_agents.arena.running.runner import Runner, running
from belote_agents.arena.scoring import is_known, score
from belote_agents.arena.summary import common_fields
from belote_agents.luck.margins import REFERENCE, imagined
from belote_agents.outside import DEFAULT_TIMEOUT
from belote_agents.table.players import Bot, Player
from belote_env.checks import checked_switch, whole_number
from belote_env.game.rules import RulesLike
from belote_env.seeding import derive_seed

DEFAULT_DEALS = 1000
MAX_DEALS = 10**9
ANCHOR = "basic-v1"


def head_to_head(
    a: Bot,
    b: Bot,
    *,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    rules: RulesLike = "standard",
    partner: Bot | None = None,
    bidder: Bot | None = None,
    player: Bot | None = None,
    remove_luck: bool = False,
    reference: str | os.PathLike[str] | None = None,
    until: Literal["decided"] | float | None = None,
    solver_loss: bool = False,
    keep_margins: bool = False,
    keep_games: bool = False,
    workers: int = 1,
    ray: str | None = None,
    timeout: float = DEFAULT_TIMEOUT,
    record: str | os.PathLike[str] | None = None,
    checkpoint: str | os.PathLike[str] | None = None,
    progress: bool = False,
    allow_code: bool = False,
    allow_cheating: bool = False,
) -> HeadToHeadResult:
    """Play every deck twice, with the sides swapped, and give A's margin over B with its 95% interval.

    Args:
        a: A spec, as for `make`; a class or function that builds an agent from a seed; or an agent, which is copied
            for each seat. `py:` and `cmd:` specs run in child processes. Objects run in this one, with no time limit.
        b: Its opponent.
        deals: The number of decks, 1,000 by default. Deck `i` is `Deal.from_seed(seed, i)`.
        matches: Play this many duplicate matches in place of single deals. Match `i` is `Match(seed, slot=i)`.
        seed: Names the decks and seeds the bots.
        rules: A `Rules`, a preset's name or a mapping of switches.
        partner: Seat this bot opposite each of the two, in place of a copy of themselves.
        bidder: Let this bot bid at every seat, to compare card play alone.
        player: Let this bot play the cards at every seat, to compare bidding alone.
        remove_luck: Add `luck_free`, an unbiased estimate of the margin with a much narrower interval. One of the two
            may be any honest bot. Every other must be a baseline, a pretrained bot or a policy.
        reference: The spec of the policy that stands in for the tested bot when luck is removed. The more alike
            they play, the more is removed. By default it is `pretrained-v2`, or a built-in bot's own policy.
        until: Stop once the sign of the margin is known (`"decided"`), or once the interval reaches no further than
            this either side. `deals` or `matches` is then the cap, and the intervals are valid at the stop. With
            `remove_luck`, the luck-free interval decides.
        solver_loss: Solve every position, to report the points that each bot's cards give up. This is slow.
        keep_margins: Keep each deck's margin in the result, as `margins`.
        keep_games: Keep every game in the result, in memory only, for `play_rows` and `decision_rows`.
        workers: The number of processes. It does not change the result.
        ray: Play on the Ray cluster at this address, or `"auto"` or `"local"`. It does not change the result.
        timeout: The seconds that a `py:` or `cmd:` bot has for a decision.
        record: Save every game to this new file, gzipped if its name ends in `.gz`.
        checkpoint: Keep finished work in this file, and resume from it if it exists.
        progress: Show progress on standard error.
        allow_code: Let a policy file import its custom network.
        allow_cheating: Allow bots that see every hand.
    """
    count, until = checked_count(deals, matches), _checked_until(until)
    _check_reference(checked_switch("remove_luck", remove_luck), reference)
    files: dict[str, Any] = {"record": record, "checkpoint": checkpoint, "progress": progress}
    files |= {"keep_margins": keep_margins, "keep_games": keep_games}
    allowed = {"allow_code": allow_code, "allow_cheating": allow_cheating or remove_luck}  # That refuses any cheat.
    with running(
        rules, solver_loss=solver_loss, workers=workers, ray=ray, timeout=timeout, **files, **allowed
    ) as runner:
        terms = runner.terms(seed, matches is not None, partner=partner, bidder=bidder, player=player)
        pairing = Pairing(runner.enter(a), runner.enter(b), count, replace(terms, until=until))
        if remove_luck:
            pairing = with_luck_removed(
                pairing, None if reference is None else imagined(reference, terms.rules, allow_code)
            )
        tallies = runner.play([pairing])
    fields = common_fields([pairing.first, pairing.second], [pairing], tallies)
    stop = None if until is None else Stop(until=until, cap=count, reached=is_known(pairing, tallies[0]))
    return HeadToHeadResult(**vars(score(pairing, tallies[0])), **fields, stop=stop)


def _checked_until(until: object) -> Literal["decided"] | float | None:
    if until is None:
        return None
    if isinstance(until, str) and until.strip().lower() == DECIDED:
        return "decided"
    if isinstance(until, bool) or not isinstance(until, Real) or not 0 < float(until) < math.inf:
        raise ValueError(f"until is 'decided', or half an interval's width in points, such as 1.0, not {until!r}.")
    return float(until)


def _check_reference(remove_luck: bool, reference: object) -> None:
    if reference is not None and not remove_luck:
        raise ValueError("A reference only serves to remove luck. Add --remove-luck (remove_luck=True in Python).")
    if not isinstance(reference, str | os.PathLike | None):
        raise ValueError(f"Results name their reference, so give a spec such as {REFERENCE!r}, not {reference!r}.")


def tournament(
    bots: Iterable[Bot] | Mapping[str, Bot],
    *,
    deals: int | None = None,
    matches: int | None = None,
    seed: int = 0,
    rules: RulesLike = "standard",
    partner: Bot | None = None,
    bidder: Bot | None = None,
    player: Bot | None = None,
    **options: Any,
) -> TournamentResult:
    """Play every pair of bots on the same decks, and rate them in points over `basic`, which is added if absent.

    `bots` is a list, or a mapping from names to bots. The other arguments are those of `head_to_head`, but for
    `remove_luck` and `until`, and each pairing gives the result that it would.
    """
    count = checked_count(deals, matches)
    with running(rules, **options) as runner:
        terms = runner.terms(seed, matches is not None, partner=partner, bidder=bidder, player=player)
        players = enter_all(runner, bots)
        if all(player.spec != ANCHOR for player in players):
            players.append(runner.enter(ANCHOR, "basic" if all(e.name != "basic" for e in players) else ANCHOR))
        if len(players) < 2:
            raise ValueError("A tournament needs at least one bot besides basic.")
        check_names(players)
        pairs = list(itertools.combinations(range(len(players)), 2))
        pairings = [Pairing(players[a], players[b], count, terms) for a, b in pairs]
        tallies = runner.play(pairings)
    bins = np.zeros((len(players), BINS))
    for (a, b), tally in zip(pairs, tallies, strict=True):
        bins[a] += tally.bins
        bins[b] -= tally.bins
    anchor = [player.spec for player in players].index(ANCHOR)
    erratic, bootstrap = any(pairing.is_erratic for pairing in pairings), derive_seed(terms.seed, "bootstrap")
    points, intervals = statistics.ratings(bins, count, anchor, bootstrap, terms.worst_margin, erratic=erratic)
    ratings = [
        Rating(name=player.label, rating=round(rating, 9), ci95=(low, high), deals=count)
        for player, rating, (low, high) in zip(players, points.tolist(), intervals.tolist(), strict=True)
    ]
    return TournamentResult(
        **common_fields(players, pairings, tallies),
        ratings=tuple(sorted(ratings, key=lambda rating: -rating.rating)),
        scores=tuple(map(score, pairings, tallies)),
        anchor=players[anchor].label,
        deals=count,
    )


def enter_all(runner: Runner, bots: Bot | Iterable[Bot] | Mapping[str, Bot]) -> list[Player]:
    if isinstance(bots, Mapping):
        return [runner.enter(bot, str(name)) for name, bot in bots.items()]
    if isinstance(bots, str) or not isinstance(bots, Iterable):
        return [runner.enter(bots)]
    return [runner.enter(bot) for bot in bots]


def check_names(players: list[Player]) -> None:
    for name, count in Counter(player.label for player in players).items():
        if count > 1:
            raise ValueError(f"Two bots are called {name!r}. Enter it once, or give each a name of its own.")


def checked_count(deals: int | None, matches: int | None) -> int:
    if matches is None:
        return whole_number("The number of deals", DEFAULT_DEALS if deals is None else deals, 1, MAX_DEALS)
    if deals is not None:
        raise ValueError("Give a number of deals or a number of matches, not both.")
    return whole_number("The number of matches", matches, 1, MAX_DEALS)
