"""`belote-env advise`."""

import re
from dataclasses import dataclass
from functools import partial
from typing import TYPE_CHECKING, Annotated

import typer

from belote_app.commands.contest_options import Style, StyleOption, given, render
from belote_app.commands.flags import RULES_HELP, flag

if TYPE_CHECKING:
    from belote_agents import Advice
    from belote_agents.arena.results.tables import Sheet
    from belote_env import View

_position, _search = (partial(flag, panel=panel) for panel in ("Position", "Search"))


@dataclass
class PositionFlags:
    hand: Annotated[
        str, _position("--hand", "Every card dealt to you, played or not. First those you bid on.", metavar="CARDS")
    ]
    turned: Annotated[str | None, _position("--turned", "The card turned up, in the classic game.", metavar="CARD")] = (
        None
    )
    actions: Annotated[
        str, _position("--actions", "Everyone's bids and cards so far, as in 'pass H JH'.", metavar="TEXT")
    ] = ""
    seat: Annotated[int, _position("--seat", "Your seat. Default: 0.")] = 0
    dealer: Annotated[int, _position("--dealer", "The dealer's seat. The next one starts. Default: 3.")] = 3
    rules: Annotated[str | None, _position("--rules", RULES_HELP)] = None
    belote_caller: Annotated[
        str | None,
        _position("--belote-caller", "Who called Belote, or none. In all-trump, one for each suit.", metavar="SEAT"),
    ] = None
    announced: Annotated[
        str | None, _position("--announced", "By seat, as in '1=tierce, 2=none'.", metavar="KINDS")
    ] = None
    shown: Annotated[str | None, _position("--shown", "By seat, as in '1=7S 8S 9S', or none.", metavar="CARDS")] = None

    def view(self) -> "View":
        from belote_env import View
        from belote_env.game.history import UNSAID
        from belote_env.typed import read_choice

        seats: dict[str, int | None] = {"none": None, "nobody": None} | {str(seat): seat for seat in range(4)}
        typed = [UNSAID] if self.belote_caller is None else map(read_choice, self.belote_caller.split(","))
        callers = [seats.get(caller, caller) for caller in typed]
        known = given(turned=self.turned, actions=self.actions, rules=self.rules)
        known |= {"belote_caller": callers[0]} if len(callers) == 1 else {"belote_callers": callers}
        known |= {"announced": _by_seat("--announced", self.announced), "shown": _by_seat("--shown", self.shown)}
        return View.from_history(self.hand, self.seat, self.dealer, **known)


def _by_seat(name: str, typed: str | None) -> dict[int, str] | None:
    if typed is None or typed.strip().lower() == "none":
        return None if typed is None else {}
    before, *pieces = re.split(r"(?:^|[\s,;]+)(\d)\s*[=:]", typed.strip())
    seats = list(map(int, pieces[::2]))
    if before or not seats or len(set(seats)) < len(seats):
        raise ValueError(f"Cannot read {name} {typed!r}. Write SEAT=... once for each seat, with commas between.")
    return dict(zip(seats, pieces[1::2], strict=True))


@dataclass
class SearchFlags:
    adviser: Annotated[str, _search("--adviser", "Who plays on. Default: pretrained.", metavar="BOT")] = "pretrained"
    worlds: Annotated[int | None, _search("--worlds", "Deals to sample. Default: about a second's worth.")] = None
    ms: Annotated[float | None, _search("--ms", "A budget in milliseconds.")] = None
    seed: Annotated[int, _search("--seed", "Names the sampled deals. Default: 0.")] = 0
    beliefs: Annotated[str, _search("--beliefs", "pretrained (the default), or uniform.")] = "pretrained"
    allow_code: Annotated[bool, _search("--allow-code", "Allow a policy with a custom network.")] = False


def advise(
    position: PositionFlags,
    search: SearchFlags,
    style: StyleOption = Style.table,
    as_json: Annotated[bool, flag("--json", "Short for --format json.", "Output")] = False,
) -> None:
    """Rank the legal bids or cards of a real position, each with its value and its gap to the best."""
    import belote_agents
    from belote_env.typed import read_choice

    view = position.view()
    if view.to_act != view.seat:
        state = "The deal is over" if view.is_over else f"It is the turn of seat {view.to_act}, not of seat {view.seat}"
        raise ValueError(f"{state}, so there is nothing to advise. Check --actions, --seat and --dealer.")
    search.beliefs = read_choice(search.beliefs)
    ranking = belote_agents.advise(view, **vars(search))
    typer.echo(render(_sheet(ranking, view, search), Style.json if as_json else style), nl=False)


def _sheet(ranking: list["Advice"], view: "View", search: SearchFlags) -> "Sheet":
    from belote_agents.arena.results.tables import Grid, Sheet, estimate_cells, span

    header = ["Action", "Value", "95% interval", "Gap to the best", "95% interval"]
    cells = [
        [row.name, f"{row.value:+.1f}", span(row.ci95), f"{row.gap:.1f}", span(row.gap_ci95, ".1f")] for row in ranking
    ]
    cells[0][3:] = "-", "-"
    rows = [
        {"action": row.action, "name": row.name}
        | estimate_cells("value", row.value, row.ci95)
        | estimate_cells("gap", row.gap, row.gap_ci95)
        | {"worlds": row.worlds}
        for row in ranking
    ]
    choices = f"Adviser {search.adviser}, beliefs {search.beliefs}, seed {search.seed}."
    method = f"Each was tried in {ranking[0].worlds:,} deals that fit. {choices}"
    title = f"Seat {view.seat}'s expected margin for the deal, in points"
    return Sheet([Grid(title, [header, *cells])], [*str(view).splitlines(), method], rows)
