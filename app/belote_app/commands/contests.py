"""The commands that pit bots against each other."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from belote_app.commands.contest_options import (
    REFERENCE_HELP,
    DeckFlags,
    PrecisionFlags,
    RunFlags,
    SkillFlags,
    Style,
    StyleOption,
    TermFlags,
    given,
    render,
    run_contest,
)

_SPEC_HELP = "A built-in bot, a policy file, BIDDER+PLAYER, team:A,B, py:FILE:CLASS or 'cmd:COMMAND'."


def arena(
    a: Annotated[str, typer.Argument(help=_SPEC_HELP)],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    terms: TermFlags,
    precision: PrecisionFlags,
    flags: RunFlags,
) -> None:
    """Play two bots on duplicate deals, and give A's margin over B with its 95% interval."""
    from belote_agents.arena import head_to_head

    run_contest(partial(head_to_head, a, b, **given(**vars(terms)), **precision.options()), flags)


def remove_luck(
    records: Annotated[list[Path], typer.Argument(help="Files of recorded games, which need not be duplicate.")],
    player: Annotated[str, typer.Option(help="The tested player's name in the records.", metavar="NAME")],
    others: Annotated[
        list[str] | None,
        typer.Option(
            help="Which bot a name in the records is, if it is not a built-in one. May be repeated.", metavar="NAME=BOT"
        ),
    ] = None,
    reference: Annotated[str | None, typer.Option(help=REFERENCE_HELP, metavar="BOT")] = None,
    seed: Annotated[int, typer.Option(help="Seeds the sampling.")] = 0,
    allow_code: Annotated[bool, typer.Option("--allow-code", help="Allow a policy with a custom network.")] = False,
    style: StyleOption = Style.table,
) -> None:
    """Give a person's or a bot's margin in recorded games, with the luck of the cards removed."""
    from belote_agents import arena
    from belote_env.storage.records import records_in

    games = list(records_in(records))
    bots = _bots_by_name(others or [], {name for game in games for name in game.player_names} - {player})
    result = arena.remove_luck(
        games, player, others=bots, seed=seed, allow_code=allow_code, **given(reference=reference)
    )
    typer.echo(render(result.sheet(), style), nl=False)


def _bots_by_name(typed: list[str], names: set[str]) -> dict[str, str]:
    """Names and specs may both hold `=`. A spec alone stands for the player of that name, or for the only other one."""
    bots = {}
    for text in typed:
        if named := [name for name in names if text.startswith(f"{name}=")]:
            longest = max(named, key=len)
            bots[longest] = text[len(longest) + 1 :]
        elif text in names or len(names) == 1:
            bots[text if text in names else min(names)] = text
        else:
            raise ValueError(f"--others takes NAME=BOT, not {text!r}. The other names are: {', '.join(sorted(names))}.")
    return bots


def compare(
    a: Annotated[str, typer.Argument(help="A bot, a run, or a folder with a run or a policy file for each seed.")],
    b: Annotated[str, typer.Argument(help="The other set-up.")],
    against: Annotated[str | None, typer.Option(help="Whom both play. Default: basic-v1.", metavar="BOT")] = None,
    names: Annotated[str | None, typer.Option(help="What to call the two.", metavar="A,B")] = None,
    *,
    terms: TermFlags,
    flags: RunFlags,
) -> None:
    """Give the difference between two set-ups on common decks, with an interval over both seeds and decks."""
    from belote_agents import arena

    titles = None if names is None else [name.strip() for name in names.split(",")]
    run_contest(partial(arena.compare, a, b, **given(against=against, names=titles, **vars(terms))), flags)


def cross_play(
    bots: Annotated[
        list[str], typer.Argument(help="Two bots or more, or a folder with a run or a policy for each seed.")
    ],
    against: Annotated[
        str | None, typer.Option(help="Whom every pair plays. Default: basic-v1.", metavar="BOT")
    ] = None,
    *,
    terms: SkillFlags,
    flags: RunFlags,
) -> None:
    """Seat every pair of bots as partners, and give self-play, cross-play and the gap between them."""
    from belote_agents import arena

    members = bots[0] if len(bots) == 1 else bots
    run_contest(partial(arena.cross_play, members, **given(against=against, **vars(terms))), flags)


