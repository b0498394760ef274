"""Importing a user's class. Only call `load_object` where the user has opted in to running code."""

import hashlib
import importlib
import importlib.util
import sys
from collections.abc import Iterator, Sequence
from contextlib import contextmanager, suppress
from functools import lru_cache
from importlib.machinery import ModuleSpec, PathFinder
from pathlib import Path
from types import ModuleType
from typing import Any

_sources: dict[Path, bytes] = {}  # Each file, as it was when it last ran.
_folders: dict[Path, list[str]] = {}  # Where each file's helpers are: beside it, and wherever it has added to the path.
_added: set[str] = set()


class HelperClashError(ValueError):
    """Python keeps one module of a name, so a file would get another's `settings.py` in place of its own."""


def load_object(reference: str) -> Any:
    """The object that `package.module:Name` or `path/to/file.py:Name` refers to."""
    source, _, name = reference.rpartition(":")
    if not source or not name or "\\" in name or "/" in name:  # The only colon may be a drive's.
        raise ValueError(f"Cannot read {reference!r}. Write package.module:Class or path/to/file.py:Class.")
    importlib.invalidate_caches()
    with own_helpers(reference):
        try:
            module = _import_file(Path(source)) if source.endswith(".py") else _import_module(source)
        except Exception as error:
            raise ValueError(f"Cannot import {source}: {type(error).__name__}: {error}") from error
    if not hasattr(module, name):
        raise ValueError(f"{source} defines no {name!r}.")
    return getattr(module, name)


def _import_file(path: Path) -> ModuleType:
    if not path.is_file():
        raise ValueError(f"There is no file {path}.")
    path, source = path.resolve(), path.read_bytes()
    name = "belote_user_" + hashlib.sha256(bytes(path)).hexdigest()[:12]
    if _sources.get(path) != source:
        _sources.pop(path, None)
        spec = importlib.util.spec_from_file_location(name, path)
        assert spec is not None
        sys.modules[name] = module = importlib.util.module_from_spec(spec)
        # Never from cached bytecode, which misses an edit that keeps the file's size and second.
        exec(compile(source, path, "exec", dont_inherit=True), vars(module))
        _sources[path] = source
    return sys.modules[name]


def _import_module(name: str) -> ModuleType:
    top = name.partition(".")[0]
    # An installed command does not search the working folder. It comes last, so that it hides no installed package.
    if (Path(top).is_dir() or Path(f"{top}.py").is_file()) and str(Path.cwd()) not in sys.path:
        sys.path.append(str(Path.cwd()))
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


def _file_in(reference: str) -> Path | None:
    source = reference.rpartition(":")[0]
    return main_file(source) if source.endswith(".py") else None


@contextmanager
def own_helpers(reference: str) -> Iterator[None]:
    """The block in which a file's code may import the files beside it. Raises if it might get others of their names."""
    if (file := _file_in(reference)) is None:
        yield
        return
    folders, before = _folders.setdefault(file, [str(file.parent)]), list(sys.path)
    _refuse_clash(file, folders)
    if folders[0] not in sys.path:
        sys.path.append(folders[0])  # Last, so that a user's file never hides the standard library.
    try:
        yield
    finally:
        _added.update(new := [folder for folder in dict.fromkeys(sys.path) if folder not in before])
        folders += [folder for folder in new if folder not in folders]
        try:
            _refuse_clash(file, folders)
        except HelperClashError:
            sys.path[:] = before
            raise


def prefer_own_helpers(reference: str) -> None:
    """In a process that belongs to one bot, its folder wins any clash."""
    if (file := _file_in(reference)) and _clash(file, (str(file.parent),)):
        sys.path.insert(0, str(file.parent))


def path_without_helpers() -> list[str]:
    return [str(folder) for folder in sys.path if folder not in _added]


def _refuse_clash(file: Path, folders: Sequence[str]) -> None:
    if clash := _clash(file, tuple(folders), (frozenset(sys.path), len(sys.modules))):
        raise HelperClashError(
            f"{file} has a helper called {clash[0]}, but in this process that name means {clash[1]}. Rename one of "
            "them, or make the folder a package and write package.module:Class."
        )


@lru_cache(maxsize=64)  # An environment may build a bot for each of a thousand seats.
def _clash(file: Path, folders: tuple[str, ...], _import_state: object = None) -> tuple[str, Path] | None:
    """The name of a helper that `import` would find elsewhere, and that place."""
    entries = [entry for folder in folders for pattern in ("*.py", "*/*.py") for entry in Path(folder).glob(pattern)]
    names = {entry.stem if str(entry.parent) in folders else entry.parent.name for entry in entries}
    for name in sorted(filter(str.isidentifier, names - {file.stem, "__init__", "__main__"} - sys.stdlib_module_names)):
        with suppress(ValueError):  # A module that was made by hand has no spec.
            own, found = PathFinder.find_spec(name, folders), importlib.util.find_spec(name)
            # A folder with no __init__.py never wins over a module, wherever it stands.
            if own and found and (own.origin or not found.origin):
                place = _place(found)
                if place != _place(own) and not any(place.parent == Path(folder).resolve() for folder in folders):
                    return name, place
    return None


def _place(spec: ModuleSpec) -> Path:
    return Path(next(iter(spec.submodule_search_locations or ()), None) or str(spec.origin)).resolve()
