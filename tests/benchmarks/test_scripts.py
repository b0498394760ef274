"""The scripts reach into private modules, so a refactoring can break them. No time is checked here."""

import re
import subprocess
import sys
from pathlib import Path

import pytest

FOLDER = Path(__file__).parents[2] / "benchmarks"
# Those that need no peer, GPU or older checkout, each with its last figure.
BRIEF_RUNS = {
    "arena.py variance --deals 100": r"worth [\d.]+x the deals",
    "beliefs.py pretrained-v2 --deals 5": r"That is [\d.]+% ± [\d.]+% lower",
    "budgets.py --scale 0.002 --deals 20": r"pretrained-v4: \S+ ± [\d.]+\nThe figure is in",
    "decisions.py heuristic pretrained --deals 1": r"pretrained +[\d.]+ ms a decision",
    "guests.py --guests 2 --decks 1 --think 0": r"The bots have answered it \| \d+",
    "jax_speed.py --games 8 --rounds 1 --seconds 0.01": r"auto_reset` \| `step_and_reset` \| [\d.]+ ",
    "learners.py --minutes 0.02": r"`sb3` \| 1 \| [\d,]+ \| [\d.]+ GB",
    "luck.py --scale 0.001 --trials 2 --only FirstLegal": r"RarerError.*until=20.*\n +median [\d,]+ decks",
    "limits.py --rounds 1 --seconds 0.01 --games 64 --thread-games 64": r"the network takes [\d.]+",
    "own_method.py --games 64": r"32 by pretrained +[\d.]+ µs",
    "policies.py --deals 50": r"At 1425 to 1900 it opens [\d.]+%",
    "review.py basic random --deals 2": r"in the real deals\.\n[\d.]+ s a deal",
}


@pytest.mark.slow
@pytest.mark.parametrize("command", BRIEF_RUNS)
def test_a_benchmark_runs_to_its_last_figure(command, tmp_path):
    script, *arguments = command.split()
    done = subprocess.run([sys.executable, FOLDER / script, *arguments], capture_output=True, text=True, cwd=tmp_path)
    assert done.returncode == 0, done.stderr
    assert re.search(BRIEF_RUNS[command], done.stdout)
