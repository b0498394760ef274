"""The options and the output that the arena, tournament and suite commands share."""

import shutil
import sys
from collections.abc import Callable
from enum import StrEnum
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

if TYPE_CHECKING:
    from belote_agents.arena.results.kinds import Result


class Style(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"


_STYLE_OF_SUFFIX = {".json": Style.json, ".csv": Style.csv, ".md": Style.markdown, ".txt": Style.table}


def _option(text: str, panel: str, *names: str, **settings: Any) -> Any:
    return typer.Option(*names, help=text, rich_help_panel=panel, show_default=False, **settings)


Deals = Annotated[int | None, _option("Decks to play, each twice with sides swapped. Default: 1000.", "Contest")]
Matches = Annotated[int | None, _option("Play this many duplicate matches in place of deals.", "Contest")]
Seed = Annotated[int | None, _option("Names the decks and seeds the bots. Default: 0.", "Contest")]
RulesText = Annotated[
    str | None, _option("standard, ffb, or switches such as 'ffb,target=500'. Default: standard.", "Contest", "--rules")
]
Partner = Annotated[str | None, _option("Seat this bot as everyone's partner.", "Contest", metavar="BOT")]
Bidder = Annotated[str | None, _option("This bot bids for all: compares card play.", "Contest", metavar="BOT")]
Player = Annotated[str | None, _option("This bot plays all cards: compares bidding.", "Contest", metavar="BOT")]
SolverLoss = Annotated[bool, _option("Report points lost against the exact solver. Slow.", "Output", "--solver-loss")]
Format = Annotated[
    Style, _option("How to print the result. Default: table.", "Output", "--format", case_sensitive=False)
]
Json = Annotated[bool, _option("Short for --format json.", "Output", "--json")]
Out = Annotated[Path | None, _option("Also save the result: .json, .csv, .md or .txt. Allows --resume.", "Output")]
Record = Annotated[Path | None, _option("Save every game as JSON Lines (.jsonl or .jsonl.gz).", "Output")]
Quiet = Annotated[bool, _option("Show no progress.", "Output", "--quiet")]
Workers = Annotated[int, _option("Processes to use. The result is the same for any number.", "Running")]
Ray = Annotated[str | None, _option("Play on a Ray cluster: HOST:PORT, auto or local.", "Running", metavar="ADDRESS")]
Resume = Annotated[bool, _option("Continue a killed contest that had the same --out.", "Running", "--resume")]
Timeout = Annotated[float | None, _option("Seconds that an outside bot has for a move. Default: 10.", "Running")]
AllowCode = Annotated[
    bool, _option("Let files name code to run: custom networks, py: and cmd:.", "Running", "--allow-code")
]
AllowCheating = Annotated[bool, _option("Allow oracle, which sees every hand.", "Running", "--allow-cheating")]


def given(**options: Any) -> dict[str, Any]:
    """The options that the user set, ready for the Python API."""
    chosen = {name: value for name, value in options.items() if value is not None and value is not False}
    return chosen | ({"rules": read_rules(chosen["rules"])} if "rules" in chosen else {})


def read_rules(text: str) -> Any:
    from dataclasses import asdict

    from belote_env.game.rules import Rules

    items = [item.strip().lower() for item in text.split(",")]
    switches = asdict(Rules.of("standard" if "=" in items[0] else items.pop(0)))
    for name, _, value in (map(str.strip, item.partition("=")) for item in items):
        switches[name] = int(value) if value.isdecimal() else {"true": True, "false": False}.get(value, value)
    return Rules.of(switches)


def render(result: "Result", style: Style) -> str:
    if style is Style.table:
        return result.to_text(shutil.get_terminal_size().columns if sys.stdout.isatty() else 200) + "\n"
    return {Style.json: result.to_json, Style.csv: result.to_csv, Style.markdown: result.to_markdown}[style]()


def run_contest(
    contest: Callable[..., "Result"], style: Style, out: Path | None, record: Path | None, resume: bool, quiet: bool
) -> None:
    """Play a contest, print its result and save it. Until then, finished work is kept beside `out`."""
    from belote_env.storage.files import write_atomically

    checkpoint = _checkpoint_for(out, record, resume)
    try:
        result = contest(checkpoint=checkpoint, record=record, progress=not quiet)
    except KeyboardInterrupt:
        if checkpoint and checkpoint.exists():
            typer.echo("Stopped. To continue, run the same command with --resume.", err=True)
        raise
    if out and checkpoint:
        write_atomically(out, render(result, _STYLE_OF_SUFFIX[out.suffix.lower()]).encode())
        checkpoint.unlink()
    typer.echo(render(result, style), nl=False)


def _checkpoint_for(out: Path | None, record: Path | None, resume: bool) -> Path | None:
    if out is None:
        if resume:
            raise ValueError("--resume needs the --out of the contest to continue.")
        return None
    if out.suffix.lower() not in _STYLE_OF_SUFFIX:
        raise ValueError(f"The name {out} must end in one of {', '.join(_STYLE_OF_SUFFIX)}, which picks the format.")
    if out.exists():
        raise ValueError(f"{out} already exists{', so that contest is finished' * resume}. Choose another --out.")
    if record and record.resolve() == out.resolve():
        raise ValueError("--out and --record need a file each.")
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    if checkpoint.exists() and not resume:
        raise ValueError(f"{checkpoint} holds an unfinished contest. Add --resume to continue it, or delete it.")
    return checkpoint
