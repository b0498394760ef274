"""The files that a contest's bots load, which must stay as they are until it ends."""

import os
from collections.abc import Iterable, Mapping
from dataclasses import replace
from pathlib import Path
from typing import NamedTuple, TypeAlias

from belote_agents.arena.play.pairing import Pairing
from belote_agents.arena.running.chunks import IN_PROCESS
from belote_agents.arena.running.replay import first_decks
from belote_agents.arena.running.workers import Workers
from belote_agents.protocol.file_use import FileUse, stamp
from belote_agents.registry.contents import command_files, file_hash, labelled, source_files
from belote_agents.table.players import Player
from belote_env.seeding import derive_seed

_MOST_TRIAL_DECKS = 50
Findings: TypeAlias = dict[str, dict[str, str | None]]
"""By spec, each file's hash, or `None` for a file that turned out to be the bot's own output."""


class _File(NamedTuple):
    label: str
    digest: str
    stamp: object


class BotFiles:
    """Bots are built afresh for each chunk, so one that is edited during a contest would be two bots."""

    def __init__(self, players: Iterable[Player]) -> None:
        self._parts = [part for bot in players for part in bot.parts]
        self._files: dict[str, dict[Path, _File]] = {}
        self._outputs: set[Path] = set()
        self._news: Findings = {}
        for part in self._parts:
            if part.kind == "outside" or (part.kind == "policy" and len(part.hashes) > 1):
                files = list(labelled(part.spec, source_files(part.spec)).items())
                for label, path in files[part.kind == "policy" :]:  # A policy's own file is read only once.
                    self._add(part.spec, path, label, part.hashes.get(label))

    def hashes(self) -> dict[str, str]:
        return {file.label: file.digest for files in self._files.values() for file in files.values()}

    def take_news(self) -> Findings:
        news, self._news = self._news, {}
        return news

    def restore(self, findings: Findings) -> None:
        """Take up what a checkpoint knows, once it has been checked."""
        for spec, hashes in findings.items():
            paths = {file.label: path for path, file in self._files.get(spec, {}).items()}
            for label, digest in hashes.items():
                path = paths.get(label) or Path(label).resolve()
                self._add(spec, path, label) if digest else self._drop(path)
            for label, path in paths.items():
                if label not in hashes and path in command_files(spec):  # The program has created it since.
                    self._drop(path)

    def note(self, uses: Mapping[str, FileUse]) -> None:
        for spec, use in uses.items():
            for path in use.written:
                self._drop(Path(path).resolve())
            for file in use.inputs():
                self._add(spec, file.resolve())

    def require_unchanged(self, pairing: Pairing, workers: Workers) -> None:
        """Only Python code tells what it writes. Compiled code's output is a file that changes when the bot plays."""
        for spec in [IN_PROCESS, *(part.spec for bot in pairing.players for part in bot.parts)] if self._files else ():
            for path, file in list(self._files.get(spec, {}).items()):
                if (now := stamp(path)) == file.stamp:
                    continue
                if file_hash(path) == file.digest:
                    self._files[spec][path] = file._replace(stamp=now)
                elif path.suffix != ".py" and _is_output(path, pairing, workers):
                    self._drop(path)
                else:
                    raise ValueError(
                        f"{os.path.relpath(path)} changed during the contest, so the result would mix two bots. "
                        "Put it back and run the contest again; one with a checkpoint resumes. To go on working on a "
                        "bot meanwhile, enter a copy of it."
                    )

    def update_players(self) -> None:
        """Give the result the hashes of the files that the bots were seen to load."""
        for part in self._parts:
            if part.kind == "outside":
                part.hashes.clear()
                part.hashes.update(sorted(file[:2] for file in self._files.get(part.spec, {}).values()))

    def _add(self, spec: str, path: Path, label: str | None = None, digest: str | None = None) -> None:
        files = self._files.setdefault(spec, {})
        if path not in files and path not in self._outputs:
            seen = None if digest else stamp(path)  # An earlier hash is checked at the first chance.
            if digest := digest or file_hash(path):
                files[path] = _File(label or os.path.relpath(path), digest, seen)
                self._news.setdefault(spec, {})[files[path].label] = digest

    def _drop(self, path: Path) -> None:
        for spec, files in self._files.items():
            if file := files.pop(path, None):
                self._news.setdefault(spec, {})[file.label] = None
        self._outputs.add(path)


def _is_output(path: Path, pairing: Pairing, workers: Workers) -> bool:
    """Whether it changes in each of three trials, on decks that the bot has not met."""
    for trial in range(3):
        before, short = stamp(path), first_decks(pairing, min(pairing.chunk_size, _MOST_TRIAL_DECKS))
        terms = replace(short.terms, seed=derive_seed(short.terms.seed, "output", trial))
        workers.submit(replace(short, terms=terms), 0, False)()
        if stamp(path) == before:
            return False
    return True
