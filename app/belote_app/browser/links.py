"""Where the table is served, and the secret in each link. Both are kept, so that a link outlives its server."""

import ipaddress
import json
import re
import secrets
import socket
from contextlib import suppress
from pathlib import Path
from typing import Annotated
from urllib.parse import urlsplit

from pydantic import BaseModel, ConfigDict, Field, ValidationError, field_validator

from belote_env.storage.files import writing_atomically
from belote_env.storage.parsing import first_problem, read_document
from belote_env.storage.versions import Format

LINKS = Format("belote-links", (lambda fields: fields | {"host": None, "url": ""},))
LINKS_FILE = "links.json"
_SECRET_BYTES = 18
_PATH = re.compile(r"(/[\w~-][\w.~-]*)*", re.ASCII)
_LOOPBACK = "127.0.0.1"
_USUAL_PORTS = {"http": 80, "https": 443}


class _Kept(BaseModel):
    """What links.json holds. Version 1 kept no `host` or `url`, so `host` is `None` until one of them is given."""

    model_config = ConfigDict(strict=True)

    host: str | None
    port: Annotated[int, Field(ge=0, lt=2**16)]
    url: str
    secrets: list[Annotated[str, Field(pattern=r"^[A-Za-z0-9_-]{24,}$")]]

    @field_validator("secrets")
    @classmethod
    def _differ(cls, found: list[str]) -> list[str]:
        if len(set(found)) < len(found):
            raise ValueError("two are the same")
        return found


class Links:
    """A listening socket, and a link to it for each of `count` seats. What is not given is as the folder last had it.

    Args:
        port: 0 is the folder's last port, or any free one if it has none.
        url: What the links begin with, if browsers come through a proxy or under another name than `host`. The empty
            text drops the folder's.
    """

    def __init__(self, folder: Path, count: int, host: str | None, port: int, url: str | None) -> None:
        self._file = folder / LINKS_FILE
        self._kept = kept = _read(self._file)
        self.host = (kept.host or _LOOPBACK) if host is None else host.strip().strip("[]")
        self.url = _checked_url(kept.url if url is None else url)
        if not self.url and _means_every_address(self.host):
            raise ValueError(
                f"--host {self.host} names no address that a link could hold. Give --host this machine's own address "
                "on the network, or add --url with the one that browsers will use."
            )
        self.secrets = [*kept.secrets, *(secrets.token_urlsafe(_SECRET_BYTES) for _ in range(count))][:count]
        self.socket = _listen(self.host, port or kept.port, is_kept=bool(kept.port) and port in (0, kept.port))
        self.port: int = self.socket.getsockname()[1]
        self.start = self.url or _origin("http", self.host, self.port)
        self.path = urlsplit(self.start).path
        self.origin = self.start.removesuffix(self.path)
        self._is_start_known = not kept.secrets or (kept.host, host, url) != (None, None, None)

    @property
    def addresses(self) -> list[str]:
        return [f"{self.start}/{secret}/" for secret in self.secrets]

    @property
    def notice(self) -> str | None:
        """What to say if these may not be the links that were given out."""
        kept = self._kept
        if not self._is_start_known:
            return f"If the links given out do not begin with {self.start}, start again with their --host or --url."
        if kept.host is not None and (before := kept.url or _origin("http", kept.host, kept.port)) != self.start:
            return f"The links now begin with {self.start}. Those that began with {before} no longer work."
        if kept.port not in (0, self.port):
            return f"The port is now {self.port}. A link or a proxy that leads to port {kept.port} no longer works."
        return None

    def save(self) -> None:
        """No secret is ever dropped, and a guess at the address is not kept as if it were known."""
        host, every = self.host if self._is_start_known else None, max(self.secrets, self._kept.secrets, key=len)
        fields = {"host": host, "port": self.port, "url": self.url, "secrets": every}
        with writing_atomically(self._file) as file:
            Path(file.name).chmod(0o600)
            file.write(json.dumps(LINKS.header | fields, indent=2).encode())


def _read(path: Path) -> _Kept:
    if not path.exists():
        return _Kept(host=None, port=0, url="", secrets=[])
    try:
        return _Kept.model_validate(LINKS.read(read_document(path)))
    except ValueError as error:
        problem = first_problem(error) if isinstance(error, ValidationError) else error
        raise ValueError(f"Cannot read {path}: {problem}. Deleting it makes new links, and loses no game.") from None


def _means_every_address(host: str) -> bool:
    try:
        return not host.strip("0.") or ipaddress.ip_address(host).is_unspecified
    except ValueError:
        return False


def _origin(scheme: str, host: str, port: int | None) -> str:
    """As a browser writes it."""
    with suppress(ValueError):
        host = ipaddress.ip_address(host).compressed
    name = f"[{host}]" if ":" in host else host.encode("idna").decode().lower()
    return f"{scheme}://{name}" + ("" if port in (None, _USUAL_PORTS[scheme]) else f":{port}")


def _checked_url(url: str) -> str:
    if not url.strip():
        return ""
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_plain = _PATH.fullmatch(path := parts.path.rstrip("/")) and not (
            parts.query or parts.fragment or parts.username
        )
        if parts.scheme in _USUAL_PORTS and parts.hostname and is_plain:
            return _origin(parts.scheme, parts.hostname, parts.port) + path
    raise ValueError(
        f"--url is a scheme and a host, with any plain path, as in https://example.org/belote, not {url!r}."
    )


def _listen(host: str, port: int, *, is_kept: bool) -> socket.socket:
    try:
        return socket.create_server((host, port), family=socket.AF_INET6 if ":" in host else socket.AF_INET)
    except OSError as error:
        reason = str(error.strerror or error).partition(" (while")[0]
        advice = "Choose another --port or --host"
        if is_kept:
            advice = "This folder's links lead there. Free it to keep them, or move them with another --port or --host"
        raise OSError(f"Cannot listen on {host}, port {port}: {reason}. {advice}.") from None
