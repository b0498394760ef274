"""Time the working tree against a release, on one core of a Linux machine. Run it inside a git clone.

Each has a process of its own, and they take turns, so that a busy moment slows both.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections.abc import Callable
from contextlib import ExitStack
from functools import cache, partial
from pathlib import Path

import numpy as np
import workloads
from workloads import SEAT_ENV, Work, duration, one_core, rate, spread, timed

TREE = Path(__file__).resolve().parents[1]
SOURCE_ROOTS = (".", "agents", "training", "app")
LAST_RELEASE = "fe18a9b"

# By flag: a title, and the work.
WORK: dict[str, tuple[str, Callable[[], Work]]] = {
    "gymnasium": ("`gymnasium.make`, a step", workloads.gymnasium_steps),
    "vector": ("`gymnasium.make_vec`, 64 games", partial(workloads.vector_steps, 64)),
    "vector-random": ("The same against `random`", partial(workloads.vector_steps, 64, opponents="random")),
    "sb3": ("`SeatVecEnv`, 64 games", partial(workloads.sb3_steps, 64)),
    "batch-64": ("`BatchEnv.step`, 64 games", partial(workloads.batch_steps, 64)),
    "batch-4096": ("`BatchEnv.step`, 4,096 games", partial(workloads.batch_steps, 4096)),
    "aec": ("The AEC loop, a step", workloads.aec_steps),
    "policy-1": ("`pretrained-v2`, one decision", partial(workloads.policy_decisions, 1)),
    "policy-64": ("The same, each of 64 at once", partial(workloads.policy_decisions, 64)),
    "solver": ("The solver, a deal", workloads.solved_deals),
    "arena": ("The arena, a deck", workloads.arena_decks),
}
_CONTEST = "import belote_agents; belote_agents.head_to_head('pretrained', 'basic', deals=200)"
_EXPERT_DEAL = """
import belote_agents, belote_env
deal, expert = belote_env.Deal.from_seed(1, rules="contree"), belote_agents.make("expert", seed=1)
while not deal.is_over:
    deal.apply(expert.act(deal.view(deal.to_act)))
"""
_UNTIL_TRAINING = """
import os, sys
from belote_app.cli import main
from belote_training.run.session import Session
Session._iterate = lambda session: os._exit(0)
sys.argv[1:] = "train", "--quiet", "--set", 'evaluation.opponents=["basic","heuristic","random"]'
main()
"""
# Programs that are timed from their start, with an empty cache.
COLD_STARTS = {
    "A first step of `env()`": "import belote_env; env = belote_env.env(); env.reset(); env.last(); env.step(32)",
    "Of `BatchEnv`": "import belote_env; env = belote_env.BatchEnv(64); env.reset(); env.step([32] * 64)",
    "Of `gymnasium.make`": f"import gymnasium; env = gymnasium.make('{SEAT_ENV}'); env.reset(seed=1); env.step(32)",
    "A first contest of `pretrained`": _CONTEST,
    "A first deal of `expert` in contrée": _EXPERT_DEAL,
    "`belote-env train`, until it learns": _UNTIL_TRAINING,
}


def environment(checkout: Path) -> dict[str, str]:
    return os.environ | {"PYTHONPATH": os.pathsep.join(str(checkout / root) for root in SOURCE_ROOTS)}


def exported(commit: str, folder: Path) -> Path:
    subprocess.run(["git", "archive", "--output", folder / "release.tar", commit], cwd=TREE, check=True)
    shutil.unpack_archive(folder / "release.tar", folder)
    return folder


def serve(seconds: float) -> None:
    """Answer each name on standard input with that work's rate."""

    @cache
    def warmed(name: str) -> Work:
        next(work := WORK[name][1]())
        return work

    for line in sys.stdin:
        print(rate(warmed(line.strip()), seconds), flush=True)


def served_rate(server: subprocess.Popen[str], name: str) -> float:
    print(name, file=server.stdin, flush=True)
    return float(server.stdout.readline())


def cold_starts_a_second(checkout: Path, code: str) -> float:
    with tempfile.TemporaryDirectory() as empty:
        variables = environment(checkout) | {"NUMBA_CACHE_DIR": empty}
        return 1 / timed(subprocess.run, [sys.executable, "-c", code], env=variables, cwd=empty, check=True)[1]


def compare(title: str, ours: Callable[[], float], theirs: Callable[[], float], rounds: int) -> None:
    rates = np.array([(ours(), theirs()) for _ in range(rounds)])
    (now, before), ratios = 1 / np.median(rates, axis=0), rates[:, 0] / rates[:, 1]
    verdict = "faster" if ratios.min() > 1 else "SLOWER" if ratios.max() < 1 else "level"
    print(f"| {title} | {duration(now)} | {duration(before)} | {spread(ratios)} | {verdict} |", flush=True)


def main() -> None:
    sections = [*WORK, "start-up"]
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default=LAST_RELEASE, help="a commit, or a folder that holds a checkout")
    parser.add_argument("--rounds", type=int, default=9)
    parser.add_argument("--seconds", type=float, default=0.2, help="timed work for each side in each round")
    parser.add_argument("--cold-starts", type=int, default=3, help="rounds of the start-up section")
    parser.add_argument("--only", nargs="+", choices=sections, default=sections)
    parser.add_argument("--serve", action="store_true", help=argparse.SUPPRESS)
    options = parser.parse_args()
    if min(options.rounds, options.seconds, options.cold_starts) <= 0:
        parser.error("--rounds, --seconds and --cold-starts must be positive")
    if options.serve:
        return serve(options.seconds)

    with ExitStack() as held:
        held.enter_context(one_core())
        release = Path(options.release).resolve()
        if not (release / "belote_env").is_dir():
            try:
                release = exported(options.release, Path(held.enter_context(tempfile.TemporaryDirectory())))
            except subprocess.CalledProcessError:
                parser.error(f"{options.release} is neither a checkout nor a commit here. Try git fetch --unshallow.")
        command = [sys.executable, __file__, "--serve", "--seconds", str(options.seconds)]
        start = partial(subprocess.Popen, command, stdin=subprocess.PIPE, stdout=subprocess.PIPE, text=True)
        servers = [held.enter_context(start(env=environment(checkout))) for checkout in (TREE, release)]
        print("| Work | Now | Release | Ratio (range) | Verdict |\n|---|--:|--:|--:|--:|")
        for name in filter(WORK.__contains__, options.only):
            compare(WORK[name][0], *(partial(served_rate, server, name) for server in servers), options.rounds)
        for title, code in COLD_STARTS.items() if "start-up" in options.only else ():
            starts = (partial(cold_starts_a_second, checkout, code) for checkout in (TREE, release))
            compare(title, *starts, options.cold_starts)


if __name__ == "__main__":
    main()
