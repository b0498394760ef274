"""The arena's speed, scaling and memory, and whether its intervals can be trusted.

python benchmarks/arena.py [speed] [scaling] [ray] [memory] [coverage] [seeds] [variance]
"""

import argparse
import itertools
import subprocess
import sys
import time

import numpy as np

from belote_agents import head_to_head, make, tournament
from belote_agents.arena.results.statistics import over_seeds_and_decks
from belote_env import Encoding, Views, parse_action, split_observation
from belote_env.seeding import derive_seed

BASELINE_PAIRS = [("random", "random"), ("basic", "random"), ("heuristic", "basic"), ("heuristic", "heuristic")]
PEAK_MEMORY = """
import resource, sys
from belote_agents import head_to_head
head_to_head("heuristic", "basic", deals=int(sys.argv[1]))
if sys.platform == "linux":  # There, getrusage would report the parent's peak if that is higher.
    print(int(open("/proc/self/status").read().split("VmHWM:")[1].split()[0]) / 2**10)
else:
    print(resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 2**20)
"""


def timed(*bots, **options):
    began = time.perf_counter()
    result = head_to_head(*bots, **options)
    return time.perf_counter() - began, result


def speed(args):
    print(f"One core, best of 3 runs of {args.deals:,} decks. Each deck is played twice.")
    for pair in BASELINE_PAIRS:
        head_to_head(*pair, deals=10)
        rate = args.deals / min(timed(*pair, deals=args.deals)[0] for _ in range(3))
        print(f"  {' against '.join(pair):30} {rate:9,.0f} decks/s = {2 * rate:9,.0f} deals/s")


def compare_with_one_worker(args, label, **options):
    pair = args.search_bot, "heuristic"
    head_to_head(*pair, deals=1)
    alone, expected = timed(*pair, deals=args.search_deals)
    shared, result = timed(*pair, deals=args.search_deals, **options)
    print(f"{' against '.join(pair)}, {args.search_deals} decks, start-up included")
    print(f"  1 worker {alone:.1f} s, {label} {shared:.1f} s: {alone / shared:.2f}x. Same result: {result == expected}")


def scaling(args):
    compare_with_one_worker(args, f"{args.workers} workers", workers=args.workers)


def ray(args):
    compare_with_one_worker(args, "a local Ray instance", ray="local")


def memory(args):
    print("Peak memory of a fresh process, heuristic against basic")
    for deals in (args.deals, 10 * args.deals):
        run = subprocess.run([sys.executable, "-c", PEAK_MEMORY, str(deals)], capture_output=True, check=True)
        print(f"  {deals:>10,} decks {float(run.stdout):7.1f} MiB")


def report_coverage(label, measure, size, trials, true_size):
    """`measure(size, seed)` gives an estimate and its interval. One very long contest stands in for the truth."""
    truth, _ = measure(true_size, derive_seed(0, label, "truth"))
    intervals = (measure(size, derive_seed(0, label, size, trial))[1] for trial in range(trials))
    rate = sum(low <= truth <= high for low, high in intervals) / trials
    error = 1.96 * (rate * (1 - rate) / trials) ** 0.5
    print(f"  {label:10} {size:5} a contest: {rate:.1%} ± {error:.1%} of {trials:,} (truth {truth:.3f}, {true_size:,})")


