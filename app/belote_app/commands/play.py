"""`belote-env play`."""

import shlex
import sys
from contextlib import suppress
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from belote_app.commands.contest_options import given
from belote_app.commands.flags import RULES_HELP

if TYPE_CHECKING:
    from belote_app.terminal.saving import SavedMatch
    from belote_env import Match

_DEFAULT_BOT = "pretrained"


def play(
    opponents: Annotated[
        str | None, typer.Option(help="Who plays against you. Default: pretrained.", metavar="AGENT")
    ] = None,
    partner: Annotated[
        str | None, typer.Option(help="Who plays with you. Default: pretrained.", metavar="AGENT")
    ] = None,
    hints: Annotated[str, typer.Option(help="Who gives hints.", metavar="AGENT")] = _DEFAULT_BOT,
    rules: Annotated[str | None, typer.Option(help=RULES_HELP, metavar="RULES")] = None,
    seed: Annotated[int | None, typer.Option(help="Names the decks. Default: a fresh one.", metavar="N")] = None,
    out: Annotated[
        Path | None, typer.Option(help="A new file for the record. Default: match-N.jsonl.", metavar="FILE")
    ] = None,
    resume: Annotated[Path | None, typer.Option(help="Continue the match saved in this file.", metavar="FILE")] = None,
    allow_code: Annotated[
        bool, typer.Option("--allow-code", help="Allow a custom network, or outside bots named in a saved match.")
    ] = False,
    allow_cheating: Annotated[bool, typer.Option("--allow-cheating", help="Allow bots that see your hand.")] = False,
) -> None:
    """Play a match against bots in the terminal. It is saved after every move."""
    from belote_agents.registry.built_ins import meanings, using_meanings
    from belote_agents.table.advisers import Adviser
    from belote_agents.table.players import enter
    from belote_app.terminal.game import Game
    from belote_app.terminal.saving import PERSON_NAME, SavedMatch, read_unfinished
    from belote_app.terminal.screen import Screen
    from belote_env import GameRecord, Match
    from belote_env.seeding import derive_seed

    if resume is None:
        match = Match(seed, **given(rules=rules))
        record = GameRecord(match, (PERSON_NAME, *[_DEFAULT_BOT] * 3), {"meanings": meanings()})
    elif any(option is not None for option in (rules, seed, out)):
        raise ValueError("A resumed match keeps its rules, decks and file: leave out --rules, --seed and --out.")
    else:
        match, record = read_unfinished(resume)
    asked = {1: opponents, 2: partner, 3: opponents}
    seated = record.players_at(len(match.deal.actions), deal=len(match.deals) - 1)
    specs = {
        seat: spec or _stored_bot(seated[seat].removesuffix(" (cheating)"), allow_code) for seat, spec in asked.items()
    }
    allowed: dict[str, Any] = {"allow_code": allow_code, "allow_cheating": allow_cheating}
    with using_meanings(record.info.get("meanings")):
        players = {spec: enter(spec, match.rules, **allowed) for spec in specs.values()}
        adviser = Adviser(hints, match.rules, derive_seed(match.seed, "hints"), allow_code=allow_code)
    record = record.continued_by(names := (PERSON_NAME, *(players[spec].label for spec in specs.values())))
    saved = SavedMatch(resume, record) if resume else SavedMatch.create(out, record)
    if sys.stdin.isatty():
        with suppress(ImportError):
            import readline  # noqa: F401  Importing it gives input() line editing.
    screen = Screen()
    try:
        screen.welcome(names, match.rules.target)
        with using_meanings(record.info.get("meanings")):
            Game(match, {seat: players[spec] for seat, spec in specs.items()}, adviser, screen, saved.save).play()
    except EOFError:
        screen.say()
    finally:
        screen.say(_farewell(match, saved))


def _stored_bot(spec: str, allow_code: bool) -> str:
    from belote_agents.registry.specs import runs_code

    if runs_code(spec) and not allow_code:
        raise ValueError(f"The saved match names the outside bot {spec!r}. If you trust it, pass --allow-code.")
    return spec


def _farewell(match: "Match", saved: "SavedMatch") -> str:
    path = shlex.quote(str(saved.path))
    next_step = f"Review it with: belote-env replay {path}"
    if not match.is_over:
        next_step = f"Continue with: belote-env play --resume {path}"
    return f"\nThe match is saved in {saved.path}. {next_step}"
