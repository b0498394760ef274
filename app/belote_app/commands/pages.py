"""`belote-env replay` and `belote-env report`."""

import itertools
from functools import cache, partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from belote_app.commands.contest_options import STYLE_OF_SUFFIX, given, render

if TYPE_CHECKING:
    from belote_app.pages.report import Report

_USUALLY_REPLAYED, _MAX_REPLAYED = 50, 1000
_PAGE_SUFFIXES, _CHART_SUFFIXES = (".html", ".htm"), (".pdf", ".svg", ".png")

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")]


def replay(
    records: Annotated[Path, typer.Argument(help="Game records, from play or from arena --record.", metavar="RECORDS")],
    agent: Annotated[str | None, typer.Option(help="Show this agent's preferences too.", metavar="AGENT")] = None,
    beliefs: Annotated[
        str | None, typer.Option(help="Show who may hold each card: uniform, pretrained or a policy.", metavar="SOURCE")
    ] = None,
    deals: Annotated[
        int,
        typer.Option(
            help="The most deals to show. At the default, the last match is finished too.",
            metavar="N",
            min=1,
            max=_MAX_REPLAYED,
        ),
    ] = _USUALLY_REPLAYED,
    skip: Annotated[
        int, typer.Option(help="Leave out this many deals at the start.", metavar="N", min=0, max=10**9)
    ] = 0,
    adviser: Annotated[
        str | None, typer.Option(help="Who plays on in the review's sampled deals. Default: expert.", metavar="BOT")
    ] = None,
    worlds: Annotated[
        int | None, typer.Option(help="The review's effort. More finds smaller mistakes. Default: 600.", metavar="N")
    ] = None,
    out: Annotated[
        Path | None, typer.Option(help="The page to write. Default: RECORDS with the ending .html.", metavar="FILE")
    ] = None,
    overwrite: Overwrite = False,
    allow_code: Annotated[bool, typer.Option("--allow-code", help="Allow a policy with a custom network.")] = False,
) -> None:
    """Write an HTML page that steps through recorded games and reviews each bid and card."""
    from rich.console import Console
    from rich.progress import track

    from belote_agents.analysis.judging import Reviewer
    from belote_agents.batches.cards import guesser
    from belote_agents.protocol.traits import with_fixed_rules
    from belote_agents.registry.contents import source_files
    from belote_agents.registry.specs import policy_path
    from belote_agents.table.advisers import Adviser
    from belote_app.pages.page import check_destination, write_page
    from belote_app.pages.replay import recorded_deals, replay_page

    unread = recorded_deals(records)
    shown = list(itertools.islice(unread, skip, skip + deals))
    if not shown:
        raise ValueError(f"{records} holds no deals" + (f" after the first {skip}. Lower --skip." if skip else "."))
    if deals == _USUALLY_REPLAYED:
        shown += itertools.islice(unread, min(shown[-1].deals_to_come, _MAX_REPLAYED - deals))
    out = out or records.with_name(records.name.removesuffix(".gz")).with_suffix(".html")
    bots = [file for spec in (agent, adviser) if spec for file in source_files(spec)]
    inputs = [records, *bots, *filter(None, [policy_path(beliefs or "")])]
    check_destination(out, overwrite, inputs, _PAGE_SUFFIXES)
    guess = None if beliefs is None else guesser(beliefs)
    adviser_for = None if agent is None else cache(partial(Adviser, agent, seed=0, allow_code=allow_code))
    reviewer_for = partial(Reviewer, adviser=adviser, allow_code=allow_code, **given(worlds=worlds))
    last = skip + len(shown)
    extent = f"Deals {skip + 1} to {last}" if len(shown) > 1 else f"Deal {last}"
    cuts = " The first match began before this page." * (shown[0].number > 0)
    cuts += f" The last match goes on after this page: see the rest with --skip {last}." * (shown[-1].deals_to_come > 0)
    console = Console(stderr=True)
    with with_fixed_rules():
        page = replay_page(
            track(shown, "Reviewing", console=console, transient=True, disable=not console.is_terminal),
            title=f"Replay of {records.name}",
            note=f"{extent} of the file.{cuts}",
            adviser_for=adviser_for,
            agent_name=agent,
            guess=guess,
            reviewer_for=reviewer_for,
        )
    write_page(out, page, overwrite)
    more = f" For any that follow, add --skip {last}." if len(shown) >= deals else ""
    typer.echo(f"Wrote {out}: {extent.lower()}.{more}")


def report(
    sources: Annotated[
        list[Path], typer.Argument(help="One saved arena result, or any number of run folders.", metavar="SOURCE...")
    ],
    out: Annotated[
        Path,
        typer.Option(help="A page (.html), a chart (.pdf, .svg, .png) or tables (.tex, .csv, .md).", metavar="FILE"),
    ] = Path("report.html"),
    chart: Annotated[str | None, typer.Option(help="Which chart to draw. Default: the first.", metavar="NAME")] = None,
    each_seed: Annotated[bool, typer.Option("--each-seed", help="Draw each run, not each set-up.")] = False,
    overwrite: Overwrite = False,
) -> None:
    """Report on a contest or on training runs. The ending of --out chooses a page, a chart or tables."""
    from belote_app.pages.page import check_destination, write_page
    from belote_env.checks import unknown

    for source in sources:
        if not source.exists():
            raise ValueError(f"There is no file or folder {source}. Check the path.")
    check_destination(out, overwrite, sources, (*_PAGE_SUFFIXES, *_CHART_SUFFIXES, *STYLE_OF_SUFFIX))
    suffix, subject, more = out.suffix.lower(), _report_on(sources, each_seed), ""
    if suffix in _CHART_SUFFIXES:
        from belote_app.pages.figures import drawn

        if not (charts := subject.charts):
            raise ValueError("Nothing has been logged yet, so there is no chart. Make it again later.")
        if (name := chart or next(iter(charts))) not in charts:
            raise unknown("chart", name, charts)
        content: str | bytes = drawn(charts.pop(name), suffix.removeprefix("."), subject.tables.conditions)
        more = f" It shows {name}." + f" --chart draws the others: {', '.join(charts)}." * bool(charts and not chart)
    elif chart:
        raise ValueError(f"--chart draws one chart, so --out must end in one of {', '.join(_CHART_SUFFIXES)}.")
    else:
        content = render(subject.tables, STYLE_OF_SUFFIX[suffix]) if suffix in STYLE_OF_SUFFIX else subject.page()
    write_page(out, content, overwrite)
    typer.echo(f"Wrote {out}.{more}")


def _report_on(sources: list[Path], each_seed: bool) -> "Report":
    if all(source.is_dir() for source in sources):
        from belote_agents.registry.run_folders import runs_in
        from belote_app.pages.training import training_report

        return training_report([run for source in sources for run in runs_in(source) or [source]], each_seed)
    if len(sources) > 1:
        raise ValueError("A report covers one result file, or several run folders. Make one report for each file.")
    from belote_app.pages.tournament import contest_report

    return contest_report(sources[0])
