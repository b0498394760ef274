"""Importing a user's class. Only call `load_object` where the user has opted in to running code."""

import hashlib
import importlib
import importlib.util
import sys
from functools import partial
from importlib.machinery import PathFinder
from pathlib import Path
from types import FunctionType, ModuleType
from typing import Any

from belote_agents.protocol.file_use import FILE_USE, is_library, listen
from belote_agents.protocol.homes import Home

_homes: dict[Path, Home] = {}
_listened_to: set[str] = set()
_packages: dict[Path | None, str] = {}  # The package that each main file was last loaded in.


def load_object(reference: str) -> Any:
    """The object that `package.module:Name` or `path/to/file.py:Name` refers to."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise ValueError(f"Cannot read {reference!r}. Write package.module:Class or path/to/file.py:Class.")
    importlib.invalidate_caches()
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    except Exception as error:
        raise ValueError(f"Cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name!r}.")
    _packages[main_file(source)] = package = module.__name__.partition(".")[0]
    for file in module_files(module):
        FILE_USE[package].note(str(file), False)
    return getattr(module, name)


def home_of(reference: str) -> Home | None:
    """That of the file in `path/to/file.py:Class`, once it has been loaded."""
    source = reference.rpartition(":")[0]
    return _homes.get(Path(source).resolve()) if source.endswith(".py") else None


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    path = path.resolve()
    name = "belote_user_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
    if path not in _homes:
        _homes[path] = Home(path)
        listen(lambda file, written: FILE_USE[name].note(file, written), name, to_it_alone=True)
    if FILE_USE[name].is_outdated():
        _homes[path].forget()
        del FILE_USE[name]
    return sys.modules.get(name) or _homes[path].load(partial(_run_file, name, path))


def _run_file(name: str, path: Path) -> ModuleType:
    spec = importlib.util.spec_from_file_location(name, path)
    assert spec is not None
    sys.modules[name] = module = importlib.util.module_from_spec(spec)
    try:  # Never from cached bytecode, which misses an edit that keeps the file's size and second.
        exec(compile(path.read_bytes(), path, "exec", dont_inherit=True), vars(module))
    except BaseException:
        del sys.modules[name]
        raise
    return module


def _import_module(name: str) -> ModuleType:
    top = name.partition(".")[0]
    # An installed command does not search the working folder. It comes last, so that it hides no installed package.
    if (Path(top).is_dir() or Path(f"{top}.py").is_file()) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
    if top not in _listened_to:
        _listened_to.add(top)
        listen(FILE_USE[top].note, top, to_it_alone=True)
    return importlib.import_module(name)


def main_file(source: str) -> Path | None:
    """The file that `load_object` would run for a path or a module's name, found without running it."""
    if source.endswith(".py"):
        return Path(source).resolve() if Path(source).is_file() else None
    places, origin = [*sys.path, str(Path.cwd())], None
    for name in source.split(".") if source else ():
        found = PathFinder.find_spec(name, places)
        if found is None:
            return None
        places, origin = list(found.submodule_search_locations or ()), found.origin
    return Path(origin).resolve() if origin else None


def files_loaded_by(source: str) -> list[Path]:
    """The main file of a path or a module's name, then what this process has seen its code import and read."""
    if (main := main_file(source)) is None:
        return []
    return list(dict.fromkeys([main, *(FILE_USE[_packages[main]].inputs() if main in _packages else ())]))


def module_files(module: ModuleType) -> list[Path]:
    """The files of a module of the user's, and of those of theirs that it holds, or holds a class or function of."""
    own_package, modules, files = module.__name__.partition(".")[0], [module], []
    for each in modules:  # It grows as it is read.
        file = vars(each).get("__file__")
        if file and is_library(file, own_package):
            continue
        if file and each.__name__ not in ("__main__", "__mp_main__") and Path(file).is_file():
            files.append(Path(file).resolve())
        for value in list(vars(each).values()):
            held = sys.modules.get(value.__module__) if issubclass(type(value), type | FunctionType) else value
            if type(held) is ModuleType and held not in modules and "__file__" in vars(held):
                modules.append(held)
    return files
