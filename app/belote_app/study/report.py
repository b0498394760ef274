"""A study's results as tables."""

from collections.abc import Sequence
from itertools import combinations
from typing import Any

import numpy as np

from belote_agents.arena.results.tables import Grid, Sheet, estimate_cells, span
from belote_agents.luck.margins import REFERENCE, unfinished_deals
from belote_app.pages.score_sheet import rules_name
from belote_app.study.intervals import over_guests_and_decks
from belote_app.study.margins import Margins, study_margins
from belote_app.study.plan import Study
from belote_env.engine.state import Array
from belote_env.game.rules import worst_margin

_FIGURES = ["Deals", "Luck removed", "95% interval", "As it fell", "95% interval"]
_NOTES = [
    "A margin is the score of the guest's side minus the other side's, in points a deal.",
    "The group's intervals cover guests and decks. A guest's interval covers the decks.",
    f"Luck is removed with {REFERENCE} as the reference.",
]


def study_sheet(study: Study, *, allow_code: bool) -> Sheet:
    with study.beside_its_bots():
        margins = study_margins(study, allow_code=allow_code)
    if not margins:
        raise ValueError(f"No guest of {study.folder} has begun a deal yet. Make the report again later.")
    bound, everyone = worst_margin(study.rules), slice(None)
    group = [_row("group", each.opponent, [(1, each)], everyone, bound) for each in margins]
    group += [
        _row(
            "difference",
            f"{first.opponent}, minus against {second.opponent}",
            [(1, first), (-1, second)],
            everyone,
            bound,
        )
        for first, second in combinations(margins, 2)
    ]
    guests = [
        _row("guest", each.opponent, [(1, each)], slice(guest, guest + 1), bound, label)
        for guest, label in enumerate(study.plan.guests)
        for each in margins
        if _played(each.plain)[guest].any()
    ]
    by_opponent = [[row["opponent"], str(row["guests"]), *_cells(row)] for row in group]
    by_guest = [[row["guest"], row["opponent"], *_cells(row)] for row in guests]
    grids = [
        Grid("The group's margin", [["Against", "Guests", *_FIGURES], *by_opponent]),
        Grid("Each guest's margin", [["Guest", "Against", *_FIGURES], *by_guest], names=2),
    ]
    return Sheet(grids, _NOTES, [*group, *guests], _conditions(study, margins))


def _played(table: Array) -> Array:
    return np.asarray(~np.isnan(table))


def _row(
    kind: str, opponent: str, terms: Sequence[tuple[int, Margins]], guests: slice, bound: int, label: str | None = None
) -> dict[str, Any]:
    """The figures for a signed sum of margins."""
    played = np.any([_played(each.plain[guests]) for _, each in terms], axis=0)
    counts = {
        "guests": int(played.any(axis=1).sum()),
        "decks": int(played.any(axis=0).sum()),
        "deals": int(played.sum()),
    }
    luck_free = over_guests_and_decks([sign * each.luck_free[guests] for sign, each in terms], bound)
    plain = over_guests_and_decks([sign * each.plain[guests] for sign, each in terms], bound)
    names = {"row": kind, "guest": label, "opponent": opponent}
    return names | counts | estimate_cells("luck_free", *luck_free) | estimate_cells("margin", *plain)


def _cells(row: dict[str, Any]) -> list[str]:
    figures = (
        (f"{row[name]:+.1f}", span((row[f"{name}_low"], row[f"{name}_high"]))) for name in ("luck_free", "margin")
    )
    return [f"{row['deals']:,}", *(cell for pair in figures for cell in pair)]


def _conditions(study: Study, margins: Sequence[Margins]) -> list[str]:
    plan, begun = study.plan, sum(_played(each.plain).sum(axis=1) for each in margins)
    decks = f"{plan.decks} deck{'s' * (plan.decks > 1)}"
    said = [f"The guests played {decks} under the rules {rules_name(study.rules)}, beside {plan.partner}."]
    if short := int(np.sum(begun < plan.decks)):
        said.append(f"{short} of the {len(plan.guests)} guests have not been dealt every deck.")
    if unfinished := sum(each.unfinished for each in margins):
        said.append(unfinished_deals(unfinished, REFERENCE))
    for each in margins:
        if _played(each.plain).any(axis=1).sum() == 1:
            said.append(f"One guest has met {each.opponent}, so that interval does not cover other people.")
        if each.of_cards_alone:
            said.append(
                f"{each.opponent} searches or is a black box, so only the luck of the deal is removed against it."
            )
    return said
