"""`belote-env replay` and `belote-env report`."""

import itertools
from pathlib import Path
from typing import Annotated

import typer

_MAX_REPLAYED = 1000

Overwrite = Annotated[bool, typer.Option("--overwrite", help="Replace the page if it exists.")]


def replay(
    records: Annotated[Path, typer.Argument(help="Game records, from play or from arena --record.", metavar="RECORDS")],
    agent: Annotated[str | None, typer.Option(help="Show this agent's preferences too.", metavar="AGENT")] = None,
    deals: Annotated[int, typer.Option(help="The most deals to show.", metavar="N", min=1, max=_MAX_REPLAYED)] = 50,
    skip: Annotated[
        int, typer.Option(help="Leave out this many deals at the start.", metavar="N", min=0, max=10**9)
    ] = 0,
    out: Annotated[
        Path | None, typer.Option(help="The page to write. Default: RECORDS with the ending .html.", metavar="FILE")
    ] = None,
    overwrite: Overwrite = False,
    allow_code: Annotated[bool, typer.Option("--allow-code", help="Allow a policy with a custom network.")] = False,
) -> None:
    """Write an HTML page that steps through recorded games and marks what each card cost."""
    from rich.console import Console
    from rich.progress import track

    from belote_agents.registry.contents import source_files
    from belote_app.advisers import make_adviser
    from belote_app.pages.page import check_destination, write_page
    from belote_app.pages.replay import recorded_deals, replay_page

    shown = list(itertools.islice(recorded_deals(records), skip, skip + deals))
    if not shown:
        raise ValueError(f"{records} holds no deals" + (f" after the first {skip}. Lower --skip." if skip else "."))
    out = out or records.with_name(records.name.removesuffix(".gz")).with_suffix(".html")
    check_destination(out, overwrite, [records, *(source_files(agent) if agent else ())])
    adviser = None if agent is None else make_adviser(agent, 0, allow_code=allow_code)
    extent = f"Deals {skip + 1} to {skip + len(shown)}" if len(shown) > 1 else f"Deal {skip + 1}"
    console = Console(stderr=True)
    solving = track(shown, "Solving", console=console, transient=True, disable=not console.is_terminal)
    title = f"Replay of {records.name}"
    page = replay_page(solving, title=title, note=f"{extent} of the file.", agent=adviser, agent_name=agent)
    write_page(out, page, overwrite)
    more = f" For any that follow, add --skip {skip + deals}." if len(shown) == deals else ""
    typer.echo(f"Wrote {out}: {extent.lower()}.{more}")


def report(
    sources: Annotated[
        list[Path], typer.Argument(help="One saved arena result, or any number of run folders.", metavar="SOURCE...")
    ],
    out: Annotated[Path, typer.Option(help="The page to write.", metavar="FILE")] = Path("report.html"),
    overwrite: Overwrite = False,
) -> None:
    """Write an HTML report on a tournament, or on training runs."""
    from belote_app.pages.page import check_destination, write_page

    for source in sources:
        if not source.exists():
            raise ValueError(f"There is no file or folder {source}. Check the path.")
    check_destination(out, overwrite, sources)
    if all(source.is_dir() for source in sources):
        from belote_app.pages.training import training_page

        page = training_page([run for source in sources for run in _runs_in(source)])
    elif len(sources) == 1:
        from belote_app.pages.tournament import tournament_page

        page = tournament_page(sources[0])
    else:
        raise ValueError("A report covers one result file, or several run folders. Make one report for each file.")
    write_page(out, page, overwrite)
    typer.echo(f"Wrote {out}.")


def _runs_in(folder: Path) -> list[Path]:
    """The folder itself, unless it only holds runs, as one from `train --seeds` does."""
    inside = [] if (folder / "config.toml").exists() else sorted(file.parent for file in folder.glob("*/config.toml"))
    return inside or [folder]
