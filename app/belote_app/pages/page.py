"""Filling a template, and writing the page."""

import re
from pathlib import Path
from typing import Any

from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from belote_env import __version__
from belote_env.storage.files import write_atomically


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
    environment.filters.update(breakable=breakable)
    environment.policies["json.dumps_kwargs"] = {"separators": (",", ":")}
    return environment.get_template(template).render(version=__version__, **values)


def check_destination(path: Path, overwrite: bool, inputs: list[Path], suffixes: tuple[str, ...]) -> None:
    """Refuse a place for a page before the work of making it starts."""
    if path.is_dir():
        raise ValueError(f"{path} is a folder. Give --out a file name, such as {path / ('report' + suffixes[0])}.")
    for source in filter(Path.exists, inputs if path.exists() else ()):
        files = [file for file in source.rglob("*") if _is_part_of_a_run(file)]
        if any(file.exists() and path.samefile(file) for file in [source, *files]):
            raise ValueError(f"{path} is an input. Give --out another name, such as one that ends in {suffixes[0]}.")
    if path.suffix.lower() not in ("", *suffixes):
        raise ValueError(f"The name {path} must end in one of {', '.join(suffixes)}, which picks the format.")
    if path.exists() and not overwrite:
        raise ValueError(f"{path} already exists. Give --out another name, or pass --overwrite.")


def _is_part_of_a_run(file: Path) -> bool:
    """Anything but what an earlier report may have left in the run's folder."""
    reports = (".html", ".htm", ".pdf", ".svg", ".png", ".tex", ".md", ".csv")
    return file.suffix.lower() not in reports or file.name == "metrics.csv"


def write_page(path: Path, content: str | bytes, overwrite: bool) -> None:
    path.parent.mkdir(parents=True, exist_ok=True)
    write_atomically(path, content.encode(errors="replace") if isinstance(content, str) else content, replace=overwrite)
