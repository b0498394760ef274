"""The one check that every stored file passes: its format's name and version."""

import hashlib
import json
from collections.abc import Callable, Mapping
from dataclasses import dataclass
from typing import Any

from belote_env.storage.parsing import brief


class VersionError(ValueError):
    """A file that only a later release can read."""


@dataclass(frozen=True)
class Format:
    """A kind of file. `migrations[n - 1]` turns the fields of version n into those of version n + 1."""

    name: str
    migrations: tuple[Callable[[dict[str, Any]], dict[str, Any]], ...] = ()

    @property
    def version(self) -> int:
        return 1 + len(self.migrations)

    @property
    def header(self) -> dict[str, Any]:
        return {"format": self.name, "version": self.version}

    def read(self, fields: Mapping[str, Any]) -> dict[str, Any]:
        """The fields of a file of any version so far, as the newest version has them."""
        if str(fields.get("format")).strip().lower() != self.name:
            raise ValueError(f'its "format" should be "{self.name}", not {brief(fields.get("format"))}')
        found, current = fields.get("version"), dict(fields)
        if type(found) is not int or found < 1:
            raise ValueError(f'its "version" should be {self.version}, not {brief(found)}')
        if found > self.version:
            raise VersionError(
                f"its {self.name} version is {found}, and this package reads up to {self.version}. Upgrade belote-env"
            )
        for migrate in self.migrations[found - 1 :]:
            current = migrate(current)
        return current | self.header


def fields_checksum(fields: Mapping[str, Any]) -> str:
    """A hash of JSON fields, all but `checksum` itself. It is the same before they are written and after."""
    numbers_alike = json.loads(json.dumps({**fields, "checksum": None}), parse_int=str, parse_float=_number_text)
    return hashlib.sha256(json.dumps(numbers_alike, sort_keys=True).encode()).hexdigest()


def _number_text(text: str) -> str:
    return text.removesuffix(".0")
