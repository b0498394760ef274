"""The options that follow the colon of a spec, as in `pimc:worlds=20` or `runs/first:temperature=1`."""

from collections.abc import Callable, Mapping
from typing import Any, TypeAlias

from belote_env.checks import unknown
from belote_env.typed import read_whole, split_options

Readers: TypeAlias = Mapping[str, Callable[[str], Any]]
"""For each option, what turns its text into its value."""

POLICY_OPTIONS: Readers = {"temperature": float}


def read_options(name: str, listed: str, readers: Readers) -> dict[str, Any]:
    """The options of the spec `name:listed`. A value keeps its letter case, since it may be a path."""
    spec, options = f"{name}:{listed}", dict[str, Any]()
    for item in filter(str.strip, split_options(listed)):
        key, _, value = (text.strip() for text in item.partition("="))
        key = key.lower()
        if not readers:
            raise ValueError(f"{name} takes no options, so remove {listed!r}.")
        if key not in readers:
            raise unknown(f"{name} option", key, readers)
        if key in options:
            raise ValueError(f"The option {key} appears twice in {spec!r}.")
        try:
            options[key] = read_whole(value) if readers[key] is int else readers[key](value)
        except ValueError:
            kind, example = ("a whole number", 20) if readers[key] is int else ("a number", 1.5)
            raise ValueError(f"In {spec!r}, {key} must be {kind}, as in {name}:{key}={example}.") from None
    return options
