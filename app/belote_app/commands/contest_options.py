"""The options and the output that the contest commands share."""

import shutil
import sys
from collections.abc import Callable
from dataclasses import dataclass
from enum import StrEnum
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from belote_app.commands.flags import RULES_HELP, flag

if TYPE_CHECKING:
    from belote_agents.arena.results.kinds import Result
    from belote_agents.arena.results.tables import Sheet
    from belote_env.game.rules import RulesLike


class Style(StrEnum):
    table = "table"
    json = "json"
    csv = "csv"
    markdown = "markdown"
    latex = "latex"


STYLE_OF_SUFFIX = {
    ".json": Style.json,
    ".csv": Style.csv,
    ".md": Style.markdown,
    ".tex": Style.latex,
    ".txt": Style.table,
}


StyleOption = Annotated[
    Style, flag("--format", "How to print the result. Default: table.", "Output", case_sensitive=False)
]
REFERENCE_HELP = "The policy that stands in for the tested bot when luck is removed. Usually pretrained-v2."
_contest, _output, _running = (partial(flag, panel=panel) for panel in ("Contest", "Output", "Running"))


@dataclass
class DeckFlags:
    deals: Annotated[int | None, _contest("--deals", "Decks, each played from both sides. Default: 1000.")] = None
    seed: Annotated[int | None, _contest("--seed", "Names the decks and seeds the bots. Default: 0.")] = None
    rules: Annotated[str | None, _contest("--rules", RULES_HELP)] = None


@dataclass
class SkillFlags(DeckFlags):
    matches: Annotated[int | None, _contest("--matches", "Play this many duplicate matches in place of deals.")] = None
    bidder: Annotated[str | None, _contest("--bidder", "It bids for all: compares card play.", metavar="BOT")] = None
    player: Annotated[str | None, _contest("--player", "It plays all cards: compares bidding.", metavar="BOT")] = None


@dataclass
class TermFlags(SkillFlags):
    partner: Annotated[str | None, _contest("--partner", "Seat this bot as everyone's partner.", metavar="BOT")] = None


@dataclass
class PrecisionFlags:
    remove_luck: Annotated[bool, _contest("--remove-luck", "Add an unbiased margin with a narrower interval.")] = False
    reference: Annotated[str | None, _contest("--reference", REFERENCE_HELP, metavar="BOT")] = None
    until: Annotated[
        str | None,
        _contest(
            "--until", "Stop once the sign is known, or at this half-width. --deals is the cap.", metavar="decided|X"
        ),
    ] = None

    def options(self) -> dict[str, Any]:
        from belote_env.typed import read_number

        try:
            until = (
                self.until if self.until is None or self.until.strip().lower() == "decided" else read_number(self.until)
            )
        except ValueError as error:
            raise ValueError(
                f"--until is decided, or half an interval's width in points, such as 1.5. {error}"
            ) from None
        return given(**vars(self) | {"until": until})


@dataclass
class RunFlags:
    style: StyleOption = Style.table
    as_json: Annotated[bool, _output("--json", "Short for --format json.")] = False
    out: Annotated[
        Path | None, _output("--out", "Save the result: .json, .csv, .md, .tex or .txt. Allows --resume.")
    ] = None
    record: Annotated[Path | None, _output("--record", "Save every game as JSON Lines (.jsonl or .jsonl.gz).")] = None
    solver_loss: Annotated[bool, _output("--solver-loss", "Report points lost against the exact solver. Slow.")] = False
    keep_margins: Annotated[bool, _output("--keep-margins", "Keep each deck's margin in the JSON result.")] = False
    quiet: Annotated[bool, _output("--quiet", "Show no progress.")] = False
    workers: Annotated[int, _running("--workers", "Processes to use. The result is the same for any number.")] = 1
    ray: Annotated[str | None, _running("--ray", "A Ray cluster: HOST:PORT, auto or local.", metavar="ADDRESS")] = None
    resume: Annotated[bool, _running("--resume", "Continue a killed contest that had the same --out.")] = False
    timeout: Annotated[float | None, _running("--timeout", "Seconds for an outside bot's move. Default: 10.")] = None
    allow_code: Annotated[bool, _running("--allow-code", "Let files name code: networks, py: and cmd:.")] = False
    allow_cheating: Annotated[bool, _running("--allow-cheating", "Allow oracle, which sees every hand.")] = False


def given(stored_rules: "RulesLike" = "standard", /, **options: Any) -> dict[str, Any]:
    """The options that the user set, ready for the Python API. `rules` is laid over the stored rules."""
    from belote_env.game.rules import read_rules

    chosen = {name: value for name, value in options.items() if value is not None and value is not False}
    return chosen | ({"rules": read_rules(chosen["rules"], stored_rules)} if "rules" in chosen else {})


def render(result: "Result | Sheet", style: Style) -> str:
    if style is Style.table:
        return result.to_text(shutil.get_terminal_size().columns if sys.stdout.isatty() else 200) + "\n"
    return str(getattr(result, f"to_{style}")())


def run_contest(contest: Callable[..., "Result"], flags: RunFlags) -> None:
    """Play a contest, print its result and save it. Until then, finished work is kept beside `out`."""
    from belote_env.storage.files import remove, write_atomically

    out, checkpoint = flags.out, _checkpoint_for(flags.out, flags.record, flags.resume)
    passed_on = ("workers", "ray", "timeout", "solver_loss", "keep_margins", "record", "allow_code", "allow_cheating")
    try:
        result = contest(
            checkpoint=checkpoint, progress=not flags.quiet, **given(**{k: vars(flags)[k] for k in passed_on})
        )
    except KeyboardInterrupt:
        if checkpoint and checkpoint.exists():
            typer.echo("Stopped. To continue, run the same command with --resume.", err=True)
        raise
    try:
        if out and checkpoint:
            write_atomically(out, render(result, STYLE_OF_SUFFIX[out.suffix.lower()]).encode(), replace=False)
            remove(checkpoint)
    except FileExistsError:
        advice = "Move it away, then add --resume to save the result without playing again."
        raise FileExistsError(f"{out} appeared during the contest, and was left as it is. {advice}") from None
    finally:
        typer.echo(render(result, Style.json if flags.as_json else flags.style), nl=False)


def _checkpoint_for(out: Path | None, record: Path | None, resume: bool) -> Path | None:
    if out is None:
        if resume:
            raise ValueError("--resume needs the --out of the contest to continue.")
        return None
    if out.suffix.lower() not in STYLE_OF_SUFFIX:
        raise ValueError(f"The name {out} must end in one of {', '.join(STYLE_OF_SUFFIX)}, which picks the format.")
    if out.exists():
        raise ValueError(f"{out} already exists{', so that contest is finished' * resume}. Choose another --out.")
    if record and record.resolve() == out.resolve():
        raise ValueError("--out and --record need a file each.")
    checkpoint = out.with_name(f"{out.name}.checkpoint")
    if checkpoint.exists() and not resume:
        raise ValueError(f"{checkpoint} holds an unfinished contest. Add --resume to continue it, or delete it.")
    return checkpoint
