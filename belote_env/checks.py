"""Checking the names, numbers and switches that callers pass."""

import difflib
import operator
from collections.abc import Collection
from typing import Any

import numpy as np

from belote_env.errors import UnknownNameError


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


def checked_switch(name: str, value: object) -> bool:
    """Text such as "false" would count as true."""
    if not isinstance(value, bool):
        raise ValueError(f"{name} must be True or False, not {value!r}.")
    return value
