"""From what a user wrote to a full `TrainConfig`: choosing the learner, filling in defaults, explaining mistakes."""

import os
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from belote_env import Rules
from belote_env.errors import unknown
from belote_env.storage.parsing import read_toml
from belote_env.storage.versions import Format
from belote_env.typed import read_choice
from belote_training.run.config import TrainConfig, without_unread

PRESETS = Path(__file__).parents[1] / "presets"
SETTINGS = Format("belote-settings")
SECTIONS = {
    name: field.annotation
    for name, field in TrainConfig.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
}


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return read_toml(Path(path))
    except ValueError as error:
        raise ValueError(f"Cannot read the settings in {path}: {error}.") from error


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Sections merge key by key. Anything else, the tables of agents included, is replaced whole."""
    merged = dict(base)
    if "minutes" in changes or "steps" in changes:
        merged = {key: value for key, value in merged.items() if key not in ("minutes", "steps")}
    for key, value in changes.items():
        in_section = key in SECTIONS and isinstance(value, Mapping) and isinstance(merged.get(key), Mapping)
        merged[key] = {**merged[key], **value} if in_section else value
    return merged


def _network_settings(settings: Mapping[str, Any]) -> Mapping[str, Any]:
    return settings["network"] if isinstance(settings.get("network"), Mapping) else {}


def chosen_learner(settings: Mapping[str, Any]) -> Any:
    """Settings that were written for `native`, when it was the default, still run it."""
    for_native = settings.keys() & {"ppo", "pool", "warm_start"} or "critic_hidden" in _network_settings(settings)
    return settings.get("learner", "native" if for_native else "iteration")


def game_named(settings: Mapping[str, Any]) -> str:
    """Bad rules are explained later, with the other settings."""
    with suppress(ValueError, TypeError):
        return Rules.of(settings.get("rules", Rules())).game
    return Rules.game


def build_config(settings: Mapping[str, Any]) -> TrainConfig:
    """Fill in the defaults for the chosen learner, device and network, and validate the result."""
    learner, network = chosen_learner(settings), _network_settings(settings)
    on_gpu = str(settings.get("device")).startswith("cuda")
    presets = ["default", *([learner] if learner in ("iteration", "sb3") else ["cuda"] * on_gpu)]
    # Widths or an encoding with no kind have always described an mlp.
    suits = read_settings(PRESETS / "suits.toml")["network"]
    fits_suits = all(name not in network or network[name] == usual for name, usual in suits.items())
    if network.get("kind") == "suits" or (learner == "iteration" and fits_suits):
        presets.append("suits")
    if learner == "iteration" and (PRESETS / f"{game_named(settings)}.toml").is_file():
        presets.append(game_named(settings))
    defaults = reduce(merge, (read_settings(PRESETS / f"{name}.toml") for name in presets))
    return validate(merge(defaults, {**settings, "learner": learner}))


def validate(settings: Mapping[str, Any]) -> TrainConfig:
    try:
        current = SETTINGS.read({**settings, "format": SETTINGS.name})
    except ValueError as error:
        raise ValueError(f"Cannot read the settings: {error}.") from None
    given = {key: current[key] for key in current if key != "format" or key in settings}
    # A run folder holds only what its learner reads.
    usual = read_settings(PRESETS / "default.toml")
    read = without_unread(usual, given.get("learner"))
    unread = {name: usual[name] for name in usual if name not in read}
    if read["network"] != usual["network"]:
        unread["network"] = {"critic_hidden": usual["network"]["critic_hidden"]}
    try:
        return TrainConfig.model_validate(merge(unread, given))
    except ValidationError as error:
        raise ValueError(" ".join(map(_explain, error.errors()))) from None


def _explain(fault: Any) -> str:
    place = [str(part) for part in fault["loc"]]
    if fault["type"] == "extra_forbidden":
        homes = [f"{name}.{place[-1]}" for name, model in SECTIONS.items() if place[-1] in model.model_fields]
        if place[-1] in TrainConfig.model_fields:
            return f"Unknown setting {'.'.join(place)}. In a file, put {place[-1]} above the first [table]."
        if homes:
            return f"Unknown setting {'.'.join(place)}. Did you mean {' or '.join(homes)}?"
        section: Any = SECTIONS[place[0]] if len(place) > 1 else TrainConfig
        return str(unknown(f"{place[0]} setting" if len(place) > 1 else "setting", place[-1], section.model_fields))
    reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = "" if fault["type"] in ("value_error", "missing") else f", not {fault['input']!r}"
    return f"Bad setting{' ' if place else 's'}{'.'.join(place)}: {reason}{given}."


def tidy(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with fixed names such as `SB3` or `Trump-First` as the package spells them."""
    tidied = dict(settings)
    for name in ("learner", "device", "episode", "learn", "encoding", "suit_order", "kind"):
        if isinstance(value := tidied.get(name), str) and not (name == "kind" and ":" in value):
            tidied[name] = read_choice(value)
    return tidied | ({"network": tidy(tidied["network"])} if isinstance(tidied.get("network"), Mapping) else {})
