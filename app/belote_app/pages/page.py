"""Filling a template, and writing the page."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from belote_env import __version__
from belote_env.storage.files import write_atomically


def signed(value: float, digits: int = 1) -> str:
    """A number with its sign, or with none if it rounds to zero."""
    return f"{value:+.{digits}f}".replace("-", "−") if round(value, digits) else f"{0:.{digits}f}"


def breakable(name: str) -> Markup:
    """A name that wraps between the parts of a spec or path. Joining escapes each part."""
    return Markup("<wbr>").join(re.split(r"(?<=[+/:,])", name))


def render(template: str, **values: Any) -> str:
    environment = Environment(
        loader=PackageLoader(__package__),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
    )
    environment.filters.update(signed=signed, breakable=breakable)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(version=__version__, **values)


def check_destination(path: Path, overwrite: bool, inputs: list[Path]) -> None:
    """Refuse a place for a page before the work of making it starts."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give --out a file name, such as {path / 'page.html'}.")
    if not path.exists():
        return
    for source in filter(Path.exists, inputs):
        files = [file for file in source.rglob("*") if file.suffix.lower() not in (".html", ".htm")]
        if any(file.exists() and path.samefile(file) for file in [source, *files]):
            raise ValueError(f"{path} is an input. Give --out another name, such as one that ends in .html.")
    if not overwrite:
        raise ValueError(f"{path} already exists. Give --out another name, or pass --overwrite.")


def write_page(path: Path, html: str, overwrite: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, html.encode(errors="replace"), replace=overwrite)
