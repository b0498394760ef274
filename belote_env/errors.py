"""The errors that bad input raises."""

from collections.abc import Iterator
from contextlib import contextmanager
from typing import Any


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


class RecordError(ValueError):
    """A record that is damaged or breaks the rules. The message gives its line, and the action if one is at fault."""


@contextmanager
def located(place: str) -> Iterator[None]:
    """Turn any complaint into a `RecordError` that begins with the place."""
    try:
        yield
    except ValueError as error:
        raise RecordError(f"{place}{str(error)[:1000].rstrip('.')}.") from None
