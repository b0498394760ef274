"""Giving each of the user's files its own copies of the modules beside it.

Python keeps one module of a name, so two versions of a bot would share the `settings.py` of whichever came first.
Here a file and its helpers become a private package, in which `import settings` means that package's own.
"""

import builtins
import importlib
import importlib.util
import os
import sys
from collections.abc import Sequence
from importlib.machinery import ModuleSpec, PathFinder, SourceFileLoader
from pathlib import Path
from types import CodeType, FrameType, ModuleType
from typing import Any

from belote_agents.protocol.file_use import FILE_USE, is_library, listen

_PREFIX = "belote_user_"


class PrivatePackage:
    """Its name spells out its file's path, so that a worker process can unpickle what it defines."""

    def __init__(self, file: Path) -> None:
        self.name, self.file = _PREFIX + bytes(file).hex(), file
        self.builtins = vars(builtins) | {"__import__": self._import}
        self.forget()
        listen(lambda path, written: FILE_USE[self.name].note(path, written), self.name, to_it_alone=True)

    def forget(self) -> None:
        """Have its files loaded afresh."""
        for name in [name for name in list(sys.modules) if name.partition(".")[0] == self.name]:
            del sys.modules[name]
        FILE_USE.pop(self.name, None)
        self.folders, self._helpers = [str(self.file.parent)], dict[str, bool]()
        self._outer_path: list[str] | None = None

    def load(self, module: str) -> ModuleType:
        """Import one of its modules. The folders that this adds to `sys.path` stay the package's own."""
        if FILE_USE[self.name].is_outdated():
            self.forget()
        self._outer_path = list(sys.path)
        try:
            return importlib.import_module(f"{self.name}.{module}")
        finally:
            for folder in self._take_added_folders():
                sys.path.remove(folder)
            self._outer_path = None

    def _take_added_folders(self) -> list[str]:
        added = list(sys.path if self._outer_path is not None else ())
        for folder in self._outer_path or ():
            if folder in added:
                added.remove(folder)
        added = [folder for folder in added if not is_library(Path(folder, "any.py"))]
        absolute = [str(Path(folder).resolve()) for folder in added]
        self.folders[:] = dict.fromkeys([*absolute, *self.folders])
        return added

    def has_helper(self, name: str) -> bool:
        if name not in self._helpers:
            self._take_added_folders()
            ours = None if name in sys.stdlib_module_names else PathFinder.find_spec(name, self.folders)
            if ours is None:
                return False
            self._helpers[name] = _should_be_private(name, ours)
        return self._helpers[name]

    def _import(self, name: str, globals: Any = None, locals: Any = None, fromlist: Any = (), level: int = 0) -> Any:
        top = name.partition(".")[0]
        if level or not self.has_helper(top):
            if not level and top in sys.modules:
                self._helpers[top] = False
            return builtins.__import__(name, globals, locals, fromlist, level)
        if isinstance(fromlist, list) and not fromlist:  # Compiled code asks so, and then looks in `sys.modules`.
            return builtins.__import__(name)
        module = builtins.__import__(f"{self.name}.{name}", fromlist=fromlist)
        return module if fromlist else sys.modules[f"{self.name}.{top}"]


def _should_be_private(name: str, ours: ModuleSpec) -> bool:
    """A user's file never hides an installed package, and one that their program has imported stays one module."""
    if (file := getattr(sys.modules.get(name), "__dict__", {}).get("__file__")) is not None:
        return bool(ours.origin) and not is_library(file) and Path(file).resolve() != Path(str(ours.origin)).resolve()
    usual = PathFinder.find_spec(name)
    if usual is None or usual.origin is None:
        return not any(map(is_library, (usual and usual.submodule_search_locations) or ()))
    return bool(ours.origin) and not is_library(usual.origin)


_packages: dict[str, PrivatePackage] = {}


def private_package(file: Path) -> PrivatePackage:
    name = _PREFIX + bytes(file).hex()
    if name not in _packages:
        _packages[name] = PrivatePackage(file)
    return _packages[name]


class _PrivateLoader(SourceFileLoader):
    def exec_module(self, module: ModuleType) -> None:
        vars(module)["__builtins__"] = _packages[self.name.partition(".")[0]].builtins
        super().exec_module(module)

    def get_code(self, fullname: str) -> CodeType:
        """Never from cached bytecode, which misses an edit that keeps the file's size and second."""
        FILE_USE[fullname.partition(".")[0]].note(self.path, False)
        return self.source_to_code(self.get_data(self.path), self.path)


def _calling_package() -> PrivatePackage | None:
    frame: FrameType | None = sys._getframe()  # noqa: SLF001
    while frame is not None:
        if package := _packages.get(str(frame.f_globals.get("__name__")).partition(".")[0]):
            return package
        frame = frame.f_back
    return None


class _StandIn(ModuleType):
    """Holds a helper's plain name for `pickle` and `importlib`, and gives each caller its own helper's attributes."""

    def __getattr__(self, attribute: str) -> Any:
        package = _calling_package()
        if package is None or not package.has_helper(self.__name__.partition(".")[0]):
            raise AttributeError(f"{self.__name__} is a helper of another bot, so it has no {attribute!r} here.")
        return getattr(importlib.import_module(f"{package.name}.{self.__name__}"), attribute)


class _Finder:
    def find_spec(self, name: str, path: Sequence[str] | None = None, target: object = None) -> ModuleSpec | None:
        top, _, inner = name.partition(".")
        if not top.startswith(_PREFIX):
            package = _calling_package() if _packages else None
            if not (package and package.has_helper(top)):
                return None
            return ModuleSpec(name, self) if importlib.util.find_spec(f"{package.name}.{name}") else None  # type: ignore[arg-type]
        package = private_package(Path(os.fsdecode(bytes.fromhex(top.removeprefix(_PREFIX)))))
        if not inner:
            spec = ModuleSpec(name, None, is_package=True)
            spec.submodule_search_locations = package.folders
            return spec
        if inner == module_name(package.file):
            return importlib.util.spec_from_file_location(
                name, package.file, loader=_PrivateLoader(name, str(package.file)), submodule_search_locations=None
            )
        found = PathFinder.find_spec(name, path)
        if found and isinstance(found.loader, SourceFileLoader):
            found.loader = _PrivateLoader(name, found.loader.path)
        return found

    def create_module(self, spec: ModuleSpec) -> ModuleType:
        return _StandIn(spec.name)

    def exec_module(self, module: ModuleType) -> None:
        """A stand-in has no code."""


def module_name(file: Path) -> str | None:
    """What a file is called inside its own package. A folder of the same name keeps that name, as in Python."""
    if file.suffix != ".py":
        return None
    return file.stem.replace(".", "_") + ("_py" if (file.with_suffix("") / "__init__.py").exists() else "")


sys.meta_path.insert(0, _Finder())
