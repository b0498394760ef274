"""A contest's checkpoint file: a header, then a line for each save, which holds only the work since the last one."""

import hashlib
import json
import os
import zlib
from collections.abc import Iterable, Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

import numpy as np

from belote_agents.arena.play.tally import BINS, Tally
from belote_agents.registry.built_ins import meanings
from belote_env.storage.files import write_atomically
from belote_env.storage.parsing import parse_object
from belote_env.storage.versions import Format, fields_checksum

_CHECKED_FROM = len(b'["01234567",')
_BINNED = "bins", "luck"


def condensed(values: Iterable[Any]) -> str:
    """A hash in place of a list that has an item for each pairing."""
    digest = hashlib.sha256()
    for value in values:
        digest.update(f"{json.dumps(value)}\n".encode())
    return digest.hexdigest()


def _from_version_1(stored: dict[str, Any]) -> dict[str, Any]:
    """It had no checksums, and hashed only each bot's main file."""
    contest = stored["contest"] | {"bot contents": [bot for bots in stored["contest"]["bot files"] for bot in bots]}
    tallies = [tally | {"differing": None} for tally in stored["tallies"]]
    return stored | {"contest": contest, "tallies": tallies, "record_sha256": None}


def _from_version_2(stored: dict[str, Any]) -> dict[str, Any]:
    """It was one object with every total. An object's code and data had hashes that can no longer be made."""
    contest = {"kept margins": False} | stored["contest"]
    hashes = {name: digest for bot in contest.pop("bot contents") for name, digest in bot.items()}
    files = {name: digest for name, digest in hashes.items() if name not in ("its code", "its data")}
    tallies = [{"pairing": index, "bins_from": 0, **tally} for index, tally in enumerate(stored["tallies"])]
    return {
        "contest": contest | {"bots": condensed(contest["bots"]), "deals": condensed(contest["deals"])},
        "meanings": stored.get("meanings"),
        "bots": {"package version": None, "files": files},
        "only save": {"tallies": tallies, "records": [stored["record_bytes"], stored["record_sha256"]]},
    }


def _from_version_3(stored: dict[str, Any]) -> dict[str, Any]:
    """It hashed the code and the data of objects, which their saved games now stand for."""
    bots = {name: value for name, value in stored["bots"].items() if name != "data"}
    files = {name: digest for name, digest in bots["files"].items() if not name.startswith("the code of ")}
    return stored | {"bots": bots | {"files": files}}


CHECKPOINT = Format("belote-checkpoint", (_from_version_1, _from_version_2, _from_version_3))


def meanings_of_checkpoint(path: str | os.PathLike[str] | None) -> object:
    """What bare names meant when this checkpoint's contest began, or else what they mean now."""
    with suppress(OSError, ValueError, KeyError, TypeError, AttributeError):  # The ledger explains a damaged one.
        return Checkpoint(Path(path)).read_header().get("meanings") if path else meanings()
    return meanings()


def pack_tally(index: int, tally: Tally) -> dict[str, Any]:
    """A short chunk fills only a few bins."""
    stored = tally.to_json()
    binned = [name for name in _BINNED if name in stored]
    filled = np.flatnonzero(np.any([stored[name] for name in binned], axis=0))
    first, last = (int(filled[0]), int(filled[-1])) if len(filled) else (0, -1)
    return {"pairing": index, **stored, "bins_from": first} | {name: stored[name][first : last + 1] for name in binned}


def unpack_tally(stored: dict[str, Any]) -> tuple[int, Tally]:
    binned, first = {name: np.zeros(BINS, np.int64) for name in _BINNED if name in stored}, stored["bins_from"]
    for name, bins in binned.items():
        bins[first : first + len(stored[name])] = stored[name]
    return stored["pairing"], Tally.from_json(stored | binned)


class Checkpoint:
    """To resume, call `read_header`, go through `read_saves`, and then call `reopen`."""

    def __init__(self, path: Path) -> None:
        self.path, self._sound_bytes, self._checksum = path, 0, 0

    def begin(self, header: dict[str, Any], *saves: dict[str, Any]) -> None:
        header, self._checksum = CHECKPOINT.header | header, 0
        first_line = json.dumps(header | {"checksum": fields_checksum(header)}).encode()
        write_atomically(self.path, b"".join([first_line, b"\n", *map(self._line, saves)]))
        self._sound_bytes = self.path.stat().st_size

    def append(self, save: dict[str, Any]) -> None:
        if not self.path.exists() or self.path.stat().st_size != self._sound_bytes:
            raise ValueError(f"{self.path} was removed or replaced during the contest, so its work is not being saved.")
        with self.path.open("ab") as file:
            self._sound_bytes += file.write(self._line(save))
            file.flush()
            os.fsync(file.fileno())

    def _line(self, save: dict[str, Any]) -> bytes:
        """Its checksum goes on from the last line's, so a line that is lost or repeated shows too."""
        content = json.dumps(save, separators=(",", ":")).encode()
        self._checksum = zlib.crc32(content, self._checksum)
        return b'["%08x",%s]\n' % (self._checksum, content)

    def read_header(self) -> dict[str, Any]:
        with self.path.open("rb") as file:
            content = file.readline()
            if not content.rstrip().endswith(b"}"):  # An earlier version's one object may have been indented.
                content += file.read()
        stored = parse_object(content, max_bytes=len(content))
        header = CHECKPOINT.read(stored)
        if stored["version"] > 1 and stored["checksum"] != fields_checksum(stored):
            raise ValueError("it is damaged (its checksum differs)")
        self._sound_bytes = len(content)
        return header

    def read_saves(self, header: dict[str, Any]) -> Iterator[dict[str, Any]]:
        """Those before any that is torn or damaged. What that one and the later ones held is played again."""
        if "only save" in header:
            yield header["only save"]
            return
        with self.path.open("rb") as file:
            file.seek(self._sound_bytes)
            for line in file:
                content = line.rstrip()[_CHECKED_FROM:-1]
                checksum = zlib.crc32(content, self._checksum)
                if not (line.startswith(b'["%08x",' % checksum) and line.endswith(b"\n")):
                    return
                self._sound_bytes, self._checksum = self._sound_bytes + len(line), checksum
                yield json.loads(content)

    def reopen(self, header: dict[str, Any]) -> None:
        """Make the file ready for more saves."""
        if "only save" in header:
            self.begin({name: value for name, value in header.items() if name != "only save"}, header["only save"])
        else:
            os.truncate(self.path, self._sound_bytes)
