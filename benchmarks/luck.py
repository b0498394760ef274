"""What removing luck gains and costs, whether its intervals hold, and where contests with `until` stop.

python benchmarks/luck.py [gain] [coverage] [person] [stopping] [rare_errors] [--pools FOLDER]

Each pairing plays one pool of decks. The coverage and the stops come from contests that are drawn from those pools, and
scored by the arena's own code.
"""

import argparse
import time
from dataclasses import replace
from functools import cache
from pathlib import Path
from typing import NamedTuple

import numpy as np

from belote_agents import head_to_head, luck_free_margins, make
from belote_agents.arena.play.counts import DECISIONS
from belote_agents.arena.play.leg import Leg
from belote_agents.arena.play.luck import luck_of
from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.play.tally import BINS, LUCK_UNITS, Tally
from belote_agents.arena.results.luck import without_luck
from belote_agents.arena.results.statistics import estimate
from belote_agents.arena.results.tables import plus_or_minus
from belote_agents.arena.running.runner import running
from belote_agents.arena.scoring import is_known, score
from belote_agents.networks.pretrained import shipped_file
from belote_env import Encoding, Views, parse_action, split_observation

SEED = 2026
SMALL = "pretrained-small-v2"


class FirstLegal:
    """A black box that is nothing like the reference."""

    def act(self, view):
        return view.legal_actions()[0]

    def act_batch(self, views):
        return views.action_mask().argmax(axis=1)


class RareError:
    """It plays as its reference does, but forfeits if it must bid when one of two cards is turned."""

    def __init__(self):
        self.usual = make("heuristic-v1")

    def act(self, view):
        return self.act_batch(Views([view]))[0]

    def act_batch(self, views):
        observations, masks = views.encode(Encoding())
        errs = self.errs(split_observation(observations)) & (masks[:, parse_action("pass")] == 1)
        return np.where(errs, parse_action("7S"), self.usual.act_batch(views))

    def errs(self, parts):
        return parts["turned"][:, [parse_action("7S"), parse_action("7H")]].any(axis=1)


class RarerError(RareError):
    """The same, only if it also holds the seven of clubs."""

    def errs(self, parts):
        return super().errs(parts) & (parts["hand"][:, parse_action("7C")] == 1)


class Case(NamedTuple):
    a: object
    b: str
    decks: int
    long: int  # The decks of the plain contest that checks for bias.
    reference: str = "pretrained-v2"
    rules: str = "standard"

    def __str__(self):
        return f"{getattr(self.a, '__name__', self.a)} against {self.b}, {self.rules}, reference {self.reference}"


RARE_ERRORS = [Case(bot, "basic-v1", 2000, 100_000, "heuristic-v1") for bot in (RareError, RarerError)]
CASES = [
    Case("pretrained-v2", "basic-v1", 1000, 40_000),
    Case("pretrained-v2", "basic-v1", 600, 40_000, SMALL),
    Case("expert-v2", "basic-v1", 120, 0),
    Case("pretrained-v1", "basic-v1", 600, 40_000),
    Case("heuristic-v1", "basic-v1", 600, 400_000),
    Case("basic-v1", "random-v1", 300, 400_000),
    Case(FirstLegal, "basic-v1", 300, 100_000),
    Case("basic-v1", "random-v1", 3000, 400_000, "heuristic-v1"),
    Case("pretrained-v2", "heuristic-v1", 500, 30_000, rules="contree"),
    Case("pretrained-v2", "heuristic-v1", 400, 30_000, SMALL, "contree"),
    *RARE_ERRORS,
]


def pairing_of(a, b, decks, reference=None, rules="standard"):
    with running(rules) as runner:
        spec = shipped_file(SMALL, runner.rules.game) if reference == SMALL else reference
        terms = replace(runner.terms(SEED), reference=spec and runner.enter(spec))
        return Pairing(runner.enter(a), runner.enter(b), decks, terms)


def play_pool(pairing):
    """By deck, summed over its two plays: the margin, the luck and the departures. Then the tested bot's moves a deck,
    and the CPU seconds a deck of removing luck."""
    rows, moves, seconds = [], 0, 0.0
    for start in pairing.chunk_starts(0):
        both = []
        for half in range(2):
            (leg := Leg(pairing, start, half, None, False)).play()
            moves += leg.counts[half::2, DECISIONS].sum()
            if not rows and not both:
                luck_of(leg, pairing, half)  # So that compiling is not timed.
            began = time.process_time()
            both.append([leg.margins(), *luck_of(leg, pairing, half)])
            seconds += time.process_time() - began
        rows.append(np.sum(both, axis=0))
    return {"decks": np.hstack(rows), "moves": moves / pairing.count, "seconds": seconds / pairing.count}