def coverage(args):
    def margin(deals, seed):
        result = head_to_head("heuristic", "basic", deals=deals, seed=seed)
        return result.margin, result.ci95

    def win_rate(matches, seed):
        result = head_to_head("heuristic", "basic", matches=matches, seed=seed)
        return result.win_rate, result.win_rate_ci95

    def rating(deals, seed):
        ratings = tournament(["heuristic", "random"], deals=deals, seed=seed).ratings
        return next((found.rating, found.ci95) for found in ratings if found.name == "heuristic")

    print("How often the 95% interval holds the true value, heuristic against basic")
    for deals in (30, 1000):
        report_coverage("margin", margin, deals, args.trials, 4 * args.deals)
    report_coverage("win rate", win_rate, 50, args.trials // 2, args.deals // 4)
    report_coverage("rating", rating, 200, args.trials // 2, args.deals)
    ablation(args)


class PassesOnOneJack:
    """`heuristic`, but for one turned card: a typical ablation."""

    def __init__(self):
        self.usual = make("heuristic")

    def act(self, view):
        return self.act_batch(Views([view]))[0]

    def act_batch(self, views):
        parts = split_observation(views.encode(Encoding())[0])
        passes = parts["turned"][:, parse_action("JS")] & views.action_mask()[:, parse_action("pass")]
        return np.where(passes, parse_action("pass"), self.usual.act_batch(views))


def ablation(args):
    truth = head_to_head("heuristic", PassesOnOneJack, deals=2 * args.deals, seed=derive_seed(0, "twin")).margin
    print(f"heuristic against a twin that passes when the jack of spades is turned (truth {truth:.3f})")
    for deals in (60, 600, 2000):
        seeds = (derive_seed(0, "twin", deals, trial) for trial in range(args.trials))
        results = [head_to_head("heuristic", PassesOnOneJack, deals=deals, seed=seed) for seed in seeds]
        held = np.array([result.ci95[0] <= truth <= result.ci95[1] for result in results])
        print(f"  {deals:5} decks: {held.mean():.1%} held, ± {np.mean([np.ptp(r.ci95) for r in results]) / 2:.2f}")


def seeds(args):
    """Real agents' margins on each deck, centred, stand for the decks. Each simulated seed adds its own strength."""
    bots = [f"pretrained-v1:temperature={0.5 + step / 100}" for step in range(10)]
    pool = np.array([head_to_head(bot, "basic", deals=5000, keep_margins=True).margins for bot in bots])
    pool -= pool.mean(axis=1, keepdims=True)
    random, trials = np.random.default_rng(0), 4 * args.trials
    print(f"Coverage of compare's interval, and of one over decks alone ({trials:,} comparisons on 1,000 decks each)")
    for count, spreads in itertools.product((3, 5), [(0, 0), (1, 1), (9, 9), (9, 3), (9, 0)]):
        held = np.zeros(2)
        for _ in range(trials):
            decks = pool[random.permutation(10)[:, None], random.integers(5000, size=1000)]
            a, b = (decks[5 * side :][:count] + random.normal(0, sd, (count, 1)) for side, sd in enumerate(spreads))
            for kind, groups in enumerate(([a, -b], [(a - b).mean(axis=0, keepdims=True)])):
                low, high = over_seeds_and_decks(groups, 1000, 544)[1]
                held[kind] += (low <= 0 <= high) / trials
        print(f"  {count} seeds a side, with standard deviations {spreads}: {held[0]:.1%}; decks alone {held[1]:.1%}")


def variance(args):
    print(f"Variance removed by duplicate play, against as many independent plays ({args.deals:,} decks)")
    for pair in [("basic", "random"), ("heuristic", "basic"), ("basic+heuristic", "basic")]:
        removed = head_to_head(*pair, deals=args.deals).variance_removed
        print(f"  {' against '.join(pair):30} {removed:.1%}, worth {1 / (1 - removed):.1f}x the deals")


def main():
    parts = {part.__name__: part for part in (speed, scaling, ray, memory, coverage, seeds, variance)}
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument(
        "parts", nargs="*", default=[name for name in parts if name != "ray"], help="default: all but ray"
    )
    parser.add_argument("--deals", type=int, default=100_000)
    parser.add_argument("--trials", type=int, default=1000, help="contests for each coverage figure")
    parser.add_argument("--search-bot", default="pimc")
    parser.add_argument("--search-deals", type=int, default=400)
    parser.add_argument("--workers", type=int, default=2)
    args = parser.parse_args()
    if unknown := set(args.parts) - set(parts):
        parser.error(f"unknown part {unknown.pop()!r}: choose from {', '.join(parts)}")
    for name in args.parts:
        parts[name](args)


if __name__ == "__main__":
    main()
