"""What the commands that serve a browser share."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import asdict, dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from belote_app.commands.flags import flag

if TYPE_CHECKING:
    from belote_app.browser.links import Links

_network = partial(flag, panel="Network")


@dataclass
class NetworkFlags:
    """Each is kept in the folder, so that the same links work after a restart."""

    host: Annotated[
        str | None,
        _network("--host", "The address to listen on. Default: the folder's last, or 127.0.0.1.", metavar="ADDRESS"),
    ] = None
    port: Annotated[int, _network("--port", "Default: the folder's last, or any free one.", min=0, max=65535)] = 0
    url: Annotated[
        str | None,
        _network(
            "--url", "What links begin with, behind a proxy. Default: the folder's last; '' drops it.", metavar="URL"
        ),
    ] = None


@contextmanager
def served_folder(out: Path, seats: int, network: NetworkFlags) -> Iterator["Links"]:
    """Only one server at a time may write a folder's games."""
    from belote_app.browser.links import Links
    from belote_env.storage.files import held_lock

    if out.exists() and not out.is_dir():
        raise ValueError(f"{out} is a file. Give --out a folder.")
    out.mkdir(parents=True, exist_ok=True)
    with held_lock(out / ".lock", f"Another table is serving {out}. Use its link, stop it, or choose another --out."):
        links = Links(out, seats, **asdict(network))
        with links.socket:
            links.save()
            if links.notice:
                typer.echo(links.notice, err=True)
            yield links
