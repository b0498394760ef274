"""From what a user wrote to a full `TrainConfig`: layers of settings, defaults and explained mistakes."""

import os
import re
from collections.abc import Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import BaseModel, ValidationError

from belote_env import Rules
from belote_env.checks import unknown
from belote_env.game.rules import read_rules, switches_of
from belote_env.storage.parsing import read_toml
from belote_env.storage.versions import Format
from belote_env.typed import read_choice
from belote_training.run.config import TrainConfig
from belote_training.run.unread import for_absent_parts, without

PRESETS = Path(__file__).parents[1] / "presets"


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had one blur and one set of rules, and played out by a copy. The unread fields that it stored do no harm."""
    if not isinstance(table := stored.get("iteration"), Mapping):
        return stored
    implied = {"rollouts": "copy", "variants": {}, "single_deals": 0.0, "gentle_steps": 3_000_000}
    return stored | {"iteration": implied | ({"bid_blur": table["blur"]} if "blur" in table else {}) | dict(table)}


SETTINGS = Format("belote-settings", (_from_version_1,))
SECTIONS = {
    name: field.annotation
    for name, field in TrainConfig.model_fields.items()
    if isinstance(field.annotation, type) and issubclass(field.annotation, BaseModel)
}


Source = Mapping[str, Any] | str | os.PathLike[str] | None


class SomeWeights(dict[str, Any]):
    """New weights for some of the opponents or partners. Unlike a plain table, it leaves the others as they are."""


def read_settings(path: str | os.PathLike[str]) -> dict[str, Any]:
    try:
        return read_toml(Path(path))
    except ValueError as error:
        raise ValueError(f"Cannot read the settings in {path}: {error}.") from error


def given_settings(source: Source) -> dict[str, Any]:
    """A user's mapping or TOML file. If it is a run's whole config.toml, it keeps the meaning that it had there."""
    if isinstance(source, str | os.PathLike):
        given = tidy(read_settings(source))
        _refuse_thousands_in_widths(Path(source))
    else:
        given = tidy(source or {})
    if "version" in given:
        with suppress(ValueError):
            config = validate(given)
            if given["version"] == 1:
                given = without(_from_version_1(given), list(for_absent_parts(config.model_dump(exclude_none=True))))
            return given | {"version": config.version, "rules": config.game_rules}
    return given


def _refuse_thousands_in_widths(path: Path) -> None:
    """Once it is parsed, `[1,500]` looks like the `[1, 500]` of someone who means two layers."""
    if path.is_file() and (found := re.search(rb"(?m)^[^#\n]*hidden\s*=\s*\[[^]#]*\b(\d,\d{3})\b", path.read_bytes())):
        raise ValueError(f"In {path}, {doubtful_widths(found[1].decode())}")


def doubtful_widths(typed: str) -> str:
    first, second = typed[0], typed[2:]
    return f"is {typed} one width or two? Write {first}{second} for one, or '{first}, {second}' for two."


def merge(base: Mapping[str, Any], changes: Mapping[str, Any]) -> dict[str, Any]:
    """Sections merge key by key, and rules pile up for `rules_of`. Anything else is replaced whole."""
    merged = dict(base)
    if "minutes" in changes or "steps" in changes:
        merged = {key: value for key, value in merged.items() if key not in ("minutes", "steps")}
    for key, value in changes.items():
        in_part = isinstance(value, SomeWeights) or (key in SECTIONS and isinstance(value, Mapping))
        if key == "rules" and key in merged:
            merged[key] = (*_layers(merged[key]), *_layers(value))
        else:
            merged[key] = {**merged[key], **value} if in_part and isinstance(merged.get(key), Mapping) else value
    return merged


def _layers(rules: Any) -> tuple[Any, ...]:
    return rules if isinstance(rules, tuple) else (rules,)


def rules_of(settings: Mapping[str, Any]) -> Rules:
    """Each layer changes what it names: a table of switches, text such as `ffb,target=500`, or whole `Rules`."""
    rules = Rules()
    for layer in _layers(settings.get("rules", ())):
        if isinstance(layer, Mapping):
            rules = Rules.of({**(switches_of(rules) if layer.get("game", rules.game) == rules.game else {}), **layer})
        else:
            rules = read_rules(layer, rules) if isinstance(layer, str) else Rules.of(layer)
    return rules


def game_named(settings: Mapping[str, Any]) -> str:
    """Bad rules are explained later, with the other settings."""
    with suppress(ValueError, TypeError):
        return rules_of(settings).game
    return Rules.game


def by_dotted_name(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with those of a section as `section.name`. Unknown names in one are left for `validate`."""
    flat = {name: value for name, value in settings.items() if name not in SECTIONS}
    for name, section in SECTIONS.items():
        if isinstance(table := settings.get(name), Mapping):
            flat |= {f"{name}.{key}": value for key, value in table.items() if key in section.model_fields}
    return flat


def defaults_for(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The presets of the chosen learner, network and game."""
    learner = settings.get("learner", "iteration")
    kind = by_dotted_name(settings).get("network.kind", "suits" if learner == "iteration" else "mlp")
    presets = ["default"]
    presets += [learner] if learner in ("iteration", "sb3") else []
    presets += [kind] if kind in ("suits", "residual") else []
    if learner == "iteration" and (PRESETS / f"{game_named(settings)}.toml").is_file():
        presets.append(game_named(settings))
    return reduce(merge, (read_settings(PRESETS / f"{name}.toml") for name in presets))


def build_config(settings: Mapping[str, Any]) -> TrainConfig:
    """Fill in the defaults, and validate the result."""
    return validate(merge(defaults_for(settings), settings))


def validate(settings: Mapping[str, Any], *, complete: bool = True) -> TrainConfig:
    """Complete settings hold all that their run reads. What it does not read takes its default."""
    try:
        current = SETTINGS.read({**settings, "format": SETTINGS.name})
    except ValueError as error:
        raise ValueError(f"Cannot read the settings: {error}.") from None
    given = {key: current[key] for key in current if key != "format" or key in settings}
    filled = merge(read_settings(PRESETS / "default.toml"), given)
    try:
        config = TrainConfig.model_validate(filled | {"rules": rules_of(filled).to_json()})
    except ValidationError as error:
        raise ValueError(" ".join(map(_explain, error.errors()))) from None
    if complete and (missing := by_dotted_name(config.settings()).keys() - by_dotted_name(given).keys()):
        raise ValueError(f"The settings lack {', '.join(sorted(missing))}.")
    return config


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
    given = "" if fault["type"] == "value_error" else f", not {fault['input']!r}"
    return f"Bad setting{' ' if place else 's'}{'.'.join(place)}: {reason}{given}."


def tidy(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with fixed names such as `SB3` or `Trump-First` as the package spells them."""
    tidied = dict(settings)
    for name in ("learner", "device", "episode", "learn", "encoding", "suit_order", "kind"):
        if isinstance(value := tidied.get(name), str) and not (name == "kind" and ":" in value):
            tidied[name] = read_choice(value)
    return tidied | ({"network": tidy(tidied["network"])} if isinstance(tidied.get("network"), Mapping) else {})