def split(
    a: Annotated[str, typer.Argument(help=_SPEC_HELP)],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    terms: DeckFlags,
    flags: RunFlags,
) -> None:
    """Split A's margin over B into bidding and card play, as taker and as defender, each with its interval."""
    from belote_agents.arena import split_margin

    run_contest(partial(split_margin, a, b, **given(**vars(terms))), flags)


def tournament(
    bots: Annotated[list[str], typer.Argument(help=f"One .toml file, or the bots. {_SPEC_HELP}")],
    terms: TermFlags,
    flags: RunFlags,
) -> None:
    """Play a round robin on the same deals, and rate every bot in points over basic."""
    from belote_agents import arena
    from belote_agents.arena.tournament_file import read_tournament

    stored: dict[str, Any] = {"bots": bots}
    if any(bot.lower().endswith(".toml") and not bot.startswith("cmd:") for bot in bots):
        if len(bots) > 1:
            raise ValueError("Give one tournament file or a list of bots, not both.")
        stored = read_tournament(Path(bots[0]), allow_code=flags.allow_code)
    if terms.deals is not None or terms.matches is not None:
        stored |= {"deals": None, "matches": None}
    run_contest(partial(arena.tournament, **stored | given(stored.get("rules", "standard"), **vars(terms))), flags)


def suite(
    bots: Annotated[list[str] | None, typer.Argument(help=f"The bots to score. {_SPEC_HELP}")] = None,
    ladder: Annotated[bool, typer.Option("--ladder", help="Score every built-in bot too.")] = False,
    name: Annotated[
        str, typer.Option(help="classic-v1, contree-v1, or the finer classic-v2 and contree-v2.")
    ] = "classic-v1",
    deals: Annotated[int | None, typer.Option(help="Play only the suite's first decks: a partial result.")] = None,
    search_deals: Annotated[int | None, typer.Option(help="The same, for the built-in search bots alone.")] = None,
    fast: Annotated[
        bool, typer.Option("--fast", help="Ask your ONNX files for 50 times as many moves, for a narrower v2 interval.")
    ] = False,
    *,
    flags: RunFlags,
) -> None:
    """Score bots on a frozen benchmark, for a number that can be compared across papers."""
    from belote_agents.arena.suite import built_in_bots, run_suite

    if not bots and not ladder:
        raise ValueError("Name a bot to score, as in `belote-env suite heuristic`, or pass --ladder for all built-ins.")

    def entered() -> Iterator[str]:
        """Read once the contest is open, so that a resumed ladder keeps the versions with which it began."""
        yield from dict.fromkeys([*(bots or ()), *(built_in_bots(flags.allow_cheating) if ladder else ())])

    options = given(suite=name, deals=deals, search_deals=search_deals)
    run_contest(partial(run_suite, entered(), fast=fast, **options), flags)


def show(
    result: Annotated[Path, typer.Argument(help="A result that was saved as JSON.")],
    style: StyleOption = Style.table,
) -> None:
    """Print a saved result as a table, CSV, Markdown or LaTeX."""
    from belote_agents.arena import load_result

    typer.echo(render(load_result(result), style), nl=False)


def check_bot(
    bot: Annotated[str, typer.Argument(help="'cmd:COMMAND' or py:FILE:CLASS.")],
    deals: Annotated[int, typer.Option(min=4, max=100_000, help="How many deals to try it on.")] = 40,
    timeout: Annotated[float, typer.Option(help="Seconds that it has for a move.")] = 10.0,
    rules: Annotated[str | None, typer.Option(help="The rules to try it under. Default: standard and ffb.")] = None,
) -> None:
    """Check that an outside bot follows the protocol. Exits with 1 if it does not."""
    from belote_agents.arena.running.runner import check_timeout
    from belote_agents.outside import check

    check_timeout(timeout)
    for status, text in check.check_bot(bot, deals, timeout, **given(rules=rules)):
        typer.echo(f"{status}: {''.join(mark for mark in text if mark.isprintable() or mark == chr(10))}")
        if status == "FAILED":
            raise typer.Exit(1)
