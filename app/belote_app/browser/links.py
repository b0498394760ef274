"""Where the table is served, and the secret in each link. Both are kept, so that a link outlives its server."""

import ipaddress
import json
import re
import secrets
import socket
from collections.abc import Sequence
from contextlib import suppress
from pathlib import Path
from urllib.parse import urlsplit

from belote_env.storage.files import writing_atomically
from belote_env.storage.parsing import read_document
from belote_env.storage.versions import Format

LINKS = Format("belote-links")
LINKS_FILE = "links.json"
_SECRET_BYTES = 18
_SECRET = re.compile(r"[A-Za-z0-9_-]{24,}")
_USUAL_PORTS = {"http": 80, "https": 443}


class Links:
    """A listening socket, and a link to it for each of `count` seats.

    Args:
        port: 0 takes the port that this folder last had if that is free, and otherwise any.
        url: What the links begin with, if browsers come through a proxy or under another name than `host`.
    """

    def __init__(self, folder: Path, count: int, host: str, port: int, url: str | None) -> None:
        self._path, host = folder / LINKS_FILE, host.strip().strip("[]")
        public = None if url is None else _checked_origin(url)
        if public is None and _means_every_address(host):
            raise ValueError(
                f"--host {host} names no address that a link could hold. Give --host this machine's own address on "
                "the network, or add --url with the one that browsers will use."
            )
        self.old_port, self.secrets = _read(self._path) if self._path.exists() else (0, [])
        self.secrets = [*self.secrets, *(secrets.token_urlsafe(_SECRET_BYTES) for _ in range(count))][:count]
        self.socket = _listen(host, port, self.old_port)
        self.port: int = self.socket.getsockname()[1]
        self.origin = public or _origin("http", host, self.port)

    @property
    def addresses(self) -> list[str]:
        return [f"{self.origin}/{secret}/" for secret in self.secrets]

    def save(self) -> None:
        with writing_atomically(self._path) as file:
            Path(file.name).chmod(0o600)
            file.write(json.dumps(LINKS.header | {"port": self.port, "secrets": self.secrets}, indent=2).encode())


def _read(path: Path) -> tuple[int, list[str]]:
    try:
        fields = LINKS.read(read_document(path))
        port, found = fields.get("port"), fields.get("secrets")
        if type(port) is not int or not 0 <= port < 2**16 or not _are_secrets(found):
            raise ValueError('it should hold a "port", and a list of different "secrets" of 24 or more letters')
    except ValueError as error:
        raise ValueError(f"Cannot read {path}: {error}. Deleting it makes new links, and loses no game.") from None
    return port, list(found or ())


def _are_secrets(found: object) -> bool:
    if not isinstance(found, Sequence) or not all(isinstance(each, str) and _SECRET.fullmatch(each) for each in found):
        return False
    return len(set(found)) == len(found)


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


def _checked_origin(url: str) -> str:
    with suppress(ValueError):
        parts = urlsplit(url.strip())
        is_bare = not (parts.path.strip("/") or parts.query or parts.fragment or parts.username)
        if parts.scheme in _USUAL_PORTS and parts.hostname and is_bare:
            return _origin(parts.scheme, parts.hostname, parts.port)
    raise ValueError(f"--url is a scheme and a host with no path, such as https://belote.example.org, not {url!r}.")


def _listen(host: str, port: int, old_port: int) -> socket.socket:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    if old_port and not port:
        with suppress(OSError):
            return socket.create_server((host, old_port), family=family)
    try:
        return socket.create_server((host, port), family=family)
    except OSError as error:
        reason = str(error.strerror or error).partition(" (while")[0]
        raise OSError(f"Cannot listen on {host}, port {port}: {reason}. Choose another --port or --host.") from None
