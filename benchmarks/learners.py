"""Each learner's decisions a second and peak memory, in short runs with its default network, on Linux."""

import argparse
import csv
import resource
import tempfile
from collections import Counter
from concurrent.futures import ProcessPoolExecutor
from pathlib import Path
from typing import Any

TRAINED = {"start_from": "pretrained-v1"}
RUNS = [
    ("`iteration`", {"learner": "iteration", "threads": 2, "iteration": {"teacher_steps": 0}}),
    ("`iteration`", {"learner": "iteration", "threads": 1, "iteration": {"teacher_steps": 0}}),
    ("`native`, warm start", {"learner": "native", "threads": 1, "warm_start": {"share": 1.0}}),
    # From a trained policy, because a beginner would only pass.
    ("`native`, self-play", {"learner": "native", "threads": 1, "warm_start": {"share": 0.0}, **TRAINED}),
    ("`sb3`", {"learner": "sb3", "threads": 1}),
]
BRIEF_EVALUATION = {"count": 1, "deals": 50, "final_deals": 50}
STAGES = ("play", "value", "learn")


def time_shares(metrics: Path) -> str:
    spent = Counter[str]()
    with metrics.open(newline="") as file:
        for row in csv.DictReader(file):
            spent.update({stage: float(row.get(f"time/{stage}") or 0) for stage in STAGES})
    return ", ".join(f"{stage} {seconds / spent.total():.0%}" for stage, seconds in spent.items() if seconds)


def measured(settings: dict[str, Any]) -> str:
    from belote_training import train  # Here, so that the parent stays small: a child inherits its peak memory.

    with tempfile.TemporaryDirectory() as folder:
        result = train(run := Path(folder) / "run", settings, quiet=True)
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss * 1024
        return f"{result.steps / result.seconds:,.0f} | {peak / 1e9:.1f} GB | {time_shares(run / 'metrics.csv')}"


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--minutes", type=float, default=0.5, help="the length of each run")
    common = {"minutes": parser.parse_args().minutes, "seed": 1, "evaluation": BRIEF_EVALUATION}
    print("| Learner | Cores | Decisions a second | Peak memory | Where the time goes |\n|---|--:|--:|--:|---|")
    with ProcessPoolExecutor(1, max_tasks_per_child=1) as fresh_processes:
        for title, settings in RUNS:
            figures = fresh_processes.submit(measured, settings | common).result()
            print(f"| {title} | {settings['threads']} | {figures} |", flush=True)


if __name__ == "__main__":
    main()
