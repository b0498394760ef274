"""The commands that pit bots against each other."""

from functools import partial
from pathlib import Path
from typing import Annotated, Any

import typer

from belote_app.commands import contest_options as opt
from belote_app.commands.contest_options import Style, given, render, run_contest

_SPEC_HELP = "A built-in bot, a policy file, BIDDER+PLAYER, py:FILE:CLASS or 'cmd:COMMAND'."


def arena(
    a: Annotated[str, typer.Argument(help=_SPEC_HELP)],
    b: Annotated[str, typer.Argument(help="Its opponent.")],
    deals: opt.Deals = None,
    matches: opt.Matches = None,
    seed: opt.Seed = None,
    rules: opt.RulesText = None,
    partner: opt.Partner = None,
    bidder: opt.Bidder = None,
    player: opt.Player = None,
    style: opt.Format = Style.table,
    as_json: opt.Json = False,
    out: opt.Out = None,
    record: opt.Record = None,
    solver_loss: opt.SolverLoss = False,
    quiet: opt.Quiet = False,
    workers: opt.Workers = 1,
    ray: opt.Ray = None,
    resume: opt.Resume = False,
    timeout: opt.Timeout = None,
    allow_code: opt.AllowCode = False,
    allow_cheating: opt.AllowCheating = False,
) -> None:
    """Play two bots on duplicate deals, and give A's margin over B with its 95% interval."""
    from belote_agents.arena import head_to_head

    terms = given(deals=deals, matches=matches, seed=seed, rules=rules, partner=partner, bidder=bidder, player=player)
    terms |= given(workers=workers, ray=ray, timeout=timeout, solver_loss=solver_loss)
    contest = partial(head_to_head, a, b, **terms, allow_code=allow_code, allow_cheating=allow_cheating)
    run_contest(contest, Style.json if as_json else style, out, record, resume, quiet)


def tournament(
    bots: Annotated[list[str], typer.Argument(help=f"One .toml file, or the bots. {_SPEC_HELP}")],
    deals: opt.Deals = None,
    matches: opt.Matches = None,
    seed: opt.Seed = None,
    rules: opt.RulesText = None,
    partner: opt.Partner = None,
    bidder: opt.Bidder = None,
    player: opt.Player = None,
    style: opt.Format = Style.table,
    as_json: opt.Json = False,
    out: opt.Out = None,
    record: opt.Record = None,
    solver_loss: opt.SolverLoss = False,
    quiet: opt.Quiet = False,
    workers: opt.Workers = 1,
    ray: opt.Ray = None,
    resume: opt.Resume = False,
    timeout: opt.Timeout = None,
    allow_code: opt.AllowCode = False,
    allow_cheating: opt.AllowCheating = False,
) -> None:
    """Play a round robin on the same deals, and rate every bot in points over basic."""
    from belote_agents import arena
    from belote_agents.arena.tournament_file import read_tournament

    terms: dict[str, Any] = {"bots": bots}
    if any(bot.lower().endswith(".toml") and not bot.startswith("cmd:") for bot in bots):
        if len(bots) > 1:
            raise ValueError("Give one tournament file or a list of bots, not both.")
        terms = read_tournament(Path(bots[0]), allow_code=allow_code)
    if deals is not None or matches is not None:
        terms |= {"deals": deals, "matches": matches}
    terms |= given(seed=seed, rules=rules, partner=partner, bidder=bidder, player=player)
    terms |= given(workers=workers, ray=ray, timeout=timeout, solver_loss=solver_loss)
    contest = partial(arena.tournament, **terms, allow_code=allow_code, allow_cheating=allow_cheating)
    run_contest(contest, Style.json if as_json else style, out, record, resume, quiet)


def suite(
    bots: Annotated[list[str] | None, typer.Argument(help=f"The bots to score. {_SPEC_HELP}")] = None,
    ladder: Annotated[bool, typer.Option("--ladder", help="Score every built-in bot too.")] = False,
    name: Annotated[str, typer.Option(help="Which frozen suite to play.")] = "classic-v1",
    deals: Annotated[int | None, typer.Option(help="Play only the suite's first decks: a partial result.")] = None,
    search_deals: Annotated[int | None, typer.Option(help="The same, for the built-in search bots alone.")] = None,
    style: opt.Format = Style.table,
    as_json: opt.Json = False,
    out: opt.Out = None,
    record: opt.Record = None,
    solver_loss: opt.SolverLoss = False,
    quiet: opt.Quiet = False,
    workers: opt.Workers = 1,
    ray: opt.Ray = None,
    resume: opt.Resume = False,
    timeout: opt.Timeout = None,
    allow_code: opt.AllowCode = False,
    allow_cheating: opt.AllowCheating = False,
) -> None:
    """Score bots on a frozen benchmark, for a number that can be compared across papers."""
    from belote_agents.arena.suite import built_in_bots, run_suite

    if not bots and not ladder:
        raise ValueError("Name a bot to score, as in `belote-env suite heuristic`, or pass --ladder for all built-ins.")
    entered = list(dict.fromkeys([*(bots or ()), *(built_in_bots(allow_cheating) if ladder else ())]))
    terms = given(suite=name, deals=deals, search_deals=search_deals)
    terms |= given(workers=workers, ray=ray, timeout=timeout, solver_loss=solver_loss)
    contest = partial(run_suite, entered, **terms, allow_code=allow_code, allow_cheating=allow_cheating)
    run_contest(contest, Style.json if as_json else style, out, record, resume, quiet)


def show(
    result: Annotated[Path, typer.Argument(help="A result that was saved as JSON.")],
    style: opt.Format = Style.table,
) -> None:
    """Print a saved result as a table, CSV or Markdown."""
    from belote_agents.arena import load_result

    typer.echo(render(load_result(result), style), nl=False)


def check_bot(
    bot: Annotated[str, typer.Argument(help="'cmd:COMMAND' or py:FILE:CLASS.")],
    deals: Annotated[int, typer.Option(min=4, max=100_000, help="How many deals to try it on.")] = 40,
    timeout: Annotated[float, typer.Option(help="Seconds that it has for a move.")] = 10.0,
) -> None:
    """Check that an outside bot follows the protocol. Exits with 1 if it does not."""
    from belote_agents.arena.running.runner import check_timeout
    from belote_agents.outside import check

    check_timeout(timeout)
    for status, text in check.check_bot(bot, deals, timeout):
        typer.echo(f"{status}: {''.join(mark for mark in text if mark.isprintable() or mark == chr(10))}")
        if status == "FAILED":
            raise typer.Exit(1)