@cache
def pool_of(case, scale, folder):
    pairing = pairing_of(case.a, case.b, max(4, int(case.decks * scale)), case.reference, case.rules)
    path = folder and folder / f"{case}, {pairing.count} decks.npz"
    if path and path.exists():
        return pairing, dict(np.load(path))
    pool = play_pool(pairing)
    if path:
        np.savez(path, **pool)
    return pairing, pool


def pools(args):
    for case in CASES:
        if args.only in str(case):
            yield case, *pool_of(case, args.scale, args.pools)


def tally_of(decks, start=0):
    margins, luck, departures = decks
    tally, bins = Tally(), (start + np.arange(len(margins))) % BINS
    tally.sums[:4] = len(margins), margins.sum(), margins @ margins, margins @ margins
    tally.bins, tally.luck = (
        np.bincount(bins, each, BINS).round().astype(int) for each in (margins, luck * LUCK_UNITS)
    )
    tally.departing = np.count_nonzero(departures)
    return tally


def fewer_decks(margins, luck):
    """The ratio of the variances, and its 95% bootstrap interval."""
    draws = np.random.default_rng(0).integers(len(margins), size=(1000, len(margins)))
    ratios = [margins[rows].var() / without_luck(margins[rows], luck[rows]).var() for rows in draws]
    low, high = np.percentile(ratios, [2.5, 97.5])
    return f"{margins.var() / without_luck(margins, luck).var():.1f}x ({low:.1f} to {high:.1f})"


@cache
def long_margin(a, b, decks, rules):
    result = head_to_head(a, b, deals=decks, seed=SEED + 1, rules=rules)
    return plus_or_minus(result.margin, result.ci95)


def gain(args):
    for case, pairing, pool in pools(args):
        found, (margins, luck, _) = score(pairing, tally_of(pool["decks"])), pool["decks"]
        free, long = found.luck_free, max(2, int(case.long * args.scale))
        ratio = margins.var() / without_luck(margins, luck).var()
        pays = 1000 * pool["seconds"] / (ratio - 1) / pool["moves"] if ratio > 1 else np.inf
        print(f"{case}, {pairing.count:,} decks: {fewer_decks(margins, luck)} fewer decks")
        print(f"  plain {plus_or_minus(found.margin, found.ci95)}, luck-free {plus_or_minus(free.value, free.ci95)}")
        if case.long:
            print(f"  plain on {long:,} other decks {long_margin(case.a, case.b, long, case.rules)}")
        print(f"  {1000 * pool['seconds']:.0f} ms of CPU a deck; it pays from {pays:.2g} ms a move")


def population(pool):
    """The pool as all the decks that there are, where luck has a mean of zero. Also its true margin."""
    decks = pool["decks"].copy()
    decks[1] -= decks[1].mean()
    return decks, decks[0].mean() / 2


def coverage(args):
    random = np.random.default_rng(0)
    print(
        f"Coverage of the luck-free and the plain interval, and the ratio of their widths, in {args.trials:,} contests"
    )
    for case, pairing, pool in pools(args):
        (decks, truth), cells = population(pool), []
        for size in (4, 10, 30, 100, 300, 2000):
            draws = random.integers(pairing.count, size=(args.trials, size))
            scores = [score(pairing, tally_of(decks[:, rows])) for rows in draws]
            lows, highs = np.array([[each.luck_free.ci95, each.ci95] for each in scores]).T
            held, widths = ((lows <= truth) & (truth <= highs)).mean(axis=1), (highs - lows).mean(axis=1)
            cells.append(f"{size}: {held[0]:.1%}, {held[1]:.1%}, {widths[0] / widths[1]:.2f}")
        print(f"  {case}\n    {'   '.join(cells)}")


def person(args):
    """One seat with no duplicate play, as a person plays."""
    count, others = max(4, int(300 * args.scale)), "pretrained-v2"
    options = {"a": "heuristic-v1", "b": others, "partner": others}
    games = head_to_head(**options, deals=count, seed=SEED, keep_games=True).games[::2]
    luck_free_margins(games[0], 0, others)
    began, free = time.process_time(), luck_free_margins(games, 0, others)
    cost = 1000 * (time.process_time() - began) / count
    plain = np.array([game.game.scores[0] - game.game.scores[1] for game in games], float)
    long = head_to_head(**options, deals=max(2, int(20_000 * args.scale)), seed=SEED + 1)
    print(f"heuristic-v1 at one seat among {others}, {count} deals: {fewer_decks(plain, plain - free)} fewer deals")
    print(f"  plain {plus_or_minus(*estimate(plain, 272))}, luck-free {plus_or_minus(*estimate(free, 272))}")
    print(f"  duplicate on {long.deals:,} other decks {plus_or_minus(long.margin, long.ci95)}; {cost:.0f} ms a deal")


