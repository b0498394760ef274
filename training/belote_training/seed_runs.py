"""One set of settings trained on several seeds, and the spread between them."""

import statistics
from collections.abc import Iterable, Iterator, Mapping, Sequence
from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import Any

from belote_agents.arena.results.statistics import seeds_interval
from belote_agents.registry.built_ins import meanings, using_meanings
from belote_training.models.ranks import join_ranks
from belote_training.run.evaluation import Margin
from belote_training.run.folder import RunFolder
from belote_training.run.identity import meanings_of_run, require_same_agents
from belote_training.run.new_runs import new_config
from belote_training.run.settings import merge
from belote_training.runs import TrainResult, train


@dataclass(frozen=True)
class Spread:
    """Margins across seeds: their mean, its 95% interval over both seeds and decks, and their standard deviation."""

    mean: float
    ci95: tuple[float, float]
    deviation: float
    lowest: float
    highest: float


def train_seeds(
    out: Path, seeds: Sequence[int], settings: Mapping[str, Any], *, resume: bool, allow_code: bool, quiet: bool
) -> Iterator[tuple[int, TrainResult]]:
    """Train each seed in turn, with the whole budget, into `out/seed-N`. All are measured on the same final decks."""
    if len(set(seeds)) != len(seeds) or len(seeds) < 2:
        raise ValueError(f"--seeds needs two or more different seeds, not {list(seeds)}. For one, use --seed.")
    ranks, folders = join_ranks(), {seed: RunFolder(out / f"seed-{seed}") for seed in seeds}
    settings = ranks.from_first(lambda: _resumed(out, settings) if resume else _checked(out, folders, settings))
    settings = merge({"evaluation": {"seed": 0}}, settings)
    names = ranks.from_first(lambda: meanings_of_run(_begun(out)[0]) if resume else meanings())
    for seed, folder in folders.items():
        resuming = resume and ranks.from_first(folder.config_file.exists)
        with using_meanings(names):  # A seed that has not begun meets the same bots as the first did.
            if not resuming:
                ranks.from_first(lambda: require_same_agents(_begun(out)))
            result = train(folder.path, {**settings, "seed": seed}, resume=resuming, allow_code=allow_code, quiet=quiet)
        names = ranks.from_first(partial(meanings_of_run, folder))  # Now with the commits behind any branches.
        yield seed, result


def _checked(out: Path, folders: Mapping[int, RunFolder], settings: Mapping[str, Any]) -> Mapping[str, Any]:
    if RunFolder(out).config_file.exists():
        raise ValueError(f"{out} already holds a run of one seed. Choose another --out.")
    for seed, folder in folders.items():
        folder.require_unused()
        new_config({**settings, "seed": seed})
    return settings


def _begun(out: Path) -> list[RunFolder]:
    return [folder for folder in map(RunFolder, sorted(out.glob("seed-*"))) if folder.config_file.exists()]


def _resumed(out: Path, settings: Mapping[str, Any]) -> Mapping[str, Any]:
    """Seeds that had not begun take the settings of those that had."""
    if not (begun := _begun(out)):
        raise ValueError(f"{out} holds no run of several seeds to resume: it has no seed-N/config.toml.")
    return begun[0].resumed_config({name: value for name, value in settings.items() if name != "seed"}).settings()


def spreads_of(results: Iterable[TrainResult]) -> dict[str, Spread]:
    """Against each opponent. A seed that handed back its start counts as the network that it trained."""
    trained = [result.trained or result.margins for result in results]
    return {opponent: spread([margins[opponent] for margins in trained]) for opponent in trained[0]}


def spread_cautions(results: Mapping[int, TrainResult]) -> list[str]:
    return [
        f"Seed {seed} handed back its start, so it counts here as the network that it trained."
        for seed, result in results.items()
        if result.trained
    ]


def spread(results: Sequence[Margin]) -> Spread:
    margins = [result.margin for result in results]
    interval = seeds_interval(margins, [result.ci95[1] - result.margin for result in results])
    return Spread(statistics.fmean(margins), interval, statistics.stdev(margins), min(margins), max(margins))
