"""Time `belote-env export` to arrays against a release, in processor time, on Linux. Run it inside a git clone."""

import argparse
import subprocess
import sys
import tempfile
from pathlib import Path

import numpy as np
from release import LAST_RELEASE, TREE, environment, exported

from belote_agents import head_to_head

# It reads its own peak memory, because the figure that a parent is given starts from the parent's.
MEASURED_COMMAND = """
import pathlib, time
from belote_app.cli import app
app(standalone_mode=False)
print(time.process_time(), pathlib.Path("/proc/self/status").read_text().partition("VmHWM:")[2].split()[0])
"""


def cost(checkout: Path, records: Path, out: Path) -> tuple[float, float]:
    """The seconds and the peak megabytes of the whole command, its start included."""
    out.unlink(missing_ok=True)
    command = [sys.executable, "-c", MEASURED_COMMAND, "export", records, "--out", out]
    seconds, kilobytes = subprocess.check_output(command, env=environment(checkout), cwd=out.parent).split()[-2:]
    return float(seconds), int(kilobytes) / 1024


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
