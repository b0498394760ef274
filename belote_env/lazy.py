"""Exports that are imported on first use, so that a package loads only what its caller needs."""

import importlib
from collections.abc import Callable, Collection, Mapping
from typing import Any


def lazy_exports(package: str, homes: Mapping[str, Collection[str]]) -> Callable[[str], Any]:
    """A module `__getattr__` that finds each name in the submodule that lists it."""

    def find(name: str) -> Any:
        for home in (home for home, names in homes.items() if name in names):
            return getattr(importlib.import_module(f"{package}.{home}"), name)
        raise AttributeError(f"module {package!r} has no attribute {name!r}")

    return find
