"""Training runs as a report reads them, grouped into set-ups: runs whose settings differ in the seed alone."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path
from typing import Any

import numpy as np
from pydantic import BaseModel, FiniteFloat, ValidationError

from belote_agents.arena.results.statistics import reach_of, seeds_interval
from belote_agents.registry.run_folders import handed_back, set_up_differences
from belote_app.pages.charts import Point, Series
from belote_env.engine.state import Array
from belote_env.storage.circumstances import rules_text
from belote_env.storage.versions import VersionError
from belote_training.learners.config import TrainConfig
from belote_training.run.folder import RUN_RESULT, Row, RunFolder


class FinalMargin(BaseModel):
    margin: FiniteFloat
    ci95: tuple[FiniteFloat, FiniteFloat]
    deals: int
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class Run:
    name: str
    config: TrainConfig
    rows: list[Row]
    final: dict[str, FinalMargin]
    handed_back: bool
    trained: dict[str, FinalMargin]  # The margins of the network that it trained, if they are known.

    @property
    def rules(self) -> str:
        return rules_text(self.config.game_rules)

    def latest(self, name: str) -> float:
        return self.rows[-1].get(name, 0) if self.rows else 0

    def points(self, x: str, metric: str) -> Array:
        """Columns of progress, `x`, the metric and the ends of its interval."""
        columns = "progress", x, metric, *(metric.replace("margin/", f"margin_{end}/", 1) for end in ("low", "high"))
        points = np.array([[row.get(column, math.nan) for column in columns] for row in self.rows]).reshape(-1, 5)
        return np.asarray(points[np.isfinite(points).all(axis=1)].T)

    def is_other_seed_of(self, other: "Run") -> bool:
        return self.config.seed != other.config.seed and not set_up_differences(
            self.config.settings(), other.config.settings()
        )


@dataclass(frozen=True)
class SetUp:
    name: str
    runs: list[Run]

    def series(self, number: int, x: str, metric: str, x_unit: float, scale: float) -> Series:
        """Several seeds give their mean, in a band over seeds and decks, as far as all of them have got."""
        curves = [points for run in self.runs if (points := run.points(x, metric)).size]
        name = self.name + f", {len(curves)} measured" * (0 < len(curves) < len(self.runs))
        if len(curves) > 1:
            progress = min(curves, key=lambda curve: curve[0, -1])[0]
            places, values, lows, highs = np.array(
                [[np.interp(progress, c[0], row) for row in c[1:]] for c in curves]
            ).T.swapaxes(0, 1)
            bands = list(map(seeds_interval, values, np.maximum(highs - values, values - lows)))
            curves = [np.array([progress, places.mean(axis=1), values.mean(axis=1), *np.transpose(bands)])]
        found = [Point(place / x_unit, *(scale * y for y in ys)) for c in curves for _, place, *ys in c.T.tolist()]
        return Series(name, number, found)

    def final(self, opponent: str) -> FinalMargin | None:
        """The mean of the seeds' final margins, once all have finished. Each is that of the network it trained."""
        finals = [run.trained[opponent] for run in self.runs if opponent in run.trained]
        if len(finals) < len(self.runs) or len(finals) == 1:
            return finals[0] if len(finals) == len(self.runs) else None
        margins = [final.margin for final in finals]
        interval = seeds_interval(margins, [reach_of(final.margin, final.ci95) for final in finals])
        return FinalMargin(margin=sum(margins) / len(margins), ci95=interval, deals=min(f.deals for f in finals))


def read_set_ups(paths: Sequence[Path], each_seed: bool) -> list[SetUp]:
    groups: list[list[Run]] = []
    paths = sorted(paths, key=Path.resolve)
    for folder, name in zip(map(RunFolder, paths), _names(paths), strict=True):
        config, rows, failed = folder.read_config(), folder.read_metrics(), handed_back(folder.path)
        final, trained = (_final_margins(folder.result_file, key) for key in ("margins", "trained"))
        run = Run(name, config, rows, final, failed, trained if failed else final)
        group = next((group for group in groups if not each_seed and all(map(run.is_other_seed_of, group))), None)
        groups.append([run]) if group is None else group.append(run)
    return [SetUp(_name_of(group, paths), group) for group in groups]


def _name_of(runs: list[Run], paths: Sequence[Path]) -> str:
    if len(runs) == 1:
        return runs[0].name
    stem = os.path.commonprefix([run.name for run in runs]).rstrip("0123456789-_ ").removesuffix("seed")  # noqa: RUF071
    whole = paths[0].resolve().parent.name if len(runs) == len(paths) else ", ".join(run.name for run in runs)
    return f"{stem.rstrip('/-_ ') or whole} ({len(runs)} seeds)"


def _names(paths: Sequence[Path]) -> list[str]:
    """Each folder's path below the one that they share."""
    folders = [path.resolve() for path in paths]
    if len(set(folders)) < len(folders):
        raise ValueError("The same run is named twice. Give each folder once.")
    if len({folder.anchor for folder in folders}) > 1:  # On Windows, they are on several drives.
        return [folder.as_posix() for folder in folders]
    shared = os.path.commonpath([folder.parent for folder in folders])
    return [folder.relative_to(shared).as_posix() for folder in folders]


def _final_margins(file: Path, key: str) -> dict[str, FinalMargin]:
    """Empty for a run that has not finished."""
    if not file.exists():
        return {}
    try:
        stored: dict[str, Any] = {"trained": {}} | RUN_RESULT.read(json.loads(file.read_bytes()))
        return {name: FinalMargin.model_validate(margin) for name, margin in stored[key].items()}
    except VersionError as error:
        raise ValueError(f"Cannot read {file}: {error}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, ValidationError) as error:
        raise ValueError(f"Cannot read {file}: it is damaged. Resume the run to write it again.") from error
