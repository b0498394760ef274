"""Hashes for a bot that is a class, a function or an agent, and so has no file of its own to name."""

import ast
import hashlib
import inspect
import itertools
import os
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from textwrap import dedent
from types import FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np
from numba.core.dispatcher import Dispatcher

from belote_agents.protocol.file_use import is_library
from belote_agents.protocol.loading import module_files
from belote_agents.protocol.luck import generators_in
from belote_agents.registry.contents import file_hash
from belote_agents.table.players import Player

_SIMPLE = (str, bytes, int, float, type(None))


class ObjectHashes(NamedTuple):
    source: dict[str, str | None]  # Of the classes and functions that it is made of.
    data: dict[str, str | None]  # Of each attribute of a newly built copy.


def object_hashes(bots: Iterable[Player]) -> ObjectHashes:
    hashes = ObjectHashes({}, {})
    for number, bot in enumerate(bots, 1):
        if bot.has("object"):
            definitions: list[Any] = []
            attributes = _attribute_hashes(bot.build(0), definitions)
            hashes.data.update({f"the {name} of bot {number} ({bot.name})": each for name, each in attributes.items()})
            definitions += [part.source for part in bot.parts if isinstance(part.source, type | FunctionType)]
            definitions = list(dict.fromkeys(definitions))
            for defined in definitions:  # It grows as it is read.
                hashes.source.update(_source_hashes(defined, is_its_own=defined is definitions[0]))
                for name, value in _named_in_script(defined).items():
                    if isinstance(value, type | FunctionType):
                        definitions += [value] * (value not in definitions)
                    elif isinstance(value, (*_SIMPLE, tuple, frozenset)):
                        hashes.data[f"the constant {name}"] = _Reader(set(), []).digest(value)
    return hashes


def _attribute_hashes(agent: object, definitions: list[Any]) -> dict[str, str | None]:
    parts = {f"attribute {name}": value for name, value in getattr(agent, "__dict__", {}).items()}
    generators = {id(generator) for _, generator in generators_in(agent)}
    hashes: dict[str, str | None] = {}
    for name, value in ({"class": type(agent)} | (parts or {"data": agent})).items():
        try:
            hashes[name] = _Reader(generators, definitions).digest(value)
        except RecursionError:
            hashes[name] = None
    return hashes


def _named_in_script(defined: Any) -> dict[str, Any]:
    """The globals that a class or function of the user's script uses. Other files are hashed whole."""
    with suppress(OSError, TypeError, SyntaxError):
        if defined.__module__ == "__main__" and defined.__name__ != "<lambda>":
            script, nodes = vars(sys.modules["__main__"]), ast.walk(ast.parse(dedent(inspect.getsource(defined))))
            return {node.id: script[node.id] for node in nodes if isinstance(node, ast.Name) and node.id in script}
    return {}


def _source_hashes(defined: Any, *, is_its_own: bool) -> dict[str, str | None]:
    module = sys.modules.get(defined.__module__)
    if module is None or (not is_its_own and is_library(getattr(module, "__file__", None) or ".")):
        return {}
    hashes = {os.path.relpath(file): file_hash(file) for file in module_files(module)}
    # The rest of a script may change, such as its number of workers, and a lambda shares its line with that.
    if module.__name__ == "__main__" and defined.__name__ != "<lambda>":
        label = f"the code of {defined.__qualname__}"
        hashes[label] = None
        with suppress(OSError, TypeError):  # A notebook keeps no source for a class.
            hashes[label] = hashlib.sha256(inspect.getsource(defined).encode()).hexdigest()
    return hashes


class _Reader:
    """Hashes what pickling would store, in a form that is the same from one process to the next.

    Generators are left out, since the table seeds them. Classes and functions count by name, and go to `definitions`.
    """

    def __init__(self, generators: set[int], definitions: list[Any]) -> None:
        self._generators, self._definitions = generators, definitions
        self._hash, self._seen = hashlib.sha256(), dict[int, Any]()

    def digest(self, value: Any) -> str:
        self._read(value)
        return self._hash.hexdigest()

    def _read(self, value: Any) -> None:
        if isinstance(value, _SIMPLE):
            self._hash.update(f"{value!r},".encode())
        elif id(value) not in self._seen and id(value) not in self._generators:
            self._seen[id(value)] = value  # Kept alive, so that no other object takes its id.
            for part in self._parts(value):
                self._read(part)
            if isinstance(value, tuple):  # Whether equal tuples are one object is an accident.
                del self._seen[id(value)]

    def _parts(self, value: Any) -> Iterable[Any]:
        if isinstance(value, type | FunctionType):
            self._definitions += value.__mro__ if isinstance(value, type) else [value]
            return [value.__qualname__]
        if isinstance(value, Dispatcher):
            return [value.py_func]
        if isinstance(value, ModuleType):
            return [value.__name__.rpartition(".")[2]]
        if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
            value = value.detach().cpu().to_dense().double().numpy()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
        if isinstance(value, set | frozenset):
            return sorted(_Reader(self._generators, self._definitions).digest(member) for member in value)
        if type(value) in (list, tuple):
            return [len(value), *value]
        if type(value) is dict:
            return [len(value), *itertools.chain(*value.items())]
        try:
            recipe = value.__reduce_ex__(4)
        except Exception:  # A lock, an open file or the like.
            return [type(value)]
        return [recipe] if isinstance(recipe, str) else [list(p) if isinstance(p, Iterator) else p for p in recipe]
