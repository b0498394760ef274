"""The random generators that an agent draws from: finding them, seeding them, and putting them back as they were."""

import gc
import random
import sys
import sysconfig
import zlib
from collections import deque
from collections.abc import Callable, Iterable, Sized
from itertools import chain
from types import FunctionType, ModuleType
from typing import Any, NamedTuple, Self, TypeAlias

import numpy as np
from numba import _helperlib

from belote_agents.protocol.file_use import OUR_PACKAGES
from belote_env.seeding import CountedDraws

Generators: TypeAlias = list[tuple[int, Any]]
"""Each generator comes with a number of its own, so that one key gives them different streams."""

_LIBRARIES = tuple({sysconfig.get_path(name) for name in ("stdlib", "purelib", "platlib")})
# Generators are not kept in search trees or opening books, and walking those would cost more than a game.
_LARGEST_CONTAINER, _MOST_OBJECTS, _MOST_IN_ONE_PLACE = 256, 10_000, 100
_PLAIN = frozenset({int, float, bool, str, bytes, type(None)})
_GOLDEN, _KEYS = 0x9E3779B97F4A7C15, 2**63


def _is_generator(value: object) -> bool:
    kind, torch = type(value), sys.modules.get("torch")
    if issubclass(kind, random.Random | np.random.Generator | np.random.RandomState | CountedDraws):
        return not issubclass(kind, random.SystemRandom)
    return kind is getattr(torch, "Generator", None)


def _is_users(module: str | None, home: str) -> bool:
    """`home` is the package of the agent's class, which may be installed among the libraries."""
    package = str(module).partition(".")[0]
    if package in OUR_PACKAGES or package in sys.stdlib_module_names:
        return False
    return package == home or not str(getattr(sys.modules.get(str(module)), "__file__", "")).startswith(_LIBRARIES)


def _walk(root: object, home: str, most: int, seen: set[int], namespaces: list[dict[str, Any]]) -> list[Any]:
    """The generators that `root` holds at any depth. The globals of the user's functions go to `namespaces`."""
    found, waiting, limit = [], deque[Any]([root]), len(seen) + most
    while waiting and len(seen) < limit:
        if id(value := waiting.popleft()) in seen:
            continue
        seen.add(id(value))
        kind = type(value)
        if _is_generator(value):
            found.append(value)
        elif issubclass(kind, type):
            waiting += [*vars(value).values(), *value.__bases__] if _is_users(value.__module__, home) else []
        elif kind is FunctionType:
            if _is_users(value.__module__, home):
                waiting += [value.__closure__, value.__defaults__, value.__kwdefaults__]
                namespaces.append(value.__globals__)
        elif kind is ModuleType:
            namespaces += [vars(value)] if _is_users(value.__name__, home) else []
        elif not _is_large(value):
            waiting += [each for each in gc.get_referents(value) if type(each) not in _PLAIN]
    return found


def _numbered(name: object, generators: list[Any]) -> Generators:
    return list(enumerate(generators, zlib.crc32(str(name).encode())))


def generators_in(agent: object) -> Generators:
    """Those that an agent holds at any depth, and those of the user's classes and modules that define it."""
    home, seen, namespaces = type(agent).__module__.partition(".")[0], set[int](), list[dict[str, Any]]()
    found, read = list(enumerate(_walk(agent, home, _MOST_OBJECTS, seen, namespaces), 1)), set[int]()
    for names in namespaces:  # It grows as it is read.
        for name, value in list(names.items()) if id(names) not in read else ():
            is_own = _is_users(type(value).__module__, home) or type(value) in (FunctionType, ModuleType, dict, list)
            if not str(name).startswith("__") and (is_own or _is_generator(value)):
                found += _numbered(name, _walk(value, home, _MOST_IN_ONE_PLACE, seen, namespaces))
        read.add(id(names))
    return found


class Luck:
    """One agent's generators, including those that it makes after it is built."""

    def __init__(self, agent: object) -> None:
        agent = getattr(agent, "__dict__", {}).get("__wrapped__", agent)
        self._attributes: dict[str, Any] = getattr(agent, "__dict__", {})
        self._known, self._home = dict(self._attributes), type(agent).__module__.partition(".")[0]
        self._first = self._all = generators_in(agent)
        self._later: dict[str, Generators] = {}

    def generators(self) -> Generators:
        """Before each move, it looks only at attributes that are new or of another type."""
        self._look_at([name for name, now in self._attributes.items() if type(now) is not type(self._known.get(name))])
        return self._all

    def look_again(self) -> None:
        """After a reset, it looks at every attribute that has been replaced."""
        self._look_at([name for name, now in self._attributes.items() if now is not self._known.get(name)])

    def _look_at(self, names: list[str]) -> None:
        for name in names:
            self._known[name], seen = self._attributes[name], {id(each) for _, each in self._first}
            self._later[name] = _numbered(name, _walk(self._known[name], self._home, _MOST_IN_ONE_PLACE, seen, []))
            self._all = [*self._first, *chain(*self._later.values())]


def _is_large(value: object) -> bool:
    is_container = issubclass(type(value), dict | list | tuple | set | frozenset | deque)
    return is_container and isinstance(value, Sized) and len(value) > _LARGEST_CONTAINER


class _NumbaGenerator(NamedTuple):
    """What `random` or `np.random` means inside a user's compiled function, on this thread."""

    address: Callable[[], int]

    def manual_seed(self, seed: int) -> None:
        _helperlib.rnd_seed(self.address(), seed % 2**32)

    def getstate(self) -> Any:
        return _helperlib.rnd_get_state(self.address())

    def setstate(self, state: Any) -> None:
        _helperlib.rnd_set_state(self.address(), state)


_OF_NUMBA = _NumbaGenerator(_helperlib.rnd_get_py_state_ptr), _NumbaGenerator(_helperlib.rnd_get_np_state_ptr)


def global_generators() -> Generators:
    """What the functions of `random`, NumPy, Numba and PyTorch draw from."""
    torch: Any = sys.modules.get("torch")
    of_torch = [torch.default_generator, *torch.cuda.default_generators] if hasattr(torch, "cuda") else []
    return [(-number, each) for number, each in enumerate([random, np.random, *_OF_NUMBA, *of_torch], 1)]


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
