"""One set of settings trained on several seeds, and the spread between them."""

import math
import statistics
from collections.abc import Iterator, Mapping, Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

from belote_agents.arena.results.statistics import mean_interval
from belote_training.run.folder import RunFolder
from belote_training.run.preflight import new_config
from belote_training.runs import TrainResult, train


@dataclass(frozen=True)
class Spread:
    """Margins across seeds: their mean, its 95% interval with a seed as one sample, and their standard deviation."""

    mean: float
    ci95: tuple[float, float]
    deviation: float
    lowest: float
    highest: float


def train_seeds(
    out: Path, seeds: Sequence[int], settings: Mapping[str, Any], *, resume: bool, allow_code: bool, quiet: bool
) -> Iterator[tuple[int, TrainResult]]:
    """Train each seed in turn, with the whole budget, into `out/seed-N`."""
    if len(set(seeds)) != len(seeds) or len(seeds) < 2:
        raise ValueError(f"--seeds needs two or more different seeds, not {list(seeds)}. For one, use --seed.")
    folders = {seed: RunFolder(out / f"seed-{seed}") for seed in seeds}
    if resume:
        # Seeds that had not begun take the settings of those that had.
        begun = [folder for folder in map(RunFolder, sorted(out.glob("seed-*"))) if folder.config_file.exists()]
        if not begun:
            raise ValueError(f"{out} holds no run of several seeds to resume: it has no seed-N/config.toml.")
        again = {name: value for name, value in settings.items() if name != "seed"}
        settings = begun[0].resumed_config(again).settings()
    else:
        if RunFolder(out).config_file.exists():
            raise ValueError(f"{out} already holds a run of one seed. Choose another --out.")
        for seed, folder in folders.items():
            folder.require_unused()
            new_config({**settings, "seed": seed})
    for seed, folder in folders.items():
        resuming = resume and folder.config_file.exists()
        yield seed, train(folder.path, {**settings, "seed": seed}, resume=resuming, allow_code=allow_code, quiet=quiet)


def spread(margins: Sequence[float]) -> Spread:
    mean, deviation = statistics.fmean(margins), statistics.stdev(margins)
    ci95 = mean_interval(len(margins), sum(margins), sum(margin**2 for margin in margins), math.inf)
    return Spread(mean, ci95, deviation, min(margins), max(margins))
