"""Time the engine and the environments beside other card-game libraries, on one core of a Linux machine.

Each figure is the median of several rounds, in which the contestants take turns. All play random legal actions.
"""

import argparse
import os
import random
import statistics
import subprocess
import sys
import tempfile
import time
import tracemalloc
from functools import partial
from importlib.metadata import version
from pathlib import Path

import numpy as np
from colver_bridge import colver, colver_env
from release import FIRST_STEPS
from solver import random_openings
from workloads import Work, aec_steps, batch_steps, one_core, raced, spread, timed

import belote_env
from belote_agents.baselines.kernels import RANDOM, play_out_baseline
from belote_env.engine.jit import jit
from belote_env.engine.random import draw
from belote_env.engine.scores import margin
from belote_env.engine.state import Array, copy_states
from belote_env.extras import import_extra
from belote_env.game.raw import records_of

pyspiel = import_extra("pyspiel", "peers", "This benchmark")
rlcard = import_extra("rlcard", "peers", "This benchmark")

GAMES = 4096
PLAY_OUTS_A_CALL = 2000


def colver_steps() -> Work:
    """`step` alone, which returns an observation and the legal actions. Dealing again is not counted."""
    env = colver.Env()
    while True:
        (_, legal), done = env.reset(), False
        while not done:
            (_, _, done, legal), seconds = timed(env.step, random.choice(legal))
            yield 1, seconds


def skat_steps() -> Work:
    """An action, an observation and the legal actions. Dealing is not counted."""
    game = pyspiel.load_game("skat")
    while True:
        state = game.new_initial_state()
        while state.is_chance_node():
            state.apply_action(random.choice(state.legal_actions()))
        start, steps = time.perf_counter(), 0
        while not state.is_terminal():
            state.observation_tensor()
            state.apply_action(random.choice(state.legal_actions()))
            steps += 1
        yield steps, time.perf_counter() - start


@jit
def mean_margin(start: Array, scratch: Array, count: int, key: int) -> float:
    """What Colver's `rollout` does: copy one position, finish it at random and score it, many times in one call."""
    total = 0
    for number in range(count):
        scratch[0] = start[0]
        play_out_baseline(scratch[0], RANDOM, draw(key, number))
        total += margin(scratch[0], 0)
    return total / count


def play_outs(deals: list[belote_env.Deal]) -> Work:
    scratch = copy_states(records_of(deals[0]))
    while True:
        calls = [
            timed(mean_margin, records_of(deal), scratch, PLAY_OUTS_A_CALL, random.getrandbits(63)) for deal in deals
        ]
        yield PLAY_OUTS_A_CALL * len(deals), sum(seconds for _, seconds in calls)


def colver_play_outs(deals: list[belote_env.Deal]) -> Work:
    envs = [colver_env(deal) for deal in deals]
    while True:
        yield PLAY_OUTS_A_CALL * len(envs), sum(timed(env.rollout, PLAY_OUTS_A_CALL)[1] for env in envs)


def bridge_steps() -> Work:
    """The whole loop, with resets and choosing."""
    env = rlcard.make("bridge", {"seed": 1})
    while True:
        start, steps = time.perf_counter(), 0
        state, _ = env.reset()
        while not env.is_over():
            state, _ = env.step(random.choice(list(state["legal_actions"])))
            steps += 1
        yield steps, time.perf_counter() - start


def row(work: str, ours: str, peer: str = "", ratio: str = "", target: str = "", met: bool | None = None) -> None:
    verdict = "" if met is None else "met" if met else "MISSED"
    print(f"| {work:<44} | {ours:>14} | {peer:>34} | {ratio:>22} | {target:>13} | {verdict:<6} |", flush=True)


def race(
    name: str, ours: Work, peer_name: str, peer: Work, target: float | None = None, *, rounds: int, seconds: float
) -> None:
    rates = raced(ours, peer, rounds=rounds, seconds=seconds)
    (our_rate, peer_rate), ratios = np.median(rates, axis=0), rates[:, 0] / rates[:, 1]
    goal = () if target is None else (f"≥ {target}×", bool(np.median(ratios) >= target))
    row(name, f"{our_rate:,.0f}/s", f"{peer_name} {peer_rate:,.0f}/s", spread(ratios), *goal)


def report_start_up(rounds: int) -> None:
    """A whole new process each time. Cold means an empty compile cache."""
    for name, code in FIRST_STEPS.items():
        with tempfile.TemporaryDirectory() as cache:
            environment = os.environ | {"NUMBA_CACHE_DIR": cache}
            run = partial(subprocess.run, [sys.executable, "-c", code], env=environment, check=True)
            cold, *warm = (timed(run)[1] for _ in range(1 + rounds))
        for kind, seconds, limit in (("cold", cold, 15), ("warm", statistics.median(warm), 2)):
            row(
                f"Import to first step, {name}, {kind}", f"{seconds:.2f} s", target=f"≤ {limit} s", met=seconds <= limit
            )


def resident_bytes() -> int:
    return int(Path("/proc/self/statm").read_text().split()[1]) * os.sysconf("SC_PAGE_SIZE")


def report_memory(steps: int) -> None:
    next(batch_steps(GAMES))  # Compile first.
    tracemalloc.start()
    work = batch_steps(GAMES)
    for _ in range(100):
        next(work)
    peak = tracemalloc.get_traced_memory()[1] / GAMES
    tracemalloc.stop()
    row("Peak memory a batched game, with its outputs", f"{peak:,.0f} B", target="< 2,000 B", met=peak < 2000)
    before = resident_bytes()
    for _ in range(steps):
        next(work)
    growth = (resident_bytes() - before) / 1e6
    row(f"Process growth over {steps * GAMES:,} steps", f"{growth:+.2f} MB", target="flat (< 5 MB)", met=growth < 5)


def main() -> None:
    sections = ("batch", "play-outs", "aec", "start-up", "memory")
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--rounds", type=int, default=5)
    parser.add_argument("--seconds", type=float, default=0.5, help="timed work for each contestant in each round")
    parser.add_argument("--memory-steps", type=int, default=3000, help="batch steps over which to watch memory")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    options = parser.parse_args()
    if min(options.rounds, options.seconds, options.memory_steps) <= 0:
        parser.error("--rounds, --seconds and --memory-steps must be positive")

    random.seed(1)
    compare = partial(race, rounds=options.rounds, seconds=options.seconds)
    print(", ".join(f"{name} {version(name)}" for name in ("belote-env", "numba", "colver", "rlcard", "open-spiel")))
    print("| Work | belote-env | Peer | Ratio (range) | Target | Verdict |\n|---|--:|--:|--:|--:|---|")
    if "batch" in options.only:
        name = f"BatchEnv.step, {GAMES:,} games"
        with one_core():
            compare(name, batch_steps(GAMES), "Colver Env.step", colver_steps(), 50)
            compare(name, batch_steps(GAMES), "OpenSpiel Skat", skat_steps())
    with one_core():
        if "play-outs" in options.only:
            deals = random_openings(50, seed=1)
            compare(
                "Random play-outs of 32 cards", play_outs(deals), "Colver Env.rollout", colver_play_outs(deals), 1.5
            )
        if "aec" in options.only:
            compare("AEC loop, last() and step()", aec_steps(), "RLCard Bridge", bridge_steps(), 3)
        if "start-up" in options.only:
            report_start_up(options.rounds)
        if "memory" in options.only:
            report_memory(options.memory_steps)


if __name__ == "__main__":
    main()
