"""The files that a bot is made of, found without running it, so that results and checkpoints can hold their hashes."""

import ast
import hashlib
import itertools
import os
import re
import shlex
import sys
from collections.abc import Iterator, Mapping
from importlib.machinery import PathFinder
from importlib.metadata import entry_points
from pathlib import Path

from belote_agents.networks.policy_file import PolicyFile, is_onnx
from belote_agents.outside.python_bots import ENTRY_POINT_GROUP
from belote_agents.protocol.inspection import OUR_PACKAGES
from belote_agents.registry.specs import policy_path, split_spec

_WEIGHTS = r"bin|ckpt|h5|joblib|keras|npy|npz|onnx|pickle|pkl|pt|pth|safetensors|zip"
_SETTINGS = r"cfg|csv|ini|json|toml|txt|ya?ml"
_WRITES = re.compile(r"\.(write|dump\(|save|to_csv|to_json)|FileHandler|filename=|'[wa][bt+]?'")
_OUTPUT_SUFFIXES = (".csv", ".jsonl", ".log", ".out", ".txt")  # A program more likely writes these than reads them.


def file_hashes(spec: str) -> dict[str, str]:
    """The SHA-256 of each of a spec's files. The main one goes under its part of the spec, the others by path."""
    hashes: dict[str, str] = {}
    for part in split_spec(spec):
        hashes |= hashes_of(part, _part_files(part))
    return hashes


def hashes_of(name: str, files: list[Path]) -> dict[str, str]:
    names = [name, *(os.path.relpath(file) for file in files[1:])]
    return {label: hashlib.sha256(file.read_bytes()).hexdigest() for label, file in zip(names, files, strict=False)}


def source_files(spec: str) -> list[Path]:
    return [file for part in split_spec(spec) for file in _part_files(part)]


def _part_files(spec: str) -> list[Path]:
    if path := policy_path(spec):
        if is_onnx(path):
            return [path]
        architecture = PolicyFile.load(path).architecture
        return [path, *(code_files(architecture.kind) if architecture.is_custom else ())]
    if spec.startswith("py:"):
        return code_files(spec.removeprefix("py:").strip())
    words = shlex.split(spec.removeprefix("cmd:")) if spec.startswith("cmd:") else []
    values = [word.partition("=")[2] if word.startswith("-") else word for word in words]
    named = [Path(word) for word in values if os.path.isfile(word) and not word.endswith(_OUTPUT_SUFFIXES)]  # noqa: PTH113
    scripts = [_module_file(module, []) for flag, module in itertools.pairwise(words) if flag == "-m"]
    return with_neighbours([*filter(None, scripts), *reversed(named)])


def code_files(reference: str) -> list[Path]:
    """The files behind `module:Name`, `file.py:Name` or an entry point's name."""
    source = reference.rpartition(":")[0] or next(
        (e.module for e in entry_points(group=ENTRY_POINT_GROUP, name=reference)), ""
    )
    file = Path(source) if source.endswith(".py") else _module_file(source, sys.path)
    return with_neighbours([file]) if file and file.is_file() else []


def with_neighbours(files: list[Path]) -> list[Path]:
    """These files, the user's modules that they import, and the weights and settings that any of those name."""
    found = list(dict.fromkeys(file.resolve() for file in files))
    for file in found:  # It grows as it is read.
        if file.suffix == ".py":
            found += [each for each in dict.fromkeys(_named_in(file, found[0].parent)) if each not in found]
    return found


def _named_in(file: Path, home: Path) -> Iterator[Path]:
    try:
        tree = ast.parse(file.read_bytes())
    except (SyntaxError, ValueError):
        return  # Loading the bot will say what is wrong.
    # In a module that writes files, one of text may be its log.
    kinds = _WEIGHTS if _WRITES.search(ast.unparse(tree)) else f"{_WEIGHTS}|{_SETTINGS}"
    for node in ast.walk(tree):
        if isinstance(node, ast.Constant) and isinstance(node.value, str) and re.search(rf"\.({kinds})$", node.value):
            places = [Path(node.value), file.parent / node.value]
            yield from (place.resolve() for place in places if os.path.isfile(place))  # noqa: PTH113
        elif isinstance(node, ast.Import | ast.ImportFrom):
            base, level = (node.module or "", node.level) if isinstance(node, ast.ImportFrom) else ("", 0)
            folders = list(map(str, file.parents[level - 1 : level] if level else [*sys.path, home]))
            paths = [f"{base}.{alias.name}".strip(".").split(".") for alias in node.names]
            for module in (".".join(path[:depth]) for path in paths for depth in range(1, len(path) + 1)):
                if (source := _module_file(module, folders)) and (level or _is_users(source, file)):
                    yield source.resolve()


def _is_users(source: Path, importer: Path) -> bool:
    """Libraries are left out: the package's own code, and whatever is installed, unless the bot is part of it."""
    if any(part in OUR_PACKAGES for part in source.parts[-4:-1]):
        return False
    installed = "site-packages" in source.parts or source.is_relative_to(Path(os.__file__).parent)
    return not installed or (source.parent == importer.parent and (source.parent / "__init__.py").exists())


def _module_file(module: str, folders: list[str]) -> Path | None:
    """Where an import would find a module. The working folder is searched last, as `load_object` does."""
    places, origin = [*folders, str(Path.cwd())], None
    for name in module.split(".") if module else ():
        found = PathFinder.find_spec(name, places)
        if found is None:
            return None
        places, origin = list(found.submodule_search_locations or ()), found.origin
    return Path(origin) if origin else None


def changed_contents(before: Mapping[str, str | None], after: Mapping[str, str | None]) -> list[str]:
    """The names whose hash was known, and is now another or gone."""
    return [name for name, digest in before.items() if digest and after.get(name, "") not in (digest, None)]
