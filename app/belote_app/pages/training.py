"""The report on training runs."""

import json
import math
import os
from collections.abc import Sequence
from dataclasses import dataclass
from pathlib import Path

from pydantic import BaseModel, FiniteFloat, ValidationError

from belote_app.pages.charts import Estimate, LineChart, Series
from belote_app.pages.page import render
from belote_env.storage.versions import VersionError
from belote_training.run.config import TrainConfig
from belote_training.run.folder import RUN_RESULT, Row, RunFolder

_X_AXES = {"steps": ("Decisions", 1), "seconds": ("Minutes of training", 60)}
_RATE_TITLES = {
    "take_rate_round_one": "Takes in round one",
    "take_rate_round_two": "Takes in round two",
    "made_rate": "Contracts made",
    "thrown_in_rate": "Deals thrown in",
}


class _FinalMargin(BaseModel):
    margin: FiniteFloat
    ci95: tuple[FiniteFloat, FiniteFloat]
    deals: int
    cautions: tuple[str, ...] = ()


@dataclass(frozen=True)
class _Run:
    key: Series
    config: TrainConfig
    rows: list[Row]
    final: dict[str, _FinalMargin]

    def latest(self, name: str) -> float:
        return self.rows[-1].get(name, 0) if self.rows else 0

    def series(self, x: str, metric: str, scale: float = 1) -> Series:
        columns = x, metric, *(metric.replace("margin/", f"margin_{end}/", 1) for end in ("low", "high"))
        points = [[row.get(column, math.nan) for column in columns] for row in self.rows]
        estimates = [
            Estimate(place / _X_AXES[x][1], *(scale * value for value in values))
            for place, *values in points
            if all(map(math.isfinite, (place, *values)))
        ]
        return Series(self.key.name, self.key.number, estimates)


def training_page(paths: Sequence[Path]) -> str:
    runs = [_read_run(path, Series(name, n)) for n, (path, name) in enumerate(zip(paths, _names(paths), strict=True))]
    metrics = list(dict.fromkeys(name for run in runs for row in run.rows for name in row))
    margins = [name for name in metrics if name.startswith("margin/")]
    others = [name for name in metrics if not name.startswith(("margin", "progress", *_X_AXES, *_RATE_TITLES))]

    def chart(title: str, metric: str, x: str = "steps", scale: float = 1) -> LineChart:
        return LineChart(title, _X_AXES[x][0], [run.series(x, metric, scale) for run in runs])

    return render(
        "training.html",
        title=f"Training run {runs[0].key.name}" if len(runs) == 1 else f"{len(runs)} training runs",
        runs=runs,
        mixed_rules=len({run.config.game_rules for run in runs}) > 1,
        opponents=list(dict.fromkeys(opponent for run in runs for opponent in run.final)),
        margins=[chart(f"Margin over {m.removeprefix('margin/')}", m, x) for m in margins for x in _X_AXES],
        rates=[chart(f"{title} (%)", name, scale=100) for name, title in _RATE_TITLES.items() if name in metrics],
        others=[chart(name, name) for name in others],
    )


def _names(paths: Sequence[Path]) -> list[str]:
    """Each folder's path below the one that they share."""
    folders = [path.resolve() for path in paths]
    if len(set(folders)) < len(folders):
        raise ValueError("The same run is named twice. Give each folder once.")
    shared = os.path.commonpath([folder.parent for folder in folders])
    return [folder.relative_to(shared).as_posix() for folder in folders]


def _read_run(path: Path, key: Series) -> _Run:
    folder = RunFolder(path)
    return _Run(key, folder.read_config(), folder.read_metrics(), _final_margins(folder.result_file))


def _final_margins(file: Path) -> dict[str, _FinalMargin]:
    """Empty for a run that has not finished."""
    if not file.exists():
        return {}
    try:
        stored = RUN_RESULT.read(json.loads(file.read_bytes()))
        return {name: _FinalMargin.model_validate(margin) for name, margin in stored["margins"].items()}
    except VersionError as error:
        raise ValueError(f"Cannot read {file}: {error}.") from error
    except (ValueError, LookupError, TypeError, AttributeError, ValidationError) as error:
        raise ValueError(f"Cannot read {file}: it is damaged. Resume the run to write it again.") from error
