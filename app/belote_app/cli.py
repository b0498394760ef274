"""The `belote-env` command."""

import os
import sys
from typing import Annotated

import typer

from belote_app.commands.advise import advise
from belote_app.commands.contests import (
    arena,
    check_bot,
    compare,
    cross_play,
    remove_luck,
    show,
    split,
    suite,
    tournament,
)
from belote_app.commands.exploit import exploit
from belote_app.commands.export import export
from belote_app.commands.flags import Command, with_groups
from belote_app.commands.pages import replay, report
from belote_app.commands.play import play
from belote_app.commands.study import study, study_progress, study_report
from belote_app.commands.table import table
from belote_app.commands.train import train
from belote_app.output import prepare_streams

app = typer.Typer(
    help="Belote for reinforcement learning: train agents, benchmark them and watch them play.",
    no_args_is_help=True,
    add_completion=False,
    pretty_exceptions_enable=False,
    context_settings={"help_option_names": ["-h", "--help"]},
)

_CONTESTS = arena, remove_luck, compare, cross_play, split, tournament, suite, show, check_bot
_STUDIES = study, study_progress, study_report
for command in (train, exploit, *_CONTESTS, export, advise, play, table, *_STUDIES, replay, report):
    app.command(cls=Command)(with_groups(command))


def _print_version(asked: bool) -> None:
    if asked:
        from importlib.metadata import version

        typer.echo(f"belote-env {version('belote-env')}")
        raise typer.Exit


@app.callback()
def _options(
    version: Annotated[
        bool, typer.Option("--version", callback=_print_version, is_eager=True, help="Show the version and exit.")
    ] = False,
) -> None:
    pass


def main() -> None:
    """Run a command. A user's mistake prints its message; BELOTE_DEBUG=1 adds the traceback."""
    prepare_streams()
    try:
        app()
    except (ValueError, OSError, ImportError, FloatingPointError, MemoryError) as error:
        if os.environ.get("BELOTE_DEBUG"):
            raise
        typer.echo(f"Error: {str(error) or 'Out of memory. Lower the sizes.'}", err=True)
        sys.exit(1)
