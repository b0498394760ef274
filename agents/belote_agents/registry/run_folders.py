"""Finding training runs, and telling the seeds of one set-up from other set-ups."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any

_NOT_THE_SET_UP = ("seed", "evaluation", "checkpoint_seconds")


def runs_in(folder: Path) -> list[Path]:
    """The folder if it is a run, or else the runs in it and in its folders from `train --seeds`."""
    marks = "config.toml", "policy.safetensors"
    if any((folder / mark).exists() for mark in marks):
        return [folder]
    return sorted(
        {file.parent for depth in ("*", "*/seed-*") for mark in marks for file in folder.glob(f"{depth}/{mark}")}
    )


def set_up_differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """The settings, or tables of them, that make two runs more than two seeds."""
    return [name for name in {**first, **second} if name not in _NOT_THE_SET_UP and first.get(name) != second.get(name)]
