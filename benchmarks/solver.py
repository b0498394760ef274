"""Time the exact values of all eight opening leads on one core, against Colver's `solve_scores` on the same deals."""

import argparse

import numpy as np
from colver_bridge import COLVER_RULES, colver_env, values_from_colver
from workloads import timed

from belote_agents.solver import nodes_searched, solve, solve_batch
from belote_env import Deal
from belote_env.engine.actions import PASS


def random_openings(count: int, seed: int) -> list[Deal]:
    """Shuffled deals in which a random seat has taken the turned suit."""
    deals = [Deal.from_seed(seed, slot, rules=COLVER_RULES) for slot in range(count)]
    for deal, passes in zip(deals, np.random.default_rng(seed).integers(4, size=count), strict=True):
        for _ in range(passes):
            deal.apply(PASS)
        deal.apply(deal.legal_actions()[-1])
    return deals


def describe(name: str, seconds: list[float]) -> str:
    median, tail = 1000 * np.percentile(seconds, [50, 99])
    return (
        f"{name:<11} total {sum(seconds):7.2f} s, mean {1000 * np.mean(seconds):7.2f} ms, "
        f"median {median:7.2f} ms, 99th percentile {tail:7.2f} ms"
    )


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--deals", type=int, default=500)
    parser.add_argument("--seed", type=int, default=1)
    options = parser.parse_args()
    if options.deals < 1:
        parser.error("--deals must be at least 1")

    warm_up, *deals = random_openings(options.deals + 1, options.seed)
    solve(warm_up)
    colver_env(warm_up).solve_scores()
    ours, theirs, nodes, agreed = [], [], [], 0
    for deal in deals:  # Taking turns spreads any change in the machine's speed over both.
        before = nodes_searched()
        values, seconds = timed(solve, deal)
        ours.append(seconds)
        nodes.append(nodes_searched() - before)
        scores, seconds = timed(colver_env(deal).solve_scores)
        theirs.append(seconds)
        agreed += values == values_from_colver(deal, scores)
    _, batch_seconds = timed(solve_batch, deals)

    print(describe("belote-env", ours))
    print(describe("Colver", theirs))
    print(f"Colver's total time over ours: {sum(theirs) / sum(ours):.1f}x")
    print(f"Deals with all eight values equal: {agreed} of {len(deals)}")
    median, tail = np.percentile(nodes, [50, 99])
    print(f"Nodes a deal: mean {np.mean(nodes):,.0f}, median {median:,.0f}, 99th percentile {tail:,.0f}")
    print(f"solve_batch on all cores: {len(deals) / batch_seconds:,.0f} deals/s")
    if agreed != len(deals):
        raise SystemExit("The solvers disagree.")


if __name__ == "__main__":
    main()
