"""Letting a user's file import the modules beside it, even where another file has helpers of the same names.

Python keeps one module of a name, so two versions of a bot would share the `settings.py` of whichever came first.
While the later one runs, its own modules stand in for the others. A file with no such clash imports as usual.
"""

import copy
import inspect
import sys
from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any, TypeVar

from belote_agents.protocol.file_use import is_library

T = TypeVar("T")


def _place(spec: ModuleSpec | None) -> Path | None:
    found = spec and (spec.origin if spec.has_location else next(iter(spec.submodule_search_locations or ()), None))
    return Path(found).resolve() if found else None


def _importable(folder: str) -> Iterator[str]:
    for entry in Path(folder).iterdir() if Path(folder).is_dir() else ():
        if entry.stem.isidentifier() and (entry.suffix == ".py" or any(entry.glob("*.py"))):
            yield entry.stem


class Home:
    """The folder of one file, and those that its code adds to `sys.path`."""

    def __init__(self, file: Path) -> None:
        self._folders, self._checked_at = [str(file.parent)], (0, 0)
        self.clashing: set[str] = set()
        self._own: dict[str, ModuleType] = {}  # Its modules of those names, while it is not running.
        self._loaded: set[str] = set()
        self._is_running = False
        if self._folders[0] not in sys.path:
            sys.path.append(self._folders[0])  # Last, so that a user's file never hides an installed package.

    def _find_clashes(self) -> bool:
        """Returns whether there are new ones."""
        if self._checked_at == (now := (len(sys.modules), len({*sys.path}))):
            return False
        self._checked_at, known = now, len(self.clashing)
        elsewhere = [folder for folder in sys.path if str(Path(folder).resolve()) not in self._folders]
        for name in {name for folder in self._folders for name in _importable(folder)} - sys.stdlib_module_names:
            loaded = getattr(sys.modules.get(name), "__spec__", None)
            theirs = _place(loaded or PathFinder.find_spec(name, elsewhere))
            if theirs and not is_library(theirs / "any.py") and theirs != _place(self._spec_of(name)):
                self.clashing.add(name)
        return len(self.clashing) > known

    def _spec_of(self, name: str) -> ModuleSpec | None:
        if (spec := PathFinder.find_spec(name, self._folders)) and spec.submodule_search_locations:
            spec.submodule_search_locations = list(spec.submodule_search_locations)  # Or it would follow `sys.path`.
        return spec

    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        return self._spec_of(name) if name in self.clashing else None

    def _take_clashing_modules(self) -> dict[str, ModuleType]:
        tops = [name for name in self.clashing if name in sys.modules]
        packages = tuple(f"{name}." for name in tops if hasattr(sys.modules[name], "__path__"))
        inner = [name for name in list(sys.modules) if name.startswith(packages)] if packages else []
        return {name: sys.modules.pop(name) for name in (*tops, *inner)}

    @contextmanager
    def running(self) -> Iterator[None]:
        if self._is_running or not self.clashing:
            yield
            return
        others, path, self._is_running = self._take_clashing_modules(), list(sys.path), True
        sys.modules.update(self._own)
        sys.meta_path.insert(0, self)
        try:
            yield
        finally:
            sys.meta_path.remove(self)
            self._own, self._is_running = self._take_clashing_modules(), False
            sys.modules.update(others)
            sys.path[:] = [*path, *(folder for folder in sys.path if folder not in path)]

    def load(self, work: Callable[[], T]) -> T:
        """Run code that may import. If it adds a folder with a clash, it may have got the wrong module: it reruns."""
        self._find_clashes()
        modules, path = set(sys.modules), set(sys.path)
        with self.running():
            result = work()
        self._loaded |= (new := {name for name in sys.modules.keys() - modules if _is_users(sys.modules[name])})
        added = [str(Path(folder).resolve()) for folder in sys.path if folder not in path]
        self._folders[:0] = [folder for folder in added if not is_library(Path(folder, "any.py"))]
        if added and self._find_clashes():
            self._drop(new)
            return self.load(work)
        return result

    def forget(self) -> None:
        """Have its files loaded afresh."""
        self._drop(self._loaded)

    def _drop(self, names: set[str]) -> None:
        for name in names:
            sys.modules.pop(name, None)
        self._own, self._loaded = {}, self._loaded - names


def _is_users(module: object) -> bool:
    file = getattr(module, "__dict__", {}).get("__file__")
    return bool(file and Path(file).is_absolute() and not is_library(file))


class AtHome:
    """An agent whose methods run with its own helpers in place, since they may import one at any time."""

    def __init__(self, agent: Any, home: Home) -> None:
        vars(self).update(__wrapped__=agent, _home=home)

    def act(self, view: Any) -> Any:
        return self.__getattr__("act")(view)

    def __getattr__(self, name: str) -> Any:
        if name.startswith("__"):
            raise AttributeError(name)
        value = getattr(self.__wrapped__, name)
        return self._home.running()(value) if inspect.ismethod(value) else value

    def __setattr__(self, name: str, value: Any) -> None:
        setattr(self.__wrapped__, name, value)

    def __deepcopy__(self, memo: dict[int, Any]) -> "AtHome":
        with self._home.running():
            return AtHome(copy.deepcopy(self.__wrapped__, memo), self._home)
