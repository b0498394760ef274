"""Importing the dependencies that only some features need."""

import importlib
from types import ModuleType


class MissingExtraError(ImportError):
    """A feature needs packages that are not installed."""


def import_extra(module: str, extra: str, feature: str) -> ModuleType:
    """Import an optional dependency, or say which command installs it."""
    try:
        return importlib.import_module(module)
    except ModuleNotFoundError as error:
        raise MissingExtraError(
            f"{feature} needs the {error.name!r} package. "
            f'Install it from a checkout of belote-env with: pip install ".[{extra}]"'
        ) from error
