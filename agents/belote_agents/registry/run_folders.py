"""Finding training runs, and telling the seeds of one set-up from other set-ups."""

import tomllib
from collections.abc import Mapping, Sequence
from pathlib import Path
from typing import Any

from belote_agents.outside.command_lines import join_line
from belote_agents.registry.specs import policy_place

POLICY_FILE = "policy.safetensors"
TRAINED_FILE = "last.safetensors"
"""Where a run that hands back its start keeps the network that it trained."""
_NOT_THE_SET_UP = ("seed", "evaluation", "checkpoint_seconds")
_MACHINE = ("device", "threads")


def runs_in(folder: Path) -> list[Path]:
    """The folder if it is a run, or else the runs in it and in its folders from `train --seeds`."""
    marks = "config.toml", POLICY_FILE
    if any((folder / mark).exists() for mark in marks):
        return [folder]
    return sorted(
        {file.parent for depth in ("*", "*/seed-*") for mark in marks for file in folder.glob(f"{depth}/{mark}")}
    )


def run_of(spec: str) -> Path | None:
    """The run whose policy a spec names."""
    file = policy_place(spec)
    return file.parent if isinstance(file, Path) and file.with_name("config.toml").is_file() else None


def is_finished(run: Path) -> bool:
    return (run / "result.json").exists()


def handed_back(run: Path) -> bool:
    """Whether it ended worse than it began, and made its start its policy."""
    return is_finished(run) and (run / TRAINED_FILE).is_file()


def as_trained(spec: str) -> str:
    """For a run's folder that holds its start, the spec of the network that it trained, with the same options."""
    if not ((run := run_of(spec)) and handed_back(run)):
        return spec
    place, options = (spec, "") if Path(spec) == run else (spec.rpartition(":")[0], spec[spec.rfind(":") :])
    return f"{run / TRAINED_FILE}{options}" if Path(place) == run else spec


def set_up_differences(first: Mapping[str, Any], second: Mapping[str, Any]) -> list[str]:
    """The settings, or tables of them, that make two runs more than two seeds."""
    is_timed = "minutes" in first or "minutes" in second  # Only then does the machine decide how much is learned.
    ignored = _NOT_THE_SET_UP + (() if is_timed else _MACHINE)
    return [name for name in {**first, **second} if name not in ignored and first.get(name) != second.get(name)]


def require_finished_seeds(label: str, runs: Sequence[Path]) -> None:
    """Refuse runs whose mean would not be that of one set-up."""
    anyway = "To compare these agents as they are, give their policy files in a list, or copy them to one folder."
    seeds: dict[object, Path] = {}
    for run in runs:
        settings = _settings(run)
        if not is_finished(run):
            resume = join_line(["belote-env", "train", "--out", run, "--resume"])
            raise ValueError(f"The run {run} has not finished. Finish it with `{resume}`. {anyway}")
        if names := set_up_differences(_settings(runs[0]), settings):
            raise ValueError(
                f"The runs of {label} are not seeds of one set-up: {runs[0]} and {run} differ in {', '.join(names)}. "
                f"Keep each set-up in its own folder. {anyway}"
            )
        if (twin := seeds.setdefault(str(settings.get("seed", run)), run)) != run:
            raise ValueError(f"{twin} and {run} were trained with the same seed, so they are not two. Leave one out.")


def _settings(run: Path) -> dict[str, Any]:
    file = run / "config.toml"
    try:
        return tomllib.loads(file.read_text(encoding="utf-8-sig"))
    except ValueError as error:
        raise ValueError(f"Cannot read {file}: {error}. Restore it, or give the run's policy file.") from None