def stop(pairing, decks, random):
    """The score at which a contest that is drawn from these decks stops."""
    tally = Tally()
    for start in pairing.chunk_starts(0):
        tally.add(tally_of(decks[:, random.integers(decks.shape[1], size=pairing.chunk_at(start))], start))
        if is_known(pairing, tally):
            break
    found = score(pairing, tally)
    value, interval = (found.luck_free.value, found.luck_free.ci95) if found.luck_free else (found.margin, found.ci95)
    return found.deals, value, *interval


def report_stops(label, pairing, decks, until, cap, trials):
    pairing, random = replace(pairing, count=cap, terms=replace(pairing.terms, until=until)), np.random.default_rng(0)
    played, values, lows, highs = np.array([stop(pairing, decks, random) for _ in range(trials)]).T
    truth = decks[0].mean() / 2
    print(f"  {label}, until={until}, cap {cap:,}, {trials:,} contests, truth {truth:+.1f}")
    print(
        f"    median {np.median(played):,.0f} decks; told apart {np.mean((lows > 0) | (highs < 0)):.1%}; interval held "
        f"{np.mean((lows <= truth) & (truth <= highs)):.1%}; mean estimate {values.mean():+.1f}"
    )


def stopping(args):
    def plain_pool(a, b):
        count = max(100, int(100_000 * args.scale))
        margins = 2 * np.array(head_to_head(a, b, deals=count, seed=SEED, keep_margins=True).margins)
        return pairing_of(a, b, count), np.array([margins, 0 * margins, 0 * margins])

    def level(decks):
        """Equal bots: each deck goes the other way as often."""
        return np.hstack([decks, decks * [[-1], [-1], [1]]])

    pairing, decks = plain_pool("heuristic-v1", "basic-v1")
    true_sum = decks[0].mean()
    few, cap = max(2, args.trials // 2), max(100, int(20_000 * args.scale))
    # One bot wins a little in most decks, and loses as much in a few: the hardest kind of equality.
    skewed = decks[0] // 8 + np.where(np.arange(decks.shape[1]) % 50, 0, -400)
    skewed = np.array([skewed - skewed.mean().round(), 0 * skewed, 0 * skewed])
    skewed[0, : abs(int(skewed[0].sum()))] -= np.sign(skewed[0].sum())
    print("Stops")
    report_stops("heuristic against basic", pairing, decks, "decided", cap, args.trials)
    report_stops("heuristic against basic", pairing, decks, 2.0, cap, max(2, few // 5))
    report_stops("equal bots", pairing, level(decks), "decided", cap, few)
    report_stops("equal bots, skewed", pairing, skewed, "decided", cap, few)
    pairing, pool = pool_of(CASES[4], args.scale, args.pools)
    decks = population(pool)[0]
    decks[0] += np.round(true_sum - decks[0].mean())  # The small pool's own mean is further from the truth.
    report_stops("heuristic against basic, luck removed", pairing, decks, "decided", cap, args.trials)
    report_stops("equal bots, luck removed", pairing, level(decks), "decided", cap // 4, few)


def rare_errors(args):
    print("Stops of bots that seldom forfeit, with luck removed")
    for case in RARE_ERRORS:
        pairing, pool = pool_of(case, args.scale, args.pools)
        for until in ("decided", 20.0):
            report_stops(case, pairing, population(pool)[0], until, max(20, int(1000 * args.scale)), args.trials)


def main():
    parts = {part.__name__: part for part in (gain, coverage, person, stopping, rare_errors)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("parts", nargs="*", default=list(parts), help="default: all")
    parser.add_argument("--scale", type=float, default=1, help="multiplies every number of decks")
    parser.add_argument("--trials", type=int, default=2000, help="contests for each coverage figure")
    parser.add_argument("--only", default="", help="the pairings whose description holds this text")
    parser.add_argument("--pools", type=Path, help="a folder in which to keep the pools, and to find them again")
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}: choose from {', '.join(parts)}")
    if args.pools:
        args.pools.mkdir(parents=True, exist_ok=True)
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
