"""The files of a training run. Reading them needs no PyTorch."""

import csv
import io
import json
import logging
import os
from collections.abc import Mapping
from contextlib import AbstractContextManager, suppress
from pathlib import Path
from typing import Any

import tomli_w

from belote_agents.registry.contents import file_hash
from belote_agents.registry.run_folders import POLICY_FILE, TRAINED_FILE
from belote_env.storage.files import held_lock, write_atomically
from belote_env.storage.versions import Format
from belote_training.learners.config import TrainConfig
from belote_training.run.settings import by_dotted_name, merge, read_settings, refuse_unread, rules_of, tidy, validate

Row = dict[str, float]
RUN_RESULT = Format("belote-run-result")
_FREE_ON_RESUME = ("device", "threads", "checkpoint_seconds", "evaluation.final_deals", "evaluation.seed")


class RunFolder:
    """A run's settings, checkpoint, policies, metrics and result. The `version` in config.toml covers them all."""

    def __init__(self, path: str | os.PathLike[str]) -> None:
        self.path = Path(path)
        self.config_file = self.path / "config.toml"
        self.checkpoint_file = self.path / "checkpoint.safetensors"
        self.policy_file = self.path / POLICY_FILE
        self.best_file = self.path / "best.safetensors"
        self.start_file, self.last_file = self.path / "start.safetensors", self.path / TRAINED_FILE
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

    def _stored_settings(self) -> dict[str, Any]:
        if not self.config_file.is_file():
            hint = " To resume its seeds, name them with --seeds." if any(self.path.glob("seed-*")) else ""
            raise ValueError(f"{self.path} holds no training run: it has no {self.config_file.name}.{hint}")
        return tidy(read_settings(self.config_file))

    def read_config(self) -> TrainConfig:
        return validate(self._stored_settings())

    def resumed_config(self, settings: Mapping[str, Any]) -> TrainConfig:
        """The saved settings. Any given again must agree with them, except where and how the run executes."""
        stored = self._stored_settings()
        with suppress(ValueError):  # The rules that began the run, given again, are no change to them.
            if rules_of(settings) == rules_of(stored):
                settings = {name: value for name, value in settings.items() if name != "rules"}
        config = validate(merge(stored, settings), complete=False)
        # The saved settings may be invalid in one of the free ones, which is then being corrected.
        free = {"threads": config.threads, "evaluation": {"final_deals": config.evaluation.final_deals}}
        if conflicts := differences(validate(merge(stored, free)).settings(), config.settings()):
            raise ValueError(
                f"These settings conflict with the run in {self.path}: {'; '.join(conflicts)}. "
                "Leave them out to resume it, or start a new run from its policy with --start-from."
            )
        new = [key for key, value in by_dotted_name(settings).items() if by_dotted_name(stored).get(key) != value]
        refuse_unread(new, config.unread())
        return config

    def keep_final_evaluation(self, config: TrainConfig) -> None:
        """Store a resumed run's corrections to it, so that the settings describe the result."""
        stored = read_settings(self.config_file)
        if stored.get("evaluation") != config.settings()["evaluation"]:
            write_atomically(
                self.config_file, tomli_w.dumps(stored | {"evaluation": config.settings()["evaluation"]}).encode()
            )

    def require_nothing_to_lose(self) -> None:
        """A run with no checkpoint would begin again, over its own policies."""
        if kept := [file.name for file in (self.policy_file, self.best_file, self.result_file) if file.exists()]:
            raise ValueError(
                f"{self.path} has no {self.checkpoint_file.name}, so resuming would train from nothing over its "
                f"{' and '.join(kept)}. Put the checkpoint back, or start a new run with --start-from {self.path}."
            )

    def policy_hashes(self) -> dict[str, str]:
        return {file.name: digest for file in (self.policy_file, self.best_file) if (digest := file_hash(file))}

    def keep_unknown_policies(self, known: Mapping[str, str] | None) -> None:
        """A resumed run writes over its policies, so it first copies any that its checkpoint does not know."""
        for name, digest in self.policy_hashes().items():
            if known is not None and digest not in (known.get(name), file_hash(self.start_file)):
                copy = self.path / f"kept-{digest[:8]}-{name}"
                write_atomically(copy, (self.path / name).read_bytes())
                logging.getLogger(__name__).warning("Warning: %s is new since the checkpoint. %s keeps it.", name, copy)

    def write_metrics(self, rows: list[Row], *, wait: bool = True) -> None:
        text = io.StringIO()
        writer = csv.DictWriter(text, list(dict.fromkeys(name for row in rows for name in row)))
        writer.writeheader()
        writer.writerows(rows)
        write_atomically(self.metrics_file, text.getvalue().encode(), wait=wait)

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


def differences(saved: Mapping[str, Any], asked: Mapping[str, Any], table: str = "") -> list[str]:
    """In words, the settings that differ and that decide what a run learns."""
    found = []
    for name in {**saved, **asked}:
        was, now = saved.get(name), asked.get(name)
        if isinstance(was, dict) and isinstance(now, dict):
            found += differences(was, now, f"{table}{name}.")
        elif was != now and table + name not in _FREE_ON_RESUME:
            found.append(f"{table}{name} is {was!r} there, not {now!r}")
    return found
