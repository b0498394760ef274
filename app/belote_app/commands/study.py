"""`belote-env study`, `belote-env study-progress` and `belote-env study-report`."""

from dataclasses import dataclass
from functools import partial
from pathlib import Path
from typing import TYPE_CHECKING, Annotated, Any

import typer

from belote_app.commands.contest_options import STYLE_OF_SUFFIX, Style, StyleOption, given, render
from belote_app.commands.flags import flag
from belote_app.commands.play import RulesOption, SeedOption
from belote_app.commands.serving import NetworkFlags, served_folder
from belote_app.output import as_typed

if TYPE_CHECKING:
    from belote_app.browser.places import Place
    from belote_app.study.plan import Plan

_USUAL_DECKS = 20
_AllowCode = Annotated[
    bool, typer.Option("--allow-code", help="Allow a custom network, or a saved study's outside bots.")
]
_Folder = Annotated[Path, typer.Argument(help="The folder of a study, finished or not.", metavar="FOLDER")]
_page = partial(flag, panel="What guests are told")


@dataclass
class PageFlags:
    """Each is kept with the study, and may be given again to change it."""

    welcome: Annotated[Path | None, _page("--welcome", "Your own text, for the first page.", metavar="FILE")] = None
    welcome_fr: Annotated[Path | None, _page("--welcome-fr", "The same in French.", metavar="FILE")] = None
    code: Annotated[
        str | None,
        _page("--code", "The completion code; '' gives none. Default: a random one, or the redirect.", metavar="TEXT"),
    ] = None
    redirect: Annotated[
        str | None,
        _page("--redirect", "Where guests go after the last deck. {guest} stands for the label.", metavar="URL"),
    ] = None

    def applied_to(self, plan: "Plan") -> "Plan":
        files, lines = {"en": self.welcome, "fr": self.welcome_fr}, {"code": self.code, "redirect": self.redirect}
        welcome = plan.model_dump()["welcome"] | {language: _text_in(file) for language, file in files.items() if file}
        return plan.changed(welcome=welcome, **{name: text.strip() for name, text in lines.items() if text is not None})


def _text_in(file: Path) -> str:
    try:
        text = file.read_text(encoding="utf-8-sig").strip()
    except UnicodeDecodeError:
        text = None
    if text is None or "\0" in text:
        raise ValueError(f"{file} is not plain text in UTF-8. Save it as that.")
    if not text:
        raise ValueError(f"{file} is empty. Write your text for the guests in it, or leave it out.")
    return text


def study(
    pages: PageFlags,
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
    guests: Annotated[
        int | None, typer.Option(help="How many guests there are. Raise it to add some.", min=1, max=1000)
    ] = None,
    labels: Annotated[
        str | None,
        typer.Option(
            help="Their labels, between commas. New ones are added. Default: guest-01 and so on.", metavar="TEXT"
        ),
    ] = None,
    seed: SeedOption = None,
    allow_code: _AllowCode = False,
) -> None:
    """Have guests play the same decks against agents. It prints a link for each, and saves every move."""
    from belote_agents.registry.specs import runs_code
    from belote_app.browser.guest_place import GuestPlace
    from belote_app.browser.rehearsal import rehearsed_deal
    from belote_app.browser.server import serve
    from belote_app.playing.bots import DEFAULT_BOT
    from belote_app.study.pace import CommonPace
    from belote_app.study.plan import STUDY_FILE, GuestGames, Study, new_plan
    from belote_env import Rules

    named = [] if labels is None else [label.strip() for label in labels.split(",")]
    chosen, typed = given(rules=rules).get("rules"), [spec.strip() for spec in [partner or "", *(opponents or ())]]
    if is_new := not (out / STUDY_FILE).exists():
        if not (named or guests):
            raise ValueError(f"There is no study in {out} yet. To begin one, say how many --guests it has.")
        if any(out.glob("match-*.jsonl")):
            raise ValueError(f"{out} holds a table's matches. Choose another --out for the study.")
        if any(out.glob("guest-*.jsonl")):
            raise ValueError(f"{out} holds guests' games but no {STUDY_FILE}. Put it back, or choose another --out.")
        people = partner or DEFAULT_BOT, opponents or [DEFAULT_BOT], _guests_after([], guests, named)
        ours = Study(out, new_plan(chosen or Rules(), seed, _USUAL_DECKS if decks is None else decks, *people))
        if pages.redirect:  # It takes the place of the random code.
            ours.plan.code = ""
    else:
        ours = Study.read(out)
        asked = {"rules": chosen and chosen.to_json(), "seed": seed, "decks": decks}
        _require_same(ours.plan, out, asked | {"partner": typed[0] or None, "opponents": typed[1:] or None})
    plan = pages.applied_to(ours.plan.changed(guests=_guests_after(ours.plan.guests, guests, named)))
    folder = as_typed(out)

    def announce() -> None:
        typer.echo("\n".join(map("\t".join, zip(plan.guests, links.addresses, strict=True))))
        typer.echo("Send each guest their own link. Ctrl-C stops.", err=True)
        if plan.code:
            typer.echo(f"After the last deck, a guest is given the completion code {plan.code}", err=True)
        typer.echo(f"To see who has finished: belote-env study-progress {folder}", err=True)
        typer.echo(f"For the results so far: belote-env study-report {folder}", err=True)

    with ours.beside_its_bots() as is_here:
        bots = ours.enter(plan.bots, allow_code=allow_code, trusted=typed if is_here else ())
        typer.echo("Timing the agents, so that guests see them all play at one pace.", err=True)
        pace = CommonPace(ours, bots)
        list(rehearsed_deal(ours.rules))  # So that no guest waits for the compiler before their last deck.
        with served_folder(ours.folder, len(plan.guests), network) as links:
            if is_new:
                ours.plan = plan
                ours.create(bots)
            else:
                ours.update(plan)
            places: list[Place] = [GuestPlace(GuestGames(ours, n, bots), pace) for n in range(len(plan.guests))]
            serve(links, places, announce)
    trust = " --allow-code" if allow_code or any(map(runs_code, plan.bots)) else ""
    typer.echo(f"\nStopped. To continue, with the same links: belote-env study --out {folder}{trust}", err=True)


def _guests_after(before: list[str], count: int | None, named: list[str]) -> list[str]:
    """A guest's link, file and opponents go by their place in the list, so new guests come last."""
    from belote_app.study.plan import numbered_labels

    if named:
        labels = before + [label for label in named if label not in before]
        if count not in (None, len(labels)):
            raise ValueError(f"--guests is {count}, but the labels come to {len(labels)}. Give a label for each guest.")
        return labels
    if count is not None and count < len(before):
        raise ValueError(f"The study has --guests {len(before)}, not {count}, and none can be removed. Leave that out.")
    return before + numbered_labels(count or 0)[len(before) :]


def _require_same(plan: "Plan", out: Path, asked: dict[str, Any]) -> None:
    stored = plan.model_dump()
    for name, value in asked.items():
        if value not in (None, stored[name]):
            raise ValueError(
                f"The study in {out} has --{name} {stored[name]}, not {value}. Leave that out to continue the study, "
                "or choose another --out."
            )


def study_progress(folder: _Folder, style: StyleOption = Style.table) -> None:
    """Show how many deals each guest of a study has played, and who has not finished."""
    from belote_app.study.plan import Study
    from belote_app.study.progress import progress_sheet

    typer.echo(render(progress_sheet(Study.read(folder)), style), nl=False)


def study_report(
    folder: _Folder,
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
