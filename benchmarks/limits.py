"""How close the environments come to what the machine allows, on Linux: bytes, threads and a network's own time."""

import argparse
import itertools
from functools import partial

import numpy as np
from threadpoolctl import threadpool_limits
from workloads import Work, batch_steps, duration, one_core, raced, spread, timed, vector_steps

from belote_agents.networks import policy
from belote_env import BatchEnv

OUTPUTS = {"New arrays": {}, "`out=`": {"reuse": True}, "`out=` and `packed=True`": {"reuse": True, "packed": True}}


def bytes_a_game(packed: bool) -> int:
    return sum(getattr(array, "nbytes", 0) for array in vars(BatchEnv(1, packed=packed).reset()).values())


def filled_bytes(games: int, size: int) -> Work:
    """Writing one value over memory that is already in use."""
    memory = np.ones(games * size, np.uint8)
    repeats = max(1, 10**6 // memory.size)  # So that the clock's own cost does not count.
    for value in itertools.cycle((1, 2)):
        yield games * repeats, timed(list, map(memory.fill, [value] * repeats))[1]


def report_bytes(race: partial, sizes: list[int]) -> None:
    print("| Games | Output | Bytes a game | A game's step | Writing its bytes |\n|--:|---|--:|--:|--:|")
    for games, (name, options) in itertools.product(sizes, OUTPUTS.items()):
        size = bytes_a_game(options.get("packed", False))
        step, writing = np.median(1 / race(batch_steps(games, **options), filled_bytes(games, size)), axis=0)
        print(f"| {games:,} | {name} | {size} | {duration(step)} | {duration(writing)} |", flush=True)


def report_threads(race: partial, sizes: list[int]) -> None:
    print("| Games | One thread, a game | Two threads | Ratio (range) |\n|--:|--:|--:|--:|")
    for games in sizes:
        rates = race(batch_steps(games), batch_steps(games, threads=2))
        one, two = np.median(1 / rates, axis=0)
        print(f"| {games:,} | {duration(one)} | {duration(two)} | {spread(rates[:, 1] / rates[:, 0])} |", flush=True)


def report_network(rounds: int, steps: int = 100) -> None:
    """The network's own time is what its forward passes take, within the very same steps."""
    forward, inside = policy.score_views, []

    def timed_forward(*arguments: object) -> None:
        inside.append(timed(forward, *arguments)[1])

    policy.score_views = timed_forward
    work, times = vector_steps(64, opponents="pretrained-v2", partner="pretrained-v2"), []
    for _ in range(1 + rounds):
        inside.clear()
        times.append((sum(seconds for _, seconds in itertools.islice(work, steps)), sum(inside)))
    whole, network = np.array(times[1:]).T / steps
    print(
        f"64 games against pretrained-v2: {duration(np.median(whole))} a step, of which the network takes "
        f"{duration(np.median(network))}: {spread(whole / network)}"
    )


def main() -> None:
    sections = ("bytes", "threads", "network")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.1, help="timed work for each contestant in each round")
    parser.add_argument("--games", type=int, nargs="+", default=[64, 4096, 65536], help="sizes for the bytes section")
    parser.add_argument("--thread-games", type=int, nargs="+", default=[64, 4096, 16384, 65536])
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    options = parser.parse_args()
    if min(options.rounds, options.seconds, *options.games, *options.thread_games) <= 0:
        parser.error("Every number must be positive.")
    race = partial(raced, rounds=options.rounds, seconds=options.seconds)
    if "threads" in options.only:
        report_threads(race, options.thread_games)
    with one_core(), threadpool_limits(1):
        if "bytes" in options.only:
            report_bytes(race, options.games)
        if "network" in options.only:
            report_network(options.rounds)


if __name__ == "__main__":
    main()
