"""The files that a bot is known to be made of, so that results and checkpoints can hold their hashes.

Those are the files that its spec names, and those that it has been seen to load. Nothing here runs a bot.
"""

import hashlib
import os
import shlex
from collections.abc import Mapping
from pathlib import Path

from belote_agents.networks.policy import custom_networks, read_policy
from belote_agents.outside.fault import BotNotFound
from belote_agents.outside.python_bots import without_entry_point
from belote_agents.protocol.file_use import FILE_USE, FileUse
from belote_agents.protocol.loading import files_loaded_by
from belote_agents.registry.specs import single_specs, weights_path

_LOG_SUFFIXES = (".log", ".out")


def file_hashes(spec: str) -> dict[str, str]:
    """The SHA-256 of each of a spec's files. The main one goes under its part of the spec, the others by path."""
    hashes: dict[str, str] = {}
    for part in single_specs(spec):
        hashes |= hashes_of(part, _part_files(part))
    return hashes


def hashes_of(name: str, files: list[Path]) -> dict[str, str]:
    return {label: digest for label, file in labelled(name, files).items() if (digest := file_hash(file))}


def labelled(name: str, files: list[Path]) -> dict[str, Path]:
    return dict(zip([name, *map(os.path.relpath, files[1:])], files, strict=False))


def file_hash(path: str | Path) -> str | None:
    if not os.path.isfile(path):  # noqa: PTH113
        return None
    with Path(path).open("rb") as file:
        return hashlib.file_digest(file, "sha256").hexdigest()


def source_files(spec: str) -> list[Path]:
    return [file for part in single_specs(spec) for file in _part_files(part)]


def _part_files(spec: str) -> list[Path]:
    if path := weights_path(spec):
        return [path, *(file for kind in custom_networks(read_policy(path)) for file in code_files(kind))]
    prefix, _, target = spec.partition(":")
    named = code_files(target.strip()) if prefix == "py" else command_files(spec)
    use = child_file_use(spec)
    return [file for file in dict.fromkeys([*named, *use.inputs()]) if str(file) not in use.written]


def child_file_use(spec: str) -> FileUse:
    """What the processes that were started for a `py:` or `cmd:` spec have reported."""
    prefix, colon, target = spec.partition(":")
    return FILE_USE[prefix + colon + target.strip()] if colon else FileUse()


def command_files(spec: str) -> list[Path]:
    """The files on a `cmd:` line. The program comes last, since it is often an interpreter."""
    words = shlex.split(spec.removeprefix("cmd:")) if spec.startswith("cmd:") else []
    values = [word.partition("=")[2] if word.startswith("-") else word for word in [*words[1:], *words[:1]]]
    # Unlike Path.is_file, this never raises on a word that is too long to be a path.
    return [Path(word).resolve() for word in values if os.path.isfile(word) and not word.endswith(_LOG_SUFFIXES)]  # noqa: PTH113


def code_files(reference: str) -> list[Path]:
    """The files behind `module:Name`, `file.py:Name` or an entry point's name."""
    try:
        return files_loaded_by(without_entry_point(reference).rpartition(":")[0])
    except BotNotFound:
        return []  # Loading the bot will say so.


def without_outputs(hashes: Mapping[str, str | None]) -> dict[str, str | None]:
    """A file that a bot has been seen to write, such as its cache, is no part of it."""
    written = {os.path.relpath(path) for use in list(FILE_USE.values()) for path in list(use.written)}
    return {name: digest for name, digest in hashes.items() if name not in written}


def changed_contents(before: Mapping[str, str | None], after: Mapping[str, str | None]) -> list[str]:
    """The names whose hash was known, and is now another or gone.

    A file that the bot has yet to load again is missing from `after`, and is hashed here.
    """

    def is_same(name: str, digest: str) -> bool:
        if name in after and not name.startswith("cmd:"):
            return after[name] in (digest, None)
        # Another working folder gives a file another name, and so does another choice of a command's main file.
        return digest in after.values() or digest == file_hash(name)

    return [name for name, digest in without_outputs(before).items() if digest and not is_same(name, digest)]
