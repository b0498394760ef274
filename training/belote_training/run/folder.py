"""The files of a training run. Reading them needs no PyTorch."""

import csv
import io
import json
import os
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any

from belote_env.storage.files import held_lock, write_atomically
from belote_env.storage.versions import Format
from belote_training.run.config import TrainConfig
from belote_training.run.settings import merge, read_settings, validate

Row = dict[str, float]
RUN_RESULT = Format("belote-run-result")
_FREE_ON_RESUME = ("device", "threads", "checkpoint_seconds")


class RunFolder:
    """A run's settings, checkpoint, policies, metrics and result. The `version` in config.toml covers them all."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.toml"
        self.checkpoint_file = self.path / "checkpoint.safetensors"
        self.policy_file = self.path / "policy.safetensors"
        self.best_file = self.path / "best.safetensors"
        self.metrics_file = self.path / "metrics.csv"
        self.result_file = self.path / "result.json"
        self.tensorboard = self.path / "tensorboard"
        self._lock_file = self.path / ".lock"

    def require_unused(self) -> None:
        if self.path.exists() and (not self.path.is_dir() or set(self.path.iterdir()) - {self._lock_file}):
            advice = "Add --resume to continue that run, or choose" if self.config_file.exists() else "Choose"
            raise ValueError(f"{self.path} already exists and is not an empty folder. {advice} another --out.")

    def locked(self) -> AbstractContextManager[None]:
        self.path.mkdir(parents=True, exist_ok=True)
        busy = f"Another process is training in {self.path}. Stop it, or choose another --out."
        return held_lock(self._lock_file, busy)

    def write_config(self, config: TrainConfig) -> None:
        write_atomically(self.config_file, config.to_toml().encode())

    def read_config(self) -> TrainConfig:
        if not self.config_file.is_file():
            hint = " To resume its seeds, name them with --seeds." if any(self.path.glob("seed-*")) else ""
            raise ValueError(f"{self.path} holds no training run: it has no {self.config_file.name}.{hint}")
        return validate(read_settings(self.config_file))

    def resumed_config(self, settings: Mapping[str, Any]) -> TrainConfig:
        """The saved settings. Any given again must agree with them, except where and how the run executes."""
        saved = self.read_config().settings()
        config = validate(merge(saved, settings))
        asked = config.settings()
        conflicts = [f"{name} is {was!r} there, not {now!r}" for name, was, now in _differences(saved, asked)]
        if conflicts:
            raise ValueError(
                f"These settings conflict with the run in {self.path}: {'; '.join(conflicts)}. "
                "Leave them out to resume it, or start a new run from its policy with --start-from."
            )
        return config

    def write_metrics(self, rows: list[Row]) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.metrics_file, text.getvalue().encode())

    def read_metrics(self) -> list[Row]:
        """The logged rows. Evaluated ones have `margin/OPPONENT`, `margin_low/OPPONENT` and `margin_high/OPPONENT`."""
        if not self.metrics_file.exists():
            return []
        with self.metrics_file.open(newline="", encoding="utf-8-sig") as file:
            try:
                return [{name: float(text) for name, text in row.items() if text} for row in csv.DictReader(file)]
            except (ValueError, TypeError, csv.Error) as error:
                raise ValueError(f"Cannot read {self.metrics_file}: {error}.") from error

    def write_result(self, result: Mapping[str, Any]) -> None:
        stored = {**RUN_RESULT.header, **result}
        write_atomically(self.result_file, json.dumps(stored, indent=2).encode() + b"\n")


def _differences(saved: Mapping[str, Any], asked: Mapping[str, Any]) -> Iterator[tuple[str, Any, Any]]:
    for name in {**saved, **asked}:
        was, now = saved.get(name), asked.get(name)
        if isinstance(was, dict) and isinstance(now, dict):
            yield from ((f"{name}.{inner}", old, new) for inner, old, new in _differences(was, now))
        elif was != now and name not in _FREE_ON_RESUME:
            yield name, was, now
