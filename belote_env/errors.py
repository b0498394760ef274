"""The errors that bad input raises, and the checks that many modules share."""

import difflib
import importlib
import operator
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from types import ModuleType
from typing import Any

import numpy as np


class WithFields(ValueError):
    """An error whose keyword arguments become its attributes, so that no caller needs to read its message."""

    def __init__(self, message: str, **fields: Any) -> None:
        super().__init__(message)
        vars(self).update(fields)


class NotationError(ValueError):
    """A card, action or deck that cannot be read."""


class IllegalActionError(ValueError):
    """An action that the rules do not allow here. The game is unchanged."""


class RuleError(WithFields, IllegalActionError):
    """A bid or card that breaks a rule. In `reason`, `{it}` and `{does}` stand for the seat and its verb."""

    attempt = reason = ""


class MaskError(WithFields, IllegalActionError):
    """An environment was given the id `action` for game number `game`, whose mask allows only `allowed`."""

    action: int
    game: int
    allowed: list[int]


class UnknownNameError(WithFields):
    """A name that is none of those that exist for its `kind`, such as "agent" or "rule"."""

    kind: str


class MissingExtraError(ImportError):
    """A feature needs packages that are not installed."""


def unknown(kind: str, name: object, choices: Collection[str]) -> UnknownNameError:
    """An error for a misspelt name, with the nearest valid one."""
    close = difflib.get_close_matches(str(name).lower(), list(choices), n=1)
    hint = f" Did you mean {close[0]!r}?" if close else ""
    return UnknownNameError(f"Unknown {kind} {name!r}.{hint} Choose from: {', '.join(choices)}.", kind=kind)


def choice_index(kind: str, name: object, choices: tuple[str, ...]) -> int:
    if not isinstance(name, str) or name not in choices:
        raise unknown(kind, name, choices)
    return choices.index(name)


def as_integer(value: Any) -> int | None:
    """An integer of any type as a plain `int`. A truth value is none, although NumPy before 2.3 converts its own."""
    try:
        return None if isinstance(value, bool | np.bool_) else operator.index(value)
    except TypeError:
        return None


def whole_number(name: str, value: Any, low: int, high: int | None = None) -> int:
    """Check that `value` is an integer from `low` to `high`, and return it as a plain `int`."""
    number = as_integer(value)
    if number is None or number < low or (high is not None and number > high):
        bounds = f"of at least {low}" if high is None else f"from {low} to {high}"
        raise ValueError(f"{name} must be a whole number {bounds}, not {value!r}.")
    return number


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    """Import an optional dependency, or say which command installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the {error.name!r} package. "
            f'Install it from a checkout of belote-env with: pip install ".[{extra}]"'
        ) from error


class RecordError(ValueError):
    """A record that is damaged or breaks the rules. The message gives its line, and the action if one is at fault."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Turn any complaint into a `RecordError` that begins with the place."""
    try:
        yield
    except ValueError as error:
        raise RecordError(f"{place}{str(error)[:1000].rstrip('.')}.") from None
