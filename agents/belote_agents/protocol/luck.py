"""The random generators that an agent draws from: finding them, seeding them, and putting them back as they were."""

import gc
import random
import sys
import sysconfig
import zlib
from collections import deque
from collections.abc import Iterable, Iterator, Sized
from types import FunctionType, ModuleType
from typing import Any, Self, TypeAlias

import numpy as np

from belote_env.seeding import CountedDraws

Generators: TypeAlias = list[tuple[int, Any]]
"""Each generator comes with a number of its own, so that one key gives them different streams."""

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
_OUR_PACKAGES = ("belote_env", "belote_agents", "belote_training", "belote_app")
# Generators are not kept in search trees or opening books, and walking those would cost more than a game.
_LARGEST_CONTAINER, _MOST_OBJECTS = 256, 10_000
_GOLDEN, _KEYS = 0x9E3779B97F4A7C15, 2**63


def _is_generator(value: object) -> bool:
    kind, torch = type(value), sys.modules.get("torch")
    if issubclass(kind, random.Random | np.random.Generator | np.random.RandomState | CountedDraws):
        return not issubclass(kind, random.SystemRandom)
    return kind is getattr(torch, "Generator", None)


def _is_users(module: str | None, home: str) -> bool:
    """`home` is the package of the agent's class, which may be installed among the libraries."""
    package = str(module).partition(".")[0]
    if package in _OUR_PACKAGES or package in sys.stdlib_module_names:
        return False
    return package == home or not str(getattr(sys.modules.get(str(module)), "__file__", "")).startswith(_LIBRARIES)


def _module_generators(names: dict[str, Any], home: str, seen: set[int]) -> Iterator[tuple[int, Any]]:
    """The generators at the top of one of the user's modules, and of those of theirs that it imports."""
    if id(names) in seen:
        return
    seen.add(id(names))
    for name, value in list(names.items()):
        if _is_generator(value):
            yield zlib.crc32(str(name).encode()), value
        elif type(value) is ModuleType and _is_users(value.__name__, home):
            yield from _module_generators(vars(value), home, seen)
        elif type(value) is FunctionType and _is_users(value.__module__, home):
            yield from _module_generators(value.__globals__, home, seen)


def generators_in(agent: object) -> Generators:
    """Those that an agent holds at any depth, and those of the user's classes and modules that define it."""
    home, held, shared = type(agent).__module__.partition(".")[0], list[Any](), list[tuple[int, Any]]()
    waiting, seen, modules = deque[Any]([agent]), set[int](), set[int]()
    while waiting and len(seen) < _MOST_OBJECTS:
        if id(value := waiting.popleft()) in seen:
            continue
        seen.add(id(value))
        kind = type(value)
        if _is_generator(value):
            held.append(value)
        elif issubclass(kind, type):
            waiting += [*vars(value).values(), *value.__bases__] if _is_users(value.__module__, home) else []
        elif kind is FunctionType:
            if _is_users(value.__module__, home):
                waiting += [value.__closure__, value.__defaults__, value.__kwdefaults__]
                shared += _module_generators(value.__globals__, home, modules)
        elif kind is not ModuleType and not _is_large(value):
            waiting += gc.get_referents(value)
    return [*enumerate(held, 1), *((number, each) for number, each in shared if id(each) not in seen)]


def _is_large(value: object) -> bool:
    is_container = issubclass(type(value), dict | list | tuple | set | frozenset | deque)
    return is_container and isinstance(value, Sized) and len(value) > _LARGEST_CONTAINER


def global_generators() -> Generators:
    """What the functions of `random`, NumPy and PyTorch draw from."""
    torch: Any = sys.modules.get("torch")
    of_torch = [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []
    return [(-number, each) for number, each in enumerate([random, np.random, *of_torch], 1)]


def reseed(generators: Generators, key: int) -> None:
    for number, generator in generators:
        seed = (key + number * _GOLDEN) % _KEYS
        if isinstance(generator, CountedDraws):
            generator.key, generator.drawn = seed, 0
        elif generator is random or isinstance(generator, random.Random):
            generator.seed(seed)
        elif generator is np.random or isinstance(generator, np.random.RandomState):
            generator.seed(seed % 2**32)
        elif isinstance(generator, np.random.Generator):
            generator.bit_generator.state = type(generator.bit_generator)(seed).state
        else:
            generator.manual_seed(seed)


def seed_globals(key: int) -> None:
    """For a process that belongs to one bot. In the user's own, take a `Loan`."""
    reseed(global_generators(), key)


def _state_of(generator: Any) -> Any:
    if isinstance(generator, CountedDraws):
        return generator.key, generator.drawn
    if isinstance(generator, np.random.Generator):
        return generator.bit_generator.state
    return generator.getstate() if hasattr(generator, "getstate") else generator.get_state()


def _restore(generator: Any, state: Any) -> None:
    if isinstance(generator, CountedDraws):
        generator.key, generator.drawn = state
    elif isinstance(generator, np.random.Generator):
        generator.bit_generator.state = state
    elif hasattr(generator, "setstate"):
        generator.setstate(state)
    elif isinstance(state, tuple):  # NumPy reads a list ten times faster than its own array.
        generator.set_state((state[0], state[1].tolist(), *state[2:]))
    else:
        generator.set_state(state)


class Loan:
    """Reseeds generators, and restores them when its `with` block ends: the user's program may draw from them too."""

    def __init__(self) -> None:
        self._before: dict[int, tuple[Any, Any]] = {}

    def reseed(self, generators: Iterable[tuple[int, Any]], key: int) -> None:
        for number, generator in generators:
            if id(generator) not in self._before:
                self._before[id(generator)] = generator, _state_of(generator)
            reseed([(number, generator)], key)

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *_: object) -> None:
        while self._before:
            _restore(*self._before.popitem()[1])
