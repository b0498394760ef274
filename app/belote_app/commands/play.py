"""`belote-env play`, and the flags that it shares with the browser table."""

import itertools
import sys
from contextlib import nullcontext, suppress
from dataclasses import asdict, dataclass
from pathlib import Path
from typing import Annotated

import typer

from belote_app.commands.contest_options import given
from belote_app.commands.flags import RULES_HELP
from belote_app.output import as_typed


@dataclass
class BotFlags:
    opponents: Annotated[
        str | None, typer.Option(help="Who plays against you. Default: pretrained.", metavar="AGENT")
    ] = None
    partner: Annotated[str | None, typer.Option(help="Who plays with you. Default: pretrained.", metavar="AGENT")] = (
        None
    )
    hints: Annotated[str, typer.Option(help="Who gives hints.", metavar="AGENT")] = "pretrained"
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Allow a custom network, or outside bots named in a saved match.")
    ] = False
    allow_cheating: Annotated[bool, typer.Option("--allow-cheating", help="Allow bots that see your hand.")] = False


RulesOption = Annotated[str | None, typer.Option(help=RULES_HELP, metavar="RULES")]
SeedOption = Annotated[int | None, typer.Option(help="Names the decks. Default: a fresh one.", metavar="N")]


def play(
    flags: BotFlags,
    rules: RulesOption = None,
    seed: SeedOption = None,
    out: Annotated[
        Path | None, typer.Option(help="A new file for the record. Default: match-N.jsonl.", metavar="FILE")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="Continue the match saved in this file.", metavar="FILE")] = None,
) -> None:
    """Play a match against bots in the terminal. It is saved after every move."""
    from belote_agents.protocol.traits import with_fixed_rules
    from belote_agents.registry.built_ins import using_meanings
    from belote_app.playing.bots import BotChoices, new_record
    from belote_app.playing.match import LiveMatch
    from belote_app.playing.saving import SavedGames, read_match
    from belote_app.terminal.game import Game
    from belote_app.terminal.screen import Screen
    from belote_env import Match

    if resume is None:
        record = new_record(match := Match(seed, **given(rules=rules)))
    elif any(option is not None for option in (rules, seed, out)):
        raise ValueError("A resumed match keeps its rules, decks and file: leave out --rules, --seed and --out.")
    else:
        match, record = read_match(resume)
        if match.is_over:
            command = f"belote-env replay {as_typed(resume)}"
            raise ValueError(f"The match in {resume} is over. Look back at it with: {command}")
    choices = BotChoices(**asdict(flags))
    with with_fixed_rules() if resume else nullcontext():
        record, bots = choices.join(record)
        with using_meanings(record.info.get("meanings")):
            adviser = choices.adviser(match)
    live = LiveMatch(SavedGames(resume or _new_file(out)), [record], bots)
    live.save()
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing.
    screen = Screen()
    try:
        screen.welcome(live.players, match.rules.target)
        with using_meanings(record.info.get("meanings")):
            Game(live, match, adviser, screen).play()
    except EOFError:
        screen.say()
    finally:
        screen.say(_farewell(live.file.path, match.is_over))


def _new_file(path: Path | None) -> Path:
    """Without a path, the first match-N.jsonl that is free."""
    path = path or next(p for n in itertools.count(1) if not (p := Path(f"match-{n}.jsonl")).exists())
    if path.exists():
        resume = f"If it is a match of yours, write --resume {as_typed(path)} in place of --out to continue it"
        raise ValueError(f"{path} already exists. Give --out another name. {resume}.")
    path.parent.mkdir(parents=True, exist_ok=True)
    return path


def _farewell(file: Path, is_over: bool) -> str:
    path = as_typed(file)
    next_step = f"Review it with: belote-env replay {path}"
    if not is_over:
        next_step = f"Continue with: belote-env play --resume {path}"
    return f"\nThe match is saved in {file}. {next_step}"
