"""Seeding the global generators of a process that belongs to one bot."""

import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder
from types import ModuleType
from typing import Any

from belote_agents.protocol.randomness import seed_globals, seed_torch


class GlobalSeeds:
    """It is also an import hook, since a bot may first import PyTorch in the middle of a move."""

    def __init__(self, key: int) -> None:
        self.set(key)
        sys.meta_path.insert(0, self)

    def set(self, key: int) -> None:
        self._key = key
        seed_globals(key)

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        if name != "torch" or (spec := PathFinder.find_spec(name, path)) is None or spec.loader is None:
            return None
        loader: Any = spec.loader
        run = loader.exec_module

        def run_and_seed(module: ModuleType) -> None:
            run(module)
            seed_torch(self._key)

        loader.exec_module = run_and_seed
        return spec
