"""How long a review takes, whether the mistakes that it calls are real, and whether it finds the large ones.

python benchmarks/review.py random pretrained-v3 --adviser expert-v3 --deals 100

Each mistake is measured again on fresh deals, which checks the sampling. Then its rival is played in the real deal,
with the real players going on, which checks the whole model.

Every choice is also measured on up to 4,000 other worlds, to find those that lose over 20 points (40 in contrée). To
save time, a rival is dropped once it is 2.5 standard errors short of gaining that, or behind another that may.
"""

import argparse
import itertools
import time
from collections import Counter

import numpy as np

from belote_agents import make
from belote_agents.analysis.judging import Reviewer
from belote_agents.analysis.trials import Trials
from belote_agents.arena.results.statistics import estimate, reach_of
from belote_agents.search.race import Standing, race, weighted_means
from belote_agents.table.players import enter
from belote_env import Deal, Rules
from belote_env.engine.scores import DEAL_POINTS
from belote_env.game.deal import positions
from belote_env.game.rules import game_for

FRESH_WORLDS = 1500
REFERENCE_WORLDS = 0, 250, 500, 1000, 1500, 2000, 3000, 4000
LARGE_LOSS, SCREEN = 20, 2.5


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
        rival, action = weights @ trial.outcomes(deals, np.array([judgement.rival, judgement.action]), key)["margin"]
    return (rival - action) / weights.sum()


def reference_loss(trials, view, action, rivals, large, key):
    """What the best rival gains on 4,000 worlds, or `None` if the first of them show that none gains `large`."""
    loss = None

    def gains(numbers, running):
        deals, weights = trial.draw(numbers)
        margins = trial.outcomes(deals, np.append(running, action), key + numbers.start)["margin"]
        return margins[:, :-1] - margins[:, -1:], weights

    def judge(_running, values, weights):
        nonlocal loss
        means, variances, one_deal = weighted_means(values, weights)
        best, errors = means.argmax(), np.maximum(np.sqrt(variances), 2 * DEAL_POINTS * one_deal)
        staying = means + SCREEN * errors > large
        gaps, gap_variances, _ = weighted_means(values[:, [best]] - values, weights)
        contends = (gaps < SCREEN * np.sqrt(gap_variances)) | (np.arange(len(means)) == best)
        staying &= contends | ~staying[best]
        loss = means[best] if staying.any() else None
        return Standing(best, staying, is_settled=not staying.any())

    with trials.of(view, key) as trial:
        race(np.array(rivals), itertools.starmap(range, itertools.pairwise(REFERENCE_WORLDS)), gains, judge)
    return loss


def listed(verdicts):
    return ", ".join(f"{count} {name}" for name, count in sorted(verdicts.items()))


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
    seconds, verdicts, mistakes, large_losses = 0.0, (Counter(), Counter()), [], Counter()
    large = LARGE_LOSS * game_for(rules).scale.card_unit
    deals = [finished(Deal.from_seed(args.seed, slot, rules=rules), bots) for slot in range(args.deals)]
    for slot, deal in enumerate(deals):
        started = time.process_time()
        judgements = reviewer.review(deal)
        seconds += time.process_time() - started
        for step, (position, judgement) in enumerate(zip(positions(deal), judgements, strict=False)):
            verdicts[judgement.seat % 2][judgement.verdict] += 1
            if judgement.verdict != "forced":
                view, action = position.view(judgement.seat), judgement.action
                loss = reference_loss(trials, view, action, reviewer.rivals(view, action), large, 1000 * slot + step)
                large_losses[judgement.verdict] += loss is not None and loss > large
            if judgement.verdict == "mistake":
                fresh = fresh_cost(trials, position, judgement, len(mistakes))
                mistakes.append((judgement.cost, fresh, real_gain(position, judgement, bots, deal)))
    for spec, counts in zip(args.players, verdicts, strict=True):
        choices = counts.total() - counts.pop("forced", 0)
        print(f"{spec}: {choices:,} choices, {listed(counts)}")
    if count := large_losses.total():
        share = large_losses["mistake"] / count
        print(f"{count} choices lose over {large} points, and {share:.1%} of them are called mistakes:", end=" ")
        print(listed(+large_losses))
    if mistakes:
        claimed, fresh, real = np.array(mistakes).T
        gain, interval = estimate(real, max(abs(real).max(), 1))
        print(f"{len(mistakes)} mistakes, of which {(fresh <= 0).sum()} cost nothing on fresh deals.")
        print(f"Mean cost: {claimed.mean():.1f} as given, {fresh.mean():.1f} on fresh deals, and", end=" ")
        print(f"{gain:.1f} ± {reach_of(gain, interval):.1f} in the real deals.")
    print(f"{seconds / args.deals:.2f} s a deal")


if __name__ == "__main__":
    main()
