"""Each deal of a study: its margin for the guest, as it fell and with luck removed."""

from contextlib import suppress
from dataclasses import dataclass

import numpy as np

from belote_agents.luck import REFERENCE, UnknownChoicesError, luck_free_margins
from belote_agents.luck.margins import Judged, judged_at
from belote_agents.registry.built_ins import using_meanings
from belote_agents.registry.making import make
from belote_agents.registry.specs import runs_code
from belote_agents.table.players import Player
from belote_app.study.plan import Study
from belote_env import Deal
from belote_env.engine.state import Array


@dataclass(frozen=True)
class Margins:
    """Against one opponent, by guest and deck, with NaN where no deal was begun.

    Attributes:
        unfinished: How many of the deals the reference played to their end, in a guest's place.
        of_cards_alone: The opponent's choices are unknown, so less luck could be removed.
    """

    opponent: str
    plain: Array
    luck_free: Array
    unfinished: int
    of_cards_alone: bool


def study_margins(study: Study, *, allow_code: bool) -> list[Margins]:
    """For each opponent against which a deal has been begun. No outside bot is run."""
    plan = study.plan
    begun = {
        (guest, deck): record.deals[0]
        for guest in range(len(plan.guests))
        for deck, record in enumerate(study.games(guest))
    }
    bots, found = study.enter([spec for spec in plan.bots if not runs_code(spec)], allow_code=allow_code), []
    for opponent in plan.opponents:
        if met := {place: deal for place, deal in begun.items() if study.opponent(*place) == opponent}:
            deals, places = list(met.values()), tuple(zip(*met, strict=True))
            unfinished = sum(not deal.is_over for deal in deals)
            plain, luck_free = np.full((2, len(plan.guests), plan.decks), np.nan)
            with using_meanings(plan.meanings):
                judged = _judged(deals, bots.get(opponent), bots.get(plan.partner))
            plain[places] = _played_out(deals) if judged is None else judged.plain
            luck_free[places] = plain[places] - _luck_of_the_cards(deals) if judged is None else judged.luck_free
            found.append(Margins(opponent, plain, luck_free, unfinished, of_cards_alone=judged is None))
    return found


def _judged(deals: list[Deal], opponent: Player | None, partner: Player | None) -> Judged | None:
    """A partner whose choices are unknown is judged together with the guest."""
    if opponent and partner:
        with suppress(UnknownChoicesError):
            return judged_at(deals, 0, {1: opponent, 2: partner, 3: opponent})
    if opponent:
        with suppress(UnknownChoicesError):
            return judged_at(deals, (0, 2), opponent)
    return None


def _played_out(deals: list[Deal]) -> Array:
    """Each one's margin, once the reference has played what is left of it at all four seats. They are changed."""
    reference = make(REFERENCE)
    for deal in deals:
        while not deal.is_over:
            deal.apply(reference.act(deal.view(deal.to_act)))
    return np.array([deal.scores[0] - deal.scores[1] for deal in deals])


def _luck_of_the_cards(deals: list[Deal]) -> Array:
    """How much more than on other decks the reference wins on each, when it holds all four seats. Its mean is zero."""
    again = {(deal.deck, deal.dealer): Deal(deal.deck, deal.dealer, deal.rules) for deal in deals}
    margins = _played_out(list(again.values()))
    luck = dict(zip(again, margins - luck_free_margins(again.values(), 0, REFERENCE), strict=True))
    return np.array([luck[deal.deck, deal.dealer] for deal in deals])
