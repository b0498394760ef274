"""How long a review takes, and whether the mistakes that it calls are real.

python benchmarks/review.py heuristic-v1 pretrained-v2 --rules contree --deals 100

Each mistake is measured again on fresh deals, which checks the sampling. Then its rival is played in the real deal,
with the real players going on, which checks the whole model.
"""

import argparse
import time
from collections import Counter

import numpy as np

from belote_agents import make
from belote_agents.analysis.judging import Reviewer
from belote_agents.analysis.trials import Trials
from belote_agents.arena.results.statistics import estimate, reach_of
from belote_agents.table.players import enter
from belote_env import Deal, Rules
from belote_env.game.deal import positions

FRESH_WORLDS = 1500


def finished(deal, bots):
    while not deal.is_over:
        deal.apply(bots[deal.to_act % 2].act(deal.view(deal.to_act)))
    return deal


def real_gain(position, judgement, bots, end):
    other, side = position.copy(), judgement.seat % 2
    other.apply(judgement.rival)
    ours, theirs = np.subtract(finished(other, bots).scores, end.scores)[[side, 1 - side]]
    return ours - theirs


def fresh_cost(trials, position, judgement, key):
    with trials.of(position.view(judgement.seat), key) as trial:
        batches = [trial.draw(range(start, start + 250)) for start in range(0, FRESH_WORLDS, 250)]
        deals, weights = (np.concatenate(column) for column in zip(*batches, strict=True))
        rival, action = weights @ trial.margins(deals, np.array([judgement.rival, judgement.action]), key)
    return (rival - action) / weights.sum()


def main():
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("players", nargs=2)
    parser.add_argument("--adviser", default="expert")
    parser.add_argument("--rules", default="standard")
    parser.add_argument("--deals", type=int, default=100)
    parser.add_argument("--seed", type=int, default=2026)
    args = parser.parse_args()
    rules, bots = Rules.of(args.rules), [make(spec) for spec in args.players]
    reviewer, trials = Reviewer(rules, args.adviser), Trials(enter(args.adviser, rules), "pretrained")
    reviewer.review(finished(Deal.from_seed(0, rules=rules), bots))  # Loads the compiled code.
    seconds, verdicts, mistakes = 0.0, (Counter(), Counter()), []
    for slot in range(args.deals):
        deal, started = finished(Deal.from_seed(args.seed, slot, rules=rules), bots), time.process_time()
        judgements = reviewer.review(deal)
        seconds += time.process_time() - started
        for position, judgement in zip(positions(deal), judgements, strict=False):
            verdicts[judgement.seat % 2][judgement.verdict] += 1
            if judgement.verdict == "mistake":
                fresh = fresh_cost(trials, position, judgement, len(mistakes))
                mistakes.append((judgement.cost, fresh, real_gain(position, judgement, bots, deal)))
    for spec, counts in zip(args.players, verdicts, strict=True):
        choices = counts.total() - counts.pop("forced", 0)
        print(f"{spec}: {choices:,} choices,", ", ".join(f"{count} {name}" for name, count in sorted(counts.items())))
    if mistakes:
        claimed, fresh, real = np.array(mistakes).T
        gain, interval = estimate(real, max(abs(real).max(), 1))
        print(f"{len(mistakes)} mistakes, of which {(fresh <= 0).sum()} cost nothing on fresh deals.")
        print(f"Mean cost: {claimed.mean():.1f} as given, {fresh.mean():.1f} on fresh deals, and", end=" ")
        print(f"{gain:.1f} ± {reach_of(gain, interval):.1f} in the real deals.")
    print(f"{seconds / args.deals:.2f} s a deal")


if __name__ == "__main__":
    main()
