"""`belote-env study` and `belote-env study-report`."""

import shlex
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from belote_app.commands.contest_options import STYLE_OF_SUFFIX, Style, StyleOption, given, render
from belote_app.commands.play import RulesOption, SeedOption
from belote_app.commands.serving import NetworkFlags, served_folder

if TYPE_CHECKING:
    from belote_app.study.plan import Plan

_USUAL_DECKS = 20
_AllowCode = Annotated[
    bool, typer.Option("--allow-code", help="Allow a custom network, or a saved study's outside bots.")
]


def study(
    network: NetworkFlags,
    out: Annotated[Path, typer.Option(help="The study's folder. One that exists is continued.", metavar="FOLDER")],
    opponents: Annotated[
        list[str] | None,
        typer.Option(help="Who plays against the guests. Repeat it for several. Default: pretrained.", metavar="AGENT"),
    ] = None,
    partner: Annotated[
        str | None, typer.Option(help="Who plays with the guests. Default: pretrained.", metavar="AGENT")
    ] = None,
    rules: RulesOption = None,
    decks: Annotated[
        int | None, typer.Option("--decks", "--deals", help=f"Decks for each guest. Default: {_USUAL_DECKS}.")
    ] = None,
    guests: Annotated[int | None, typer.Option(help="How many guests there are.", min=1, max=1000)] = None,
    labels: Annotated[
        str | None, typer.Option(help="A label for each, between commas. Default: guest-01 and so on.", metavar="TEXT")
    ] = None,
    seed: SeedOption = None,
    allow_code: _AllowCode = False,
) -> None:
    """Have guests play the same decks against agents. It prints a link for each, and saves every move."""
    from belote_app.browser.places import Place
    from belote_app.browser.server import serve
    from belote_app.playing.bots import DEFAULT_BOT
    from belote_app.study.plan import STUDY_FILE, GuestGames, Study, new_plan, numbered_labels
    from belote_env import Rules

    named = None if labels is None else [label.strip() for label in labels.split(",")]
    if named and guests not in (None, len(named)):
        raise ValueError(f"--guests is {guests}, but --labels has {len(named)}. Give a label for each guest.")
    chosen, typed = given(rules=rules).get("rules"), [spec.strip() for spec in [partner or "", *(opponents or ())]]
    if is_new := not (out / STUDY_FILE).exists():
        if not (named or guests):
            raise ValueError(f"There is no study in {out} yet. To begin one, say how many --guests it has.")
        if any(out.glob("match-*.jsonl")):
            raise ValueError(f"{out} holds a table's matches. Choose another --out for the study.")
        people = partner or DEFAULT_BOT, opponents or [DEFAULT_BOT], named or numbered_labels(guests or 0)
        ours = Study(out, new_plan(chosen or Rules(), seed, _USUAL_DECKS if decks is None else decks, *people))
    else:
        ours = Study.read(out)
        asked = {"rules": chosen and chosen.to_json(), "seed": seed, "decks": decks, "guests": guests, "labels": named}
        _require_same(ours.plan, out, asked | {"partner": typed[0] or None, "opponents": typed[1:] or None})
    bots = ours.enter(ours.plan.bots, allow_code=allow_code, trusted=typed)
    with served_folder(out, len(ours.plan.guests), network) as links:
        if is_new:
            ours.create(bots)
        report = f"belote-env study-report {shlex.quote(str(out))}"

        def announce() -> None:
            typer.echo("\n".join(map("\t".join, zip(ours.plan.guests, links.addresses, strict=True))))
            typer.echo(f"Send each guest their own link. Ctrl-C stops. For the results so far: {report}", err=True)

        guests_games = (GuestGames(ours, guest, bots) for guest in range(len(ours.plan.guests)))
        places = [Place(games, ours.plan.guests[games.guest], ours.plan.decks) for games in guests_games]
        serve(links, places, announce)
    typer.echo("\nStopped. The same command continues the study, with the same links.", err=True)


def _require_same(plan: "Plan", out: Path, asked: dict[str, Any]) -> None:
    stored = plan.model_dump() | {"guests": len(plan.guests), "labels": plan.guests}
    for name, value in asked.items():
        if value not in (None, stored[name]):
            raise ValueError(
                f"The study in {out} has --{name} {stored[name]}, not {value}. Leave that out to continue the study, "
                "or choose another --out."
            )


def study_report(
    folder: Annotated[Path, typer.Argument(help="The folder of a study, finished or not.", metavar="FOLDER")],
    style: StyleOption = Style.table,
    out: Annotated[Path | None, typer.Option(help="Save it: .json, .csv, .md, .tex or .txt.", metavar="FILE")] = None,
    overwrite: Annotated[bool, typer.Option("--overwrite", help="Replace the file if it exists.")] = False,
    allow_code: _AllowCode = False,
) -> None:
    """Give each guest's margin and the group's, with the luck of the cards removed."""
    from belote_app.browser.links import LINKS_FILE
    from belote_app.pages.page import check_destination, write_page
    from belote_app.study.plan import STUDY_FILE, Study
    from belote_app.study.report import study_sheet

    ours = Study.read(folder)
    if out:
        check_destination(out, overwrite, [folder / STUDY_FILE, folder / LINKS_FILE], tuple(STYLE_OF_SUFFIX))
    sheet = study_sheet(ours, allow_code=allow_code)
    if out:
        write_page(out, render(sheet, STYLE_OF_SUFFIX.get(out.suffix.lower(), style)), overwrite)
    typer.echo(render(sheet, style), nl=False)
