"""Looking inside an agent object: a hash of its code and data, and the state of its random generators."""

import dis
import hashlib
import inspect
import itertools
import random
import sys
from collections.abc import Iterable, Iterator
from pathlib import Path
from types import CodeType, FunctionType, ModuleType
from typing import Any, NamedTuple

import numpy as np

from belote_env.seeding import CountedDraws

_SIMPLE = (str, bytes, int, float, type(None))
_FILLING = ("add", "append", "clear", "extend", "pop", "setdefault", "update")
OUR_PACKAGES = ("belote_env", "belote_agents", "belote_training")


class Inspection(NamedTuple):
    digest: str | None  # None if part of the object cannot be read.
    generators: tuple[str, ...]
    files: tuple[Path, ...]  # The user's modules that define its classes and functions.


class _Reader:
    """Feeds a hash with everything that an object holds, in a form that is the same from one process to the next."""

    def __init__(self) -> None:
        self.hash, self.generators, self.files = hashlib.sha256(), list[str](), dict[Path, None]()
        self.complete, self._seen = True, dict[int, Any]()

    def read(self, value: Any) -> None:
        if isinstance(value, _SIMPLE):
            self.hash.update(repr(value).encode())
        elif id(value) not in self._seen:
            self._seen[id(value)] = value  # Kept alive, so that no other object takes its id.
            for part in self._parts(value):
                self.read(part)
            if isinstance(value, tuple):  # Whether equal tuples are one object is an accident.
                del self._seen[id(value)]

    def _parts(self, value: Any) -> Iterable[Any]:
        if (state := _generator_state(value)) is not None:
            self.generators.append(state)
            return ["generator"]
        if isinstance(value, type | FunctionType):
            return self._code(value)
        if isinstance(value, CodeType):
            return [value.co_code, value.co_consts, value.co_names]
        if isinstance(value, ModuleType):
            return [value.__name__]
        if type(value).__module__.startswith("torch") and hasattr(value, "detach"):
            value = value.detach().cpu().double().numpy()
        if isinstance(value, np.ndarray) and not value.dtype.hasobject:
            return [str(value.dtype), value.shape, hashlib.sha256(value.tobytes()).digest()]
        if isinstance(value, set | frozenset):
            return sorted(str(inspect_agent(member).digest) for member in value)
        if type(value) in (list, tuple):
            return [len(value), *value]
        if type(value) is dict:
            return [len(value), *itertools.chain(*value.items())]
        try:
            recipe = value.__reduce_ex__(4)  # What pickling would store.
        except Exception:
            self.complete = False
            return [type(value)]
        return [recipe] if isinstance(recipe, str) else [list(p) if isinstance(p, Iterator) else p for p in recipe]

    def _code(self, defined: Any) -> list[Any]:
        """A library's class or function counts by its name. The user's counts by its code too."""
        module = sys.modules.get(defined.__module__ or "")
        file = getattr(module, "__file__", None)
        package = str(defined.__module__).partition(".")[0]
        if package in (*sys.stdlib_module_names, *OUR_PACKAGES) or (file and "site-packages" in Path(file).parts):
            return [defined.__qualname__]
        if file and defined.__module__ not in ("__main__", "__mp_main__") and Path(file).is_file():
            self.files[Path(file)] = None
        if isinstance(defined, type):
            members = {name: getattr(m, "__func__", getattr(m, "fget", m)) for name, m in vars(defined).items()}
            methods = list(filter(inspect.isfunction, members.values()))
            constants = {name: m for name, m in members.items() if not name.startswith("__") and not callable(m)}
            return [defined.__qualname__, *defined.__bases__, *methods, *_settings(constants, methods)]
        around = inspect.getclosurevars(defined)
        used = dict(sorted({**around.globals, **around.nonlocals}.items()))
        return [defined.__code__, defined.__defaults__, defined.__kwdefaults__, *_settings(used, [defined])]


def _settings(values: dict[str, Any], users: list[Any]) -> list[Any]:
    """The values that some functions only read. One that they may change is a counter or a cache."""
    steps = [step for user in users for step in dis.get_instructions(user)]
    assigned = {step.argval for step in steps if step.opname in ("STORE_ATTR", "STORE_DEREF", "STORE_GLOBAL")}
    fills = any(step.opname == "STORE_SUBSCR" or str(step.argval) in _FILLING for step in steps)
    kinds: Any = (*_SIMPLE, tuple, frozenset, np.ndarray, np.generic, *(() if fills else (list, dict, set)))
    read = (value for name, value in values.items() if name not in assigned)
    return [value for value in read if callable(value) or isinstance(value, kinds)]


def _generator_state(value: Any) -> str | None:
    if isinstance(value, random.Random) and not isinstance(value, random.SystemRandom):
        return repr(value.getstate())
    if isinstance(value, np.random.Generator):
        return repr(value.bit_generator.state)
    if isinstance(value, np.random.RandomState):
        return repr(value.get_state())
    if isinstance(value, CountedDraws):
        return repr(value.key)
    is_torchs = type(value).__module__.startswith("torch") and hasattr(value, "manual_seed")
    return repr(value.get_state().tolist()) if is_torchs and not isinstance(value, type | ModuleType) else None


def inspect_agent(value: Any) -> Inspection:
    reader = _Reader()
    try:
        reader.read(value)
    except (RecursionError, ValueError):  # The second is a function whose surroundings are not yet defined.
        reader.complete = False
    return Inspection(
        reader.hash.hexdigest() if reader.complete else None, tuple(reader.generators), tuple(reader.files)
    )


def shared_luck(name: str, first: Any, second: Any) -> str | None:
    """A caution, if two instances of a bot that should be independent hold generators in one state."""
    if not set(inspect_agent(first).generators) & set(inspect_agent(second).generators):
        return None
    return (
        f"{name} holds a random generator that starts in the same state at every seat, so its draws repeat and its "
        "results can be biased."
    )
