"""Time `belote-env export` to arrays against a release, in processor time, on Linux. Run it inside a git clone."""

import argparse
import os
import sys
import tempfile
from pathlib import Path

import numpy as np
from release import LAST_RELEASE, TREE, environment, exported

from belote_agents import head_to_head


def cost(checkout: Path, records: Path, out: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of the whole command, its start included."""
    out.unlink(missing_ok=True)
    command = [sys.executable, "-P", "-m", "belote_app", "export", str(records), "--out", str(out)]
    silent = [(os.POSIX_SPAWN_OPEN, 1, os.devnull, os.O_WRONLY, 0)]
    _, status, used = os.wait4(os.posix_spawn(sys.executable, command, environment(checkout), file_actions=silent), 0)
    if status:
        sys.exit(f"The export failed in {checkout}.")
    return used.ru_utime + used.ru_stime, used.ru_maxrss / 1024


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--release", default=LAST_RELEASE, help="a commit, or a folder that holds a checkout")
    parser.add_argument("--games", type=int, nargs="+", default=[2_000, 20_000])
    options = parser.parse_args()
    with tempfile.TemporaryDirectory() as scratch:
        folder, release = Path(scratch), Path(options.release).resolve()
        checkouts = TREE, release if (release / "belote_env").is_dir() else exported(options.release, folder)
        outs = folder / "now.npz", folder / "before.npz"
        print("| Games | Now | Release | Ratio | Peak memory, now | Release |\n|--:|--:|--:|--:|--:|--:|")
        for number, games in enumerate([4, *options.games]):  # The first only compiles.
            head_to_head("heuristic", "basic", deals=games // 2, record=(records := folder / f"{number}.jsonl"))
            (now, memory), (before, its_memory) = map(cost, checkouts, [records] * 2, outs)
            if number:
                times = f"{now:.1f} s | {before:.1f} s | {before / now:.1f}×"
                print(f"| {games:,} | {times} | {memory:.0f} MB | {its_memory:.0f} MB |", flush=True)
        with np.load(outs[0]) as ours, np.load(outs[1]) as theirs:
            changed = [name for name in theirs if name != "version" and not np.array_equal(ours[name], theirs[name])]
        print(f"Arrays that differ from the release's: {', '.join(changed) or 'none'}.")


if __name__ == "__main__":
    main()
