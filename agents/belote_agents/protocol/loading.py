"""Importing a user's class. Only call this where the user has opted in to running code."""

import hashlib
import importlib
import importlib.util
import sys
from pathlib import Path
from types import ModuleType
from typing import Any


def _search_last(folder: Path) -> None:
    """Last, so that a user's file never hides an installed package."""
    if str(folder) not in sys.path:
        sys.path.append(str(folder))
    importlib.invalidate_caches()


def _import_module(name: str) -> ModuleType:
    top = name.partition(".")[0]
    if Path(top).is_dir() or Path(f"{top}.py").is_file():
        _search_last(Path.cwd())  # An installed command does not search the working folder.
    return importlib.import_module(name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    name = "belote_user_" + hashlib.sha256(bytes(path.resolve())).hexdigest()[:12]
    if name not in sys.modules:
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None and spec.loader is not None
        _search_last(path.resolve().parent)  # As a script can, it may import the files beside it.
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        try:
            spec.loader.exec_module(module)
        except BaseException:
            del sys.modules[name]
            raise
    return sys.modules[name]


def load_object(reference: str) -> Any:
    """The object that `package.module:Name` or `path/to/file.py:Name` refers to."""
    source, _, name = reference.rpartition(":")
    if not source or not name:
        raise ValueError(f"Cannot read {reference!r}. Write package.module:Class or path/to/file.py:Class.")
    try:
        module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
    except Exception as error:
        raise ValueError(f"Cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name!r}.")
    return getattr(module, name)
