"""From what a user wrote to a full `TrainConfig`: layers of settings, defaults and explained mistakes."""

import os
import re
from collections.abc import Iterable, Mapping
from contextlib import suppress
from functools import reduce
from pathlib import Path
from typing import Any

from pydantic import ValidationError

from belote_env import Rules
from belote_env.checks import unknown
from belote_env.game.rules import read_rules, switches_of
from belote_env.storage.parsing import read_toml
from belote_env.storage.versions import Format
from belote_env.typed import read_choice
from belote_training.learners.config import TrainConfig, without
from belote_training.learners.kinds import LEARNERS, learner_named, schema_of

PRESETS = Path(__file__).parents[1] / "presets"


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had one blur, one set of rules and one kind of play-out. The unread fields that it stored do no harm."""
    if not isinstance(table := stored.get("iteration"), Mapping):
        return stored
    implied = {"rollouts": "small", "variants": {}, "single_deals": 0.0, "gentle_steps": 3_000_000}
    return stored | {"iteration": implied | ({"bid_blur": table["blur"]} if "blur" in table else {}) | dict(table)}


def _with_current_names(stored: dict[str, Any]) -> dict[str, Any]:
    """Up to version 2, settings called the small network of the play-outs a copy."""
    if not isinstance(table := stored.get("iteration"), Mapping):
        return stored
    names = {} if "rollout_hidden" in table else {"copy_hidden": "rollout_hidden"}
    renamed = {names.get(key, key): value for key, value in table.items()}
    return stored | {"iteration": renamed | ({"rollouts": "small"} if table.get("rollouts") == "copy" else {})}


def _from_version_2(stored: dict[str, Any]) -> dict[str, Any]:
    """It played every bid out."""
    if not isinstance(table := stored.get("iteration"), Mapping):
        return stored
    return _with_current_names(stored | {"iteration": {"bid_share": 1.0, **table}})


SETTINGS = Format("belote-settings", (_from_version_1, _from_version_2))
_NAMES = list({name: None for schema in LEARNERS.values() for name in schema.needs()})
SECTIONS = list({name.partition(".")[0]: None for name in _NAMES if "." in name})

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
            if given["version"] < config.version:
                given = without(SETTINGS.read(given | {"format": SETTINGS.name}), ["format", *config.unread()])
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
    """The settings, with those of a section as `section.name`."""
    flat = {name: value for name, value in settings.items() if name not in SECTIONS}
    for name in SECTIONS:
        if isinstance(table := settings.get(name), Mapping):
            flat |= {f"{name}.{key}": value for key, value in table.items()}
    return flat


def _of_other_learners(settings: Mapping[str, Any]) -> dict[str, str]:
    """By dotted name, why the chosen learner does not have a setting."""
    learner, needs = learner_named(settings), {name: schema.needs() for name, schema in LEARNERS.items()}
    flags = {key: " or ".join(f"--learner {name}" for name in needs if key in needs[name]) for key in _NAMES}
    return {key: f"the learner is {learner}. Add {flags[key]}" for key in _NAMES if key not in needs[learner]}


def refuse_unread(keys: Iterable[str], unread: Mapping[str, str]) -> None:
    if idle := [key for key in keys if key in unread]:
        alike = [key for key in idle if unread[key] == unread[idle[0]]]
        them = "it" if len(alike) == 1 else "them"
        raise ValueError(f"Setting {', '.join(alike)} would change nothing: {unread[idle[0]]}, or leave {them} out.")


def _with_presets(settings: dict[str, Any], *names: str) -> dict[str, Any]:
    files = (file for name in names for file in PRESETS.iterdir() if file.name == f"{name}.toml")
    return reduce(merge, map(read_settings, files), settings)


def defaults_for(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The presets of the chosen learner, then those of its network, then those of that learner for the game."""
    learner = learner_named(settings)
    usual = _with_presets({"learner": learner}, "default", *schema_of(settings).presets)
    kind = by_dotted_name(settings).get("network.kind", usual["network"]["kind"])
    usual = _with_presets(usual, "network-mlp", f"network-{kind}", f"{learner}-{game_named(settings)}")
    return without(usual, _of_other_learners(settings))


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
    if problems := [_unknown(name) for name in by_dotted_name(given) if name not in _NAMES]:
        raise ValueError(" ".join(problems))
    refuse_unread(by_dotted_name(given), others := _of_other_learners(given))
    filled = merge(defaults_for(given), without(given, others))
    try:
        config = schema_of(given).model_validate(filled | {"rules": rules_of(filled).to_json()})
    except ValidationError as error:
        raise ValueError(" ".join(map(_explain, error.errors()))) from None
    if complete and (missing := by_dotted_name(config.settings()).keys() - by_dotted_name(given).keys()):
        raise ValueError(f"The settings lack {', '.join(sorted(missing))}.")
    return config


def _unknown(name: str) -> str:
    table, _, key = name.rpartition(".")
    if key in _NAMES and table:
        return f"Unknown setting {name}. In a file, put {key} above the first [table]."
    if meant := [known for known in _NAMES if known.endswith(f".{key}")]:
        return f"Unknown setting {name}. Did you mean {' or '.join(meant)}?"
    if table in SECTIONS:
        keys = [known.removeprefix(f"{table}.") for known in _NAMES if known.startswith(f"{table}.")]
        return str(unknown(f"{table} setting", key, keys))
    return str(unknown("setting", name, dict.fromkeys(known.partition(".")[0] for known in _NAMES)))


def _explain(fault: Any) -> str:
    place = [str(part) for part in fault["loc"]]
    reason = fault["msg"].removeprefix("Value error, ").rstrip(".")
    given = "" if fault["type"] == "value_error" else f", not {fault['input']!r}"
    return f"Bad setting{' ' if place else 's'}{'.'.join(place)}: {reason}{given}."


def tidy(settings: Mapping[str, Any]) -> dict[str, Any]:
    """The settings, with fixed names such as `SB3` or `Trump-First` as the package spells them."""
    tidied = _with_current_names(dict(settings))  # A file that states no version may be of any.
    for name in ("learner", "device", "episode", "learn", "encoding", "suit_order", "kind"):
        if isinstance(value := tidied.get(name), str) and not (name == "kind" and ":" in value):
            tidied[name] = read_choice(value)
    return tidied | ({"network": tidy(tidied["network"])} if isinstance(tidied.get("network"), Mapping) else {})
