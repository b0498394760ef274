"""The time that each agent takes over a single decision, on one core, playing whole deals against itself."""

import argparse
import time
import timeit
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits

import belote_agents
from belote_env import Deal


def decision_times(agent, deals):
    """Seconds for each decision, and whether it had more than one legal action."""
    for slot in range(deals):
        deal = Deal.from_seed(1, slot)
        while not deal.is_over:
            view = deal.view(deal.to_act)
            began = time.perf_counter()
            action = agent.act(view)
            yield time.perf_counter() - began, len(view.legal_actions()) > 1
            deal.apply(action)


def advice_times(deals):
    """Seconds for `advise` on every third choice of `pretrained`'s deals."""
    bot, choices = belote_agents.make("pretrained"), []
    for deal in (Deal.from_seed(1, slot) for slot in range(deals)):
        while not deal.is_over:
            view = deal.view(deal.to_act)
            choices += [view] * (len(view.legal_actions()) > 1)
            deal.apply(bot.act(view))
    belote_agents.advise(choices[-1], worlds=100)  # Compiles.
    return np.array([timeit.timeit(partial(belote_agents.advise, view), number=1) for view in choices[::3]])


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("specs", nargs="*", default=["heuristic", "pretrained", "ismcts", "pimc", "expert"])
    parser.add_argument("--deals", type=int, default=20)
    parser.add_argument("--advise", action="store_true", help="time advise with its defaults instead")
    options = parser.parse_args()
    if options.advise:
        with threadpool_limits(1):
            times = advice_times(options.deals)
        return print(f"advise: {times.mean():.2f} s on average; slowest {times.max():.2f} ({len(times)} positions)")
    for spec in options.specs:
        agent = belote_agents.make(spec)
        with threadpool_limits(1):
            list(decision_times(agent, 1))  # Compiles.
            seconds, is_choice = map(np.array, zip(*decision_times(agent, options.deals), strict=True))
        times = 1e3 * seconds
        print(
            f"{spec:12} {times.mean():7.3f} ms a decision; {times[is_choice].mean():7.3f} without forced moves; "
            f"slowest {times.max():7.2f} ({len(times)} decisions)"
        )


if __name__ == "__main__":
    main()
