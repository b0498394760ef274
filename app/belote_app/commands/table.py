"""`belote-env table`."""

import threading
import webbrowser
from contextlib import ExitStack
from dataclasses import asdict
from pathlib import Path
from typing import Annotated

import typer

from belote_app.commands.contest_options import given
from belote_app.commands.play import BotFlags, RulesOption, SeedOption
from belote_app.commands.serving import NetworkFlags, served_folder
from belote_app.output import as_typed


def table(
    flags: BotFlags,
    network: NetworkFlags,
    rules: RulesOption = None,
    seed: SeedOption = None,
    out: Annotated[
        Path, typer.Option(help="The folder for your matches. Its last one is continued.", metavar="FOLDER")
    ] = Path("matches"),
    match: Annotated[
        int | None, typer.Option(help="Continue match-N.jsonl of that folder instead.", metavar="N", min=1)
    ] = None,
    no_browser: Annotated[bool, typer.Option("--no-browser", help="Only print the link.")] = False,
) -> None:
    """Play against bots in a browser. It prints a link, and saves every move."""
    from belote_app.browser.own_place import OwnPlace
    from belote_app.browser.rehearsal import compiling_ahead
    from belote_app.browser.server import serve
    from belote_app.playing.bots import BotChoices
    from belote_app.playing.folder import MatchFolder
    from belote_app.study.plan import STUDY_FILE

    if (out / STUDY_FILE).exists():
        raise ValueError(f"{out} holds a study. Serve it with belote-env study, or choose another --out.")
    choices = BotChoices(**asdict(flags))
    folder = MatchFolder(out, choices, given(rules=rules).get("rules"), seed, match)
    with served_folder(out, 1, network) as links, ExitStack() as background:
        folder.open().close()

        def announce() -> None:
            background.enter_context(compiling_ahead(folder.bots, choices))
            typer.echo(links.addresses[0])
            typer.echo(f"Open that link to play. Every move is saved in {folder.file}. Ctrl-C stops.", err=True)
            if not no_browser:
                threading.Thread(target=webbrowser.open, args=links.addresses, daemon=True).start()

        serve(links, [OwnPlace(folder)], announce)
    again = _options({"out": out, "match": folder.number, **_changed(flags), "seed": seed, "no_browser": no_browser})
    typer.echo(f"\nStopped. To continue: belote-env table {again}", err=True)


def _changed(flags: BotFlags) -> dict[str, object]:
    return {name: value for name, value in asdict(flags).items() if value != getattr(BotFlags, name)}


def _options(values: dict[str, object]) -> str:
    """As they are typed."""
    words = []
    for name, value in values.items():
        if value is not None and value is not False:
            words += [f"--{name.replace('_', '-')}", *([] if value is True else [str(value)])]
    return as_typed(*words)
