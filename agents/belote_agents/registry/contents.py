"""The files that a bot is known to be made of, so that results and checkpoints can hold their hashes.

These are the files that its spec names. Nothing here runs a bot.
"""

import hashlib
import os
from collections.abc import Mapping
from pathlib import Path

from belote_agents.networks.policy import custom_networks, read_policy
from belote_agents.outside.command_lines import program_files, split_line
from belote_agents.outside.fault import BotNotFound
from belote_agents.outside.python_bots import without_entry_point
from belote_agents.protocol.loading import main_file
from belote_agents.registry.specs import single_specs, weights_path, with_commit

_LOG_SUFFIXES = (".log", ".out")


def file_hashes(spec: str) -> dict[str, str]:
    """The SHA-256 of each of a spec's files. The main one goes under its part of the spec, the others by path."""
    hashes: dict[str, str] = {}
    for part in map(with_commit, single_specs(spec)):
        hashes |= hashes_of(part, _part_files(part))
    return hashes


def hashes_of(name: str, files: list[Path]) -> dict[str, str]:
    return {label: digest for label, file in labelled(name, files).items() if (digest := file_hash(file))}


def labelled(name: str, files: list[Path]) -> dict[str, Path]:
    return dict(zip([name, *map(label_of, files[1:])], files, strict=False))


def label_of(file: str | Path) -> str:
    try:
        return os.path.relpath(file)
    except ValueError:  # On Windows, it is on another drive.
        return os.fspath(file)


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
    return code_files(target.strip()) if prefix == "py" else _command_files(spec)


def _command_files(spec: str) -> list[Path]:
    """The files on a `cmd:` line. The program comes last, since it is often an interpreter."""
    words = split_line(spec.removeprefix("cmd:")) if spec.startswith("cmd:") else []
    words = [*words[1:], *program_files(words[0])] if words else []
    values = [word.partition("=")[2] if word.startswith("-") else word for word in words]
    # Unlike Path.is_file, this never raises on a word that is too long to be a path.
    return [Path(word).resolve() for word in values if os.path.isfile(word) and not word.endswith(_LOG_SUFFIXES)]  # noqa: PTH113


def code_files(reference: str) -> list[Path]:
    """The main file behind `module:Name`, `file.py:Name` or an entry point's name."""
    try:
        file = main_file(without_entry_point(reference).rpartition(":")[0])
    except BotNotFound:
        return []  # Loading the bot will say so.
    return [file] if file else []


def changed_contents(before: Mapping[str, str | None], after: Mapping[str, str | None]) -> list[str]:
    """The names whose hash was known, and is now another or gone.

    A file that is missing from `after`, as when the bot no longer lists it, is hashed here.
    """

    def is_same(name: str, digest: str) -> bool:
        if name in after and not name.startswith("cmd:"):
            return after[name] in (digest, None)
        # Another working folder gives a file another name, and so does another choice of a command's main file.
        return digest in after.values() or digest == file_hash(name)

    return [name for name, digest in before.items() if digest and not is_same(name, digest)]
